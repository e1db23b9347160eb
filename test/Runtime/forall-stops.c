// The first iteration that stops decides how the loop ends, whatever later ones do meanwhile.
// The arguments say how iteration 40 stops, and what those from 60 on do.
// DEFINE: %{build} = -w -I%build/include %s -o %t -L%build/lib -lparcc -lpthread -ldl -lm
// DEFINE: %{same} = sh %S/Inputs/like-serial.sh
// RUN: %cc -O1 %{build}
// RUN: %{same} 0 "1 2 3 7" %t leave nothing
// RUN: %{same} 0 "2 3 7" %t leave hang
// RUN: %{same} 0 "2 3 7" %t leave allocate
// RUN: %{same} 0 "2" %t leave lock
// RUN: %{same} 0 "2 3 7" %t leave chatter
// RUN: %{same} 0 "2 3 7" %t leave segv
// RUN: %{same} 0 "2 3 7" %t leave overflow
// RUN: %{same} 0 "2 3 7" %t leave exit
// RUN: %{same} 0 "2 3" %t leave raise
// RUN: %{same} 0 "2 3" %t leave trap
// RUN: %{same} 40 "1 2 3" %t exit nothing
// RUN: %{same} 40 "2 3" %t exit hang
// RUN: %{same} 40 "2 3" %t exit exit
// RUN: %{same} 41 "2 3" %t _Exit segv
// RUN: %{same} 42 "2 3" %t _exit abort
// RUN: %{same} 43 "2 3" %t quick_exit assert
// RUN: %{same} 134 "2 3" %t abort exit
// RUN: %{same} 134 "2 3" %t assert hang
// RUN: %{same} 134 "2 3" %t raise hang
// RUN: %{same} 139 "1 2 3" %t segv nothing
// RUN: %{same} 139 "2 3" %t overflow exit
// RUN: %{same} 9 "2 3" %t segv hang handled
// RUN: %{same} 0 "2 3" %t leave segv handled
// RUN: %{same} 9 "2 3" %t bystander nothing handled
// RUN: %{same} 139 "2 3" %t bystander nothing
// RUN: %cc -O1 -static %{build} && %{same} 0 "2 3 7" %t leave allocate
// RUN: %{same} 0 "2" %t leave lock
#include <parcc/ordered.h>

#include "Inputs/forall.h"
#include <assert.h>
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>

static const char *first, *later;
static pthread_t caller;

static long descend(long depth) {
  volatile char frame[1000];
  frame[0] = 1;
  return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

static void *fault(void *unused) { return *(void *volatile *)8; }

// Reading it keeps a thread in the C library, with a lock, for longer than the runtime's patience.
static FILE *slow;
static void *isUnlocked(void *unused) { return ftrylockfile(slow) == 0 ? slow : 0; }

static int act(const char *what, long i) {
#define ON(name) if (strcmp(what, name) == 0)
  ON("exit") exit(i);
  ON("_Exit") _Exit(i + 1);
  ON("_exit") _exit(i + 2);
  ON("quick_exit") quick_exit(i + 3);
  ON("abort") abort();
  ON("assert") assert(i < 0);
  ON("raise") raise(SIGABRT);
  ON("trap") __builtin_trap();
  ON("segv") fault(0);
  ON("overflow") descend(0);
  ON("hang") for (;;) spin(10);
  ON("chatter") for (;;) printf("%ld is still here\n", i);
  ON("allocate") for (;;) {
    void *volatile block = malloc(5000);
    spin(100);
    free(block);
  }
  ON("lock") fgetc(slow);
  ON("bystander") {
    pthread_t other;
    pthread_create(&other, 0, fault, 0);
    pthread_join(other, 0);
  }
  return strcmp(what, "leave") == 0;
}

static int iterate(long i) {
  if (strcmp(first, "bystander") != 0)
    fprintf(stderr, "%ld\n", i);
  if (i == 20)
    errno = EDOM;
  if (i >= 60) {
    errno = ERANGE;
    feraiseexcept(FE_DIVBYZERO);
    begin();
    return act(later, i);
  }
  if (i != 40)
    return 0;
  if (strcmp(later, "nothing") != 0)
    awaitBeginning();
  return act(first, i);
}

static void atExit(void) { printf("on the caller: %d\n", pthread_equal(caller, pthread_self())); }

static void onFault(int signal, siginfo_t *info, void *context) {
  dprintf(1, "a fault at %p\n", info->si_addr);
  _exit(9);
}

int main(int count, char **arguments) {
  first = arguments[1], later = arguments[2], caller = pthread_self();
  atexit(atExit);
  struct sigaction own = {0}, now;
  if (count > 3)
    own.sa_sigaction = onFault, own.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &own, 0);
  fesetround(FE_UPWARD);
  if (strcmp(later, "lock") == 0) {
    slow = popen("sleep 2", "r");
    runLoop(1000, 1000, PARCC_MAY_STOP | PARCC_PRINTS);
    pthread_t other;
    void *stream;
    pthread_create(&other, 0, isUnlocked, 0);
    pthread_join(other, &stream);
    return stream != slow;
  }
  // Over the rounds, the caller gets the later chunks too.
  for (int round = 0; round < 30; ++round) {
    hasBegun = errno = 0;
    const long done = runLoop(1000, 1000, PARCC_MAY_STOP | PARCC_PRINTS);
    EXPECT(getenv("SERIAL") || (done > 20 && done <= 40));
    EXPECT(errno == EDOM && !fetestexcept(FE_DIVBYZERO) && fegetround() == FE_UPWARD);
    sigaction(SIGSEGV, 0, &now);
    EXPECT(now.sa_sigaction == own.sa_sigaction);
  }
}
