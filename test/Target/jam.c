// Four rows that update the same elements run in one pass.
// RUN: %parcc %s --fp=strict -o %t.c && FileCheck %s < %t.c
// RUN: %compare-with-serial %s --marks --fp=strict
#include "../support/show.h"
double a[9000], x[200], y[400];

// CHECK-LABEL: void parcc_columns_{{.*}}_piece(
// CHECK: i += 4
// CHECK-COUNT-4: y[j] +=
void columns(int n, int m) {
  for (int j = 0; j < m; j++) // expect: parallel
    for (int i = 0; i < n; i++)
      y[j] += a[i * m + j] * x[i] - y[j] / 3;
}
// Here a row reads what the last one wrote to another element.
// CHECK-LABEL: void parcc_shifted_{{[0-9]+}}_
// CHECK-NOT: += 4
// CHECK-LABEL: int parcc_shifted_{{[0-9]+_[0-9a-f]+}}(
void shifted(int n, int m) {
  for (int k = 0; k < 2; k++) // expect: parallel
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        y[200 * k + j] = a[i * m + j] + y[200 * k + j + 1] / 7;
}

int main(void) {
  for (int i = 0; i < 9000; i++)
    a[i] = x[i % 200] = 1.0 / (i % 37 + 1);
  for (int n = 0; n < 10; n++)
    columns(n * n, 3 + 11 * n), SHOW(y), shifted(n, 50), SHOW(y);
}
