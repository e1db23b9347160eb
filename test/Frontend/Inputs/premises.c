#include "../../support/show.h"
#include <complex.h>
#include <math.h>
#define N 500

#ifdef WIDE
typedef long Count;
#else
typedef short Count;
#endif
#ifndef STEP
#define STEP(x) ((x) + 1)
#endif
enum {
#ifdef MORE
  Extra,
#endif
  First,
  Second
};
enum Colour { Red, Green };
struct Record {
  char tag;
  enum Colour colour;
  double weight;
} records[N];
char letters[N];
long out[N];
double complex z[N];

int main(void) {
  for (int i = 0; i < N; i++) // the alias
    out[i] = (Count)(i * 1000);
  SHOW(out);
  for (int i = 0; i < N; i++) // the macro
    out[i] = STEP(i);
  SHOW(out);
  for (int i = 0; i < N; i++) // the enumerator
    out[i] = i * Second;
  SHOW(out);
  for (int i = 0; i < N; i++) { // the branch
#if MODE > 1
    out[i] = -i;
#else
    out[i] = i;
#endif
  }
  SHOW(out);
  for (int i = 0; i < N; i++) { // the dialect
    records[i].weight = letters[i] = (char)i;
    z[i] = CMPLX(i == 7 ? INFINITY : i, i == 7 ? NAN : 1) * CMPLX(i, 2);
  }
  SHOW(records);
  printf("%d\n", isinf(creal(z[7])) != 0);
}
