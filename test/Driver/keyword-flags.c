// A flag that defines a keyword as a macro is meant for the user's code, not for generated code.
// RUN: %compare-with-serial %s --marks -Dfloat=double
// RUN: %compare-with-serial %s --marks -Dstatic= -O0
// RUN: %compare-with-serial %s --marks -Dint=long -Da_=1 -Dvf64=1 -Dvectorize=1
// RUN: %compare-with-serial %s --marks -Dfloat=double --target=cuda-emu
// RUN: %parcc %s -o %t.c "-D__attribute__(x)=" && FileCheck %s < %t.c
// CHECK: {{^}}#undef __attribute__
// CHECK-NEXT: #include <parcc/runtime.h>
signed printf(const char *, ...);

static float tenths[5000];

// Nor does generated code call a function that only has a library's name.
static signed calls;
static signed memcmp(void) { return ++calls; }

signed main(void) {
  for (int i = 0; i < 5000; i++) // expect: parallel
    tenths[i] = (i - 7) * 0.1f;
  printf("%a %d\n", tenths[4321], memcmp());
}
