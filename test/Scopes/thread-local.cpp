// The constructor has no guards, and runs where `table` is first named.
// RUN: %compare-with-serial %s --target=cuda-emu
// RUN: %parcc %s --target=cuda --report=text 2>&1 | FileCheck %s
// CHECK: first use of 'table' runs initializers
#include <cstdio>
#include <vector>

static void fill(std::vector<int> &values) {
  for (std::size_t i = 0; i < values.size(); i++)
    values[i] = i + 1;
}

struct Table {
  std::vector<int> values;
  int last;
  Table() : values(2000) {
    fill(values);
    last = values.back();
  }
};
thread_local Table table;

int main() {
  std::vector<int> other(2000);
  fill(other);
  std::printf("%d\n", table.last);
}
