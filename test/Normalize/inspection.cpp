// A check that depends on data runs before the nest. If it fails, the original loop throws.
// RUN: %compare-with-serial --only-rewrite %s --marks | FileCheck %s
// RUN: %parcc --only-rewrite %s --report=text 2>&1 | FileCheck %s --check-prefix=REPORT
#include "../support/show.h"
#include <stdexcept>
#include <vector>
using Rows = std::vector<std::vector<int>>;

void transpose(const Rows &from, Rows &to, int n) {
  // CHECK: :[[@LINE+1]]:3: runs=1 parallel_runs=1 fallbacks=2 (cannot confirm that the index is in
  for (int i = 0; i < n; ++i) // expect: parallel
    for (int j = 0; j < n; ++j)
      to.at(j).at(i) += from.at(i).at(j);
}

void gather(const std::vector<int> &at, const std::vector<long> &from, std::vector<long> &to) {
  // Here the check is as much work as the loop.
  // REPORT: :[[@LINE+1]]:3: remark: left serial: it cannot be checked before the loop that the index
  for (std::size_t i = 0; i < to.size(); ++i)
    to[i] = from.at(at[i]);
}

#pragma parcc off
int main() {
  for (int flaw = 0; flaw < 3; ++flaw) {
    Rows from(40, std::vector<int>(40, 3)), to = from;
    from[7][9] = 11;
    if (flaw == 1)
      to[21].pop_back();
    if (flaw == 2)
      from.pop_back();
    try {
      transpose(from, to, 40);
    } catch (const std::out_of_range &) {
      puts("thrown");
    }
    for (const auto &row : to)
      SHOW_VECTOR(row);
  }
}
