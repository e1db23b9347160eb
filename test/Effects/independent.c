// `#pragma parcc independent` works whatever the body calls. A dependence that is proved is an error.
// RUN: %compare-with-serial --marks %s
// RUN: not %parcc %s -DWRONG 2>&1 | FileCheck %s
#include <stdio.h>
#include <unistd.h>

enum { N = 200 };
static int out[N], to[N];
static void put(int at, int depth) { depth ? put(at, depth - 1) : (void)(out[at] = at + (getpid() > 0)); }

int main(void) {
  long sum = 0;
  int i = 0, found = -1;
  while (i < N)
    to[i] = i * 7 % N, i++;
#pragma parcc independent
  for (i = 0; i < N; i++) { // expect: parallel
    put(to[i], 2);
    sum += out[to[i]];
    if (to[i] == 77)
      found = i, sum += found;
  }
#ifdef WRONG
  // CHECK: :[[@LINE+2]]:3: error: '#pragma parcc independent', but the loop carries a dependence
#pragma parcc independent
  for (i = 1; i < N; i++)
    out[i] = out[i - 1] + (getpid() > 0);
#endif
  printf("%ld %d %d\n", sum, found, out[N - 1]);
  return 0;
}
