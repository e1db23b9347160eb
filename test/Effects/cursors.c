// The placing pass of a counting sort keeps the order within each group.
// RUN: %compare-with-serial --marks %s | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 5000, GROUPS = 16 };
static int key[N], order[N + 1], next[GROUPS];
static struct { short key, half; } pairs[N + 1];

static void start(int overlap, int atEnd) {
  int sizes[GROUPS] = {0}, sum = 0;
  for (int i = 0; i < N; i++)
    sizes[key[i]]++;
  for (int group = 0; group < GROUPS; group++) {
    next[group] = sum + atEnd * sizes[group] - (group == 5) * overlap;
    sum += sizes[group];
  }
}
static void show(void) {
  unsigned sum = next[3];
  for (int i = 0; i < N; i++)
    sum = sum * 31 + order[i] + pairs[i].half;
  printf("%u\n", sum);
}
static void place(void) {
  // CHECK: cursors.c:[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=1 (no two cursors pass
  for (int i = 0; i < N; i++) { // expect: parallel
    const int at = next[key[i]]++;
    order[at] = i;
    pairs[at].key = key[i], pairs[at].half = i / 2;
  }
}

int main(void) {
  for (int i = 0; i < N; i++)
    key[i] = (i * 2654435761u >> 12) % GROUPS;
  start(0, 0), place(), show();
  start(1, 0), place(), show();
  start(0, 1);
  // CHECK: cursors.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = N - 1; i >= 0; i--) // expect: parallel
    if (i % 5)
      order[--next[key[i]]] = -i;
  show();
  // Each store reaches into the next place, which may be another cursor's.
  start(0, 0);
  for (int i = 0; i < N; i++) { // expect: serial
    const int at = next[key[i]]++;
    order[at] = i, order[at + 1] = -i;
  }
  show();
  // Where a cursor stands decides which one moves.
  start(0, 0);
  for (int i = 0, group = 0; i < 300; i++) { // expect: serial
    const int at = next[group]++;
    order[at] = i, group = at % (GROUPS - 1);
  }
  show();
  return 0;
}
