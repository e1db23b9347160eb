// When the runtime runs a kept body, how it cuts it, and what it leaves to the original loop.
// DEFINE: %{build} = -w -I%build/include %s -o %t -L%build/lib -lparcc -lpthread -ldl -lm
// RUN: %cc -O1 %{build}
// RUN: env PARCC_NUM_THREADS=2 timeout 60 %t
// RUN: env PARCC_NUM_THREADS=1 %t alone
// RUN: env PARCC_NUM_THREADS=1 PARCC_FORCE=1 %t forced
// RUN: env PARCC_NUM_THREADS=3 PARCC_FORCE=1 PARCC_PROFILE=%t.json %t forced
// RUN: grep '"runs": 600, "parallel_runs": 600, "fallbacks": 0' %t.json
// RUN: env PARCC_NUM_THREADS=2 PARCC_PROFILE=%t.json %t profiled
// RUN: grep '"runs": 0, "parallel_runs": 0, "fallbacks": 50' %t.json
#define _GNU_SOURCE
#include "Inputs/forall.h"
#include <errno.h>
#include <fenv.h>
#include <pthread.h>

static pthread_t caller;

static int doNothing(void *inputs, long first, long last, void *part) { return 0; }

static int iterate(long i) {
  if (is("heavy")) {
    // The first iteration is slow enough for any number of cores, and the next needs a thread.
    if (i == 0)
      usleep(20000);
    else if (pthread_equal(caller, pthread_self()))
      awaitBeginning();
    else
      begin();
  }
  if (is("errors") && (i == 10 || i == 900))
    errno = i;
  if (is("rounding")) {
    EXPECT(fegetround() == FE_DOWNWARD);
    feraiseexcept(i == 900 ? FE_OVERFLOW : 0);
  }
  if (is("nesting")) {
    const parcc_loop loop = {&nest, doNothing, 0, 0, 1e9, PARCC_PLAIN};
    parcc_pace own = {0};
    EXPECT(parcc_forall(&loop, &own, 0, 100) == 0 && own.parcc_skips == 0);
  }
  return is("search") && i == 3;
}

static long runAfresh(const char *name, long trips, double estimate, int traits) {
  mode = name;
  memset(&pace, 0, sizeof pace);
  return runLoop(trips, estimate, traits);
}

static void checkChunks(void) {
  EXPECT(runAfresh("", 32, 3e9, PARCC_PLAIN) == 32 && chunkCount == 32);
  EXPECT(runAfresh("", 500000, 100, PARCC_PLAIN) == 500000);
  EXPECT(chunkCount >= 20 && chunkCount <= 100 && pace.parcc_cycles > 0);
  EXPECT(runAfresh("", 7, 1e9, PARCC_HOLDS_NESTS) == 0);
  EXPECT(runAfresh("", 8, 1e9, PARCC_HOLDS_NESTS) == 8);
  EXPECT(runAfresh("nesting", 4, 1e9, PARCC_PLAIN) == 4);
}

static void checkPace(void) {
  long runs = runAfresh("", 4, 10, PARCC_PLAIN) != 0;
  for (int call = 0; call < 5000; ++call)
    runs += runLoop(4, 10, PARCC_PLAIN) != 0;
  EXPECT(runs >= 2 && runs < 100);
  EXPECT(runLoop(100000000, 10, PARCC_PLAIN) == 100000000);
  EXPECT(runAfresh("heavy", 40, 10, PARCC_PLAIN) == 40 && hasBegun && pace.parcc_skips == 0);

  runAfresh("search", 1L << 40, 10, PARCC_MAY_STOP);
  for (int call = 0; call < 200 && pace.parcc_skips == 0; ++call)
    EXPECT(runLoop(1L << 40, 10, PARCC_MAY_STOP) <= 3);
  EXPECT(pace.parcc_skips > 0);
}

static void checkState(void) {
  errno = 5;
  EXPECT(runAfresh("", 1000, 1e6, PARCC_PLAIN) == 1000 && errno == 5);
  EXPECT(runAfresh("errors", 1000, 1e6, PARCC_PLAIN) == 1000 && errno == 900);
  fesetround(FE_DOWNWARD);
  EXPECT(runAfresh("rounding", 1000, 1e6, PARCC_PLAIN) == 1000 && fetestexcept(FE_OVERFLOW));
  feclearexcept(FE_ALL_EXCEPT);
  EXPECT(feenableexcept(FE_DIVBYZERO) < 0 || runAfresh("", 1000, 1e6, PARCC_PLAIN) == 0);
  EXPECT(parcc_block_bytes(malloc(1000)) >= 1000);
}

int main(int count, char **arguments) {
  caller = pthread_self();
  mode = count > 1 ? arguments[1] : "";
  if (is("alone")) {
    EXPECT(runLoop(1000, 1e6, PARCC_PLAIN) == 0 && pace.parcc_skips > 0);
  } else if (is("forced")) {
    for (long trips = 2; trips < 602; ++trips)
      EXPECT(runLoop(trips * (trips % 3 ? 1 : 17), 1, trips % 16 & ~PARCC_SUMS_FLOATS) > 0 && pace.parcc_skips == 0 &&
             merged == trips * (trips % 3 ? 1 : 17));
  } else if (is("profiled")) {
    for (int call = 0; call < 50; ++call)
      EXPECT(runLoop(4, 10, PARCC_SUMS_FLOATS) == 0);
  } else {
    checkChunks();
    checkPace();
    checkState();
  }
}
