// Past its budget, a nest gets a cheaper plan, and then stays serial with the reason.
// RUN: %parcc --only-rewrite %s --report=text 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: %parcc --only-rewrite %s --report=text --isl-budget=100000 2>&1 | FileCheck %s --check-prefix=CHEAPER
// RUN: %parcc --only-rewrite %s --report=text --isl-budget=50 2>&1 | FileCheck %s --check-prefix=SERIAL
// FULL: tiled t in trapezoids
// CHEAPER: remark: parallelized
// CHEAPER-NOT: tiled t in trapezoids
// SERIAL: left serial: analysing the nest takes more than its budget of isl operations{{.*}}[limit]
// SERIAL: parallelized 0 nests
double a[500][500][500], b[500][500][500];

void diffuse(int steps, int n) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        for (int k = 1; k < n; k++)
          b[i][j][k] = a[i - 1][j][k] + a[i + 1][j][k] + a[i][j - 1][k] + a[i][j + 1][k] + a[i][j][k - 1] + a[i][j][k + 1];
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        for (int k = 1; k < n; k++)
          a[i][j][k] = b[i - 1][j][k] + b[i + 1][j][k] + b[i][j - 1][k] + b[i][j + 1][k] + b[i][j][k - 1] + b[i][j][k + 1];
  }
}
