// Iterations that set different bits may still share a word, whatever the pragma says.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
#include <bitset>
#include <vector>

void flip(std::vector<bool> &flags, const std::vector<int> &order, int n) {
  // CHECK: :[[@LINE+2]]:3: remark: left serial: {{.*}} sets a bit
#pragma parcc independent
  for (int i = 0; i < n; i++)
    flags[order[i]] = !flags[order[i]];
}

void mark(std::bitset<9000> &flags, const std::vector<int> &order, int n) {
  // CHECK: :[[@LINE+2]]:3: remark: left serial: {{.*}} sets a bit
#pragma parcc independent
  for (int i = 0; i < n; i++)
    flags[order[i]] = i % 3 == 0;
}

void flipLater(std::vector<bool> &flags, const std::vector<int> &order, int n) {
  // CHECK: :[[@LINE+2]]:3: remark: left serial: {{.*}} sets a bit
#pragma parcc independent
  for (int i = 0; i < n; i++) {
    auto flag = flags[order[i]];
    int sum = 0;
    for (int j = 0; j < n; j++)
      sum += order[j];
    if (sum > i)
      flag.flip();
  }
}

void markWords(unsigned long *words, const int *order, int n) {
  // CHECK: :[[@LINE+2]]:3: remark: parallelized
#pragma parcc independent
  for (int i = 0; i < n; i++)
    words[order[i]] |= 1UL << (i % 64);
}
