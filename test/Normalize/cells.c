// Memory at a fixed address is read ahead of the loop only where the loop would have read it.
// RUN: %compare-with-serial %s --marks | FileCheck %s
#include "../support/show.h"

struct Job {
  int width, total;
  int *values;
};

void scale(struct Job *job, int n) {
  // CHECK: :[[@LINE+1]]:3: runs=2 parallel_runs=2 fallbacks=2
  for (int i = 0; i < n; i++) { // expect: parallel
    job->values[i] *= job->width;
    job->total += i;
  }
}

void belowDiagonal(const struct Job *job, int n) {
  // The first iteration of i reaches nothing.
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1
  for (int i = 0; i < n; i++) // expect: parallel
    for (int j = 0; j < i; j++)
      job->values[i * job->width + j] += j;
}

void shrink(int *values, int *n) {
  for (int i = 0; i < *n; i++) // expect: serial
    *n -= values[i] & 1;
}

// No iteration divides, so neither may the test of whether `*at` can be read.
void pick(int *values, int n, int parts, const int *at) {
  static const int table[] = {1, 2, 3};
  for (int i = 0; i < n; i++)
    if (values[i] >= 0)
      values[i] += table[*at];
    else if (n / parts > 2)
      values[i] = table[*at];
}

#pragma parcc off
int main(void) {
  static int values[900];
  struct Job job = {30, 0, values}, inside = {3, 4, &inside.width};
  int n = 900;
  for (int i = 0; i < n; i++)
    values[i] = i % 17;
  scale(0, 0), scale(&job, 900), scale(&job, 1), scale(&inside, 1);
  belowDiagonal(0, 1), belowDiagonal(&job, 30);
  pick(values, n, 0, &(int){1});
  shrink(values, &n);
  printf("%d %d %d\n", job.total, inside.width, n);
  SHOW(values);
  return 0;
}
