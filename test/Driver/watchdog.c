// A nest that takes too long stays as written, and the file is still translated.
// RUN: %parcc --time-limit=0.0001 %s -o %t --report=text | FileCheck %s
// RUN: %t | grep 2470
#include <stdio.h>
double a[20][20], b[20][20], c[20][20];

int main(void) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: analysing the nest takes too long
  for (int t = 0; t < 3; ++t)
    for (int i = 0; i < 20; ++i)
      for (int j = 0; j < 20; ++j) {
        a[i][j] = j;
        b[j][i] = j;
        c[i][j] = 0;
        for (int k = 0; k < 20; ++k)
          c[i][j] += a[i][k] * b[k][j];
      }
  printf("%g\n", c[19][19]);
}
