// One loop for each kind of plan. A macro picks it.
#ifdef COLUMNS
void columns(int n, int m, const double *a, double *y) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      y[k] += a[i * m + k];
}
#endif
#ifdef SUM
double sum(int n, const double *a) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += a[i];
  return total;
}
#endif
#ifdef LEAST
int least(int n, const double *a) {
  double best = 1e300;
  int at = -1;
  for (int i = 0; i < n; i++)
    if (a[i] < best)
      best = a[i], at = i;
  return at;
}
#endif
#ifdef FILTER
int filter(int n, const int *a, int *out) {
  int k = 0;
  for (int i = 0; i < n; i++)
    if (a[i] > 0)
      out[k++] = a[i];
  return k;
}
#endif
#ifdef RECURRENCE
void recurrence(int n, double (*a)[n], double (*b)[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = a[i][j - 1] / b[j][i];
}
#endif
#ifdef ROWS
void rows(int n, const float *a, const float *x, float *y) {
  for (int i = 0; i < n; i++) {
    float dot = 0;
    for (int k = 0; k < n; k++)
      dot += a[i * n + k] * x[k];
    y[i] = dot;
  }
}
#endif
#ifdef TRANSPOSE
void transpose(int n, const float *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[j * n + i];
}
#endif
#ifdef PRODUCT
void product(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
#endif
#ifdef SWEEP
void sweep(int n, double (*a)[n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = a[i - 1][j] + a[i][j - 1];
}
#endif
