// A loop with a work array is shared as it stands, and not skewed around the array's reuse.
// RUN: %parcc %s --dump=plan -o %t.c 2>&1 | FileCheck %s --implicit-check-not=trapezoids
// CHECK: forall k, private row
// CHECK-NOT: forall
void smooth(int n, double (*u)[n][n], double (*r)[n][n]) {
  double row[1000];
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++) {
      for (int i = 0; i < n; i++)
        row[i] = u[k][j - 1][i] + u[k][j + 1][i] + u[k - 1][j][i] + u[k + 1][j][i];
      for (int i = 1; i < n - 1; i++)
        r[k][j][i] = u[k][j][i] - row[i - 1] - row[i + 1];
    }
}
