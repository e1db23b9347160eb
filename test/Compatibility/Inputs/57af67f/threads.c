#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
enum { N = 100, M = N * N };
static double a[M], b[M];
static float f[M], g[M];
static int p[M], q[M];
static long w[M];
static double complex z[M];
static float complex y[M];
static struct __attribute__((packed)) { char tag; int value; } packed[M];

APART void fill(void) {
  for (int i = 0; i < M; i++) {
    a[i] = f[i] = p[i] = w[i] = packed[i].value = i * 7 % 11 + 1;
    z[i] = y[i] = (i % 5 + 1) * 0.25;
  }
}

APART void product(double *c, const double *left, const double *right, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += left[i * n + k] * right[k * n + j];
}

APART void shortest(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) {
        const float path = f[i * N + k] + f[k * N + j];
        g[i * N + j] = g[i * N + j] <= path ? path : g[i * N + j];
      }
}

APART void longest(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) {
        const int path = p[i * N + k] + p[k * N + j];
        q[i * N + j] = q[i * N + j] < path ? path : q[i * N + j];
      }
}

APART void sweep(void) {
  for (int i = 1; i < N; i++)
    for (int j = 1; j < N; j++)
      w[i * N + j] = (w[i * N + j - 1] * w[(i - 1) * N + j] + 1) % 1009;
}

APART void triangle(long **rows, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      rows[i][j] += i;
}

APART void count(int *bins, int n) {
  for (int i = 0; i < n; i++)
    bins[packed[i].value & 15] += 1;
}

APART void gather(double *to, const double *from, int n) {
  for (int i = 0; i < n; i++)
    to[i] = from[p[i]];
}

APART unsigned long hash(int n) {
  unsigned long sum = 0, factor = 1;
  for (int i = 0; i < n; i++) {
    unsigned long bits;
    memcpy(&bits, &b[i], sizeof bits);
    sum += factor * (bits + w[i] + q[i] + (long)g[i]);
    factor *= 31;
  }
  return sum;
}

APART double functions(int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += sqrt(a[i]) + exp(-a[i]) + log(a[i]) + sin(a[i]) + cos(a[i]) + pow(a[i], 0.3) +
           sqrtf(f[i]) + expf(-f[i]) + logf(f[i]) + sinf(f[i]) + cosf(f[i]) + powf(f[i], 0.3f);
  return sum;
}

APART void complexFunctions(int n) {
  for (int i = 0; i < n; i++) {
    const double complex u = z[i];
    const float complex v = y[i];
    z[i] = cexp(u) / csqrt(u) + clog(u) + csin(u) + ccos(u) + ctan(u) + csinh(u) + ccosh(u) +
           ctanh(u);
    y[i] = cexpf(v) / csqrtf(v) + clogf(v) + csinf(v) + ccosf(v) + ctanf(v) + csinhf(v) +
           ccoshf(v) + ctanhf(v);
  }
}

static union { short s; unsigned short u; int i; float f; long double l; } any[N];
static double extreme;

APART void limits(double *c, unsigned u, unsigned long v, int k) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) {
        const double path = a[i * N + k] + a[k * N + j];
        const double bound = path < a[i * N + k] ? path : a[i * N + k];
        c[i * N + j] = c[i * N + j] <= bound ? bound : c[i * N + j];
      }
  puts("");
  for (int i = 0; i < N; i++) {
    const unsigned x = p[i];
    const unsigned long y = w[i];
    any[i].l = i;
    any[i].f = any[i].l;
    any[i].i = any[i].f;
    any[i].u = any[i].i;
    q[i] += any[i].s + (x < u ? x : u) + (x > u ? x : u) + (y < v ? y : v) + (y > v ? y : v) +
            (i < k ? i : k);
    extreme += c[i];
  }
}

#pragma parcc off
int main(void) {
  long *rows[N];
  int bins[16] = {0};
  for (int i = 0; i < N; i++)
    rows[i] = w + i * N;
  fill();
  product(b, a, a, N);
  product(b, b, b, 2);
  shortest();
  longest();
  sweep();
  triangle(rows, N);
  count(bins, M);
  gather(b + M / 2, a, N);
  complexFunctions(M);
  limits(b, 4, 5, 6);
  printf("%lu %d %.0f %.3f %.3f\n", hash(M), bins[3], functions(M), creal(z[7]), crealf(y[8]));
}
