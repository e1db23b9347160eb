// A required loop that only the default --fp keeps serial is reported, and fails no build.
// DEFINE: %{check} = FileCheck %s --implicit-check-not=warning:
// RUN: %parcc %s -o %t.c 2>&1 | %{check}
// RUN: %parcc --wrap gcc -Werror -c %s -o %t.o 2>&1 | %{check}
// RUN: %clang -fplugin=%plugin -Werror -c %s -o %t.o 2>&1 | %{check}
// RUN: %parcc --fp=fast --wrap gcc -Werror -c %s -o %t.o 2>&1 | count 0
// RUN: %status 1 %parcc --fp=strict %s -o %t.c 2>&1 | grep "error: '#pragma parcc require', but"

void grow(int n, const int *restrict kind, const double *restrict rate, double *restrict size) {
  // CHECK: :[[@LINE+2]]:3: warning: '#pragma parcc require', but the loop is left serial: {{.*}} is a product
#pragma parcc require
  for (int i = 0; i < n; ++i)
    size[kind[i] & 15] *= rate[i];
}
