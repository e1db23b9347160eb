// CUDA's thread-local data must not keep a thread with the smallest stack from starting.
// REQUIRES: nvcc
// RUN: %parcc %s --target=cuda -o %t && %t | FileCheck %s
// RUN: %parcc %s --target=cuda -o %t.static -- -static && %t.static | FileCheck %s
// CHECK: 0 5 16384
#include <pthread.h>
#include <stdio.h>

static double values[100000];

static void *work(void *unused) {
  for (int i = 0; i < 100000; i++)
    values[i] = i * 0.5;
  return unused;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  size_t bytes = 0;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 16384);
  const int error = pthread_create(&thread, &attributes, work, 0);
  if (!error)
    pthread_join(thread, 0);
  pthread_attr_getstacksize(&attributes, &bytes);
  printf("%d %g %zu\n", error, values[10], bytes);
}
