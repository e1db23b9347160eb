#include "solver.h"

// It has no guards, and calls a function that has.
void disturb(int *values) {
  advance(values + 500, values, 400);
  values[2] += values[600];
}
