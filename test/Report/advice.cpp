// RUN: %parcc --only-rewrite --fp=strict %s | FileCheck %s --implicit-check-not="would help"
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <list>
#include <map>
#include <vector>

double elsewhere(double);

int obstacles(int n, double *a, const int *__restrict places, std::vector<double> &v,
              std::atomic<int> &hits, double **blocks) {
  // CHECK: :[[@LINE+1]]:3: note: what would help: give the container its size
  for (int i = 0; i < n; ++i)
    v.push_back(i);
  // CHECK: :[[@LINE+1]]:3: note: what would help: allocate before the loop
  for (int i = 0; i < n; ++i)
    blocks[i] = new double[n];
  // CHECK: :[[@LINE+1]]:3: note: what would help: use a plain variable
  for (int i = 0; i < n; ++i)
    ++hits;
  // CHECK: :[[@LINE+1]]:3: note: what would help: store the results
  for (int i = 0; i < n; ++i)
    std::printf("%g", a[i]);
  // CHECK: :[[@LINE+1]]:3: note: what would help: store the results
  for (int i = 0; i < n; ++i)
    std::cout << a[i];
  // CHECK: :[[@LINE+1]]:3: note: what would help: read the input
  for (int i = 0; i < n; ++i)
    std::cin >> a[i];
  // CHECK: :[[@LINE+1]]:3: note: what would help: draw the numbers
  for (int i = 0; i < n; ++i)
    a[i] = std::rand();
  // CHECK: :[[@LINE+1]]:3: note: what would help: if the function is yours
  for (int i = 0; i < n; ++i)
    a[i] = elsewhere(a[i]);
  // CHECK: :[[@LINE+1]]:3: note: what would help: if no two iterations do
  for (int i = 0; i < n; ++i)
    a[places[i]] = a[places[i]] * a[places[i]];
  // CHECK: :[[@LINE+1]]:3: note: what would help: if finishing the loop
  for (int i = 0; i < n; ++i)
    if ((a[i] *= 2) < 0)
      return i;
  double sum = 0;
  // CHECK: :[[@LINE+1]]:3: note: what would help: --fp=reproducible
  for (int i = 0; i < n; ++i)
    sum += a[i];
  // Nothing helps a true recurrence.
  for (int i = 1; i < n; ++i)
    a[i] = a[i - 1] * a[i - 1];
  return sum;
}

int draw() {
  static int state = 1;
  return state = state * 5 % 7;
}

void containers(int n, int *a, long *__restrict bins, std::vector<bool> &flags,
                std::map<int, int> &map, std::list<int> &list) {
  // CHECK: :[[@LINE+2]]:3: remark: left serial: all iterations share 'state', a static variable that only 'draw' can reach
  // CHECK: :[[@LINE+1]]:3: note: what would help: pass the value as an argument
  for (int i = 0; i < n; ++i)
    a[i] = draw();
  // CHECK: :[[@LINE+3]]:3: remark: left serial: 'flags[i]' at line {{.*}} sets a bit, and so rewrites a whole word
  // CHECK: the word that holds 'flags[i]'
  // CHECK: :[[@LINE+1]]:3: note: what would help: give each flag a byte
  for (int i = 0; i < n; ++i)
    flags[i] = a[i] > 0;
  // CHECK: :[[@LINE+1]]:3: note: what would help: make it a std::vector
  for (int i = 0; i < n; ++i)
    bins[a[a[i]]] += 1;
  // CHECK: :[[@LINE+1]]:3: note: what would help: if the keys are small numbers
  for (int i = 0; i < n; ++i)
    map[i] = i;
  // CHECK: :[[@LINE+1]]:3: note: what would help: copy the elements
  for (auto &entry : map)
    entry.second = 0;
  // CHECK: :[[@LINE+1]]:3: note: what would help: keep the elements in one array
  for (int &element : list)
    element = 0;
  // CHECK: :[[@LINE+2]]:3: remark: left serial: a jump or a second test leaves the loop early
  // CHECK: :[[@LINE+1]]:3: note: what would help: if finishing the loop
  for (int i = 0; i < n; ++i)
    if ((a[i] *= 2) < 0)
      break;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: {{.*}} the values of 'n' in its test
  while (n > 1)
    n = n % 2 ? 3 * n + 1 : n / 2;
  *a = n;
}
