// Each way to count becomes a `for`, and leaves its counter as the serial loop does.
// RUN: %compare-with-serial %s --marks
#include "../support/show.h"
#include <stddef.h>
int a[1200];

long inclusive(unsigned lo, unsigned hi) {
  unsigned i;
  for (i = lo; i <= hi; i += 3) // expect: parallel
    a[i] += i;
  return i;
}
long downwards(size_t n) {
  size_t i;
  for (i = n; i-- > 0;) // expect: parallel
    a[i] ^= 5;
  return (long)i;
}
long untilEqual(unsigned char from, unsigned char to) {
  long count = 0;
  for (; from != to; ++from) // expect: parallel
    count += from;
  return count + from;
}
long twoLimits(int i, int n, int m) {
  while (i < n && i < m) // expect: parallel
    a[i++] *= 3;
  return i;
}
long atLeastOnce(int i, int n) {
  do // expect: parallel
    a[i] += 7;
  while (++i < n);
  return i;
}
long fromBothEnds(int i, int j) {
  for (; i < j; i++, j--) { // expect: parallel
    int kept = a[i];
    a[i] = a[j], a[j] = kept;
  }
  return i * 1000 + j;
}
long byPointer(int *p, const int *end) {
  for (; p < end; p += 2) // expect: parallel
    *p -= 1;
  return p - a;
}
long byStride(int n, int stride) {
  int i;
  for (i = 1; i < n; i += stride) // expect: parallel
    a[i] += 2;
  return i;
}
long byChunks(int rows, int width) {
  for (int r = 0; r < rows; r++) // expect: parallel
    for (int k = r * width; k < (r + 1) * width; k++)
      a[k] += r;
  return 0;
}
long byPixels(int count, int width) {
  for (int p = 0; p < count; p++) // expect: parallel
    a[p / width * width + p % width] += p / width;
  return 0;
}
long skippingAhead(int n) {
  int i;
  for (i = 0; i < n; i++) // expect: serial
    i += a[i] & 1;
  return i;
}
long wrappingOnPurpose(unsigned char limit) {
  long count = 0;
  for (unsigned char k = 1; k < limit; k += 200)
    a[k] += ++count;
  return count;
}

int main(void) {
  static const int ranges[][2] = {{0, 0}, {7, 2}, {3, 4}, {5, 1001}};
#pragma parcc off
  for (int t = 0; t < 4; t++) {
    const int lo = ranges[t][0], hi = ranges[t][1];
    printf("%ld ", inclusive(lo, hi)), printf("%ld ", downwards(hi));
    printf("%ld ", untilEqual(lo, hi)), printf("%ld ", twoLimits(lo, hi, 900));
    printf("%ld ", atLeastOnce(lo, hi)), printf("%ld ", fromBothEnds(lo, hi));
    printf("%ld ", byPointer(a + lo, a + hi)), printf("%ld ", byStride(hi, lo + 1));
    printf("%ld ", byChunks(hi / 5, lo)), printf("%ld ", skippingAhead(hi));
    printf("%ld ", wrappingOnPurpose(240)), printf("%ld ", byPixels(hi, lo + 1));
    SHOW(a);
  }
  return 0;
}
