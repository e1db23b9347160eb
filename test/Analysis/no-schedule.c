// isl finds no schedule for this nest, which is no error.
// RUN: %compare-with-serial %s --marks
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/show.h"
unsigned c[144][144];

void tangle(int n, int m) {
  for (unsigned long i = 0; i < m; i++) { // expect: serial
    for (long j = (long)(m < i + 3 ? m : i + 3) - 1; j >= 0; j--)
      for (unsigned long k = 0; k < n; k++)
        if (k % 3 != 1)
          c[i][j] = c[k + 1][i / 2] * 3 + 5;
    c[i][i] = c[3][70 - i] * 3 + 5;
  }
}

int main(void) {
  for (int n = 0; n < 70; n += 23)
    tangle(n, n + 1), SHOW(c);
}
