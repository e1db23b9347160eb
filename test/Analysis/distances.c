// Distance vectors, the level that carries each, and the FORALL test.
// RUN: %parcc %s --report=text --dependences 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/show.h"
int A[200], B[60][60];

void same(int n) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK: anti dependence on 'A' {{.*}} distance [0]{{$}}
  for (int i = 0; i < n; i++) // expect: parallel
    A[i] = A[i] + 1;
}
void forward(int n) {
  // CHECK: :[[@LINE+3]]:3: remark: left serial: 'A[i + 1]' {{.*}} is read by the next iteration of i
  // CHECK: iteration i=0 writes A[1]; iteration i=1 reads it
  // CHECK: true dependence on 'A' {{.*}} distance [1], carried at level 1
  for (int i = 0; i < n; i++) // expect: serial
    A[i + 1] = A[i] + 1;
}
void backward(int n) {
  // CHECK: :[[@LINE+2]]:3: remark: left serial
  // CHECK: anti dependence on 'A' {{.*}} distance [2], carried at level 1
  for (int i = 0; i < n; i++) // expect: serial
    A[i] = A[i + 2] + 1;
}
void fromZero(int n) {
  // CHECK: :[[@LINE+2]]:3: remark: {{.*}}'A[i]' {{.*}} is read by a later iteration of i, as 'A[0]'
  // CHECK: true dependence on 'A' {{.*}} distance [+], carried at level 1
  for (int i = 0; i < n; i++) // expect: serial
    A[i] = A[0] + 1;
}
void fromOne(int n) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK-NOT: dependence on
  for (int i = 1; i < n; i++) // expect: parallel
    A[i] = A[0] + 1;
}
void alongRows(int n) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK: true dependence on 'B' {{.*}} distance [0,1], carried at level 2
  for (int i = 0; i < n; i++)   // expect: parallel
    for (int j = 1; j < n; j++) // expect: serial
      B[i][j] = B[i][j - 1] + 1;
}
void fromBelow(int n) {
  // CHECK: :[[@LINE+2]]:3: remark: {{.*}}not parallel as written
  // CHECK: anti dependence on 'B' {{.*}} distance [1,0], carried at level 1
  for (int i = 0; i < n; i++)   // expect: serial
    for (int j = 0; j < n; j++) // expect: parallel
      B[i][j] = B[i + 1][j] + 1;
}
void diagonal(int n) {
  // CHECK: :[[@LINE+2]]:3: remark: {{.*}}not parallel as written
  // CHECK: true dependence on 'B' {{.*}} distance [1,-1], carried at level 1
  for (int i = 1; i < n; i++)   // expect: serial
    for (int j = 0; j < n; j++) // expect: parallel
      B[i][j] = B[i - 1][j + 1] + 1;
}
void wavefront(int n) {
  // CHECK: :[[@LINE+3]]:3: remark: {{.*}}not parallel as written
  // CHECK-DAG: true dependence on 'B' {{.*}} distance [0,1], carried at level 2
  // CHECK-DAG: true dependence on 'B' {{.*}} distance [1,0], carried at level 1
  for (int i = 1; i < n; i++)   // expect: serial
    for (int j = 1; j < n; j++) // expect: serial
      B[i][j] = B[i][j - 1] + B[i - 1][j];
}

int main(void) {
  void (*const kernels[])(int) = {same, forward, backward, fromZero, fromOne, alongRows, fromBelow, diagonal};
  for (int k = 0; k < 8; k++) {
    kernels[k](0), kernels[k](1), kernels[k](59);
    SHOW(A), SHOW(B);
  }
  wavefront(10);
  SHOW(B);
}
