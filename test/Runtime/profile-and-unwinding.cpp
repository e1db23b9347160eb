// A sample may come while an exception is on its way, on the tiny stack of a coroutine, or where the
// unwinding tables are wrong.
// RUN: %parcc %s -o %t && env PARCC_PROFILE=%t.json %t | FileCheck %s
// CHECK: 200000 caught, 600000 destroyed, coroutine done
#include <cstdio>
#include <sys/mman.h>
#include <ucontext.h>

static int destroyed;
struct Guard {
  ~Guard() { ++destroyed; }
};

[[gnu::noinline]] static void descend(int depth) {
  const Guard guard;
  depth == 0 ? throw depth : descend(depth - 1);
}

static volatile unsigned long state = 1;
static void churn() {
  for (int i = 0; i < 40000000; ++i)
    state = state * 3 + i;
}

#ifdef __x86_64__
extern "C" void misleading(long trips);
asm(R"(.text
misleading:
  .cfi_startproc
  mov $8, %eax
  .cfi_def_cfa %rax, 8
1:dec %rdi
  jnz 1b
  ret
  .cfi_endproc)");
#endif

int main() {
#ifdef __x86_64__
  misleading(300000000);
#endif
  int caught = 0;
  for (int i = 0; i < 200000; ++i)
    try {
      descend(2);
    } catch (int) {
      ++caught;
    }

  constexpr int page = 4096;
  char *memory = static_cast<char *>(mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(memory + page, page, PROT_READ | PROT_WRITE);
  ucontext_t outer, inner;
  getcontext(&inner);
  inner.uc_stack = {memory + page, 0, page};
  inner.uc_link = &outer;
  makecontext(&inner, churn, 0);
  swapcontext(&outer, &inner);
  std::printf("%d caught, %d destroyed, coroutine %s\n", caught, destroyed, state != 1 ? "done" : "idle");
}
