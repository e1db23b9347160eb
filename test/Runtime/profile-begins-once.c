// The profile's path is fixed at the first nest, however later ones end.
// RUN: %parcc %s -o %t
// RUN: rm -rf %t.dir && mkdir -p %t.dir/inner && cd %t.dir
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=2 PARCC_PROFILE=profile.json %t
// RUN: FileCheck %s < %t.dir/profile.json
// CHECK: "parallel_runs": 1, "fallbacks": 1
#include <unistd.h>
double data[2000];

__attribute__((noipa)) void shift(double *to, const double *from, int n) {
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}

int main(void) {
  shift(data + 1000, data, 1000);
  if (chdir("inner") != 0)
    return 1;
  shift(data + 1, data, 1000);
}
