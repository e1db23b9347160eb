// Drives parcc_forall as generated code does. The test defines `iterate`, which returns 1 to leave
// the loop. The loop counts its iterations, and checks that its parts are merged in order.
#include <parcc/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __cplusplus
#define FORALL parcc_forall_cxx
#else
#define FORALL parcc_forall
#endif

#define EXPECT(condition) \
  ((condition) ? (void)0 : (dprintf(2, "line %d: not %s\n", __LINE__, #condition), _exit(99)))

static int iterate(long i);

typedef struct {
  long first, last;
} Span;
static long merged, chunkCount;

static int runChunk(void *inputs, long first, long last, void *part) {
  for (long i = first; i < last; ++i)
    if (iterate(i))
      return 1;
  ((Span *)part)->first = first;
  ((Span *)part)->last = last;
  return 0;
}

static void mergeChunk(void *inputs, const void *part) {
  const Span *span = (const Span *)part;
  EXPECT((unsigned long)part % 16 == 0 && span->first == merged && span->last > merged);
  merged = span->last;
  ++chunkCount;
}

static parcc_nest nest = {"loop", 0};
static __thread parcc_pace pace;

// Returns how many iterations the runtime has run.
static long runLoop(long trips, double estimate, int traits) {
  const parcc_loop loop = {&nest, runChunk, mergeChunk, sizeof(Span), estimate, traits};
  merged = chunkCount = 0;
  const long done = getenv("SERIAL") || parcc_is_skipped(&pace, trips)
                        ? 0
                        : FORALL(&loop, &pace, 0, trips);
  EXPECT(done == merged);
  for (long i = done; i < trips && !iterate(i); ++i) {
  }
  return done;
}

static const char *mode = "";
static int is(const char *name) { return strcmp(mode, name) == 0; }

static void spin(long rounds) {
  for (volatile long round = 0; round < rounds; round = round + 1) {
  }
}

// For an iteration that must not go on before another has begun.
static int hasBegun;
static void begin(void) { __atomic_store_n(&hasBegun, 1, __ATOMIC_SEQ_CST); }
static void awaitBeginning(void) {
  while (!getenv("SERIAL") && !__atomic_load_n(&hasBegun, __ATOMIC_SEQ_CST))
    usleep(100);
}
