// Arrays that every iteration of a kept body fills, or adds to, and the globals that it sets.
// RUN: %compare-with-serial --marks %s | FileCheck %s
// RUN: env CC=%clang %compare-with-serial --marks %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 120, MOST = 64 };
static long out[N];
static int f(int n) { return n < 2 ? n : f(n / 2) + f(n / 3) + 1; }
static void show(const char *what, const long *values, int count) {
  unsigned long hash = 0;
  for (int i = 0; i < count; i++)
    hash = hash * 31 + values[i];
  printf("%s %lu\n", what, hash);
}

static long *even, *odd, line[MOST], term, total;
static void shuffle(int n, int half, const long *from, long *to) {
  for (int group = 0; group < n / (2 * half); group++)
    for (int k = 0; k < half; k++) {
      to[2 * group * half + k] = from[group * half + k] + from[group * half + k + n / 2];
      to[2 * group * half + k + half] = from[group * half + k] - from[group * half + k + n / 2];
    }
}

// With a length that is no power of two, an iteration reads what the one before has left.
static void butterflies(int n) {
  // CHECK-DAG: work-arrays.c:[[@LINE+1]]:3: runs=2 parallel_runs=2 fallbacks=1 (an iteration writes each
  for (int i = 0; i < N; i++) { // expect: parallel
    for (int k = 0; k < n; k++)
      even[k] = f(i + k);
    shuffle(n, 4, even, odd);
    shuffle(n, 1, odd, even);
    odd[n - 1] = even[i % 1 + 3];
    out[i] = even[0] * 3 + even[n - 1];
  }
  show("butterflies", out, N);
  show("left", odd, MOST);
}

static void clearEnds(int n) { line[0] = line[n + 1] = 7; }

// A callee names the array, and the element that no iteration writes is read.
static void namedByCallee(int n) {
  line[n + 2] = 1000;
  for (int i = 0; i < N; i++) { // expect: parallel
    clearEnds(n);
    for (int k = 1; k <= n; k++) {
      term = f(i * k);
      line[k] = term * term;
      total += term;
    }
    for (int k = 1; k <= n + 1; k++)
      out[i] += line[k + 1] * k - line[k - 1];
  }
  show("callee", out, N);
  show("line", line, MOST);
  printf("%ld %ld\n", term, total);
}

static long *const alias = line;
static void throughAlias(int n) {
  for (int i = 0; i < N; i++) { // expect: serial
    for (int k = 0; k < n; k++)
      line[k] = f(i + k);
    out[i] = alias[n / 2];
  }
  show("alias", out, N);
}

static void keepsAddress(long *buffer, int n) {
  static const long *where[N];
  for (int i = 0; i < N; i++) { // expect: serial
    for (int k = 0; k < n; k++)
      buffer[k] = f(i + k);
    where[i] = buffer;
  }
  printf("%d\n", where[3] == buffer);
}

struct Space { int size; long *cells; };
static void inRecord(const struct Space *space) {
  for (int i = 0; i < N; i++) { // expect: parallel
    for (int k = 0; k < space->size; k++)
      space->cells[k] = f(i + k);
    out[i] = space->cells[space->size / 2] + space->cells[0];
  }
  show("record", out, N);
  show("cells", space->cells, space->size);
}

// How much is filled depends on the iteration, so the last one does not leave all the last values.
static void ragged(void) {
  long dead[MOST], live[MOST] = {0};
  for (int i = 0; i < N; i++) { // expect: parallel
    const int n = f(i) % MOST;
    for (int k = 0; k < n; k++)
      dead[k] = f(i + k);
    for (int k = 0; k < n; k++)
      out[i] += dead[n - 1 - k] * k;
  }
  for (int i = 0; i < N; i++) { // expect: serial
    const int n = f(N - i) % MOST;
    for (int k = 0; k < n; k++)
      live[k] = f(i + k);
    for (int k = 0; k < n; k++)
      out[i] += live[n - 1 - k] * k;
  }
  show("ragged", out, N);
  show("live", live, MOST);
}

static void readsOneMore(void) {
  long stale[MOST + 1] = {0};
  for (int i = 0; i < N; i++) { // expect: serial
    const int n = f(i) % MOST;
    for (int k = 0; k < n; k++)
      stale[k] = f(i + k);
    for (int k = 0; k <= n; k++)
      out[i] += stale[k];
  }
  show("stale", out, N);
}

static void timeSteps(int n) {
  for (int step = 0; step < N; step++) { // expect: serial
    even[0] = f(step);
    for (int k = 1; k < n; k++)
      odd[k] = even[k - 1] + even[k] % 5;
    for (int k = 1; k < n; k++)
      even[k] = odd[k];
  }
  show("steps", even, n);
}

static void bins(void) {
  long *counts = calloc(16, sizeof(long));
  double weights[8] = {0};
  for (int i = 0; i < 5000; i++) { // expect: parallel
    const int value = f(i % 300);
    counts[value % 13] += 2;
    weights[value & 7] += 0.25 * value;
  }
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = counts[f(i) % 13]++;
  show("bins", counts, 16);
  show("ranks", out, N);
  printf("%g %g\n", weights[1], weights[6]);
  free(counts);
}

int main(int argc, char **argv) {
  even = calloc(MOST, sizeof(long));
  odd = calloc(MOST, sizeof(long));
  struct Space space = {9 + argc, malloc(MOST * sizeof(long))};
  butterflies(32 * argc);
  butterflies(20 * argc);
  butterflies(16 * argc);
  namedByCallee(20 + argc);
  throughAlias(20 + argc);
  keepsAddress(space.cells, 9 + argc);
  inRecord(&space);
  ragged();
  readsOneMore();
  timeSteps(40 + argc);
  bins();
  return 0;
}
