// A loop comes with all that is in its way, and with nothing that is not.
// RUN: %parcc %s | FileCheck %s --implicit-check-not=also: --implicit-check-not="dependence on"
// RUN: %parcc %s --report=json | FileCheck %s --check-prefix=JSON
// RUN: %parcc %s --dependences | grep "true dependence on 'b'"
#include <math.h>
#include <stdlib.h>

double a[1000], b[1000], c[1000], work[8];
double unseen(double);

void twoArrays(void) {
  // CHECK: :[[@LINE+2]]:3: remark: left serial: '{{[ab]}}[i]'
  // CHECK: note: also: '{{[ab]}}[i]'
  for (int i = 1; i < 1000; i++) {
    a[i] = sin(a[i - 1]);
    a[i] += 1;
    b[i] = cos(b[i - 1]);
  }
}

// The work array and the sum are no obstacles.
double ofEveryKind(double state) {
  double sum = 0;
  // CHECK: :[[@LINE+6]]:3: remark: left serial: it calls 'unseen'
  // CHECK-DAG: :[[@LINE+7]]:{{.*}} also: it calls 'rand'
  // CHECK-DAG: :[[@LINE+8]]:{{.*}} also: 'state' is read after
  // CHECK-DAG: :[[@LINE+8]]:{{.*}} also: 'b' is
  // JSON: "function": "ofEveryKind"
  // JSON: "obstacles": [
  for (int i = 1; i < 1000; i++) {
    for (int k = 0; k < 8; k++)
      work[k] = rand() + k;
    sum += unseen(work[3]);
    state = sin(state);
    b[i] = cos(b[i - 1]) + state;
  }
  // JSON-COUNT-4: "code":
  // JSON-NEXT: "reason":
  // JSON-NEXT: }
  // JSON-NEXT: ],
  return sum;
}

// A time loop is tiled in spite of its dependence, unless something else forbids that.
#define STEPS(body) for (int t = 0; t < steps; t++) body
#define SWEEPS(text) { text } c[0] = 0
void inMacro(int steps) {
  // CHECK: :[[@LINE+2]]:3: remark: left serial: {{.*}} [site]
  // CHECK: also: {{.*}} [dependence]
  STEPS(SWEEPS(for (int i = 1; i < 999; i++) b[i] = a[i - 1] + a[i + 1];
               for (int i = 1; i < 999; i++) a[i] = b[i];));
}
