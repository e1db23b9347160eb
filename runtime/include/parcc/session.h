// Part of <parcc/cuda.h>: what the library does for CUDA code.
//
// A session is one run of a nest. Its first failure is sticky: later calls do nothing, and
// parcc_cuda_end leaves the host's memory as it was, so that the original loop can run instead.
#ifndef PARCC_SESSION_H
#define PARCC_SESSION_H

#include "runtime.h"

extern "C" {

// The calls of CUDA that a session makes. They are defined in headers so that the library builds
// without the toolkit. Each returns null, or what went wrong.
struct parcc_cuda_driver {
  const char *(*open_)();
  // (result, bytes before the first that is used, bytes used); aligned to 256 bytes
  const char *(*allocate_)(void **, unsigned long, unsigned long);
  const char *(*release_)(void *);
  // (to, from, bytes)
  const char *(*copy_in_)(void *, const void *, unsigned long);
  const char *(*copy_out_)(void *, const void *, unsigned long);
  const char *(*wait_)();
};

enum {
  PARCC_COPY_IN = 1,
  PARCC_COPY_OUT = 2,
  PARCC_HAS_GAPS = 4,   // the nest does not own all the range: only changed bytes are written back
  PARCC_IS_ESTIMATE = 8 // the range may reach past the object; the session fails if it is unmapped
};

// A new session; or null, having counted a fallback, if there is no GPU.
void *parcc_cuda_open(parcc_nest *, const parcc_cuda_driver *);
// (session, base, low, high, flags): a device pointer whose bytes [low, high) mirror those of base,
// with the same alignment.
void *parcc_cuda_map(void *, const void *, long, long, int);
// (session, bytes): uninitialized device memory, which lasts as long as the session.
void *parcc_cuda_allocate(void *, long);
// (session, error): fails the session unless the error is null. Returns whether it is still good.
int parcc_cuda_check(void *, const char *);
// Waits for the kernels, copies out and frees. Returns 1; or 0, having counted a fallback.
int parcc_cuda_end(void *);
}

#endif
