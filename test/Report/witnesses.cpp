// Witnesses are in the user's own terms, whatever parcc has made of the loop.
// RUN: %parcc %s | FileCheck %s
// RUN: %replay-witnesses %s | grep "7 of 7 witnesses happened"

// The replay fails if a witness names other iterations, or another element.
// RUN: echo '#!/bin/sh' > %t.sh && echo '%parcc-path "$@" | sed "$LIE"' >> %t.sh && chmod +x %t.sh
// RUN: env LIE='/grid/s/i=2, j=0 reads/i=2, j=1 reads/; s/writes a.2./writes a[3]/' \
// RUN:   not %python %S/../support/replay_witnesses.py %t.sh %clang %s 2>&1 | grep "no such thing" | count 2
struct Point {
  int x, y;
};
int grid[20][20], a[64], b[64];
Point points[20];

void matrix(int n) {
  // CHECK: iteration i=1, j=0 writes grid[1][1]; iteration i=2, j=0 reads it
  for (int i = 1; i < n; ++i)
    for (int j = 0; j < n; ++j)
      grid[i][j + 1] = grid[i - 1][j + 1] / 2;
}

void rowTable(int n, int **rows) {
  // CHECK: iteration i=1, j=0 writes rows[1][2]; iteration i=2, j=0 reads it
  for (int i = 1; i < n; ++i)
    for (int j = 0; j < n; ++j)
      rows[i][j + 2] = rows[i - 1][j + 2] / 2;
}

void shiftedTest(int n) {
  // CHECK: with n=4, iteration i=1 writes a[2]; iteration i=2 reads it
  for (int i = 1; i + 1 < n; ++i)
    a[i + 1] = a[i] / 2;
}

void stepInTest(unsigned n) {
  // CHECK: with n=2, iteration i=1 writes b[1]; iteration i=0 reads it
  for (unsigned i = n; i-- > 0;)
    b[i] = b[i + 1] / 2;
}

void records(int n) {
  // CHECK: iteration i=1 writes 'points[i].y'; iteration i=2 reads it
  for (int i = 1; i < n; ++i)
    points[i].y = points[i - 1].y / 2;
}

void swapped(int steps, int n, int *from, int *to) {
  // CHECK: iteration t step 1, i=0 writes {{.*}}; iteration t step 2, i=0 reads it
  // CHECK-NOT: distance [0]
  for (int t = 5; t < steps; ++t) {
    for (int i = 0; i < n; ++i)
      to[i] = from[i] / 2;
    int *kept = from;
    from = to, to = kept;
  }
}

void blocks(int n, int size) {
  for (int block = 1; block < n; ++block)
    for (int i = block * size; i < block * size + size; ++i)
      a[i] = b[block] = b[block] / 2 + 1;
}

int main() {
  int *rows[] = {grid[0], grid[1], grid[2], grid[3]};
  matrix(4), rowTable(4, rows), shiftedTest(9), stepInTest(9), records(9);
  swapped(20, 9, a, b), blocks(4, 4);
}
