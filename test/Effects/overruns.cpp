// Iterations after a stop may run on input that is not valid, so their stores must be in bounds.
// RUN: rm -rf %t && mkdir -p %t/serial %t/parcc
// RUN: %cxx -O2 %s -o %t/serial/program
// RUN: %parcc %s -O2 -o %t/parcc/program --report=text 2>&1 | FileCheck %s
// RUN: bash -c 'for case in 0 1 2 3 4 5; do for kind in serial parcc; do \
// RUN:   (PARCC_FORCE=1 PARCC_NUM_THREADS=3 %t/$kind/program $case; echo "status $?") > %t/$kind.out 2> %t/$kind.err; \
// RUN:   grep -v Aborted %t/$kind.err >> %t/$kind.out; done; cmp %t/serial.out %t/parcc.out || exit 1; done'
// RUN: %profiled %t/parcc/program 0 | FileCheck %s --check-prefix=RAN
// RAN-COUNT-4: overruns.cpp:{{.*}} parallel_runs=1
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

constexpr int count = 400;
static int out[count], length[count];
static int f(int n) { return n < 2 ? n : f(n / 2) + f(n / 3) + 1; }

static void fill(int *to, int n) {
  for (int k = 0; k < n; ++k)
    to[k] = f(k);
}

static void unbounded(int stop) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: later iterations may overrun a buffer of their own
  for (int i = 0; i < count; ++i) {
    assert(i != stop || f(1 << 28) < 0);
    int own[8];
    fill(own, length[i]);
    out[i] = own[length[i] - 1];
  }
}

static void pastShared(int stop) {
  int *few = static_cast<int *>(std::malloc(stop * sizeof(int)));
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK: checked at run time: all stores to 'few' are within its bounds
  for (int i = 0; i < 1000000; ++i) {
    if (i == stop && f(1 << 28))
      std::abort();
    few[i] = f(i % 9);
  }
}

static void popsEmpty(int stop) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: later iterations may overrun a buffer of their own
  for (int i = 0; i < count; ++i) {
    assert(i != stop);
    std::vector<int> stack(8);
    for (int k = 0; k < length[i]; ++k)
      stack.pop_back();
    stack.push_back(f(i));
    out[i] = stack.back();
  }
}

static void bounded(int stop) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < count; ++i) {
    assert(i != stop);
    int bins[16] = {}, *own = new int[length[i]];
    fill(own, length[i]);
    for (int k = 0; k < length[i]; ++k)
      ++bins[own[k] & 15];
    out[i] = bins[1];
    delete[] own;
  }
}

static void containers(int stop) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < count; ++i) {
    if (i == stop)
      throw std::runtime_error("at " + std::to_string(i));
    std::vector<int> list;
    for (int k = 0; k < length[i]; ++k)
      list.push_back(f(k + i));
    out[i] += list.at(2);
  }
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < count; ++i) {
    assert(i != stop);
    const int n = length[i];
    std::vector<int> row(n);
    for (int k = 0; k < n; ++k)
      row[k] = f(k + i);
    out[i] += row[n / 2];
  }
}

static void sameForAll(int most) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK: checked at run time: a test that could stop an iteration always passes
  for (int i = 0; i < count; ++i) {
    int own[8];
    assert(most <= 8);
    fill(own, most);
    out[i] += own[most - 1] + f(i);
  }
}

int main(int, char **argv) {
  const int which = std::atoi(argv[1]), stop = which == 0 ? -1 : 100;
  for (int i = 0; i < count; ++i)
    length[i] = which != 0 && i > stop ? 3000 : 3 + i % 5;
  if (which == 0 || which == 1)
    unbounded(stop);
  if (which == 2)
    pastShared(stop);
  if (which == 0 || which == 3)
    popsEmpty(stop);
  if (which == 0 || which == 4)
    bounded(stop), containers(stop);
  sameForAll(5 + which * 1000);
  std::printf("%d\n", out[7] + out[count - 1]);
}
