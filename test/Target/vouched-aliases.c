// The pragma sets iterations apart. Within one, two pointers may still reach the same element.
// RUN: %compare-with-serial %s --marks -O3
#include "../support/show.h"
int counts[5000], order[5000], seen[5000];

__attribute__((noipa)) void bump(int *to, const int *from, int n) {
#pragma parcc independent
  for (int i = 0; i < n; i++) { // expect: parallel
    to[order[i]] = from[order[i]] + 1;
    seen[i] = from[order[i]];
  }
}

int main(void) {
  for (int i = 0; i < 5000; i++)
    order[i] = i * 7 % 5000;
  bump(counts, counts, 5000);
  SHOW(seen);
}
