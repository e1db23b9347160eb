// What replay_witnesses.py puts into a program, for witness_tracer.cpp.
#pragma once
#ifdef __cplusplus
extern "C" {
#endif

/// Forks. True in the child, which is to set the sizes of that witness and then run the loop.
int witness_try(int witness);
/// Tells the element that the witness names, at the start of an iteration of its loop.
void witness_element(int witness, const void *address);

int witness_begin_loop(void);
void witness_end_loop(int *);
int witness_begin_iteration(long counter);
void witness_end_iteration(int *);

#ifdef __cplusplus
}
#endif

#define WITNESS_SIZE(name, value) *(__typeof__(name + 0) *)&name = value;
#define WITNESS_LOOP                                                                               \
  int witness_loop __attribute__((cleanup(witness_end_loop))) = witness_begin_loop();
#define WITNESS_ITERATION(counter)                                                                 \
  int witness_iteration __attribute__((cleanup(witness_end_iteration))) =                          \
      witness_begin_iteration((long)(counter));
