// Another file sets the rounding mode and reads the flags. Both cover all ranks.
// RUN: g++ -c %S/Inputs/modes.cpp -o %t.o
// RUN: %compare-with-serial %s --target=mpi -- %t.o | FileCheck %s
#include <cstdio>
#include <vector>

void roundUp(bool up);
bool tookZeroDivisor();

// CHECK: :[[@LINE+2]]:3: runs=3 parallel_runs=3
void invert(const std::vector<double> &x, std::vector<double> &y) {
  for (std::size_t i = 0; i < x.size(); i++)
    y[i] = 1 / x[i];
}

int main() {
  std::vector<double> x(30000, 3), y(x.size());
  for (int round = 0; round < 3; round++) {
    roundUp(round == 1);
    x[x.size() - 9] = round == 1 ? 0 : 3;
    invert(x, y);
    const bool raised = tookZeroDivisor();
    std::printf("%a %a %d\n", y.front(), y.back(), raised);
  }
}
