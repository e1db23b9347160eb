// A worker lacks the carried value, and must still not fault where the serial loop does not.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks | FileCheck %s --check-prefix=RAN
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/fence.h"
#include <stdbool.h>
#include <stdio.h>

enum { N = 20000 };
struct Node {
  int label;
};
double cost[N];
int weight[N], few[4] = {1, 1, 0, 1};
struct Node *node[N];

int throughPointer(int n) {
  double best = 1e300;
  int label = -1;
  for (int i = 0; i < n; i++) // expect: parallel on threads
    if (cost[i] < best)
      best = cost[i], label = node[i]->label;
  return label;
}

int fromShortArray(int n, const int *labels) {
  double best = 1e300;
  int label = -1, share = -1;
  for (int i = 0; i < n; i++) // expect: parallel on threads
    if (cost[i] <= best && i % 2 == 0)
      best = cost[i], label = labels[i], share = 600 / weight[i];
  return label * 1000 + share;
}

// The element is gone by the time that the winner is known.
int overwritten(int n, int *labels) {
  double best = 1e300;
  int label = -1;
  // RAN: speculation.c:[[@LINE+1]]:3: runs=1 parallel_runs=1
  for (int i = 0; i < n; i++) { // expect: parallel
    if (cost[i] < best)
      best = cost[i], label = labels[i];
    labels[i] = -7;
  }
  return label;
}

int afterTheComparison(int n, const char *used) {
  double best = 1e300;
  int at = -1;
  // CHECK: :[[@LINE+2]]:3: note: {{.*}}'used' can be read where the loop may skip it
  // RAN: speculation.c:[[@LINE+1]]:3: runs={{[12]}} parallel_runs=1 fallbacks=1
  for (int i = 0; i < n; i++) // expect: parallel
    if (cost[i] < best && !used[i])
      best = cost[i], at = i;
  return at;
}

bool startsWith(const char *text, const char *prefix, long n) {
  bool same = true;
  // RAN: speculation.c:[[@LINE+1]]:3: runs={{[12]}} parallel_runs=1 fallbacks=1
  for (long i = 0; i < n; i++) // expect: parallel
    same = same && text[i] == prefix[i];
  return same;
}

int leadingOnes(int n, int *out) {
  bool all = true;
  // RAN: speculation.c:[[@LINE+1]]:3: runs={{[12]}} parallel_runs=1 fallbacks=1
  for (int i = 0; i < n; i++) // expect: parallel
    out[i] = all = all && few[i];
  return out[1] + out[n - 1];
}

// Both ends can be read, but not all that lies between them.
bool aroundHole(int n, const int *p, int *ends) {
  bool all = true;
  // RAN: speculation.c:[[@LINE+1]]:3: runs={{[01]}} parallel_runs=0 fallbacks=1
  for (int i = 0; i < n; i++) {
    if (i == 0 || i == n - 1)
      ends[i] = p[i];
    all = all && p[i];
  }
  return all;
}

int unsafe(int n) {
  bool found = false, any = false;
  double best = 1e300;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: the value of 'found' from earlier iterations decides whether 'node[i]->label' is read
  for (int i = 0; i < n; i++) // expect: serial
    found = found || node[i]->label == 7;
  puts("");
  // CHECK: :[[@LINE+1]]:3: remark: left serial: {{.*}} decides whether a division is made
  for (int i = 0; i < n; i++) // expect: serial
    any = any || 600 / weight[i] > 1;
  puts("");
  for (int i = 0; i < n; i++) // expect: serial
    best = cost[i] < best && 600 % weight[i] == 0 ? cost[i] : best;
  return found + any + (int)best;
}

#pragma parcc off
int main(void) {
  static struct Node first = {7}, second = {8};
  static char unused[N], letters[N];
  static int out[N];
  for (int i = 0; i < N; i++)
    cost[i] = 1e30, letters[i] = 'a', out[i] = i + 5;
  cost[0] = 2, cost[2] = 1, node[0] = &first, node[2] = &second, weight[0] = 3, weight[2] = 4;
  int *labels = fenced(3 * sizeof(int));
  labels[0] = 11, labels[2] = 13;
  char *text = fenced(3);
  printf("%d %d ", throughPointer(N), fromShortArray(N, labels));
  printf("%d ", overwritten(N, out));
  printf("%d %d ", afterTheComparison(N, unused), afterTheComparison(N, text));
  text[0] = text[1] = 'a';
  printf("%d %d ", startsWith(letters, letters, N), startsWith(text, letters, N));
  printf("%d ", leadingOnes(4, out));
  printf("%d\n", leadingOnes(N, out));
  printf("%d\n", unsafe(N));
  const int page = getpagesize();
  char *pages = fenced(3 * page);
  mprotect(pages + page, page, PROT_NONE);
  printf("%d\n", aroundHole(3 * page / sizeof(int), (int *)pages, fenced(3 * page)));
}
