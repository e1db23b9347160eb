// The kernels that use shared memory and warps, at sizes around their tiles.
// RUN: %parcc %s --target=cuda --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks --target=cuda-emu
// RUN: %compare-with-serial %s --marks --target=cuda-emu --one-multiprocessor
// RUN: %if nvcc %{ %parcc %s -o %t.cu && %parcc --target=cuda --cflags > %t.flags %}
// RUN: %if nvcc %{ xargs -a %t.flags %nvcc -arch=sm_80 -Xptxas=-v -I%S -c %t.cu -o %t.o 2>&1 | FileCheck %s --check-prefix=PTXAS %}
// RUN: %if nvcc %{ xargs -a %t.flags %nvcc -arch=sm_90 -Xptxas=-v -I%S -c %t.cu -o %t.o 2>&1 | FileCheck %s --check-prefix=PTXAS %}
// PTXAS: 0 bytes spill stores
// PTXAS-NOT: {{[1-9][0-9]*}} bytes {{spill|stack frame}}
#include "../support/show.h"
// Small whole numbers, so that a regrouped sum is exact.
float a[30000], b[30000], c[30000];
double u[30000], v[30000];
int starts[200], columns[30000];

void product(int n, int m, int depth) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k, with operands staged in shared memory
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
}
// Both operands are fetched along the depth: in vectors where those are aligned and whole.
void gram(int n, int depth, int shift) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < depth; k++)
        v[i * n + j] += u[i * depth + k + shift] * u[j * depth + k];
}
void update(int n) {
  // CHECK: :[[@LINE+1]]:3: note: contraction over k
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < n; j++)
      for (int k = 0; k < 9; k++)
        c[i * n + j] += a[k * n + i] * b[k * n + j];
}
void transpose(int n, int m) {
  // CHECK: :[[@LINE+1]]:3: note: staged a in shared memory, to read it by rows
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < m; j++)
      c[j * n + i] = a[i * m + j];
}
void stencil(int n, int m) {
  // CHECK: :[[@LINE+1]]:3: note: staged u in shared memory, with a halo
  for (int i = 1; i < n - 1; i++) // expect: parallel
    for (int j = 2; j < m - 1; j++)
      v[i * m + j] = u[i * m + j] + 2 * u[(i - 1) * m + j] + 3 * u[(i + 1) * m + j] + 4 * u[i * m + j - 2] + 5 * u[i * m + j + 1];
}
void rowsTimesVector(int n, int m) {
  // CHECK: :[[@LINE+1]]:3: note: a warp for each iteration
  for (int i = 0; i < n; i++) { // expect: parallel
    c[i] = 1;
    for (int j = 0; j < m; j++)
      c[i] += a[i * m + j] * b[j];
  }
}
void normalizeRows(int n, int m) {
  // CHECK: :[[@LINE+1]]:3: note: a warp for each iteration
  for (int i = 0; i < n; i++) { // expect: parallel
    double top = -100, sum = 0;
    for (int j = 0; j < m; j++)
      top = u[i * m + j] > top ? u[i * m + j] : top;
    for (int j = 0; j < m; j++)
      sum += v[i * m + j] = u[i * m + j] - top;
    for (int j = 0; j < m; j++)
      v[i * m + j] *= sum;
  }
}
void sparse(int n) {
  // CHECK: :[[@LINE+1]]:3: note: a warp for each iteration
  for (int i = 0; i < n; i++) { // expect: parallel
    float sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++)
      sum += a[k] * b[columns[k]];
    c[i] = sum;
  }
}
void inPlace(int n) {
  // CHECK: :[[@LINE+1]]:3: note: a warp for each iteration
  for (int i = 0; i < n; i++) { // expect: parallel
    double top = -100;
    for (int k = starts[i]; k < starts[i + 1]; k++)
      if (u[k] > top)
        top = u[k];
    for (int k = starts[i]; k < starts[i + 1]; k++)
      v[i] += (u[k] - top) * b[columns[k]];
  }
}
// The sum is read while it grows, so lanes cannot share the row.
void growing(int n) {
  // CHECK-NOT: a warp for each iteration
  for (int i = 0; i < n; i++) // expect: parallel
    for (int k = starts[i]; k < starts[i + 1]; k++) {
      v[i] += u[k];
      if (v[i] > 50)
        v[i] = b[columns[k]];
    }
}
// Nor can they if the greatest so far may be forgotten.
void forgetting(int n, int m) {
  for (int i = 0; i < n; i++) { // expect: parallel
    double top = -100;
    for (int j = 0; j < m; j++) {
      if (a[i * m + j] == 3)
        top = -100;
      top = u[i * m + j] > top ? u[i * m + j] : top;
    }
    v[i] = top;
  }
}

// Longer than one stretch of shared memory; `b` is read only where the data says that it exists.
void pulls(int n, int m) {
  // CHECK: :[[@LINE+2]]:3: note: staged 'a', which all threads read
  // CHECK-NOT: staged 'b'
  for (int i = 0; i < n; i++) { // expect: parallel
    const float own = i % 5;
    float pull = 0;
    for (int j = 3; j < 5 * m; j++)
      pull += a[j] < -5 ? b[j + 29900] : (a[j] - own) * a[2 * j];
    c[i] = pull + own;
  }
}

int main(void) {
  for (int i = 0; i < 30000; i++)
    a[i] = i % 7 - 3, b[i] = i % 5 - 1, u[i] = i % 11, columns[i] = i * 7 % 1000;
  for (int i = 0; i < 200; i++)
    starts[i] = i * i / 3;
  const int shapes[][2] = {{1, 1}, {5, 9}, {32, 64}, {33, 67}, {131, 130}};
  for (int k = 0; k < 5; k++) {
    const int n = shapes[k][0], m = shapes[k][1];
    product(n, m, 16 + k), SHOW(c), transpose(n, m), SHOW(c), rowsTimesVector(n, m), SHOW(c), sparse(n), SHOW(c);
    update(n), SHOW(c), gram(n, 18 + k, k % 2), SHOW(v), stencil(n, m), SHOW(v), normalizeRows(n, m), SHOW(v), inPlace(n), SHOW(v), growing(n), SHOW(v), forgetting(n, m), SHOW(v);
    pulls(3 * n, m), SHOW(c), rowsTimesVector(n / 4, 5 * m), SHOW(c);
  }
}
