// Fluid dynamics in C, with a struct of pointers, macros for subscripts and constant tables.
// RUN: %compare-with-serial %s --marks --fp=strict
#include <stdio.h>
#include <stdlib.h>

#define Q 9
#define AT(g, x, y, q) ((((size_t)(y) * (g)->nx) + (x)) * Q + (q))

typedef struct {
  int nx, ny;
  double omega;
  double *f, *tmp;
  unsigned char *solid;
} Grid;

static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};

static double equilibrium(int q, double rho, double ux, double uy) {
  static const double w[Q] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                              1. / 36, 1. / 36, 1. / 36, 1. / 36};
  double cu = 3 * (cx[q] * ux + cy[q] * uy);
  return w[q] * rho * (1 + cu + cu * cu / 2 - 1.5 * (ux * ux + uy * uy));
}

static void moments(const double *cell, double *rho, double *ux, double *uy) {
  int q;
  *rho = *ux = *uy = 0;
  for (q = 0; q < Q; q++) {
    *rho += cell[q];
    *ux += cx[q] * cell[q];
    *uy += cy[q] * cell[q];
  }
  *ux /= *rho;
  *uy /= *rho;
}

static void stream(Grid *g) {
  int x, y, q;
  for (y = 0; y < g->ny; y++) // expect: parallel
    for (x = 0; x < g->nx; x++)
      for (q = 0; q < Q; q++) {
        int xs = (x - cx[q] + g->nx) % g->nx, ys = (y - cy[q] + g->ny) % g->ny;
        g->tmp[AT(g, x, y, q)] = g->f[AT(g, xs, ys, q)];
      }
}

static void collide(Grid *g) {
  int x, y, q;
  double rho, ux, uy;
  for (y = 0; y < g->ny; y++) // expect: parallel
    for (x = 0; x < g->nx; x++) {
      const double *in = &g->tmp[AT(g, x, y, 0)];
      if (g->solid[y * g->nx + x]) {
        for (q = 0; q < Q; q++)
          g->f[AT(g, x, y, q)] = in[opposite[q]];
        continue;
      }
      moments(in, &rho, &ux, &uy);
      for (q = 0; q < Q; q++)
        g->f[AT(g, x, y, q)] = in[q] + g->omega * (equilibrium(q, rho, ux, uy) - in[q]);
    }
}

int main(void) {
  Grid *g = malloc(sizeof *g);
  int i, q, step;
  double sum = 0;
  g->nx = 40, g->ny = 24, g->omega = 1.6;
  g->f = malloc(sizeof(double) * g->nx * g->ny * Q);
  g->tmp = malloc(sizeof(double) * g->nx * g->ny * Q);
  g->solid = malloc(g->nx * g->ny);
  for (i = 0; i < g->nx * g->ny; i++) { // expect: parallel
    int dx = i % g->nx - 10, dy = i / g->nx - 12;
    g->solid[i] = dx * dx + dy * dy < 16;
    for (q = 0; q < Q; q++)
      g->f[i * Q + q] = equilibrium(q, 1, 0.05, 0);
  }
  for (step = 0; step < 20; step++) { // expect: serial
    stream(g);
    collide(g);
  }
  for (i = 0; i < g->nx * g->ny * Q; i++)
    sum += g->f[i] * (i % 13);
  printf("%.17g\n", sum);
  return 0;
}
