/* Beads on a hilly wire are shaken again and again. How far apart do they end up? */
#include "beads.h"
#include <math.h>
#include <stdio.h>

enum { COUNT = 8000, SHAKES = 80 };
static double x[COUNT];

static double meanDistance(void) {
  double sum = 0;
  for (int i = 0; i < COUNT; ++i)
    for (int j = 0; j < COUNT; ++j)
      sum += log1p(fabs(x[i] - x[j]));
  return expm1(sum / COUNT / COUNT);
}

int main(void) {
  for (int round = 0; round < SHAKES; ++round)
    shake(COUNT, x);
  printf("typical distance: %.6f\n", meanDistance());
}
