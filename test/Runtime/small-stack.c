// Nests run on stacks that only the loops fit: the smallest of a thread, and that of a coroutine.
// RUN: %compare-with-serial %s --marks
// RUN: %parcc %s -o %t -O1 && %t > %t.right
// With so many threads, the runtime asks hwloc. It also has a word to say about a variable.
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=12 %t | diff %t.right -
// RUN: env PARCC_NUM_THREADS=many %t 2> %t.errors | diff %t.right -
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=3 PARCC_VERIFY=1 %t | diff %t.right -
// RUN: %compare-with-serial %s --target=cuda-emu | grep "too small for CUDA"
#include "../support/show.h"
#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { N = 120, Page = 4096, Small = 4 * Page };
static double a[N][N], b[N][N];

static void compute(void) {
  for (int i = 0; i < N; i++) // expect: parallel
    for (int j = 0; j < N; j++)
      a[i][j] += (i + j) % 5;
  for (int i = 0; i < N; i++) // expect: parallel
    for (int j = 0; j < N; j++) {
      double sum = 0;
      for (int k = 0; k < N; k++)
        sum += a[i][k] * a[k][j];
      b[i][j] = sum;
    }
}

static void *inThread(void *unused) {
  compute();
  return unused;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  pthread_create(&thread, &attributes, inThread, 0);
  pthread_join(thread, 0);
  SHOW(b);

  static ucontext_t outside, inside;
  char *stack = mmap(0, 64 * Small, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(stack + 63 * Small, Small, PROT_READ | PROT_WRITE);
  getcontext(&inside);
  inside.uc_stack = (stack_t){.ss_sp = stack + 63 * Small, .ss_size = Small};
  inside.uc_link = &outside;
  makecontext(&inside, compute, 0);
  swapcontext(&outside, &inside);
  SHOW(b);
}
