// For each point, the nearest of some centres: distances with an argmin.
#include "harness.h"

KERNEL void nearest(int n, int k, int d, const float *points, const float *centres, int *labels) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    float least = INFINITY;
    int label = 0;
    for (int c = 0; c < k; ++c) {
      float distance = 0;
#pragma omp simd reduction(+ : distance)
      for (int j = 0; j < d; ++j) {
        const float difference = points[i * d + j] - centres[c * d + j];
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        label = c;
      }
    }
    labels[i] = label;
  }
}

int main(int, char **argv) {
  const int n = scaled(argv, 40000), k = 64, d = 24;
  const float *points = randomArray<float>(long(n) * d, 100);
  const float *centres = randomArray<float>(k * d, 100);
  int *labels = randomArray<int>(n, 1);
  const double seconds = secondsOf([&] { nearest(n, k, d, points, centres, labels); }, 10);
  report(checksum(labels, n), seconds);
}
