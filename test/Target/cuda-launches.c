// What the reports say of each kernel, and what --cuda-arch changes.
// RUN: %parcc %s --target=cuda --report=text 2>&1 | FileCheck %s
// RUN: %parcc %s --target=cuda --cuda-arch=sm_75 --report=text 2>&1 | FileCheck %s --check-prefix=SM75
// RUN: %parcc %s --target=cuda --cuda-arch=sm_90 --report=json | FileCheck %s --check-prefix=JSON
// RUN: %parcc --target=cuda --cuda-arch=sm_90 --cflags | FileCheck %s --check-prefix=FLAGS
// RUN: %status 2 %parcc %s --cuda-arch=sm_1 2>&1 | FileCheck %s --check-prefix=USAGE
// FLAGS: -arch=sm_90
// USAGE: --cuda-arch takes one of sm_70, {{.*}}; not 'sm_1'
float a[1000], b[8000], c[1000];
int order[1000];
double u[512][512], v[512][512], w[512][512];

void gather(void) {
  // CHECK: note: kernel parcc_gather_{{.*}}: grid 4, block 256, 0 bytes of shared memory, about {{[0-9]+}} registers; occupancy 100% on sm_80, limited by threads
  // CHECK-NEXT: note: coalesced: order[i], a[i]
  // CHECK-NEXT: note: not coalesced: b[8 * i]
  // CHECK-NEXT: note: scattered by data: c[order[i]]
  for (int i = 0; i < 1000; i++)
    a[i] = b[8 * i] + c[order[i]];
}
// JSON: "name": "parcc_gather_
// JSON-NEXT: "grid": [
// JSON-NEXT: 4
// JSON: "shared_bytes": 0,
// JSON: "arch": "sm_90",
// JSON-NEXT: "occupancy": 100,
// JSON-NEXT: "limited_by": "threads",
// JSON: "text": "b[8 * i]",
// JSON-NEXT: "kind": "read",
// JSON-NEXT: "coalesces": false
// JSON: "text": "c[order[i]]",
// JSON-NEXT: "kind": "read",
// JSON-NEXT: "coalesces": null

// Two wider tiles would leave too few blocks resident.
void stencil(void) {
  // CHECK: kernel parcc_stencil_{{.*}}: grid 256, block 32 x 8, 19040 bytes {{.*}} 100% on sm_80
  for (int i = 1; i < 511; i++)
    for (int j = 1; j < 511; j++)
      w[i][j] = u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] + v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1];
}
void product(int n, const float *x, const float *y, float *z) {
  // CHECK: kernel parcc_product_{{.*}}_product: grid ?, block 256, 16896 bytes {{.*}} 25% on sm_80, limited by registers
  // CHECK-NEXT: note: coalesced: z[i * n + j], x[i * n + k], y[k * n + j]
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        z[i * n + j] += x[i * n + k] * y[k * n + j];
}
void histogram(int n, const unsigned short *keys, int *bins) {
  // CHECK: shared memory, if that has at most 4992 elements
  // SM75: shared memory, if that has at most 4096 elements
  for (int i = 0; i < n; i++)
    bins[keys[i]]++;
}
