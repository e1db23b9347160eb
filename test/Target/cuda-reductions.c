// Kernels whose blocks work together, at sizes around a warp, a block and a block's stretch.
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/show.h"
int x[5000], y[5000];
float f[5000], g[100];

float sum(int n) {
  float total = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    total += f[i];
  return total;
}
int whereLeast(int n) {
  int least = 1000, where = -1;
  for (int i = 0; i < n; i++) // expect: parallel
    if (x[i] < least)
      least = x[i], where = i;
  return where;
}
void scan(int n) {
  int total = 7;
  for (int i = 0; i < n; i++) // expect: parallel
    y[i] = total += x[i];
}
int compact(int n) {
  int count = 0;
  for (int i = 0; i < n; i++) // expect: parallel
    if (x[i] % 3 == 0)
      y[count++] = i;
  return count;
}
void byColumns(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 100; j++) // expect: parallel
      g[j] += f[i * 100 + j] * x[i];
}

int main(void) {
  for (int i = 0; i < 5000; i++)
    x[i] = (i + 40) * 7919 % 997, f[i] = i % 9 - 3;
  const int sizes[] = {1, 33, 256, 2049, 5000};
  for (int k = 0; k < 5; k++) {
    const int n = sizes[k];
    printf("%g %d %d\n", sum(n), whereLeast(n), compact(n)), SHOW(y);
    scan(n), SHOW(y), byColumns((n + 99) / 100), SHOW(g);
  }
}
