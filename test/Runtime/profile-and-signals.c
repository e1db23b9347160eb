// The profile's samples leave a program its signals, its timers and its sleep.
// RUN: %parcc %s -o %t -lm && env PARCC_PROFILE=%t.json %t | FileCheck %s
// RUN: %parcc --profile=%t.json | grep "in spin"
// CHECK: 0 stray, 0 interrupted, 0 pending, own timer fired
#define _GNU_SOURCE
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t stray, ticks;
static volatile double sink;

static void note(int signal) { signal == SIGPROF ? ++ticks : signal == SIGCHLD ? 0 : ++stray; }

static void spin(int n) {
  double x = sink;
  for (int i = 0; i < n; i++)
    x = cos(x + i);
  sink = x;
}

int main(int count, char **words) {
  if (count > 1)
    return spin(1000000), 0;
  const struct sigaction action = {.sa_handler = note};
  for (int signal = 1; signal < NSIG; signal++)
    sigaction(signal, &action, 0);
  int interrupted = 0;
  for (int round = 0; round < 100; round++) {
    spin(50000);
    interrupted += poll(0, 0, 1) != 0;
  }

  setitimer(ITIMER_PROF, &(struct itimerval){{0, 5000}, {0, 5000}}, 0);
  spin(3000000);
  setitimer(ITIMER_PROF, &(struct itimerval){0}, 0);

  sigset_t all, pending;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, 0);
  spin(3000000);
  sigpending(&pending);

  int status = 1;
  if (fork() == 0)
    execle(words[0], words[0], "again", (char *)0, (char *[]){0});
  wait(&status);
  printf("%d stray, %d interrupted, %d pending, own timer %s\n", stray, interrupted,
         !sigisemptyset(&pending), ticks > 0 ? "fired" : "silent");
  return status;
}
