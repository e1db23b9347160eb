// After `pthread_exit` from `main`, exit handlers run nests, and all of them run to their end.
// RUN: %compare-with-serial %s --marks
#include "../support/show.h"
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

int values[30000];

static void add(int amount) {
  for (int i = 0; i < 30000; i++) // expect: parallel
    values[i] += amount;
}

static void atExit(void) { add(3); }

__attribute__((destructor(101))) static void last(void) {
  usleep(50000);
  SHOW(values);
}

int main(void) {
  atexit(atExit);
  add(1);
  pthread_exit(0);
}
