// One counter that stands for a row and a column becomes two, and the rows are then apart.
// RUN: %parcc %s --report=text --brief | FileCheck %s --implicit-check-not='reduction + on m'
// RUN: %compare-with-serial %s
#include <stddef.h>
#include <stdio.h>

void tiles(long *m, int n) {
  const int across = n / 4;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int tile = 0; tile < across * across; tile++) {
    const int top = 4 * (tile / across), left = 4 * (tile % across);
    for (int y = 0; y < 4; y++)
      for (int x = 0; x < 4; x++)
        m[(top + y) * n + left + x] -= tile * y + x;
  }
}

// The last row may be short, and the length may be negative, or zero if nothing is to be done.
void pitched(long *m, int count, int length, int pitch) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < count; i++)
    m[i / length * pitch + i % length] += i;
}

void transposed(long *m, const long *from, size_t rows, size_t columns) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (size_t i = 0; i < rows * columns; i++)
    m[i % columns * rows + i / columns] += from[i];
}

// The divisor is wider than the counter.
void wide(long *m, unsigned count, long length) {
  for (unsigned i = 0; i < count; i++)
    m[i / length * 40 + i % length] += i;
}

// Rows do meet here.
void diagonals(long *m, int rows, int columns) {
  // CHECK: :[[@LINE+1]]:3: remark: {{left serial|.*not parallel as written}}
  for (int i = 0; i < rows * columns; i++)
    m[i / columns + i % columns] = m[i / columns + i % columns] * 3 + i;
}

int main(void) {
  static long m[8000], from[8000];
  for (int i = 0; i < 8000; i++)
    from[i] = i * 7 % 13;
  for (int n = -8; n < 40; n += 3) {
    tiles(m + 4000, n);
    transposed(m, from, n < 0 ? 0 : n, 5);
    transposed(m, from, 5, n < 0 ? 0 : n);
    for (int length = -3; length < 24; length += 2) {
      pitched(m + 4000, 2 * n, length, 11);
      wide(m + 4000, n < 0 ? 0 : n, length);
      printf("%ld\n", m[4001]);
    }
    pitched(m, n < 0 ? n : 0, 0, 11);
    pitched(m, n, 2147483647, 11);
    wide(m, n < 0 ? 0 : n, (1L << 32) + 2);
    diagonals(m + 4000, n % 4, n % 3);
  }
  unsigned long sum = 0;
  for (int i = 0; i < 8000; i++)
    sum = sum * 31 + m[i];
  printf("%lu\n", sum);
}
