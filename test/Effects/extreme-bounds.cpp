// The least `long` has no negation, which the analysis of a kept body must survive.
// RUN: %compare-with-serial %s
#include <climits>
#include <cstdio>

void fill(unsigned short *c, int n) {
  for (long i = LONG_MIN; i < LONG_MIN + n; i++) {
    const long at = i - LONG_MIN;
    c[at] = (unsigned)i < 7u;
    if (i > LONG_MAX - 5)
      c[at] = 9;
  }
}

int main(int argc, char **) {
  unsigned short c[99];
  fill(c, 98 + argc);
  printf("%d %d\n", c[6], c[7]);
}
