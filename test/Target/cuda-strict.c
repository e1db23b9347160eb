// A strict kernel keeps the serial bits whatever nvcc's flags, and whatever mode the host has set.
// REQUIRES: x86-64
// RUN: %parcc %s --fp=strict -o %t.cu
// RUN: %if nvcc %{ %nvcc -ptx -I%build/include -I%S %t.cu -o %t.ptx && FileCheck %s --check-prefix=PTX < %t.ptx %}
// PTX-NOT: {{fma|(add|sub)\.f}}
// PTX: mul.rn.f32
// PTX-NOT: {{fma|(add|sub)\.f}}

// RUN: %cc -c %S/../Inputs/float-mode.c -o %t.o
// DEFINE: %{compare} = %compare-with-serial %s --fp=strict --target=cuda-emu -- %t.o
// RUN: %{compare} | FileCheck %s
// CHECK: nest {{.*}}: runs=1 parallel_runs=1
// CHECK: nest {{.*}}: runs=1 parallel_runs=1
// CHECK: nest {{.*}}: runs=3 parallel_runs=1 fallbacks=0 (a GPU lacks the caller's floating-point mode)
#include "../support/show.h"
void roundUpward(void), flushToZero(void), resetMode(void);
float a[64][64], c[64][64];
double x[5000];

void product(void) {
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      for (int k = 0; k < 64; k++)
        c[i][j] += a[i][k] * a[k][j];
}

void fill(void) {
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      a[i][j] = i * 0.1f - j * 0.3f;
}

__attribute__((noinline)) void step(void) {
  for (int i = 0; i < 5000; i++)
    x[i] = x[i] / 2 + i * 1e-310;
}

int main(void) {
  fill();
  SHOW(a);
  product();
  SHOW(c);
  step();
  roundUpward();
  step();
  resetMode();
  SHOW(x);
  flushToZero();
  step();
  SHOW(x);
}
