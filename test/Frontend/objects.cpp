// The layout, the lifetime and the name of an object are those that the building compiler gives it.
// RUN: %compare-with-serial %s --marks
#include "../support/show.h"
#include <cstring>
#include <ctime>
#include <span>
constexpr int N = 300;
long out[N];

namespace {
long daylight = 5; // <ctime> declares another
void names() {
  for (int i = 0; i < N; ++i) // expect: parallel
    out[i] = daylight * i;
  SHOW(out);
}
} // namespace

template <auto Step> void halves() {
  for (int i = 0; i < N; ++i)
    out[i] = (Step - i) / 2;
  SHOW(out);
}

template <class Action> __attribute__((noinline)) void each(Action action) {
  for (int i = 0; i < N; ++i)
    out[i] = action(i);
  SHOW(out);
}

void closures(char gain, long offset) {
  each([=](int i) { return offset + i * gain; });
  const auto late = [=](int i) {
    long sum = offset;
    sum += gain * i;
    return sum;
  };
  for (int i = 0; i < N; ++i) // expect: parallel
    out[i] = late(i);
  SHOW(out);
}

struct Base {
  Base() = default;
  long wide;
  char narrow;
};
struct Derived : Base {
  char own;
} derived[N];

union Odd {
  Odd() {}
  char bytes[5];
  int word;
} odd;
struct Neighbours {
  [[no_unique_address]] Odd first;
  char second;
} neighbours[N];

void layouts() {
  for (int i = 0; i < N; ++i)
    derived[i].own = char(i);
  SHOW(derived);
  std::memset(static_cast<void *>(neighbours), 5, sizeof neighbours);
  for (int i = 0; i < N; ++i) // expect: parallel
    neighbours[i].first = odd;
  printf("%d\n", neighbours[3].second);
}

struct Count {
  long *total;
  ~Count() { *total = *total * 2 + 1; }
};
static long descend(int depth, long *total) {
  const Count count{total};
  *total += depth;
  return depth == 0 ? 0 : descend(depth - 1, total);
}

void lifetimes() {
  for (int i = 0; i < N; ++i) // expect: serial
    descend(i % 4, &out[i]);
  SHOW(out);
  for (int i = 0; i < N; ++i) { // expect: serial
    const Count own{&out[i]};
    const Count &either = i % 2 ? static_cast<const Count &>(Count{&out[i]}) : own;
    *either.total += 10;
  }
  SHOW(out);
}

constexpr int phase() { return __builtin_is_constant_evaluated() ? 1 : 2; }
struct Pair {
  int first, second;
};

void constants() {
  for (int i = 0; i < N; ++i) { // expect: serial
    constexpr Pair pair{phase(), 0};
    out[i] = pair.first + i;
  }
  SHOW(out);
  for (int i = 0; i < N; ++i) { // expect: parallel
    constexpr int early = phase();
    const Pair pair{phase(), i};
    out[i] = pair.first * 10 + pair.second * early;
  }
  SHOW(out);
}

void views(std::span<long> head) {
  for (int i = 0; i < 9000; ++i) // expect: parallel
    head.data()[i * 7 % N] += i;
  SHOW(out);

  int rows[N][2] = {}, last = 0;
  for (int i = 0; i < N; ++i) // expect: parallel
    last = rows[i][0] = i;
  puts("");
  const auto [first, second] = rows[last];
  printf("%d %d\n", first, second);
}

int main(int argc, char **) {
  names(), halves<1>(), halves<1u>();
  closures(char(argc + 2), 40), layouts(), lifetimes(), constants(), views({out, 2});
}
