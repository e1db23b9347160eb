// Objects whose place, start or end the text hardly shows.
// RUN: %compare-with-serial %s --target=cuda-emu
// RUN: %parcc %s -std=c++14 --target=cuda-emu -O1 -o %t --report=text 2>&1 | FileCheck %s --implicit-check-not=internal-error
// RUN: %check-copies %s %t
// CHECK: data scope: arrays may stay on the GPU throughout 'bump'
#include "Inputs/steps.h"
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <fstream>
#include <memory>
#include <sstream>
#include <thread>

enum { Size = 1000 };

template <class T> void bump(T *values, int count) {
  for (int i = 0; i < count; i++)
    values[i] += i + 1;
}
template <class T> void release(T *values) { delete[] values; }

// Both instantiations have guards, and what is deleted never comes back.
// COPIES steps: into <= 100 and out <= 3 * 2 * 256
static void temporaries() {
  int *counts = new int[Size]();
  for (int t = 0; t < 3; t++) {
    long *work = new long[Size]();
    bump(counts, Size);
    bump(work, Size);
    std::printf("%ld\n", t % 2 ? work[t] : work[500]);
    std::printf("%d\n", counts[t]);
    delete[] work;
  }
  release(counts);
  release(new long[1]);
}

// Writing a file in each step leaves the data on the GPU.
// COPIES files 1: into <= 100 and out <= 3 * 256
static void snapshots() {
  std::vector<int> values(Size);
  for (int t = 0; t < 3; t++) {
    bump(values.data(), Size);
    std::ostringstream name;
    name << "/dev/" << "null";
    std::ofstream file(name.str());
    if (!file)
      return;
    file.precision(3);
    file << values[t] << '\n';
    file.close();
  }
}

// The compiler builds `sums` on the heap.
using Sums = std::array<int, 32>;
static Sums rowSums(const int *matrix) {
  Sums sums{};
  for (int row = 0; row < 32; row++)
    for (int j = 0; j < 30; j++)
      sums[row] += matrix[row * 30 + j];
  std::printf("%d\n", sums[2]);
  sums[1] = -1;
  return sums;
}
struct Statistics {
  Sums sums;
  explicit Statistics(const int *matrix) : sums(rowSums(matrix)) {}
};

static int weights[Size];

static void results() {
  bump(weights, Size);
  const auto statistics = std::make_unique<Statistics>(weights);
  std::printf("%d %d\n", statistics->sums[0], statistics->sums[1]);
}

struct Node {
  int weight;
  Node(int id) : weight(weights[id]) {}
};
struct Handle {
  int id;
  operator int() const { return weights[id]; }
};

static void conversions() {
  const int ids[] = {5, 900};
  const Handle handles[] = {{7}, {800}};
  bump(weights, Size);
  for (Node node : ids)
    std::printf("%d\n", node.weight);
  bump(weights, Size);
  for (int weight : handles)
    std::printf("%d\n", weight);
}

// The initializer shows the table to the other thread, while the first still runs.
static int *makeTable() {
  int *table = new int[Size]();
  bump(table, Size);
  return table;
}
static const int *sharedTable() {
  static const int *table = makeTable();
  return table;
}
static void statics() {
  std::atomic<bool> isStarted(false);
  std::thread other([&] {
    isStarted = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    std::printf("%d\n", sharedTable()[900]);
  });
  while (!isStarted) {
  }
  sharedTable();
  // This loop waits without a call that would end the scope.
  for (const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(600);
       std::chrono::steady_clock::now() < end;) {
  }
  other.join();
}

enum Status { Running, Done };
static Status advance(int *values) { return bump(values, Size), Done; }
static int first(int *p) {bump(p, Size); if (p[1] < 0) return 0; else++p[1]; return*p;}

// Neither function of the header can be forced inline.
static void spellings() {
  static Status statuses[100];
  statuses[3] = advance(weights);
  std::vector<int> grids[2] = {std::vector<int>(Size), std::vector<int>(Size)};
  std::for_each(grids, grids + 2, step);
  Level level;
  level.cycle(2);
  std::printf("%d %d %d %d\n", statuses[3], first(weights), grids[1][9], level.values[9]);
}

int main(int argc, char **) {
  if (argc != 3)
    temporaries();
  if (argc != 2)
    snapshots();
  if (argc > 1)
    return 0;
  results();
  conversions();
  statics();
  spellings();
}
