#include "physics.h"

static double square(double x) { return x * x; }

double energy(double speed, int order) {
  double terms[2] = {1, 0};
  for (int k = 0; k < order; k++)
    terms[k % 2] += square(speed + k);
  return terms[0] - terms[1];
}

Point shifted(Point point, const Point *by) {
  point.x += by->x, point.y += by->y;
  return point;
}

static double scale = 1;
void setScale(double value) { scale = value; }
double scaled(double value) { return scale * value; }

static int draw(int *state) { return *state = *state * 3 % 101; }
static int subtract(int a, int b) { return a - b; }
int difference(int *left, int *right) { return subtract(draw(left), draw(right)); }

struct Private {
  char tag;
  long value;
};
long packed(long value) {
  struct Private own = {1, value};
  return own.value + (long)sizeof own;
}
