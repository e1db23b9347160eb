// A scalar accumulates in the element that it is stored to, whatever else the loop body holds,
// unless something needs the old value of that element.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s --implicit-check-not="in the element"
// RUN: %compare-with-serial %s --fp=strict --marks
#include "../support/show.h"
enum { N = 45 };
static double a[N][N], b[N][N], c[N][N], kept[N][N];

void factorAndKeep(int n) {
  // CHECK: :[[@LINE+2]]:3: note: accumulated w in the element
  // CHECK: :[[@LINE+1]]:3: note: {{.*}}wavefront
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double w = a[i][j];
      for (int k = 0; k < j; k++)
        w -= a[i][k] * a[k][j];
      a[i][j] = w / a[j][j];
      kept[i][j] = w;
    }
    for (int j = i; j < n; j++) {
      kept[i][j] = a[i][j];
      double w = a[i][j];
      for (int k = 0; k < i; k++)
        w -= a[i][k] * a[k][j];
      a[i][j] = w;
    }
  }
}
void productAndSquares(int n) {
  // CHECK: :[[@LINE+2]]:3: note: accumulated sum in the element
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum / 2;
      kept[i][j] = sum * sum;
    }
}
void oldValueInTheStore(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = 2 * c[i][j] + sum;
    }
}
void oldValueBeforeTheStore(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      kept[i][j] = c[i][j];
      c[i][j] = sum;
    }
}
void oldValueInTheSum(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += c[i][k] * b[k][j] / 64;
      c[i][j] = sum;
    }
}
void storedSometimes(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      if (sum > 1)
        c[i][j] = sum;
    }
}
void oldValueByAnotherName(int n, double (*in)[N], double (*out)[N]) {
  // CHECK: :[[@LINE+1]]:3: note: accumulated sum in the element
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      out[i][j] = 2 * in[i][j] + sum;
    }
}
void twoNames(int n) {
  oldValueByAnotherName(n, kept, c);
  oldValueByAnotherName(n, c, c);
}

int main(void) {
  void (*const variants[])(int) = {
      factorAndKeep,    productAndSquares, oldValueInTheStore, oldValueBeforeTheStore,
      oldValueInTheSum, storedSometimes,   twoNames};
  for (unsigned each = 0; each < sizeof variants / sizeof *variants; each++) {
    for (int at = 0; at < N * N; at++) {
      a[at / N][at % N] = at % 7 + (at / N == at % N ? 400 : 0);
      b[at / N][at % N] = at % 5 - 1.5;
      c[at / N][at % N] = at % 3;
    }
    variants[each](N);
    SHOW(a);
    SHOW(c);
    SHOW(kept);
  }
  return 0;
}
