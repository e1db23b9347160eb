// The headers that nvcc forces on every file define macros that this file does not see.
// RUN: %parcc %s -o %t.cu && FileCheck %s < %t.cu
// CHECK: __global__ {{.*}} L_tmpnam_,
// CHECK: P_tmpdir_[i] =
int L_tmpnam[5000], P_tmpdir[5000];

void copy(int n) {
  for (int i = 0; i < n; i++)
    P_tmpdir[i] = L_tmpnam[i];
}
