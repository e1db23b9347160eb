/* What the serial programs and their twins share. Each takes a size and a number of steps. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline double noise(long i, long j) { return (double)((i * 7 + j * 13) % 101) / 101; }
