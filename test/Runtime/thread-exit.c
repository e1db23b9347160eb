// A process ends with the last thread of its own, whichever threads have run nests.
// RUN: %parcc %s -o %t -O1
// RUN: %profiled timeout -s KILL 60 %t main | FileCheck %s -DRUNS=1
// RUN: %profiled timeout -s KILL 60 %t others | FileCheck %s -DRUNS=2
// RUN: %profiled timeout -s KILL 60 %t cancelled | FileCheck %s -DRUNS=1
// RUN: %profiled timeout -s KILL 60 %t fork | FileCheck %s -DRUNS=1
// CHECK: at exit: 4999
// CHECK: runs=[[RUNS]] parallel_runs=[[RUNS]]
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int a[5000];
static pthread_t first;

static void *work(void *unused) {
  for (int i = 0; i < 5000; i++)
    a[i] = i;
  return unused;
}

static void inThread(void *(*run)(void *)) {
  pthread_t thread;
  pthread_create(&thread, 0, run, 0);
  pthread_join(thread, 0);
}

// The pool's threads end with the first worker, and start again for the second.
static void *afterMain(void *unused) {
  pthread_join(first, 0);
  inThread(work);
  inThread(work);
  return unused;
}

// A loop is no cancellation point.
static void *cancelled(void *unused) {
  pthread_cancel(pthread_self());
  return work(unused);
}

// The child's only thread is not its main one.
static void *forks(void *unused) {
  work(unused);
  if (fork() == 0)
    return work(unused);
  wait(0);
  return unused;
}

static void report(void) { printf("at exit: %d\n", a[4999]); }

int main(int count, char **arguments) {
  atexit(report);
  first = pthread_self();
  pthread_t thread;
  if (*arguments[1] == 'm')
    work(0);
  else if (*arguments[1] == 'o')
    pthread_create(&thread, 0, afterMain, 0);
  else
    inThread(*arguments[1] == 'c' ? cancelled : forks);
  pthread_exit(0);
}
