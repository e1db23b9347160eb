// Types, clauses and padding hold uses of variables and bytes that no statement shows.
// RUN: %compare-with-serial %s --marks -- -fopenmp
#include "../support/show.h"
#include <string.h>
#define N 300

int out[N];
const int limit = 7;
const int *chosen[N];
int *const steps = (int[]){1, 2, 3};
struct Padded {
  char tag;
  double value;
} from[N], to[N];
double missing[N];

static int next(int n, int unused[n++]) { return n; }
static int stepAt(int i) { return steps[i % 3]; }

void lengths(int n) {
  int rows[4][n];
  for (int i = 0; i < N; i++) { // expect: parallel
    int k = i % 2;
    __typeof__(rows[k++]) row;
    (void)(int (*)[k++]){rows};
    row[0] = next(k, out);
    out[i] = row[0];
  }
  SHOW(out);

  int last = 0;
  for (int i = 0; i < N; i++) // expect: parallel
    out[i] = last = i + 1;
  puts("");
  int (*view)[last] = (int (*)[last])0;
  printf("%zu\n", sizeof *view);
}

void clauses(void) {
  int last = 0;
  for (int i = 0; i < N; i++) // expect: parallel
    out[i] = last = i;
  puts("");
#pragma omp parallel private(last) num_threads(1)
  last = 1;
  printf("%d\n", last);
}

// The inlined call has lengths of its own.
int nested(int width, int rows[][width], int isOuter) {
  if (!isOuter)
    return rows[1][0];
  for (int i = 0; i < N / 4; i++) // expect: parallel
    rows[i][1] = i + nested(1, (int (*)[1])steps, 0);
  return 0;
}

int main(int argc, char **argv) {
  nested(argc + 3, (void *)out, 1);
  SHOW(out);
  lengths(argc + 3), clauses();

  memset(from, 7, sizeof from);
  for (int i = 0; i < N; i++) // expect: parallel
    memcpy(&to[i], &from[i], sizeof *to);
  SHOW(to);

  for (int i = 0; i < N; i++) // expect: parallel
    chosen[i] = &limit, missing[i] = __builtin_nan("1954");
  printf("%d\n", chosen[9] == &limit);
  SHOW(missing);

  steps[1] = 50;
  const int steps = 0;
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = stepAt(i) + steps;
  SHOW(out);
}
