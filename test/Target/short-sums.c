// A sum into an array gains only from threads, so a short one runs its original loop.
// RUN: %parcc %s -o %t && env PARCC_PROFILE=%t.json PARCC_NUM_THREADS=2 %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=RUNS < %t.json
// CHECK: 2000 400000
// RUNS: "runs": 1, "parallel_runs": {{[01]}}, {{.*}}"fallbacks": 1,
#include <stdio.h>
enum { Many = 400000 };
double zones[8];
unsigned char zoneOf[Many];

double add(int sides) {
  const double before = zones[0];
  for (int side = 0; side < sides; side++)
    zones[zoneOf[side] % 8] += 1;
  return zones[0] - before;
}

int main(int argc, char **argv) {
  (void)argv;
  const double few = add(2000 * argc);
  printf("%g %g\n", few, add(Many * argc));
}
