// The standard searches, and loops over ranges that end at their first hit.
// RUN: %parcc %s -std=c++17 -o %t.cpp --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s
// RUN: %parcc %s -o %t -- -O2 -Wall -Werror && %profiled %t | FileCheck %s --check-prefix=RAN
// RAN-COUNT-9: searches.cpp:{{.*}} parallel_runs={{[1-9]}}
#include <algorithm>
#include <cstdio>
#include <list>
#include <vector>

static int steps(long n) { return n <= 1 ? 0 : 1 + steps(n % 2 ? 3 * n + 1 : n / 2); }
static bool isLong(long n) { return steps(n) > 200; }

static void algorithms(const std::vector<long> &seeds, int most) {
  const auto exceeds = [&](long n) { return steps(n) > most; };
  // CHECK: :[[@LINE+1]]:20: remark: parallelized
  const auto hit = std::find_if(seeds.begin(), seeds.end(), exceeds);
  // CHECK: :[[@LINE+1]]:22: remark: parallelized
  const long *miss = std::find_if_not(seeds.data(), seeds.data() + seeds.size(),
                                      [most](long n) { return steps(n) < most; });
  std::printf("%td %td\n", hit - seeds.begin(), miss - seeds.data());
  // CHECK: :[[@LINE+1]]:7: remark: parallelized
  if (std::any_of(seeds.begin(), seeds.end(), isLong))
    std::puts("some");
  // CHECK: :[[@LINE+1]]:23: remark: parallelized
  std::printf("%d\n", std::all_of(seeds.begin(), seeds.end(), [](long n) { return steps(n) < 999; }));
  // CHECK: :[[@LINE+1]]:23: remark: parallelized
  std::printf("%d\n", std::none_of(seeds.begin(), seeds.end(), exceeds));
}

template <class Range> static bool holdsLong(const Range &range) {
  // CHECK-DAG: :[[@LINE+2]]:10: remark: parallelized
  // CHECK-DAG: :[[@LINE+1]]:10: remark: left serial: its iterations cannot be counted
  return std::any_of(range.begin(), range.end(), [](long n) { return steps(n) > 210; });
}

static void withState(std::vector<long> &seeds) {
  int calls = 0;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it may end early, and writes
  std::find_if(seeds.begin(), seeds.end(), [&](long n) { return ++calls, isLong(n); })[0]++;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: its predicate may change as it is called
  std::find_if(seeds.begin(), seeds.end(), [sum = 0](long n) mutable { return (sum += steps(n)) > 99999; })[0]++;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it may end early, and writes
  std::find_if(seeds.begin(), seeds.end(), [](long &n) { return isLong(n++); })[0]++;
  std::printf("%d %ld\n", calls, seeds.back());
}

static long ranges(const std::vector<long> &seeds, int most) {
  static long table[5000];
  std::copy(seeds.begin(), seeds.begin() + 5000, table);
  long before = 0;
  std::puts("ranges");
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (const long n : table) {
    if (steps(n) > most - 50)
      break;
    before += steps(n);
  }
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (auto each = seeds.begin(); each != seeds.end(); ++each) {
    if (steps(*each) > most - 20)
      break;
    ++before;
  }
  // CHECK: :[[@LINE+1]]:3: remark: parallelized
  for (const long &n : seeds)
    if (steps(n) > most)
      return before * 100000 + (&n - seeds.data());
  return -before;
}

int main(int argc, char **) {
  std::vector<long> seeds;
  for (long n = 1; n < 20000; ++n)
    seeds.push_back(n);
  for (const int most : {-1, 240 + argc, 999}) {
    algorithms(seeds, most);
    std::printf("%ld\n", ranges(seeds, most));
  }
  algorithms({}, 3);
  std::printf("%d %d\n", holdsLong(seeds), holdsLong(std::list<long>(seeds.begin(), seeds.end())));
  withState(seeds);
}
