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

static const int *primes(void) {
  static const int table[] = {2, 3, 5};
  return table;
}

// The loop has only a copy of the table, whose address must not get out as a union's bytes.
void addresses(void) {
  static union Handle {
    const int *pointer;
    long number;
  } kept[N];
  for (int i = 0; i < N; i++) { // expect: serial
    union Handle own[3] = {{0}};
    own[i % 3].pointer = primes();
    kept[i] = own[i % 3];
  }
  printf("%d\n", kept[7].pointer == primes());
  const union Handle first = {primes()};
  for (int i = 0; i < N; i++) // expect: serial
    kept[i].number = (union Handle){primes()}.number + i;
  printf("%ld\n", kept[7].number - first.number);
}

typedef float real;
#define BASE 3
#define TENTH ((real)0.1)
#define TWICE (2 * BASE)
static int scaled(int k) { return TENTH * k + TWICE; }
#undef BASE

// Neither macro could be expanded at this loop.
void macros(int real) {
  for (int i = 0; i < N; i++) // expect: parallel
    out[i] = scaled(i) + real;
  SHOW(out);
}

int main(int argc, char **argv) {
  addresses(), macros(argc);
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
  for (int i = 0; i < N; i++) // expect: parallel
    out[i] = stepAt(i) + steps;
  SHOW(out);
}
