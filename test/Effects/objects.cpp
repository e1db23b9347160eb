// Kept bodies in C++: containers, virtual calls, members, templates and lambdas.
// RUN: %compare-with-serial --marks %s
// RUN: env CXX=%clangxx %compare-with-serial --marks %s -std=c++17
// RUN: %parcc %s -o %t.cpp --report=text 2>&1 | FileCheck %s
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <variant>
#include <vector>

constexpr int count = 120;
static int f(int n) { return n < 2 ? n : f(n / 2) + f(n / 3) + 1; }
static void show(const std::vector<int> &values) {
  unsigned long hash = 0;
  for (const int value : values)
    hash = hash * 31 + value;
  std::printf("%lu\n", hash);
}

static int tally(std::map<int, int> &seen, int i) {
  for (int k = 0; k < 9; ++k)
    ++seen[(i + k * k) % 5];
  return seen.begin()->second + int(std::to_string(i).size());
}

static void containers() {
  std::vector<int> out(count);
  for (int i = 0; i < count; ++i) { // expect: parallel
    std::map<int, int> own;
    std::mt19937 random(i);
    out[i] = tally(own, i) + random() % 9;
  }
  std::map<int, int> common;
  for (int i = 0; i < count; ++i) // expect: serial
    out[i] += tally(common, i);
  std::vector<std::vector<int>> rows(count + 1);
  for (int i = 0; i < count; ++i) // expect: parallel
    for (int k = 0; k <= i % 4; ++k)
      rows[i].push_back(f(i + k));
  for (int i = 0; i < count; ++i) // expect: serial
    rows[i + 1].push_back(rows[i].back() + f(i));
  for (int &value : out) // expect: parallel
    value = f(value);
  show(out);
  show(rows[count]);
}

struct Calm {
  virtual int at(int i) const = 0;
  virtual ~Calm() = default;
};
struct Twice : Calm {
  int at(int i) const override { return 2 * i; }
};
struct Deep : Calm {
  int at(int i) const override { return f(i); }
};
struct Busy {
  virtual int at(int i) const { return i; }
  virtual ~Busy() = default;
};
struct Caching : Busy {
  mutable int hits = 0;
  int at(int i) const override { return i + ++hits; }
};

static void overriders(bool choice) {
  std::vector<int> out(count);
  const std::unique_ptr<Calm> calm[] = {std::make_unique<Twice>(), std::make_unique<Deep>()};
  for (int i = 0; i < count; ++i) // expect: parallel
    out[i] = calm[i % 2]->at(i);
  const std::unique_ptr<Busy> busy(choice ? new Caching : new Busy);
  // CHECK: :[[@LINE+1]]:3: remark: left serial: {{.*}} is written {{.*}}, in 'at'
  for (int i = 0; i < count; ++i) // expect: serial
    out[i] += busy->at(i);
  const std::function<long(int)> pure = [choice](int i) { return f(i) + long(choice); };
  for (int i = 0; i < count; ++i) // expect: parallel
    out[i] += pure(i);
  const std::function<short(int)> counting = [calls = 0](int i) mutable { return short(i + ++calls); };
  for (int i = 0; i < count; ++i) // expect: serial
    out[i] += counting(i);
  show(out);
}

/// A copy of a variant may move its pointer as a `double`.
static void hiddenPointer(bool choice) {
  std::vector<int> out(count + 1);
  std::variant<double, int *> first = 0.5, second;
  if (choice)
    first = out.data();
  second = first;
  const int *from = *std::get_if<int *>(&second);
  for (int i = 0; i < count; ++i) // expect: serial
    out[i + 1] = from[i * i % (i + 1)] + f(i);
  show(out);
}

template <class T> class Field {
public:
  void step(T scale) {
    for (std::size_t i = 0; i < cells.size(); ++i) // expect: parallel
      cells[i] = scale * f(int(i));
  }
  std::vector<T> cells = std::vector<T>(count);
};

int main(int argc, char **) {
  containers();
  overriders(argc > 0);
  hiddenPointer(argc > 0);
  Field<int> whole;
  Field<double> real;
  whole.step(3);
  real.step(0.5);
  const auto add = [&](int more) {
    for (auto at = whole.cells.begin(); at != whole.cells.end(); ++at) // expect: parallel
      *at += f(more);
  };
  add(int(real.cells.back()));
  show(whole.cells);
}
