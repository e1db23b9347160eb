// What all kernels share. A kernel takes a factor on its work, and prints "checksum seconds".
#pragma once
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// Kernels are compiled without knowledge of their callers, as they would be in a library.
#if defined(__clang__)
#define KERNEL __attribute__((noinline, weak))
#else
#define KERNEL __attribute__((noipa))
#endif

// The size that gives the asked-for work, when work grows as size^power.
inline int scaled(char **argv, int usual, int power = 1) {
  return (int)(usual * pow(argv[1] ? atof(argv[1]) : 1.0, 1.0 / power));
}

// Whole numbers from 0 to limit - 1, the same in every run.
template <class T> T *randomArray(long count, unsigned limit) {
  static unsigned long state = 1;
  T *values = (T *)malloc(count * sizeof(T));
  for (long i = 0; i < count; ++i) {
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    values[i] = (T)((state >> 32) * limit >> 32);
  }
  return values;
}

template <class T> double checksum(const T *values, long count) {
  double sum = 0;
  for (long i = 0; i < count; ++i)
    sum += (double)values[i] * (double)(i % 101 + 1);
  return sum;
}

inline double now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

// The compiler may not merge the calls.
template <class Work> double secondsOf(Work work, long times = 1) {
  const double start = now();
  for (long call = 0; call < times; ++call) {
    work();
    asm volatile("" ::: "memory");
  }
  return now() - start;
}

inline void report(double result, double seconds) { printf("%.17g %.6f\n", result, seconds); }
