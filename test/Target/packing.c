// The operands of a strip that lie apart are copied side by side, and the strip runs in vectors.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s --implicit-check-not='packed the'
// RUN: %compare-with-serial %s --marks
// RUN: %compare-with-serial %s -O3 -march=native
#include "../support/show.h"
float points[300 * 2100], centres[9 * 2100];
int labels[300];

void nearest(int n, int k, int d, const float *x, const float *c, int *label) {
  // CHECK: :[[@LINE+1]]:3: note: packed the elements of x that a tile reads
  for (int i = 0; i < n; i++) { // expect: parallel
    float least = 1e30f;
    int best = -1;
    for (int m = 0; m < k; m++) {
      float distance = 0;
      for (int j = 0; j < d; j++)
        distance += (x[i * d + j] - c[m * d + j]) * (x[i * d + j] - c[m * d + j]);
      if (distance < least)
        least = distance, best = m;
    }
    label[i] = best;
  }
}

// The search for the centre runs in vectors, and the sums keep their order.
float sums[9 * 2100];
int counts[9];
void assign(int n, int k, int d, const float *x, const float *c) {
  // CHECK: :[[@LINE+1]]:3: note: packed the elements of x that a tile reads
  for (int i = 0; i < n; i++) { // expect: parallel
    float least = 1e30f;
    int best = 0;
    for (int m = 0; m < k; m++) {
      float distance = 0;
      for (int j = 0; j < d; j++)
        distance += (x[i * d + j] - c[m * d + j]) * (x[i * d + j] - c[m * d + j]);
      if (distance < least)
        least = distance, best = m;
    }
    counts[best]++;
    for (int j = 0; j < d; j++)
      sums[best * d + j] += x[i * d + j];
  }
}

struct Body {
  double x, y, mass, pull, spare[3];
} bodies[203];
void pull(int n, struct Body *b) {
  // CHECK: :[[@LINE+1]]:3: note: packed the elements of b that a tile reads
  for (int i = 0; i < n; i++) { // expect: parallel
    double sum = 0;
    for (int j = 0; j < n; j++)
      if (j != i)
        sum += b[j].mass / (1 + (b[j].x - b[i].x) * (b[j].x - b[i].x) + (b[j].y - b[i].y) * (b[j].y - b[i].y));
    b[i].pull = sum;
  }
}

// The operand changes between its uses.
void relax(int n, int k, struct Body *b, const struct Body *others) {
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < k; j++)
      b[i].x = b[i].x / 2 + others[j].y / (1 + b[i].x * b[i].x);
}

int main(void) {
  for (int i = 0; i < 300 * 2100; i++)
    points[i] = i * 2654435761u >> 28;
  for (int i = 0; i < 9 * 2100; i++)
    centres[i] = i * 40503u % 13;
  for (int i = 0; i < 203; i++)
    bodies[i] = (struct Body){i % 7, i % 11, i % 3, 0, {0}};
  nearest(300, 9, 5, points, centres, labels), SHOW(labels);
  nearest(131, 9, 2100, points, centres, labels), SHOW(labels);
  nearest(300, 0, 5, 0, 0, labels), SHOW(labels);
  nearest(300, 9, 0, 0, 0, labels), SHOW(labels);
  assign(3000, 9, 21, points, centres), SHOW(counts), SHOW(sums);
  pull(203, bodies), pull(1, bodies), relax(150, 53, bodies, bodies + 150);
  SHOW(bodies);
}
