// OpenMP binds the main thread to one core before the first nest. The pool still takes the others.
// RUN: %parcc --wrap gcc -O2 -fopenmp %s -o %t -lm
// RUN: env PARCC_PROFILE=%t.free %t
// RUN: env OMP_PROC_BIND=true PARCC_PROFILE=%t.bound %t
// RUN: grep -o '"parallel_runs": [0-9]*' %t.free > %t.runs
// RUN: grep -o '"parallel_runs": [0-9]*' %t.bound | diff %t.runs -
#include <math.h>
#include <omp.h>
double a[1000000];
int main(void) {
  const int threads = omp_get_max_threads();
  for (int i = 0; i < 1000000; i++)
    a[i] = sin(i * 0.5);
  return threads < 1;
}
