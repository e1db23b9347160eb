// A check for overlap that cannot pass is no reason to call a loop parallel.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks
#include "../support/show.h"
#include <vector>

unsigned history[9000];
int counted[3000] = {2000};

void justAfter(int n, unsigned *state) {
  unsigned *later = state + 1;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: 'later[i]' at line [[@LINE+2]] is read by the next iteration of i, as 'state[i]'
  for (int i = 0; i < n; i++) // expect: serial
    later[i] = state[i] * state[i] + i;
}

void fromOneBase(int from, int to, unsigned *base) {
  base += from;
  unsigned *now = &base[2], *before;
  before = now - 2;
  for (int i = from; i < to; i++) // expect: serial
    now[i] = before[i] * 3 + 1;
}

void farButCertain() {
  unsigned *half = history + 1000;
  for (int i = 0; i < 4000; i++) // expect: serial
    half[i] = history[i] * 5 + 1;
}

void inVector(std::vector<unsigned> &values, int n) {
  const unsigned *next = values.data() + 1;
  unsigned *own = values.data();
  for (int i = 0; i < n; i++) // expect: serial
    own[i] = next[i] * 7;
}

void overwritesItsBound(int *values) {
  for (int i = 0; i < values[0]; i++) // expect: serial
    values[i] = 1000 + i;
}

void interleaved(int n, unsigned *even) {
  unsigned *odd = even + 1;
  for (int i = 0; i < n; i++) // expect: parallel
    odd[2 * i] = even[2 * i] * 3;
}

void carved(int n, unsigned *space) {
  unsigned *out = space + 4096;
  for (int i = 0; i < n; i++) // expect: parallel
    out[i] = space[i] + 1;
}

void movedSince(int n, unsigned *state) {
  unsigned *later = state + 1;
  state += n + 1;
  for (int i = 0; i < n; i++) // expect: parallel
    later[i] = state[i] + i;
}

int main() {
  std::vector<unsigned> values(3000, 5);
  justAfter(8000, history), SHOW(history), fromOneBase(3, 4000, history), SHOW(history);
  farButCertain(), SHOW(history), inVector(values, 2999), SHOW_VECTOR(values);
  overwritesItsBound(counted), SHOW(counted), interleaved(4000, history), SHOW(history);
  carved(4000, history), SHOW(history), carved(4500, history), SHOW(history);
  movedSince(4000, history), SHOW(history);
}
