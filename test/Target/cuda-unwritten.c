// An array that a nest fills is not copied in, so no kernel may read an element before its turn.
// RUN: %compare-with-serial %s --marks --target=cuda-emu
// RUN: %parcc %s --target=cuda-emu --report=text 2>&1 | FileCheck %s
#include "../support/show.h"

enum { N = 64, Many = 100000 };
float square[N][N], mirrored[N][N];
int words[N], values[Many];

// CHECK: staged square in shared memory
void halves(int n) {
  for (int i = 0; i < N; i++) // expect: parallel
    for (int j = i; j < N; j++)
      square[i][j] = i + 2 * j + n;
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= i; j++)
      mirrored[i][j] = square[j][i];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < i; j++)
      square[i][j] = mirrored[i][j] + mirrored[N - 1][j];
}

// CHECK: reduction ^ on words
void checksum(int n) {
  for (int k = 0; k < 4; k++)
    words[k] = 1;
  for (int i = 0; i < Many; i++) // expect: parallel
    words[i % 4] ^= values[i];
  for (int k = 4; k < N; k++)
    words[k] = n + k;
}

// Each thread's copy of `work` needs its last element, and some are never set.
void partlySet(int n) {
  for (int t = 0; t < 2; t++) {
    int work[8];
    work[7] = words[0] + t;
    for (int i = 0; i < n; i++) { // expect: parallel
      for (int k = 0; k < 4; k++)
        work[k] = values[i] + k;
      words[i] = work[values[i] & 3] + work[7];
    }
  }
}

int main(void) {
  for (int i = 0; i < Many; i++)
    values[i] = i * 7 + i / 3;
  halves(3);
  checksum(3);
  SHOW(words);
  partlySet(N);
  SHOW(square);
  SHOW(words);
}
