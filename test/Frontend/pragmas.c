// RUN: %parcc %s --only-rewrite --report=text -- -fopenmp 2>&1 | FileCheck %s
// RUN: not %parcc %s -DWRONG 2>&1 | FileCheck %s --check-prefix=WRONG

void honoured(int *restrict a, const int *restrict to, int n) {
  // CHECK: :[[@LINE+2]]:3: remark: left serial: '#pragma parcc off' asks to leave it alone
#pragma parcc off
  for (int i = 0; i < n; i++)
    a[i] = i;
  // CHECK: :[[@LINE+2]]:3: remark: left serial: it is under an OpenMP pragma
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    a[i] += i;
  // CHECK: :[[@LINE+1]]:3: remark: left serial: parcc cannot tell which element 'a[to[i]]' is
  for (int i = 0; i < n; i++)
    a[to[i]] = i;
  // CHECK: :[[@LINE+3]]:3: remark: parallelized
#pragma parcc require
#pragma parcc independent
  for (int i = 0; i < n; i++)
    a[to[i]] = i;
}

#ifdef WRONG
void broken(int *a, int n) {
  // WRONG-DAG: :[[@LINE+2]]:3: error: '#pragma parcc require', but the loop is left serial
#pragma parcc require
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] / 2;
  // WRONG-DAG: :[[@LINE+2]]:3: error: '#pragma parcc independent', but the loop carries a dependence
#pragma parcc independent
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] / 2;
  // WRONG-DAG: :[[@LINE+1]]:1: error: expected 'off', 'require' or 'independent'
#pragma parcc fast
  a[0] = 0;
}
#endif
