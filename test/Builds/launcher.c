// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{gcc} = %parcc --wrap gcc -Wall -Wextra -Werror -Wno-comment

// Flags that only GCC knows.
// RUN: %{gcc} -O2 -fipa-pta -fno-tree-pre -Wlogical-op -flto=2 -ffat-lto-objects \
// RUN:   --param max-unroll-times=2 -c %s 2>&1 | count 0
// RUN: llvm-nm launcher.o | grep "U parcc_run"

// RUN: %parcc --wrap %clang -Werror -Wa,--noexecstack -gsplit-dwarf -g -c %s -o split.o 2>&1 | count 0
// RUN: llvm-nm split.o | grep "U parcc_run"
// RUN: ls split.dwo

// Debug information names the original.
// RUN: %{gcc} -g -c %s -o debug.o
// RUN: llvm-dwarfdump debug.o | FileCheck %s --check-prefix=DEBUG -DFILE=%s
// DEBUG: DW_AT_name ("[[FILE]]")

// What parcc does not handle passes through.
// RUN: %{gcc} -E %s | not grep parcc_
// RUN: %parcc --wrap gcc -S %s -o plain.s
// RUN: %{gcc} -c plain.s
// RUN: llvm-nm plain.o | not grep parcc_
// RUN: %parcc --wrap gcc --version | grep "Free Software"
// RUN: %status 1 %parcc --wrap no-such-compiler -c plain.s 2>&1 | grep "cannot find"

// The compiler's own errors and warnings, once.
// RUN: %status 1 %{gcc} -DCOUNT=unsigned -c %s -o bad.o 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %status 1 %{gcc} -DCOUNT=nonsense -c %s -o bad.o 2>&1 | not grep "parcc: warning"
// RUN: %status 1 %{gcc} -DREQUIRE -c %s -o bad.o 2>&1 | FileCheck %s --check-prefix=REQUIRE
// RUN: not ls bad.o

// What only GCC accepts is compiled as written.
// RUN: %{gcc} -DNESTED -c %s 2>&1 | FileCheck %s --check-prefix=NESTED
// NESTED: parcc: warning: '{{.*}}launcher.c' is compiled as written: {{.*}} function definition
// RUN: llvm-nm launcher.o | grep "T outer"
// RUN: %parcc --time-limit=0.000001 --wrap gcc -c %s 2>&1 | grep "as written: out of time"

// No shell sees a name.
// RUN: cp %s 'a $(b) "c".c'
// RUN: %{gcc} -c 'a $(b) "c".c'
// RUN: llvm-nm 'a $(b) "c".o' | grep "U parcc_run"
#ifndef COUNT
#define COUNT int
#endif

void scale(COUNT n, double *a) {
  // WARNING: launcher.c:[[@LINE+3]]:21: error: comparison of integer expressions
  // WARNING-NOT: error: comparison
#pragma parcc require
  for (int i = 0; i < n; ++i)
    a[i] *= 2;
}

#ifdef REQUIRE
void smear(int n, double *a) {
  // REQUIRE: launcher.c:[[@LINE+2]]:3: error: '#pragma parcc require', but
#pragma parcc require
  for (int i = 1; i < n; ++i)
    a[i] = a[i - 1] * a[i - 1];
}
#endif

#ifdef NESTED
int outer(void) {
  int inner(void) { return 1; }
  return inner();
}
#endif
