// On a GPU, a search through a range that can be read to its end is a reduction to the least index.
// RUN: %compare-with-serial %s --target=cuda-emu | FileCheck %s
// Where the GPU declines, threads search as they do in a build for threads.
// RUN: %parcc %s --target=cuda-emu -o %t && %cxx %s -o %t.serial && %t.serial > %t.right
// RUN: env PARCC_FORCE=1 PARCC_EMULATOR=gpus=0 PARCC_NUM_THREADS=2 PARCC_PROFILE=%t.json %t | diff %t.right -
// RUN: grep -E '"parallel_runs": *[1-9]' %t.json
// RUN: %parcc %s 2>&1 | not grep "reduction min"
#include <algorithm>
#include <cstdio>
#include <vector>

long position(const std::vector<int> &v, int key) {
  // CHECK: .cpp:[[@LINE+1]]:10: runs=4 parallel_runs=4
  return std::find(v.begin(), v.end(), key) - v.begin();
}

// The bound may lie far beyond the container, as a hit comes first.
long firstRise(const std::vector<int> &v, long bound, int by) {
  long at = -1;
  // CHECK: .cpp:[[@LINE+1]]:3: runs=3 parallel_runs=2 fallbacks=1 ({{.*}}whole range
  for (long i = 1; i < bound; i++)
    if (v[i] > v[i - 1] + by) {
      at = i;
      break;
    }
  return at;
}

int table[3000];

int resume(int i, int key) {
  // CHECK: .cpp:[[@LINE+1]]:3: runs=2 parallel_runs=2
  while (i < 3000 && table[i] != key)
    i++;
  return i;
}

// Nothing says how far the pointer may be read, and the division may fail after the hit.
// CHECK-NOT: parallel_runs=1
int behindPointer(const int *a, int n, int key) {
  int i = 0;
  while (i < n && a[i] != key)
    i++;
  return i;
}

int divides(int key) {
  int i = 1;
  while (i < 3000 && key / table[i] != 1)
    i++;
  return i;
}

#pragma parcc off
int main() {
  std::vector<int> v(3000);
  for (int i = 0; i < 3000; i++)
    table[i] = v[i] = i % 1000;
  v[2500] = v[2700] = v.back() = 5000, v.back()++;
  for (const int key : {0, 999, 5001, -1})
    std::printf("%ld\n", position(v, key));
  std::printf("%ld\n", position({}, 0));
  std::printf("%ld\n", firstRise(v, 3000, 100));
  std::printf("%ld\n", firstRise(v, 3000, 9000));
  std::printf("%ld\n", firstRise(v, 1L << 36, 100));
  std::printf("%d\n", resume(700, 5));
  std::printf("%d\n", resume(700, -5));
  std::printf("%d\n", behindPointer(v.data(), 1 << 30, 5000));
  std::printf("%d\n", divides(500));
}
