// Only rows that are all touched alike can be saved and restored without reading past a short one.
// RUN: %parcc %s -o %t
// RUN: env PARCC_VERIFY=1 PARCC_FORCE=1 PARCC_NUM_THREADS=3 %t 2>&1 | FileCheck %s
// CHECK-DAG: 3999 1
// CHECK-DAG: verify: 1 agreed, 0 differed
#include "../support/fence.h"
#include <stdio.h>

void triangle(int n, int **rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 100 * (i + 1); j++)
      rows[i][j] += j;
}

void rectangle(int n, int **rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 100; j++)
      rows[i][j] += 1;
}

void everyOther(int n, int **rows) {
  for (int i = 0; i < n; i += 2)
    for (int j = 0; j < 100; j++)
      rows[i][j] += 1;
}

#pragma parcc off
int main(void) {
  int *rows[40];
  for (int i = 0; i < 40; i++)
    rows[i] = fenced(400 * (i + 1));
  triangle(40, rows);
  rectangle(40, rows);
  printf("%d %d\n", rows[39][3999], rows[0][0]);
  rows[1] = NULL;
  everyOther(40, rows);
}
