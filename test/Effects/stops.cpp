// Output, exits, assertions, exceptions and searches give what the serial program gives.
// RUN: rm -rf %t && mkdir -p %t/serial %t/parcc
// RUN: %cxx -O2 %s -o %t/serial/program
// RUN: %parcc %s -O2 -o %t/parcc/program --report=text 2>&1 | FileCheck %s
// RUN: bash -c 'for case in 0 1 2 3 4 5 6 7 8; do for kind in serial parcc; do \
// RUN:   (PARCC_FORCE=1 PARCC_NUM_THREADS=3 %t/$kind/program $case; echo "status $?") > %t/$kind.out 2> %t/$kind.err; \
// RUN:   grep -v Aborted %t/$kind.err >> %t/$kind.out; done; cmp %t/serial.out %t/parcc.out || exit 1; done'
// RUN: %profiled %t/parcc/program 0 | FileCheck %s --check-prefix=RAN
// RAN: stops.cpp:{{.*}} parallel_runs=1
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <stdexcept>

constexpr int count = 400;
static int out[count], watched[count];
static int f(int n) { return n < 2 ? n : f(n / 2) + f(n / 3) + 1; }
static void fail(int i) {
  std::fprintf(stderr, "bad at %d\n", i);
  std::exit(3 + i % 2);
}

static void prints() {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < count; ++i) {
    std::fprintf(stderr, "row %d\n", i);
    std::cout << f(i * 50) << ' ' << std::flush;
    std::puts("done");
  }
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it calls 'printf'
  for (int i = 0; i < count; ++i)
    out[i] = std::printf("%d\n", f(i));
}

static void exits(int stop) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < count; ++i) {
    std::printf("%d\n", out[i] = f(i));
    if (i == stop || i == stop + 101)
      fail(i);
  }
}

static void asserts(int stop) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < count; ++i) {
    out[i] = f(i);
    assert(f(i) < stop);
  }
}

static void report() { std::printf("%d\n", watched[count - 1]); }
static void exitsWatched(int stop) {
  std::atexit(report);
  // CHECK: :[[@LINE+1]]:3: remark: left serial: an exit handler may see what other iterations store to 'watched'
  for (int i = 0; i < count; ++i)
    if ((watched[i] = f(i)) > stop)
      fail(i);
}

static void overruns(int stop) {
  int *few = static_cast<int *>(std::malloc(stop * sizeof(int)));
  std::puts("before");
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
  // CHECK: checked at run time: all stores to 'few' are within its bounds
  for (int i = 0; i < 100000; ++i) {
    if (i == stop)
      fail(few == nullptr);
    few[i] = f(i % 99);
  }
}

/// The names after the stop do not fit the buffer.
static void overrunsOwn(int stop) {
  static char longName[3000];
  std::memset(longName, 'x', sizeof longName - 1);
  // CHECK: :[[@LINE+1]]:3: remark: left serial: later iterations may overrun a buffer of their own
  for (int i = 0; i < count; ++i) {
    if (i == stop)
      fail(f(1 << 28));
    char own[8];
    out[i] = f(std::strlen(std::strcpy(own, i < stop ? "ab" : longName)));
  }
}

static void runsShort() {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < count; ++i) {
    char *own = static_cast<char *>(std::malloc(20));
    if (!own)
      fail(i);
    out[i] = f(std::snprintf(own, 20, "%d", i));
    std::free(own);
  }
}

static int checked(int i, int stop) {
  return f(i) > stop ? throw std::runtime_error(i % 2 ? "odd" : "even") : f(i);
}
static void fill(int stop) {
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (int i = 0; i < count; ++i)
    std::printf("%d\n", checked(i, stop));
}
static void fillWatched(int stop) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: a handler or a destructor may see
  for (int i = 0; i < count; ++i)
    out[i] = checked(i, stop);
}
static void throws(void (*loop)(int), int stop) try {
  loop(stop);
} catch (const std::exception &error) {
  std::printf("%s %d\n", error.what(), out[count - 1]);
}

static int searches(int wanted) {
  int before = 0, i = 5;
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (i = 3; i < count; i += 2) {
    if (f(i) > wanted)
      break;
    before += f(i);
  }
  // CHECK: :[[@LINE+1]]:3: remark: left serial
  for (int k = before % 7; k < count; ++k) {
    if (f(k) > wanted)
      break;
    ++before;
  }
  // CHECK: :[[@LINE+1]]:3: remark: left serial
  for (int k = 0; k < count; ++k)
    if ((out[k] = f(k)) > wanted)
      return out[count - 1] + before * 1000 + i;
  return -1;
}

int main(int, char **argv) {
  const int which = std::atoi(argv[1]);
  if (which == 0)
    prints();
  if (which == 1)
    exits(which + 149);
  if (which == 2)
    asserts(which + 48);
  if (which == 3)
    exitsWatched(which + 47);
  if (which == 4)
    overruns(which + 26);
  if (which == 5 || which == 6)
    throws(which == 5 ? fill : fillWatched, 50);
  if (which == 8)
    runsShort(), overrunsOwn(which + 92);
  if (which == 7)
    std::printf("%d\n", searches(which + 53));
}
