// The standard algorithms are loops, as statements and as operands, in either library.
// RUN: %compare-with-serial %s | FileCheck %s --check-prefixes=CHECK,GNU
// RUN: %if libcxx %{ env CXX=clang++-22 %compare-with-serial %s -- -stdlib=libc++ | FileCheck %s %}
#include <algorithm>
#include <cstdio>
#include <functional>
#include <numeric>
#include <vector>

using Numbers = std::vector<long>;

void show(const Numbers &v) {
  unsigned long hash = 0;
#pragma parcc off
  for (long x : v)
    hash = hash * 31 + x;
  std::printf("%lu\n", hash);
}

void run(int n) {
  Numbers a(n), b(n);
  // CHECK: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::iota(a.begin(), a.end(), -5L);
  show(a);
  // CHECK: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::transform(a.begin(), a.end(), a.begin(), [n](long x) { return x * x % (n + 7); });
  show(a);
  // CHECK: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::fill(b.begin(), b.end(), 3);
  show(b);
  // CHECK: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::transform(a.begin(), a.end(), b.begin(), b.begin(), std::minus<>());
  show(b);
  // CHECK: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::for_each(b.begin(), b.end(), [](long &x) { x ^= 5; });
  show(b);
  // CHECK: :[[@LINE+1]]:20: runs={{.*}} parallel_runs={{[1-3]}}
  const long sum = std::accumulate(a.begin(), a.end(), 7L);
  // CHECK: :[[@LINE+1]]:20: runs={{.*}} parallel_runs={{[1-3]}}
  const long dot = std::inner_product(a.begin(), a.end(), b.begin(), 0L);
  // CHECK: :[[@LINE+1]]:20: runs={{.*}} parallel_runs={{[1-3]}}
  const long all = std::reduce(a.begin(), a.end());
  // CHECK: :[[@LINE+1]]:20: runs={{.*}} parallel_runs={{[1-3]}}
  const auto odd = std::count_if(a.begin(), a.end(), [](long x) { return x % 2; });
  // CHECK: :[[@LINE+1]]:20: runs={{.*}} parallel_runs={{[1-3]}}
  const auto low = std::min_element(b.begin(), b.end());
  // CHECK: :[[@LINE+1]]:20: runs={{.*}} parallel_runs={{[1-3]}}
  const auto top = std::max_element(a.begin(), a.end(), [](int x, int y) { return x / 9 < y / 9; });
  // CHECK: :[[@LINE+1]]:20: runs={{.*}} parallel_runs={{[1-3]}}
  const long sqr = std::transform_reduce(a.begin(), a.end(), a.begin(), 0L);
  std::printf("%ld %ld %ld %td %td %td %ld\n", sum, dot, all, odd, low - b.begin(), top - a.begin(),
              sqr);
  // CHECK: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::partial_sum(a.begin(), a.end(), b.begin());
  show(b);
  // CHECK: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::inclusive_scan(b.begin(), b.end(), a.begin());
  show(a);
  // GNU: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::exclusive_scan(a.begin(), a.end(), b.begin(), 4L, std::bit_xor<>());
  show(b);
  // CHECK: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::copy(b.begin(), b.end(), a.begin());
  show(a);
  // CHECK: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::copy_if(b.begin(), b.end(), a.begin(), [](long x) { return x & 2; });
  show(a);
  // CHECK: :[[@LINE+1]]:3: runs={{.*}} parallel_runs={{[1-3]}}
  std::replace_if(a.begin(), a.end(), [](long x) { return x & 1; }, 0);
  show(a);
  // Neither a sum nor a scan.
  // CHECK-NOT: nest
  std::printf("%ld\n",
              std::accumulate(b.begin(), b.end(), 1L, [](long s, long x) { return x % 99 - s; }));
}

int main() {
  for (int n : {0, 1, 1003}) {
    run(n);
  }
}
