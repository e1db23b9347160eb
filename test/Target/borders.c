// The middle of a loop runs without its tests of the border.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// RUN: %compare-with-serial %s --marks
// RUN: %compare-with-serial %s -O3 -march=native
#include "../support/show.h"
unsigned in[9 * 3000], out[9 * 3000];

static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

void blur(int h, int w, const unsigned *a, unsigned *b) {
  // CHECK: :[[@LINE+1]]:3: note: took the tests of the border out of the middle of x
  for (int y = 0; y < h; y++) // expect: parallel
    for (int x = 0; x < w; x++) {
      unsigned sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -2; dx <= 2; dx++)
          sum = sum * 3 + a[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];
      b[y * w + x] = sum;
    }
}

// The shift may be negative, or longer than the ring.
void ring(int n, int shift, const unsigned *a, unsigned *b) {
  // CHECK: :[[@LINE+1]]:3: note: took the tests of the border out of the middle of x
  for (int x = 0; x < n; x++) // expect: parallel
    b[x] = a[(x + 1) % n] + 3 * a[(x - 1 + n) % n] + 5 * a[n + (x + shift) % n];
}

// The first difference wraps around.
void unsignedRing(unsigned n, const unsigned *a, unsigned *b) {
  for (unsigned x = 0; x < n; x++) // expect: parallel
    b[x] = a[(x - 1) % n] + (x - 2 < n ? 7 : 9);
}

// A quotient is beyond isl. It is computed ahead of the inner loop, where it must not trap.
void shifted(int copies, int reach, int w, const unsigned *a, unsigned *b) {
  // CHECK: :[[@LINE+1]]:3: note: took the tests of the border out of the middle of x
  for (int c = 0; c < copies; c++) // expect: parallel
    for (int x = 0; x < w; x++) {
      const int u = x + c % reach - reach / 2;
      b[c * w + x] = u >= 0 && u < w ? a[u] : 1;
    }
}
void guarded(int rows, int w, int divisor, unsigned *b) {
  for (int y = 0; y < rows; y++) // expect: parallel
    for (int x = 0; x < w; x++)
      b[y * w + x] += divisor != 0 ? y / divisor : 2;
}

static const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 2}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
void lattice(int ny, int nx, const unsigned *from, unsigned *to) {
  // CHECK: :[[@LINE+1]]:3: note: took the tests of the border out of the middle of x
  for (int y = 0; y < ny; y++) // expect: parallel
    for (int x = 0; x < nx; x++) {
      unsigned f[9], density = 0;
      for (int q = 0; q < 9; q++) {
        f[q] = from[(q * ny + (y - cy[q] + ny) % ny) * nx + (x - cx[q] + 2 * nx) % nx] + from[(x - cx[q] + nx + 1) % nx];
        density += f[q];
      }
      for (int q = 0; q < 9; q++)
        to[(q * ny + y) * nx + x] = f[q] * 3 + density * cx[q];
    }
}

int main(void) {
  static const int widths[] = {1, 2, 3, 4, 5, 6, 37, 300};
  for (int i = 0; i < 9 * 3000; i++)
    in[i] = i * 2654435761u;
#pragma parcc off
  for (int each = 0; each < 8; each++) {
    const int w = widths[each];
    blur(7, w, in, out), SHOW(out);
    ring(w, 2, in, out), SHOW(out);
    ring(w, -3, in, out), SHOW(out);
    ring(w, 1000, in, out), SHOW(out);
    unsignedRing(w, in, out), SHOW(out);
    shifted(9, 5, w, in, out), SHOW(out);
    shifted(9, 0, 0, in, out);
    guarded(9, w, each % 3, out), SHOW(out);
    lattice(5, w, in, out), SHOW(out);
  }
}
