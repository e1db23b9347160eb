// What cannot be proved is checked, and the original loop runs when the check fails.
// RUN: %compare-with-serial %s | FileCheck %s
// RUN: %compare-with-serial %s --target=cuda-emu | FileCheck %s
#include "../support/show.h"
unsigned data[4000], table[40][100];

void shift(int n, unsigned *to, const unsigned *from) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1 {{.*}}does not overlap
  for (int i = 0; i < n; i++)
    to[i] = from[i] * 3 + 1;
}
void rows(int n, int m, int pitch, unsigned *a) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1 {{.*}}the rows of 'a' do not overlap
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * pitch + j] = a[i * pitch + j] * 3 + i;
}
void knapsackRow(int row, int weight) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1 {{.*}}no negative offset
  for (int j = 0; j < 100; j++)
    if (j >= weight)
      data[(row + 1) * 100 + j] = data[row * 100 + j - weight] + j;
}
// The first loop sweeps all rows, which must not be taken for one long row.
void flatBesideRows(int n, int m, int count, unsigned *a) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=0
  for (int k = 0; k < count; k++)
    a[k] += k;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * m + j] *= i + 1;
}
// The end is a pointer into the host's memory, wherever the array is.
void fromTheEnd(unsigned *begin, unsigned *end) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=0
  for (long i = 0; i < end - begin; i++)
    begin[i] = (unsigned)(end - begin - i);
}

int main(void) {
  shift(1000, data, data + 1000), shift(1000, data + 1, data);
  rows(20, 30, 30, data), rows(20, 30, 29, data);
  knapsackRow(3, 7), knapsackRow(5, -99);
  flatBesideRows(20, 30, 600, data);
  fromTheEnd(data + 2000, data + 3000);
  SHOW(data);
}
