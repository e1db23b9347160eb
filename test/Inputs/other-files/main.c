#include "physics.h"
#include <stdio.h>

enum { N = 500 };
static double out[N], scale = 100;
static Point points[N];

#pragma parcc off
static void show(void) {
  double sum = scale;
  for (int i = 0; i < N; i++)
    sum += out[i] * (i % 5) + points[i].x - 2 * points[i].y;
  printf("%.1f\n", sum);
}

static void energies(int order) {
  for (int i = 0; i < N; i++)
    out[i] = energy(i, order);
}

static void shifts(void) {
  for (int i = 0; i < N; i++) {
    const Point by = {i, out[i]};
    points[i] = shifted(points[i], &by);
  }
}

static void usesVariable(void) {
  for (int i = 0; i < N; i++)
    out[i] = scaled(i);
}

static void hasNoOrder(void) {
  for (int i = 0; i < N; i++) {
    int state = i;
    out[i] = difference(&state, &state);
  }
}

static void usesType(void) {
  for (int i = 0; i < N; i++)
    out[i] = packed(i);
}

int main(void) {
  setScale(3);
  energies(5), show(), shifts(), show();
  usesVariable(), show(), hasNoOrder(), show(), usesType(), show();
}
