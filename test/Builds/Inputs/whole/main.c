// The loop is parallel only for one who sees `weight`.
#include "weight.h"
#include <stdio.h>

static double weights[1000];

int main(void) {
  for (int i = 0; i < 1000; ++i)
    weights[i] = weight(i);
  unsigned hash = 0;
  for (int i = 0; i < 1000; ++i)
    hash = hash * 31 + (unsigned)weights[i];
  printf("%s %u\n", label(), hash);
  return 0;
}
