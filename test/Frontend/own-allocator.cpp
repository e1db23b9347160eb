// Memory from a program's own allocator is no work array, as the allocator has effects.
// RUN: %compare-with-serial --only-rewrite %s --marks
// RUN: %compare-with-serial --only-rewrite %s -DGLOBAL | FileCheck %s --check-prefix=GLOBAL
#include "../support/show.h"
#include <cstdlib>
#include <memory>
#include <vector>
constexpr int N = 300;
long calls;
int out[N];

#ifdef GLOBAL
void *operator new(std::size_t bytes) { return ++calls, std::malloc(bytes); }
#endif

struct Counted {
  int value;
  static void operator delete[](void *memory) { ++calls, ::operator delete[](memory); }
};

int main(int argc, char **) {
  // GLOBAL: :[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < N; ++i)
    out[i] = i;
  SHOW(out);
  // GLOBAL-NOT: nest
  for (int i = 0; i < N; ++i) { // expect: parallel
    const std::vector<int> work(argc + 3, i);
    out[i] += work[i % 4];
  }
  SHOW(out);
  for (int i = 0; i < N; ++i) { // expect: serial
    const auto work = std::make_unique<Counted[]>(4);
    out[i] += work[i % 4].value;
  }
  SHOW(out);
  for (int i = 0; i < N; ++i) { // expect: serial
    const std::vector<int> work(i % 3);
    out[i] += work.data() ? 1 : 2;
  }
  SHOW(out);
  for (int i = 0; i < N; ++i) { // expect: serial
    int next = i % 3;
    const auto take = [&] { return ++next; };
    const std::vector<int> work(take(), take());
    out[i] += work[0];
  }
  SHOW(out);
  printf("%ld\n", calls);
}
