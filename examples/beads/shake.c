#include "beads.h"
#include <stdlib.h>

static double push(void) { return 3.0 * rand() / RAND_MAX - 1.5; }

void shake(int count, double *x) {
  for (int i = 0; i < count; ++i)
    x[i] = settle(x[i] + push());
}
