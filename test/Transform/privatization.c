// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/show.h"
#include <stdlib.h>
unsigned a[300][70], out[300], work[72];

unsigned lastValue(int n) {
  unsigned t = 77;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}needs: private t
  for (int i = 0; i < n; i++) { // expect: parallel
    t = a[i][0] * 3;
    out[i] = t + 1;
  }
  return t;
}
int lastMatch(int n, unsigned key) {
  int where = -1;
  for (int i = 0; i < n; i++) // expect: parallel
    if (a[i][1] % 7 == key)
      where = i;
  return where;
}
void carriedScalar(int n) {
  unsigned t = 1;
  for (int i = 0; i < n; i++) { // expect: serial
    out[i] += t;
    t = out[i] * out[i];
  }
}
// The borders are copied in, and the last iteration leaves its values behind.
void workArray(int n, int m) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}needs: private work
  for (int i = 0; i < n; i++) { // expect: parallel
    for (int j = 0; j < m; j++)
      work[j + 1] = a[i][j] + i;
    for (int j = 0; j < m; j++)
      a[i][j] = work[j] + 2 * work[j + 2];
  }
}
void leftOver(int n, int m) {
  for (int i = 0; i < n; i++) { // expect: serial
    for (int j = 1; j < m; j++)
      work[j] = a[i][j];
    for (int j = 0; j < m; j++)
      a[i][j] += work[j] * work[0];
    work[0] = a[i][0] * a[i][1];
  }
}
// Far too large for a worker's stack.
void runTimeSize(int n, int size) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized{{.*}}needs: private buffer
  for (int i = 0; i < n; i++) { // expect: parallel on threads
    unsigned *buffer = malloc(size * sizeof *buffer);
    for (int j = 0; j < size; j++)
      buffer[j] = i ^ j;
    out[i] += buffer[size - 1 - i] + buffer[i];
    free(buffer);
  }
}
void columns(int n, int m) {
  // CHECK: expanded sum over a tile
  for (int j = 0; j < m; j++) { // expect: parallel
    unsigned sum = j;
    for (int i = 0; i < n; i++)
      sum = sum * 3 + a[i][j];
    out[j] = sum;
  }
}
// Distribution takes the last loop apart from the rest, whose copies it would not see.
void usedByLastIteration(int n, int m) {
  for (int i = 0; i < n; i++) { // expect: parallel
    unsigned sum = 0;
    for (int j = 0; j < m; j++)
      sum += a[i][j];
    out[i] = sum;
    if (i == n - 1)
      for (int j = 1; j < 72; j++)
        work[j] = work[j - 1] * 3 + sum;
  }
}
void arrayUsedByLastIteration(int n, int m) {
  static unsigned products[70][70];
  for (int i = 0; i < n; i++) { // expect: parallel
    unsigned row[70];
    for (int j = 0; j < m; j++)
      row[j] = a[i][j] * 2;
    for (int j = 0; j < m; j++)
      a[i][j] = row[m - 1 - j];
    if (i == n - 1)
      for (int j = 0; j < m; j++)
        for (int k = 0; k < m; k++)
          products[j][k] = row[j] * k;
  }
  SHOW(products);
}

int main(void) {
  for (int i = 0; i < 300; i++)
    for (int j = 0; j < 70; j++)
      a[i][j] = i * 13 + j * j;
  const int sizes[] = {0, 1, 5, 300};
  for (int k = 0; k < 4; k++) {
    const int n = sizes[k];
    printf("%u %d %d\n", lastValue(n), lastMatch(n, 3), lastMatch(n, 9));
    work[0] = 5, work[71] = 9;
    carriedScalar(n), workArray(n, 70), SHOW(work), leftOver(n, 70), columns(n, 70);
    usedByLastIteration(n, 70), SHOW(work), arrayUsedByLastIteration(n, 70);
    SHOW(a), SHOW(out);
  }
  runTimeSize(3, 3000000);
  SHOW(out);
}
