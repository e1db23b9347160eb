// A chunk has as much stack on any thread as the caller has. The caller's may also be tiny.
// DEFINE: %{build} = -w -I%build/include %s -o %t -L%build/lib -lparcc -lpthread -ldl -lm
// DEFINE: %{run} = env PARCC_FORCE=1 PARCC_NUM_THREADS=3 timeout 60
// RUN: %cc -O1 %{build}
// RUN: %{run} sh -c 'ulimit -s 200000 && exec %t main'
// RUN: %{run} sh -c 'ulimit -s unlimited && exec %t main'
// RUN: %{run} %t raised
// RUN: %{run} %t large
// RUN: %{run} %t small
// RUN: env PARCC_NUM_THREADS=3 %t small
// RUN: %{run} %t coroutine
// With too few addresses for such stacks, the caller runs the loop alone.
// RUN: %{run} sh -c 'ulimit -s unlimited && ulimit -v 1000000 && exec %t alone'
#include <parcc/ordered.h>

#include "Inputs/forall.h"
#include <limits.h>
#include <pthread.h>
#include <sys/resource.h>
#include <ucontext.h>

static long kilobytes;
static pthread_t caller;

static long descend(long depth) {
  volatile char frame[1000];
  frame[0] = 1;
  return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

static int iterate(long i) {
  if (kilobytes == 0)
    return printf("%ld\n", i) < 0;
  if (is("alone"))
    EXPECT(pthread_equal(caller, pthread_self()));
  else if (pthread_equal(caller, pthread_self()))
    awaitBeginning();
  else
    begin();
  EXPECT(descend(kilobytes) == kilobytes);
  return 0;
}

static void *run(void *unused) {
  caller = pthread_self();
  EXPECT(runLoop(6, 1e8, PARCC_PRINTS) == 6);
  runLoop(6, 10, PARCC_PRINTS);
  return unused;
}

static void runInThread(long stackBytes) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  EXPECT(pthread_create(&thread, &attributes, run, 0) == 0);
  pthread_join(thread, 0);
}

int main(int count, char **arguments) {
  mode = arguments[1];
  // The pool's threads start with the stacks that the limit now asks for.
  run(0);
  kilobytes = is("small") || is("coroutine") ? 0 : 60000;
  if (is("raised")) {
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = 100 << 20;
    EXPECT(setrlimit(RLIMIT_STACK, &limit) == 0);
  }
  if (is("coroutine")) {
    static ucontext_t outside, inside;
    static char stack[16384];
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, (void (*)(void))run, 1, 0);
    swapcontext(&outside, &inside);
  } else if (is("small") || is("large")) {
    runInThread(is("small") ? PTHREAD_STACK_MIN : 100 << 20);
  } else {
    run(0);
  }
}
