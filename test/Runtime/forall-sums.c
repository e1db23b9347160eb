// A sum of floats has the same bits whatever the threads, the measurements or the nesting.
// DEFINE: %{build} = -w -I%build/include %s -o %t -L%build/lib -lparcc -lpthread -ldl -lm
// RUN: %cc -O1 %{build} && env PARCC_NUM_THREADS=1 %t > %t.right
// RUN: env PARCC_NUM_THREADS=2 %t | diff %t.right -
// RUN: env PARCC_NUM_THREADS=3 PARCC_PROFILE=%t.json %t | diff %t.right -
// RUN: env PARCC_NUM_THREADS=7 %t | diff %t.right -
// RUN: env PARCC_NUM_THREADS=1 PARCC_FORCE=1 %t | diff %t.right -
// RUN: env PARCC_NUM_THREADS=7 PARCC_FORCE=1 %t | diff %t.right -
#include "Inputs/forall.h"

static int addTerms(void *sum, long first, long last, void *part) {
  float own = first == 0 ? *(float *)sum : 0;
  for (long i = first; i < last; ++i)
    own += 1.0f / (i % 1000 + 1);
  *(float *)part = own;
  return 0;
}

typedef struct {
  float sum;
  long parts;
} Total;

static void addPart(void *total, const void *part) {
  Total *own = total;
  own->sum = (own->parts++ == 0 ? 0 : own->sum) + *(const float *)part;
}

static float sumOf(long trips, int traits) {
  static parcc_nest sums = {"sums", 0};
  static __thread parcc_pace own;
  const parcc_loop loop = {&sums, addTerms, addPart, sizeof(float), 10, PARCC_SUMS_FLOATS | traits};
  Total total = {0.1f, 0};
  if (parcc_is_skipped(&own, trips) || parcc_forall(&loop, &own, &total, trips) == 0)
    addTerms(&total, 0, trips, &total.sum);
  EXPECT(total.parts <= 4096 && (total.parts > 1) == (trips >= 800));
  return total.sum;
}

static const long sizes[] = {5, 799, 800, 5000, 100000, 3000000};
static float sums[6];

static int iterate(long i) {
  EXPECT(sumOf(sizes[i % 6], PARCC_PLAIN) == sums[i % 6]);
  EXPECT(sumOf(sizes[i % 6], PARCC_MAY_STOP | PARCC_HOLDS_NESTS) == sums[i % 6]);
  return 0;
}

int main(void) {
  for (int index = 0; index < 6; ++index)
    printf("%a\n", sums[index] = sumOf(sizes[index], PARCC_PLAIN));
  for (long i = 0; i < 18; ++i)
    iterate(i);
  runLoop(18, 1e8, PARCC_PLAIN);
  runLoop(18, 1e8, PARCC_MAY_STOP);
}
