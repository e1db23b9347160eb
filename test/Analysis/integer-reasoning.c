// Independence that only integer reasoning shows, each beside a near miss.
// RUN: %compare-with-serial %s --marks
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/show.h"
unsigned A[1000], B[120][120];

void evenOdd(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    A[2 * i] = A[2 * i + 1] + i;
}
void evenEven(int n) {
  for (int i = 0; i < n; i++) // expect: serial
    A[2 * i + 2] = A[2 * i] + i;
}
void halves(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    A[i] = A[i + n] + i;
}
void halvesThatMeet(int n) {
  for (int i = 0; i <= n; i++) // expect: serial
    A[i + n] = A[i] * 3 + i;
}
void coupled(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    B[i + 1][i + 2] = B[i][i] + i;
}
void coupledOnOneLine(int n) {
  for (int i = 0; i < n; i++) // expect: serial
    B[i + 1][i + 1] = B[i][i] * 3 + i;
}
void triangles(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < i; j++)
      B[i][j] = B[j][i] + j;
}
void wholeSquare(int n) {
  for (int i = 0; i < n; i++) // expect: serial
    for (int j = 0; j < n; j++)
      B[i][j] = B[j][i] + j;
}
void noIntegerSolution(int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    A[4 * i] = A[6 * i + 3] + 1;
}

int main(void) {
  void (*const kernels[])(int) = {evenOdd, evenEven, halves, halvesThatMeet, coupled, coupledOnOneLine, triangles, wholeSquare, noIntegerSolution};
  for (int k = 0; k < 9; k++) {
    kernels[k](0), kernels[k](2), kernels[k](101);
    SHOW(A), SHOW(B);
  }
}
