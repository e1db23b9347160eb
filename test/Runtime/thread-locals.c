// The C library takes thread-local storage from a thread's stack, which must still have room.
// RUN: %compare-with-serial %s --marks
#include "../support/show.h"

enum { N = 200 };
_Thread_local char arena[(8 << 20) - 20000];
double samples[N][N], smoothed[N];

int main(void) {
  for (int i = 0; i < N; i++) // expect: parallel
    for (int j = 0; j < N; j++)
      samples[i][j] = i * j % 7;
  SHOW(arena[5]);
  // Each of these becomes an array on the stack.
  for (int j = 0; j < N; j++) { // expect: parallel
    double s = 0, t = 1, u = 2, v = 3, w = 4;
    for (int i = 0; i < N; i++) {
      s = s / 2 + samples[i][j];
      t = t / 2 + s, u = u / 2 + t, v = v / 2 + u, w = w / 2 + v;
    }
    smoothed[j] = w;
  }
  SHOW(smoothed);
}
