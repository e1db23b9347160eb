// Lanes pass values through an array, so nvcc must load it again after they meet.
// RUN: %compare-with-serial %s --marks --target=cuda-emu
// RUN: %parcc %s -o %t.cu && FileCheck %s < %t.cu
// RUN: %if nvcc %{ %parcc --target=cuda --cflags > %t.flags %}
// RUN: %if nvcc %{ xargs -a %t.flags %nvcc -ptx -I%S %t.cu -o - | FileCheck %s --check-prefix=PTX %}
#include "../support/show.h"
float in[30000], peak[200], out[30000];

// What the kernel only reads keeps its qualifier.
// CHECK: __global__ void parcc_rescale_{{.*}}_rows(float *__restrict in, float *peak,
// PTX-LABEL: .entry {{.*}}parcc_rescale_{{.*}}_rows
// PTX: ld.global.nc.f32
// PTX: st.global.f32 [[PEAK:\[%rd[0-9]+\]]]
// PTX: bar.warp.sync
// PTX: ld.global.f32 {{.*}}, [[PEAK]]
// PTX: div.rn.f32
void rescale(int n, int m) {
  for (int i = 0; i < n; i++) { // expect: parallel
    float sum = 0;
    for (int j = 0; j < m; j++)
      sum += in[i * m + j];
    if (sum > peak[i])
      peak[i] = sum;
    for (int j = 0; j < m; j++)
      out[i * m + j] = (in[i * m + j] - sum) / peak[i];
  }
}

// Threads that never meet share no element.
// CHECK: __global__ void parcc_main_{{.*}}_kernel(float *__restrict in
int main(void) {
  for (int i = 0; i < 30000; i++)
    in[i] = i % 7;
  rescale(200, 150);
  SHOW(out);
}
