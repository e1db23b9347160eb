// A rank takes the narrow gaps between its elements too, unless they are another rank's.
// RUN: %compare-with-serial %s --target=mpi --marks
#include <stdio.h>
#include <stdlib.h>

enum { N = 520, COUNT = 120000 };

void sweep(unsigned *u, int colour) {
  for (int i = 1; i < N - 1; i++) // expect: parallel
    for (int j = 1 + (i + colour) % 2; j < N - 1; j += 2)
      u[i * N + j] = u[(i - 1) * N + j] + 3 * u[(i + 1) * N + j] + u[i * N + j - 1] - u[i * N + j + 1];
}

typedef struct {
  unsigned place, tag, speed;
} Body;

// It stores without reading, so the gaps are all that it needs of the old values.
void push(Body *bodies, int t) {
  for (int i = 0; i < COUNT; i++) // expect: parallel
    bodies[i].speed = i * 5 + t;
}

void move(Body *bodies) {
  for (int i = 1; i < COUNT; i++) // expect: parallel
    bodies[i].place += bodies[i - 1].speed;
}

// The iterations of the outer loop interleave their stores.
void interleave(unsigned *u) {
  for (int lane = 0; lane < 4; lane++) { // expect: parallel
    unsigned state = lane;
    for (int i = 0; i < N * N / 4; i++)
      u[4 * i + lane] += state = state * 1664525 + u[4 * i + lane];
  }
}

unsigned hash(int n, const unsigned *x) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * (i + 1);
  return sum;
}

int main(void) {
  unsigned *u = malloc(N * N * sizeof *u);
  Body *bodies = calloc(COUNT, sizeof *bodies);
  for (int i = 0; i < N * N; i++)
    u[i] = i % 17;
  for (int t = 0; t < 4; t++) {
    sweep(u, t % 2);
    push(bodies, t);
    bodies[COUNT - 7 - t].tag = t + 1;
    move(bodies);
    printf("%u %u\n", u[N * N / 2 + 9], bodies[COUNT - 7].tag);
  }
  interleave(u);
  printf("%u %u\n", hash(N * N, u), hash(3 * COUNT, &bodies->place));
  free(u), free(bodies);
}
