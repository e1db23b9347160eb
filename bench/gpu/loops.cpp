// The loops that are timed, as their users would write them.
void product(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

float sum(long n, const float *x) {
  float total = 0;
  for (long i = 0; i < n; ++i)
    total += x[i];
  return total;
}

void scan(long n, const int *x, int *sums) {
  int total = 0;
  for (long i = 0; i < n; ++i) {
    total += x[i];
    sums[i] = total;
  }
}

void histogram(long n, const unsigned char *keys, int *bins) {
  for (long i = 0; i < n; ++i)
    ++bins[keys[i]];
}

void map(long n, const float *x, float *y) {
  for (long i = 0; i < n; ++i)
    y[i] = 2 * x[i] + 1;
}

void transpose(int n, const float *a, float *b) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      b[j * n + i] = a[i * n + j];
}

void stencil(int n, const float *a, float *b) {
  for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      b[i * n + j] = a[i * n + j] + a[i * n + j - 1] + a[i * n + j + 1] + a[(i - 1) * n + j] +
                     a[(i + 1) * n + j];
}

// Only checked, on more than 2^31 elements.
void fill(long n, unsigned char *bytes) {
  for (long i = 0; i < n; ++i)
    bytes[i] = i % 251;
}
