#include "beads.h"
#include <math.h>

double settle(double x) {
  for (int step = 0; step < 60; ++step)
    x -= 0.02 * (0.1 * x + 3 * cos(3 * x));
  return x;
}
