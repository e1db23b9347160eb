// Each step of normalization, on a loop that needs it.

// RUN: %parcc %s -DSIMPLIFY --dump=simplify | FileCheck %s --check-prefix=SIMPLIFY
// SIMPLIFY: for i: i32 from 0 below n
// SIMPLIFY-NEXT: pair.low = f64[a + 8*i64(i)]
// SIMPLIFY-NEXT: if !(pair.low < 0.0)
// SIMPLIFY-NEXT: f64[out + 8*i64(i)] = pair.low * 2.0
#ifdef SIMPLIFY
struct Pair { double low, high; };
void simplify(int n, const double *a, double *out) {
  for (int i = 0; i < n; i++) {
    Pair pair = {a[i], 7};
    if (pair.low < 0)
      continue;
    out[i] = pair.low * 2;
  }
}
#endif

// RUN: %parcc %s -DPROMOTE --dump=promote-scalars | FileCheck %s --check-prefix=PROMOTE
// PROMOTE: promoted total.2: i64 at total if 0 < n
// PROMOTE-NEXT: total.2 = total_first
// PROMOTE-NEXT: for i: i32 from 0 below n
// PROMOTE-NEXT: total.2 = total.2 + i64[a + 8*i64(i)]
#ifdef PROMOTE
void promote(int n, const long *a, long *total) {
  for (int i = 0; i < n; i++)
    *total += a[i];
}
#endif

// RUN: %parcc %s -DCOUNTED --dump=count-loops | FileCheck %s --check-prefix=COUNTED
// COUNTED: for index: i64 from 0 below floordiv(distance(end, p_start), 8)
#ifdef COUNTED
void count(double *p, double *end) {
  while (p != end)
    *p++ = 1;
}
#endif

// RUN: %parcc %s -DINDUCTIONS --dump=solve-inductions | FileCheck %s --check-prefix=INDUCTIONS
// INDUCTIONS: for i: i32 from 0 below n
// INDUCTIONS-NEXT: k.2 = i32(i64(k_start) + (i64(i) * 3))
// INDUCTIONS: k.2 = i32(i64(k_start) + (max(i64(n), 0) * 3))
#ifdef INDUCTIONS
void inductions(int n, int k, double *out) {
  for (int i = 0; i < n; i++) {
    out[k] = i;
    k += 3;
  }
}
#endif

// RUN: %parcc %s -DUNROLL --dump=unroll-short-loops | FileCheck %s --check-prefix=UNROLL
// UNROLL: sum = 0.0
// UNROLL-NEXT: sum = sum + f64[v]
// UNROLL-NEXT: sum = sum + f64[v + 8*1]
#ifdef UNROLL
void unroll(int n, const double *a, double *out) {
  for (int i = 0; i < n; i++) {
    double v[2] = {a[i], a[i + 1]};
    double sum = 0;
    for (int c = 0; c < 2; c++)
      sum += v[c];
    out[i] = sum;
  }
}
#endif

// RUN: %parcc %s -DREBASE --dump=rebase-loops | FileCheck %s --check-prefix=REBASE
// REBASE: for k: i32 from 0 below i64((i + 1) * n) - i64(i * n)
// REBASE-NEXT: f64[a + 8*i64((i * n) + k)] = f64(i)
#ifdef REBASE
void rebase(int m, int n, double *a) {
  for (int i = 0; i < m; i++)
    for (int k = i * n; k < (i + 1) * n; k++)
      a[k] = i;
}
#endif

// RUN: %parcc %s -DROTATIONS --dump=unroll-rotations | FileCheck %s --check-prefix=ROTATIONS
// ROTATIONS: for t: i64 from 0 below (trips + 1) / 2
// ROTATIONS-NEXT: now.2 = now_start
// ROTATIONS: if ((t * 2) + 1) < trips
// ROTATIONS-NEXT: now.2 = next_start
// ROTATIONS: now.2 = ((trips % 2) == 1) ? next_start : now_start
#ifdef ROTATIONS
void rotations(int steps, int n, double *now, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++)
      next[i] = now[i - 1];
    double *old = now;
    now = next;
    next = old;
  }
}
#endif

// RUN: %parcc %s -DPOINTERS --dump=index-pointers | FileCheck %s --check-prefix=POINTERS
// POINTERS: out_index = 0
// POINTERS: out_index = out_index + 1
// POINTERS: out.2 = out.3 + 8*out_index
// RUN: %parcc %s -DPOINTERS --dump=keep-indices | FileCheck %s --check-prefix=KEPT
// KEPT: tmp = out_index
// KEPT-NEXT: tmp.2 = out_first + 8*tmp
// KEPT-NEXT: out_index = out_index + 1
#ifdef POINTERS
double *pointers(int n, const double *a, double *out) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0)
      *out++ = a[i];
  return out;
}
#endif

// RUN: %parcc %s -DBEST --dump=remember-best-values | FileCheck %s --check-prefix=BEST
// BEST: best = (1 < n) ? f64[a + 8*i64(at.2)] : 0.0
// BEST-NEXT: for i: i32 from 1 below n
// BEST-NEXT: if f64[a + 8*i64(i)] < best
// BEST-NEXT: best = f64[a + 8*i64(i)]
#ifdef BEST
int best(int n, const double *a) {
  int at = 0;
  for (int i = 1; i < n; i++)
    if (a[i] < a[at])
      at = i;
  return at;
}
#endif

// RUN: %parcc %s -DSINK --dump=sink-loads | FileCheck %s --check-prefix=SINK
// SINK: for j: i32 from 0 below n
// SINK-NEXT: + (f64[a + 8*i64((i * n) + k)] * f64[b + 8*i64((k * n) + j)])
#ifdef SINK
void sink(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      const double left = a[i * n + k];
      for (int j = 0; j < n; j++)
        c[i * n + j] += left * b[k * n + j];
    }
}
#endif

// RUN: %parcc %s -DJUMP --dump=jump-generators --target=cuda | FileCheck %s --check-prefix=JUMP
// JUMP: for i_strip: i64 from 0 below (trips + 31) / 32
// JUMP-NEXT: x.2 = u32(parcc_jump(u64(x_start), 69069, 1, 4294967296, 0, u64(i_strip * 32)))
#ifdef JUMP
unsigned jump(int n, unsigned x, unsigned *out) {
  for (int i = 0; i < n; i++)
    out[i] = x = 69069 * x + 1;
  return x;
}
#endif
