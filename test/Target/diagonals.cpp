// Tables of dynamic programming run in vectors along their anti-diagonals.
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s --implicit-check-not='vectorized each tile'
// RUN: %compare-with-serial %s | FileCheck %s --check-prefix=RUNS
#include "../support/show.h"
#include <algorithm>
#include <vector>

// The borders are statements of the nest, and each cell reads only some of its neighbours.
template <class Length> void commonSubsequence(int m, int n, const char *a, const char *b, Length *d) {
  // CHECK-COUNT-2: :[[@LINE+2]]:3: note: tiled i, j, and vectorized each tile along its diagonals
  // RUNS: diagonals.cpp:[[@LINE+1]]:3: runs={{[1-9]}}
  for (int i = 0; i <= m; i++)
    for (int j = 0; j <= n; j++)
      if (i == 0 || j == 0)
        d[i * (n + 1) + j] = 0;
      else if (a[i - 1] == b[j - 1])
        d[i * (n + 1) + j] = d[(i - 1) * (n + 1) + j - 1] + 1;
      else
        d[i * (n + 1) + j] = std::max(d[(i - 1) * (n + 1) + j], d[i * (n + 1) + j - 1]);
}

using Table = std::vector<std::vector<int>>;
void affineGaps(const char *a, const char *b, const int (*score)[4], Table &h, Table &e, Table &f, int m, int n) {
  // CHECK: :[[@LINE+2]]:3: note: tiled i, j, and vectorized each tile
  // RUNS: diagonals.cpp:[[@LINE+1]]:3: runs={{[1-9]}}
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++) {
      e[i][j] = std::max(e[i][j - 1] - 1, h[i][j - 1] - 4);
      f[i][j] = std::max(f[i - 1][j] - 1, h[i - 1][j] - 4);
      const int match = h[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? score[0][0] : score[0][1]);
      h[i][j] = std::max(std::max(0, match), std::max(e[i][j], f[i][j]));
    }
}

// A cell reads its own old value, and neighbours that lie two steps away.
void warp(int m, int n, double *d) {
  // CHECK: :[[@LINE+2]]:3: note: tiled i, j, and vectorized each tile
  // RUNS: diagonals.cpp:[[@LINE+1]]:3: runs={{[1-9]}}
  for (int i = 2; i < m; i++)
    for (int j = 2; j < n; j++)
      d[i * n + j] += std::min(std::min(d[(i - 2) * n + j - 1], d[(i - 1) * n + j - 2]), d[i * n + j - 1] + 3);
}

// Only some tiles lie within the triangle. The neighbour below has its old value.
void triangle(int n, unsigned *d) {
  // CHECK: :[[@LINE+2]]:3: note: tiled i, j, and vectorized each tile
  // RUNS: diagonals.cpp:[[@LINE+1]]:3: runs={{[1-9]}}
  for (int i = 1; i < n - 1; i++)
    for (int j = i; j < n; j++)
      d[i * n + j] = d[(i - 1) * n + j] * 3 + (d[i * n + j - 1] ^ d[(i + 1) * n + j]) + i - j;
}

// Some cells keep their values.
void obstacles(int m, int n, const char *open, unsigned *d) {
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n; j++)
      if (open[j] + i % 2)
        d[i * n + j] = d[(i - 1) * n + j] + d[i * n + j - 1];
}

// The first row is no neighbour at a constant distance.
void fromFirstRow(int m, int n, unsigned *d) {
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n; j++)
      d[i * n + j] = d[(i - 1) * n + j] + d[i * n + j - 1] * d[n + j];
}

#pragma parcc off
template <class Value> std::vector<Value> noise(int count, unsigned range) {
  std::vector<Value> values(count);
  for (int i = 0; i < count; i++)
    values[i] = (i * 2654435761u >> 9) % range;
  return values;
}

#pragma parcc off
int main() {
  const int sizes[][2] = {{0, 0}, {1, 70}, {17, 33}, {200, 1100}, {333, 411}};
  const int score[4][4] = {{3, -2}};
  for (const auto &size : sizes) {
    const int m = size[0], n = size[1];
    const std::vector<char> a = noise<char>(m, 4), b = noise<char>(n, 3);
    std::vector<short> lengths((m + 1) * (n + 1), -1);
    std::vector<unsigned char> bytes(lengths.size(), 7);
    commonSubsequence(m, n, a.data(), b.data(), lengths.data()), SHOW_VECTOR(lengths);
    commonSubsequence(m, n, a.data(), b.data(), bytes.data()), SHOW_VECTOR(bytes);
    Table h(m + 1, noise<int>(n + 1, 5)), e = h, f = h;
    affineGaps(a.data(), b.data(), score, h, e, f, m, n);
    SHOW_VECTOR(h[m]), SHOW_VECTOR(e[m / 2]), SHOW_VECTOR(f[m / 3]);
    std::vector<double> costs = noise<double>(m * n, 50);
    warp(m, n, costs.data()), SHOW_VECTOR(costs);
    std::vector<unsigned> words = noise<unsigned>(n * n, 1000);
    triangle(n, words.data()), SHOW_VECTOR(words);
    obstacles(m, n, b.data(), words.data()), SHOW_VECTOR(words);
    fromFirstRow(m, n, words.data()), SHOW_VECTOR(words);
  }
}
