// Contractions keep the order of every sum, so they give the serial bits, at every edge of a tile.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --fp=strict --marks
// RUN: %compare-with-serial %s --fp=strict --marks -march=native
// RUN: env CXX=%clangxx %compare-with-serial %s --fp=strict --marks -march=native
// RUN: %compare-with-serial %s --fp=strict --marks --target=cuda-emu --argument=small
#include "../support/show.h"
#include <algorithm>
#include <vector>
template <class T> using Vector = std::vector<T>;

template <class T> void product(int n, int m, int depth, const T *a, const T *b, T *c) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k, with packed panels and register tiles of i by j
  for (int i = 0; i < n; i++) // expect: parallel
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += 3 * a[i * depth + k] * b[k * m + j];
}
void transposedWithAccumulator(int n, int m, int depth, const float *a, const float *b, float *c) {
  // CHECK: :[[@LINE+2]]:3: note: accumulated sum in the element
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < m; j++) {
      float sum = c[i * m + j] / 2;
      for (int k = 0; k < depth; k++)
        sum -= a[k * n + i] * b[j * depth + k];
      c[i * m + j] = sum / 3;
    }
}
void triangular(int n, const double *a, const double *b, double *c) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j <= i; j++)
      for (int k = j; k <= i; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
void tropical(int n, int m, int depth, const double *a, const double *b, double *c) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < m; j++)
      for (int k = 0; k < depth; k++)
        c[i * m + j] = std::min(c[i * m + j], a[i * depth + k] + b[k * m + j]);
}
void batched(int batches, int n, const double *a, const double *b, double *c) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int s = 0; s < batches; s++) // expect: parallel
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[(s * n + i) * n + j] += a[(s * n + i) * n + k] * b[(s * n + k) * n + j];
}
void convolution(int width, int inputs, int outputs, int stride, const Vector<float> &in, const Vector<float> &taps, Vector<float> &out) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over c, t
  for (int o = 0; o < outputs; o++) // expect: parallel
    for (int x = 0; x < width / stride; x++) {
      float sum = o;
      for (int c = 0; c < inputs; c++)
        for (int t = 0; t < 3; t++) {
          const int at = x * stride + t - 1;
          if (at >= 0 && at < width)
            sum += in[c * width + at] * taps[(o * inputs + c) * 3 + t];
        }
      out[o * width + x] = sum;
    }
}
void factorize(int n, double *a) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i * n + k] /= a[k * n + k];
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
}
// The operand changes while it is used.
void inPlace(int n, unsigned *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        a[i * n + j] += a[i * n + k] * a[k * n + j];
}

#pragma parcc off
template <class T> Vector<T> filled(int count, int seed) {
  Vector<T> values(count);
  for (int i = 0; i < count; i++)
    values[i] = T((i * 7 + seed) % 23 - 9) / T(seed);
  return values;
}
template <class T, class Kernel> void run(Kernel kernel, int n, int m, int depth) {
  const Vector<T> a = filled<T>(n * depth, 3), b = filled<T>(depth * m, 1);
  Vector<T> c = filled<T>(n * m, 7);
  kernel(n, m, depth, a.data(), b.data(), c.data());
  SHOW_VECTOR(c);
}

int main(int argc, char **) {
  const int shapes[][3] = {{0, 9, 9}, {9, 9, 0}, {1, 1, 1}, {12, 16, 8}, {13, 33, 7}, {70, 131, 19}, {25, 17, 513}, {560, 530, 9}};
  for (int index = 0; index < (argc > 1 ? 6 : 8); index++) {
    const auto [n, m, depth] = shapes[index];
    run<double>(product<double>, n, m, depth), run<int>(product<int>, n, m, depth);
    run<float>(transposedWithAccumulator, n, m, depth), run<double>(tropical, n, m, depth);
    const int side = argc > 1 ? m / 2 : m % 300;
    Vector<double> a = filled<double>(3 * side * side, 3), b = filled<double>(3 * side * side, 7), c = b;
    triangular(side, a.data(), b.data(), c.data()), batched(3, side, a.data(), b.data(), c.data()), SHOW_VECTOR(c);
    for (int i = 0; i < side; i++)
      a[i * side + i] += 1000;
    factorize(side, a.data()), SHOW_VECTOR(a);
    Vector<unsigned> own = filled<unsigned>(side * side, 1);
    inPlace(side, own.data()), SHOW_VECTOR(own);
    Vector<float> out(n * m);
    convolution(m, depth, n, 1 + index % 2, filled<float>(depth * m, 3), filled<float>(n * depth * 3, 7), out), SHOW_VECTOR(out);
  }
}
