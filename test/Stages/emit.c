// Generated code has the user's names and lines, and computes each bound once.
// RUN: %parcc %s -o %t.c && sed '/^#line 1 "/,$d' %t.c | FileCheck %s --check-prefixes=CHECK,THREADS
// RUN: %parcc %s -o %t.cu && FileCheck %s --check-prefixes=CHECK,CUDA < %t.cu
// RUN: not grep -E '^.{121}' %t.c %t.cu

// Its own output has no nest left to make, and so comes out as it is.
// RUN: %parcc %t.c -o %t.again.c && cmp %t.c %t.again.c
// So does any other file without one, whatever its line ends.
// RUN: printf 'int f(int n) {\r\n  while (n & 7) n += n;\r\n  return n;\r\n}' > %t.none.c
// RUN: %parcc %t.none.c -o %t.same.c && cmp %t.none.c %t.same.c

void differences(int n, const double *in, double *out) {
  // THREADS: void parcc_differences_{{.*}}_piece(double *__restrict in, double *__restrict out,
  // CUDA: __global__
  for (int i = 0; i < n; i++) {
    // CHECK: #line [[@LINE+2]] "{{.*}}emit.c"
    // CHECK-NEXT: double step = in[i + 1] - in[i];
    double step = in[1] - in[0];
    // CHECK-NEXT: #line [[@LINE+2]] "{{.*}}emit.c"
    // CHECK-NEXT: out[i] = step * step;
    out[i] = step * step;
    in++;
  }
  // CHECK: #line {{[0-9]+}} PARCC_THIS_FILE
  // CHECK: long in_high = n >= 1 ? parcc_high(8, 0, n, 8) : 0;
  // CHECK: parcc_overlap(in, in_low, in_high, out, out_low, out_high)
}
