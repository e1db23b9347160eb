// Legal programs in which a buffer changes hands, or is read, where the text hardly shows it.
// RUN: %compare-with-serial %s --target=cuda-emu
// RUN: %compare-with-serial %s --target=cuda-emu -std=c++14
// RUN: %parcc %s --target=cuda --report=text 2>&1 | FileCheck %s --implicit-check-not=internal-error
// CHECK: data scope: arrays may stay on the GPU throughout 'main'
#include <array>
#include <cstdio>
#include <cstring>
#include <functional>
#include <thread>
#include <vector>

enum { Size = 1000 };
using Vector = std::vector<int>;

static void bump(int *values, int count) {
  for (int i = 0; i < count; i++)
    values[i] += i + 1;
}

static Vector bumped() {
  Vector values(Size);
  bump(values.data(), Size);
  return values;
}

// It takes the place of a buffer that was just freed, and must not get that one's values.
static void showFresh() {
  const Vector fresh(Size, 7);
  Vector sum(Size);
  for (int i = 0; i < Size; i++)
    sum[i] += fresh[i];
  std::printf("%d %d\n", fresh[500], sum[500]);
}

static Vector global(Size);
static Vector take() { return std::move(global); }
static void install(Vector &&other) { global.swap(other); }
static int middleOf(Vector values) { return values[500]; }

static void calleesWithoutNests() {
  bump(global.data(), Size);
  install(Vector(Size));
  showFresh();
  bump(global.data(), Size);
  std::printf("%d\n", take()[500]);
  std::printf("%d\n", middleOf(bumped()));
}

static Vector copyOf(const Vector &from) {
  Vector to(from.size());
  std::memcpy(to.data(), from.data(), from.size() * sizeof(int));
  return to;
}

static int copyInto(int *to, const int *from) {
  std::memcpy(to, from, Size * sizeof(int));
  return 42;
}

static void copiesOnDevice() {
  Vector a = bumped();
  Vector b(Size);
  std::printf("%d\n", copyOf(a)[500]);
  b[3] = copyInto(b.data(), a.data());
  std::printf("%d\n", b[3]);
  bump(a.data(), Size);
  int count = 0;
  for (const int each : b) {
    if (count == 0)
      std::memcpy(b.data(), a.data(), Size * sizeof(int));
    if (count++ == 5)
      std::printf("%d\n", each);
  }
}

static void add(int *values, const Vector &more = Vector(Size, 1)) {
  for (int i = 0; i < Size; i++)
    values[i] += more[i];
}

struct Result {
  Vector values;
};
static Result compute() {
  Result result{bumped()};
  return result;
}

static void hiddenTemporaries() {
  Vector a(Size);
  add(a.data());
  showFresh();
  for (const int each : compute().values)
    a[500] += each;
  const Vector last = (std::puts("comma"), compute().values);
  std::printf("%d %d\n", a[500], last[9]);
}

struct Summary {
  std::size_t count;
  Summary(const Vector &values, int) : count(values.size()) {}
};
struct Extended : Result {
  Vector scratch;
};

static Summary summarize() {
  Vector values = bumped();
  return Summary(values, 3);
}

static Result sliced() {
  Extended whole;
  whole.scratch = bumped();
  return whole;
}

static void returns() {
  std::printf("%zu\n", summarize().count);
  showFresh();
  sliced();
  showFresh();
}

static void captures() {
  int small[32] = {};
  std::function<void()> onHeap = [small]() mutable {
    bump(small, 32);
    std::printf("%d\n", small[5]);
  };
  onHeap();
  std::thread([&] {
    bump(small, 32);
    std::printf("%d\n", small[5]);
  }).join();
  Vector values = bumped();
  const auto third = [values] { return values[3]; };
  bump(values.data(), Size);
  std::printf("%d\n", third());
}

struct Block {
  static const int neverDefined = 5;
  int count;
  int *__restrict alias;
  int values[Size];
} block;

template <int A, int B> int scaled(int *values) {
  for (int i = 0; i < Size; i++)
    values[i] += A * B;
  return 3;
}

// A guard must not change what an expression means.
static void meanings(int which) {
  bump(block.values, Size);
  decltype(auto) old = block.count;
  block.count = 7;
  block.alias = block.values;
  block.values[0] = scaled<2, 3>(block.values);
  const int chosen = which > 1 ? Block::neverDefined : block.alias[3];
  std::printf("%d %d %d\n", old, chosen, block.values[0]);
}

int main(int argc, char **) {
  calleesWithoutNests();
  copiesOnDevice();
  hiddenTemporaries();
  returns();
  captures();
  meanings(argc);
}
