// After its chunks, the loop of a template resumes at the hit, however many instantiations it has.
// RUN: %compare-with-serial %s | FileCheck %s
// RUN: %compare-with-serial %s --target=cuda-emu
#include <cstdio>

template <class T> int find(const T *values, int count, T key) {
  // CHECK: .cpp:[[@LINE+1]]:3{{.*}}: runs={{[1-9]}}
  for (int i = 0; i < count; i++)
    if (values[i] == key)
      return i;
  return -1;
}

template <class T> int lastBelow(const T (&values)[100000], T limit) {
  int i;
  for (i = 99999; i >= 0; i -= 3)
    if (values[i] < limit)
      break;
  return i;
}

int counts[100000];
double weights[100000];
long totals[100000];

int main() {
  counts[79] = 1, weights[70077] = 1, totals[40000] = 1;
  counts[300] = weights[90000] = -1;
  std::printf("%d %d %d\n", find(counts, 100000, 1), find(weights, 100000, 1.0),
              find(totals, 100000, 1L));
  std::printf("%d %d\n", lastBelow(counts, 0), lastBelow(weights, 0.0));
}
