// The layout, the lifetime and the name of an object are those that the building compiler gives it.
// RUN: %compare-with-serial --only-rewrite %s --marks
#include "../support/show.h"
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <span>
#include <utility>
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

double simpson(int k) {
  const double third = 1.0 / 3;
  constexpr double h = 1.0 / 8;
  static constexpr double weights[] = {h, 4 * h, h};
  return weights[k % 3] / third;
}
struct Link {
  long value;
  const Link *next;
};
long following(int k) {
  static const Link ring[] = {{1, ring + 1}, {2, ring}};
  return ring[k % 2].next->value;
}

// A table is built before the loop, also from constants that its function declares.
void tables() {
  for (int i = 0; i < N; ++i) // expect: parallel
    out[i] = long(i * simpson(i));
  SHOW(out);
  for (int i = 0; i < N; ++i)
    out[i] = following(i);
  SHOW(out);
}

struct Cell {
  long values[2];
};
struct Header {
  long weights[2];
  long rest[];
  void gather(long *to) const {
    for (int i = 0; i < N; ++i) // expect: parallel
      to[i] = rest[i + i * i % 7] + weights[i % 2];
  }
};
void gather(const Cell &first, Cell *to) {
  for (int i = 0; i < N; ++i) // expect: parallel
    to[i].values[0] = (&first)[i + i * i % 7].values[0] + first.values[i % 2];
}

// A reference and `this` may lead beyond the object that their type describes.
void beyond() {
  static Cell cells[3 * N] = {{{1, 2}}};
  gather(cells[0], cells + 2 * N), gather(cells[0], cells + 10);
  SHOW(cells);
  auto *header = static_cast<Header *>(calloc(3 * N, sizeof(long)));
  header->weights[1] = 3;
  header->gather(out), header->gather(header->rest + 10);
  showBytes(header, 3 * N * sizeof(long));
  free(header);
}

struct Tracked {
  long copies = 0;
  Tracked() = default;
  Tracked(const Tracked &other) : copies(other.copies + 1) {}
};
template <class T> auto deduced() {
  T made;
  return made;
}
std::pair<Tracked, int> paired(int k) {
  if (k % 2) {
    std::pair<Tracked, int> made;
    return made;
  }
  return {};
}

void copies() {
  for (int i = 0; i < N; ++i) // expect: serial
    out[i] = deduced<Tracked>().copies;
  SHOW(out);
  for (int i = 0; i < N; ++i) // expect: serial
    out[i] = paired(i).first.copies;
  SHOW(out);
}

int main(int argc, char **) {
  tables(), beyond(), copies();
  names(), halves<1>(), halves<1u>();
  closures(char(argc + 2), 40), layouts(), lifetimes(), constants(), views({out, 2});
}
