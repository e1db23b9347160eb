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
#include <sys/mman.h>
unsigned a[1000], b[500][1000], tall[600000][2], cube[5][6][40], deep[65600][2][2];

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
// Nor in z.
void manyPlanes(int n) {
  // CHECK: gridDim.z
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < 2; j++)
      for (int k = 0; k < 2; k++)
        deep[i][j][k] = 4 * i + 2 * j + k;
}
// Subscripts past 2^31 and 2^32. Only the pages that are touched exist.
void farOut(char *bytes, long from, long to) {
  for (long i = from; i < to; i++) // expect: parallel
    bytes[i] = i % 127;
}
void farRows(char *bytes, int from, int to, int m) {
  for (int i = from; i < to; i++) // expect: parallel
    for (int j = 0; j < m; j++)
      bytes[(long)i * m + j] = i + j;
}
// More threads than 32 bits can number.
void everyByte(char *bytes) {
  // CHECK: = (long)blockIdx.x * blockDim.x + threadIdx.x
  // CHECK: parcc_shape(33554432), parcc_shape(256)
  for (long i = 0; i < 1L << 33; i++)
    bytes[i] = 1;
}

int main(void) {
  char *bytes = (char *)mmap(0, 1L << 33, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  farOut(bytes, (1L << 31) - 500, (1L << 31) + 500), showBytes(bytes + (1L << 31) - 600, 1200);
  farRows(bytes, (1 << 26) - 9, (1 << 26) + 9, 64), showBytes(bytes + (1L << 32) - 600, 1200);
  manyPlanes(65600), SHOW(deep);
  line(), byColumns(), manyRows(600000, 2), threeAxes(33);
  SHOW(a), SHOW(b), SHOW(tall), SHOW(cube);
}
