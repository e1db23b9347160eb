// RUN: %parcc %s -o %t.cu && FileCheck %s < %t.cu
// RUN: %compare-with-serial %s --marks --target=cuda-emu
// RUN: %parcc %s --target=cuda-emu -o %t
// RUN: env PARCC_FORCE=1 %t > %t.out
// RUN: env PARCC_FORCE=1 PARCC_EMULATOR=gpus=0 %t 2> %t.err | diff %t.out -
// RUN: FileCheck %s --check-prefix=ONCE < %t.err
// RUN: env PARCC_FORCE=1 PARCC_EMULATOR=memory=64 %t 2> %t.err | diff %t.out -
// RUN: FileCheck %s --check-prefix=ONCE < %t.err
// RUN: %if nvcc %{ %parcc %s --target=cuda -o %t.gpu && env PARCC_FORCE=1 %t.gpu | diff %t.out - %}
// ONCE: parcc: {{.*}}GPU
// ONCE-NOT: parcc:
#include "../support/show.h"
unsigned a[1000], b[500][1000], tall[600000][2], cube[5][6][40];

void line(void) {
  // CHECK: parcc_cuda_launch(session, parcc_line_{{.*}}, parcc_shape(4), parcc_shape(256)
  for (int i = 0; i < 1000; i++) // expect: parallel
    a[i] += i;
}
// x follows the unit stride, whichever loop has it.
void byColumns(void) {
  // CHECK: long j = {{.*}}threadIdx.x
  // CHECK: parcc_shape(32, 63), parcc_shape(32, 8)
  for (int j = 0; j < 1000; j++) // expect: parallel
    for (int i = 0; i < 500; i++)
      b[i][j] += i ^ j;
}
// More blocks in y than a grid may have.
void manyRows(int n, int m) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < m; j++)
      tall[i][j] = i + j;
}
void threeAxes(int n) {
  // CHECK: threadIdx.z
  for (int i = 0; i < 5; i++) // expect: parallel
    for (int j = 0; j < 6; j++)
      for (int k = 0; k < n; k++)
        cube[i][j][k] = i * j + k;
}

int main(void) {
  line(), byColumns(), manyRows(600000, 2), threeAxes(33);
  SHOW(a), SHOW(b), SHOW(tall), SHOW(cube);
}
