// A bound in memory that the loop itself changes is no trip count.
// RUN: %compare-with-serial %s --marks
#include "../support/show.h"
int out[300], steps[300];
unsigned first[100], second[100];

void sameElement(int n) {
  for (int i = 0; i < n; i++) { // expect: parallel
    int limits[2] = {i, 9};
    for (int j = 0; j < limits[i % 2]; j++)
      limits[i % 2]--, out[i] += j;
  }
}

void perhapsSameElement(int n) {
  for (int i = 0; i < n; i++) {
    int limits[2] = {i, 9};
    for (int j = 0; j < limits[i % 2]; j++)
      limits[j % 2]--, out[i] += j;
  }
}

void swapping(unsigned *now, unsigned *next, int which) {
  for (int t = 0; t < steps[steps[which]]; t++) {
    for (int i = 1; i < 100; i++) // expect: parallel
      next[i] = now[i - 1] + t + 1;
    steps[t]--;
    unsigned *spare = now;
    now = next, next = spare;
  }
}

int main(void) {
  steps[9] = 2, steps[2] = 7;
  sameElement(300), perhapsSameElement(300), swapping(first, second, 9);
  SHOW(out), SHOW(first), SHOW(second);
  return 0;
}
