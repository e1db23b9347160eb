// Each piece of advice that asks for a rewrite is given, and with -DTAKEN it is taken. The loop is
// then parallel, and the program prints what it did before.
// RUN: %parcc %s | FileCheck %s --implicit-check-not="would help"
// RUN: %cxx -DOTHER_FILE -c %s -o %t.other.o && %cxx %s %t.other.o -o %t.before
// RUN: %t.before > %t.expected
// RUN: %parcc --wrap %cxx -DOTHER_FILE -c %s -o %t.other.o
// RUN: %parcc --wrap %cxx -DTAKEN -c %s -o %t.o && %parcc --wrap %cxx %t.o %t.other.o -o %t.after
// RUN: env PARCC_FORCE=1 PARCC_NUM_THREADS=3 PARCC_PROFILE=%t.json %t.after | diff %t.expected -
// RUN: %python %S/../support/shared_lines.py %t.json %s
#ifdef OTHER_FILE
double elsewhere(double x) { return x * x + 1; }
#else
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <vector>

double elsewhere(double);
constexpr int n = 3000;
static double a[n], drawn[n];

static void show() {
  for (int i = 0; i < n; i += 211)
    std::printf("%.9g\n", a[i]);
}

#ifndef TAKEN
void grow(std::vector<double> &v) {
  // CHECK: :[[@LINE+1]]:3: note: what would help: give the container its size
  for (int i = 0; i < n; ++i)
    v.push_back(std::sqrt(i));
}
void keyed() {
  std::map<int, double> map;
  // CHECK: :[[@LINE+1]]:3: note: what would help: if the keys are small numbers
  for (int i = 0; i < n; ++i)
    map[i] = std::cos(i);
  a[0] = map[77];
}
long count() {
  static std::atomic<long> hits;
  // CHECK: :[[@LINE+1]]:3: note: what would help: if no other thread uses it
  for (int i = 0; i < n; ++i)
    if (std::sin(i) > 0)
      ++hits;
  return hits;
}
void both(std::FILE *file) {
  // CHECK: :[[@LINE+2]]:3: note: what would help: read the input
  // CHECK: :[[@LINE+1]]:3: note: what would help: draw the numbers
  for (int i = 0; i < n; ++i) {
    const int letter = std::fgetc(file);
    a[i] = std::sin(letter + std::rand());
  }
}
bool flag(std::vector<bool> &flags) {
  // CHECK: :[[@LINE+1]]:3: note: what would help: give each flag a byte
  for (int i = 0; i < n; ++i)
    flags[i] = a[i] > 0;
  return flags[5];
}
using Flags = std::vector<bool>;
#else
void grow(std::vector<double> &v) {
  v.resize(n);
  for (int i = 0; i < n; ++i) // shared
    v[i] = std::sqrt(i);
}
void keyed() {
  std::vector<double> map(n);
  for (int i = 0; i < n; ++i) // shared
    map[i] = std::cos(i);
  a[0] = map[77];
}
long count() {
  static long hits;
  for (int i = 0; i < n; ++i) // shared
    if (std::sin(i) > 0)
      ++hits;
  return hits;
}
void both(std::FILE *file) {
  static int letters[n];
  for (int i = 0; i < n; ++i)
    letters[i] = std::fgetc(file);
  for (int i = 0; i < n; ++i)
    drawn[i] = letters[i] + std::rand();
  for (int i = 0; i < n; ++i) // shared
    a[i] = std::sin(drawn[i]);
}
bool flag(std::vector<char> &flags) {
  for (int i = 0; i < n; ++i) // shared
    flags[i] = a[i] > 0;
  return flags[5];
}
using Flags = std::vector<char>;
#endif

void call() {
  // CHECK: :[[@LINE+1]]:3: note: what would help: if the function is yours
  for (int i = 0; i < n; ++i) // shared
    a[i] = elsewhere(a[i]);
}

// Removing the call would not help: the recurrence stays.
void hopeless() {
  for (int i = 1; i < n; ++i)
    a[i] = std::sin(a[i - 1]) + std::rand() % 2;
}

// No promise is asked for where iterations may really meet.
void scatter(double *bins, const int *places) {
  for (int i = 0; i < n; ++i)
    bins[places[i]] = bins[places[i]] * bins[places[i]];
}

int main() {
  std::vector<double> v;
  grow(v);
  keyed();
  std::printf("%g %g %ld\n", v[1234], a[0], count());
  both(std::fopen(__FILE__, "r"));
  show();
  Flags flags(n);
  std::printf("%d\n", flag(flags));
  call();
  hopeless();
  show();
}
#endif
