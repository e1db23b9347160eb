// Work arrays in vectors and members.
// RUN: %compare-with-serial --marks %s
// RUN: env CXX=%clangxx %compare-with-serial --marks %s
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int count = 100;
static int f(int n) { return n < 2 ? n : f(n / 2) + f(n / 3) + 1; }
static void show(const std::vector<long> &values) {
  std::printf("%lu\n", std::accumulate(values.begin(), values.end(), 0UL,
                                       [](unsigned long hash, long each) { return hash * 31 + each; }));
}

static void inVector(std::vector<long> &work, std::vector<long> &out) {
  for (int i = 0; i < count; ++i) { // expect: parallel
    for (std::size_t k = 0; k < work.size(); ++k)
      work[k] = f(i + int(k));
    long sum = 0;
    for (const long each : work)
      sum = sum * 3 + each;
    out[i] = sum;
  }
  show(work), show(out);
}

struct Solver {
  int size;
  std::vector<long> row, out;

  long first() const { return row[0]; }
  void byName() {
    for (int i = 0; i < count; ++i) { // expect: parallel
      for (int k = 0; k < size; ++k)
        row[k] = f(i * k + 1);
      out[i] = row[size - 1] - row[0];
    }
    show(row), show(out);
  }
  void byMethod() {
    for (int i = 0; i < count; ++i) { // expect: serial
      for (int k = 0; k < size; ++k)
        row[k] = f(i + k);
      out[i] = first();
    }
    show(out);
  }
};

namespace scratch {
long cells[16], last;
}
using namespace scratch;
static long peek(const long *from = cells) { return from[3]; }

static void hiddenUses(std::vector<long> &out) {
  for (int i = 0; i < count; ++i) { // expect: serial
    for (int k = 0; k < 16; ++k)
      cells[k] = f(i + k);
    out[i] = peek();
  }
  show(out);
  for (int i = 0; i < count; ++i) { // expect: serial
    last = f(i);
    out[i] = f(i + 1) + scratch::last;
  }
  show(out);
  const long &same = last;
  for (int i = 0; i < count; ++i) { // expect: serial
    last = f(i);
    out[i] = f(i + 2) + same;
  }
  show(out);
}

int main(int argc, char **) {
  std::vector<long> work(10 + argc), out(count);
  inVector(work, out);
  Solver solver{7 + argc, std::vector<long>(12), std::vector<long>(count)};
  solver.byName();
  solver.byMethod();
  hiddenUses(out);
}
