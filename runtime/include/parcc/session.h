// Part of <parcc/cuda.h>: what the library does for CUDA code.
//
// A session is one run of a nest. Its first failure is sticky: later calls do nothing, and
// parcc_cuda_end leaves the host's memory as it was before the nest, so that the CPU can run that
// instead. If the GPU has lost results of earlier nests, the program stops.
#ifndef PARCC_SESSION_H
#define PARCC_SESSION_H

#include "scope.h"

extern "C" {

// The calls of CUDA that a session makes. They are defined in headers so that the library builds
// without the toolkit. Each returns null, or what went wrong. They take effect in order, but only
// `wait_` makes sure that they have.
struct parcc_cuda_driver {
  const char *(*open_)();
  // (result, bytes before the first that is used, bytes used); aligned to 256 bytes
  const char *(*allocate_)(void **, unsigned long, unsigned long);
  const char *(*release_)(void *);
  // (to, from, bytes)
  const char *(*copy_in_)(void *, const void *, unsigned long);
  const char *(*copy_out_)(void *, const void *, unsigned long);
  const char *(*wait_)();
  // Launches between these two do not run, but make up a graph.
  const char *(*begin_graph_)();
  const char *(*end_graph_)(void **);
  const char *(*launch_graph_)(void *);
  const char *(*release_graph_)(void *);
};

// More such calls, for data that outlasts a session.
struct parcc_cuda_transfers {
  // (memory, bytes): locks pages of the host for the device's use, unless they are locked already
  const char *(*pin_)(void *, unsigned long);
  const char *(*clear_)(void *, unsigned long);
  // (to, from, bytes), both on the device
  const char *(*copy_within_)(void *, const void *, unsigned long);
  // (pinned memory, now, before, bytes): the exclusive or of two ranges of the device. All three
  // are multiples of 16, as is the count
  const char *(*copy_changes_)(void *, const void *, const void *, unsigned long);
  // (to, its pitch, from, before, their pitch, width, rows): a 2-D copy of `from`, or of its
  // exclusive or with `before` if that is not null. A side without gaps is pinned memory
  const char *(*copy_rows_)(void *, unsigned long, const void *, const void *, unsigned long,
                            unsigned long, unsigned long);
};

enum {
  PARCC_COPY_IN = 1,
  PARCC_COPY_OUT = 2,
  PARCC_HAS_GAPS = 4,    // the nest does not own all the range: only changed bytes are written back
  PARCC_IS_ESTIMATE = 8, // the range may reach past the object; the session fails if it is unmapped
  PARCC_IS_GUESS = 16,   // and the object may be far smaller than the range
  PARCC_IS_ROW = 32,     // one of many, which are packed if they lie close
  PARCC_STORE_BYTES = 64 // times the size of the nest's smallest store to the range
};

// Whether the caller computes with subnormal numbers, as a GPU does, and does not flush them.
int parcc_keeps_subnormals();
// A new session; or null if there is no GPU, or it cannot serve this caller.
void *parcc_cuda_open(parcc_nest *, const parcc_cuda_driver *);
// A new session that has not yet called CUDA; or null, with all data back on the host.
void *parcc_cuda_plan(parcc_nest *, const parcc_cuda_driver *, const parcc_cuda_transfers *);
// (session, base, low, high, flags): the nest touches bytes [low, high) from base.
void parcc_cuda_use(void *, const void *, long, long, int);
// (the same, first, width, pitch): of those, only rows as for parcc_host_uses_rows.
void parcc_cuda_use_rows(void *, const void *, long, long, int, long, long, long);
// (session, work, the work of one thread after another, launches, waits, whether the GPU may run
// it): chooses the device, and moves the data there. For the CPU, it ends the session and gives 0.
int parcc_cuda_choose(void *, double, double, double, double, int);
// With the arguments of a parcc_cuda_use: the device's pointer for its base. The two are equal
// modulo 16.
void *parcc_cuda_address(void *, const void *, long, long, int);
// (session, base, low, high): a base whose bytes [low, high) are a copy on the host. It lasts as
// long as the session.
void *parcc_cuda_duplicate(void *, const void *, long, long);
// (session, base, low, high, flags): a device pointer whose bytes [low, high) mirror those of base.
// It is a multiple of 256, plus the remainder of base by 16. The copy ends with the session.
void *parcc_cuda_map(void *, const void *, long, long, int);
// (session, bytes): uninitialized device memory, which lasts as long as the session.
void *parcc_cuda_allocate(void *, long);
// (session, start, launch, bytes): calls start, now or later, with a copy of the launch. Equal
// bytes must mean equal launches. `start` returns null, or what went wrong.
void parcc_cuda_enqueue(void *, const char *(*)(const void *), const void *, unsigned long);
// Marks the end of a step of a loop whose launches are likely to repeat.
void parcc_cuda_step(void *);
// (session, flag): waits for the kernels, and reads a byte of the device. 1 if the session failed.
int parcc_cuda_test(void *, const void *);
// Copies out what cannot stay on the device, and frees. Returns whether all went well.
int parcc_cuda_end(void *);
}

#endif
