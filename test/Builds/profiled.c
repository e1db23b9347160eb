// With a profile, only what is hot is translated.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s main.c
// RUN: %parcc --wrap %cc -O2 main.c -o all -lm && env PARCC_PROFILE=all.json ./all > all.out
// RUN: FileCheck %s --check-prefix=TRIPS < all.json
// RUN: %parcc --profile=all.json --wrap %cc -O2 main.c -o hot -lm 2>&1 | FileCheck %s
// RUN: ./hot | diff all.out -
// RUN: %profiled ./hot | FileCheck %s --check-prefix=HOT --implicit-check-not=nest
// RUN: sed -i '1s/$/\n/' main.c
// RUN: %parcc --profile=all.json main.c -o moved.c 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: warning: the profile has a nest at main.c:{{.*}}, where there is no loop; all loops are translated
#include <math.h>
#include <stdio.h>
double a[2000000];

void hot(int n) {
  // TRIPS: "trips": {"main.c:[[@LINE+3]]:3": 2000000}
  // CHECK: main.c:[[@LINE+2]]:3: remark: parallelized
  // HOT: nest main.c:[[@LINE+1]]:3: runs=3
  for (int i = 0; i < n; i++)
    a[i] = sin(a[i] + i);
}
void tiny(int n) {
  // CHECK: main.c:[[@LINE+1]]:3: remark: left serial: the profile shows that threads gain little on it
  for (int i = 0; i < n; i++)
    a[i] += 1;
}
void unused(int n) {
  // CHECK: main.c:[[@LINE+1]]:3: remark: left serial: the profile shows
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

int main(int argc, char **argv) {
  (void)argv;
  hot(2000000 * argc), tiny(20 * argc), hot(2000000 * argc), hot(2000000 * argc);
  printf("%.17g %.17g\n", a[3], a[1999999]);
}
