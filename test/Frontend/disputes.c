// What GCC and Clang read differently stays serial. Its nearest plain form does not.
// RUN: env CC=gcc %compare-with-serial --only-rewrite %s --marks
// RUN: %parcc --only-rewrite %s --report=text 2>&1 | FileCheck %s
#include "../support/show.h"
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <wctype.h>
#define N 300

struct Bits {
  unsigned small : 3;
};
struct Wide {
  unsigned long value : 40;
};
struct __attribute__((scalar_storage_order("big-endian"))) Wire {
  int value;
} wires[N];
enum Flags { Low = 1, High = 0x80000000 };
long out[N];
double x[N] = {1, -0.0, -INFINITY};
unsigned char keys[N][4] = {{200}};
double aligned __attribute__((aligned(64)));

void bitFields(void) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: compilers differ in the type of this value of a bit-field
  for (int i = 0; i < N; i++) { // expect: serial
    struct Bits bits = {i};
    out[i] = bits.small++ - 5 < 0;
  }
  SHOW(out);
  for (int i = 0; i < N; i++) { // expect: serial
    struct Bits bits = {i};
    out[i] = _Generic(bits.small, unsigned: 1, default: 2);
  }
  SHOW(out);
  for (int i = 0; i < N; i++) { // expect: serial
    struct Wide wide = {i};
    out[i] = wide.value << 35;
  }
  SHOW(out);
  for (int i = 0; i < N; i++) { // expect: parallel
    struct Bits bits = {i};
    bits.small++;
    out[i] = ++bits.small - 5 < 0;
  }
  SHOW(out);
}

void constants(void) {
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = (Low - i) / 2;
  SHOW(out);
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = i - 9223372036854775808 < 0;
  SHOW(out);
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = i + __alignof__(*&aligned);
  SHOW(out);
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = i + sizeof __PRETTY_FUNCTION__;
  SHOW(out);
  for (int i = 0; i < N; i++) // expect: parallel
    out[i] = (High - i) / 9223372036854775808u + __alignof__(double) + __GNUC__;
  SHOW(out);
}

void library(void) {
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = signbit(x[i]);
  SHOW(out);
  // CHECK: :[[@LINE+1]]:3: remark: left serial: compilers differ in the number that 'memcmp' gives
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = memcmp(keys[i], "az", 2);
  SHOW(out);
  for (int i = 0; i < N; i++) // expect: parallel
    out[i] = (signbit(x[i]) != 0) + 2 * (memcmp(keys[i], "az", 2) < 0);
  SHOW(out);
}

typedef double Wide __attribute__((vector_size(32)));

void types(void) {
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = i + _Alignof(Wide);
  puts(""); // the value depends on -march
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = _Generic((_Float32)i, float: 1, default: 2);
  SHOW(out);
  for (int i = 0; i < N; i++) // expect: serial
    out[i] = iswalpha(i) != 0;
  SHOW(out);
}

static int take(int *from) { return ++*from; }
static int join(int high, int low) { return 7 * high + low; }

void order(void) {
  static int counts[N];
  const int *same = counts;
  for (int i = 0; i < N; i++)
    out[i] = join(take(counts + i), same[i]);
  SHOW(out);
}

int main(void) {
  types(), order();
  bitFields(), constants(), library();
  // CHECK: :[[@LINE+1]]:3: remark: left serial: the effect of the attribute 'scalar_storage_order' is not known
  for (int i = 0; i < N; i++) // expect: serial
    wires[i].value = i;
  showBytes((const char *)wires, sizeof wires);
  for (int i = 0; i < N; i++) // expect: serial
    for (int round = 0; round < 3; round++) {
      for (int j = 0; j < 5; ({ if (j++ == i % 7) break; }))
        out[i] += j;
      out[i] += 100;
    }
  SHOW(out);
}
