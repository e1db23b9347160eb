#include "solver.h"
#include <stdio.h>
#include <stdlib.h>

int *makeRamp(int count) {
  int *values = malloc(count * sizeof(int));
#pragma parcc off
  for (int i = 0; i < count; i++)
    values[i] = i * 37 % 101;
  return values;
}

void advance(int *to, const int *from, int count) {
  for (int i = 1; i < count - 1; i++)
    to[i] = (from[i - 1] + from[i + 1]) / 2 + 1;
}

void show(const int *values, int index) { printf("%d\n", values[index]); }
