// Classes, small values and tables of rows are all loads and stores.
// RUN: %compare-with-serial %s --marks
// RUN: %if libcxx %{ env CXX=clang++-22 %compare-with-serial %s --marks -- -stdlib=libc++ %}
#include "../support/show.h"
#include <algorithm>
#include <array>
#include <complex>
#include <numeric>
#include <utility>
#include <valarray>
#include <vector>

class Storage {
protected:
  explicit Storage(int n) : cells(n) {}
  std::valarray<int> cells;
};

class Matrix : Storage {
public:
  explicit Matrix(int n) : Storage(n * n), n(n) {}
  int &operator()(int i, int j) { return cells[i * n + j]; }
  void fill() {
    for (int i = 0; i < n; ++i) // expect: parallel
      for (int j = 0; j < n; ++j)
        (*this)(i, j) = i * 3 - j;
  }

private:
  int n;
};

struct Particle {
  std::array<long, 3> position;
  std::pair<short, bool> tag;
  std::complex<double> phase;
};

std::array<long, 3> advance(std::vector<Particle> &particles) {
  std::array<long, 3> centre{};
  for (auto &[position, tag, phase] : particles) { // expect: parallel
    tag = {short(position[0]), !tag.second};
    phase *= std::complex<double>(0, 2);
    for (int d = 0; d < 3; ++d)
      centre[d] += position[d] += d + tag.first;
  }
  return centre;
}

void rows(std::vector<std::vector<std::vector<int>>> &cube, std::vector<int> &tops) {
  for (std::size_t i = 0; i < cube.size(); ++i) // expect: parallel
    for (auto &row : cube[i]) {
      std::iota(row.begin(), row.end(), int(i));
      std::reverse(row.begin(), row.end());
      tops[i] += row.back() + *std::max_element(row.begin(), row.end());
    }
}

int masked(const std::vector<bool> &mask, std::vector<bool> &flipped) {
  int count = 0;
  for (std::size_t i = 0; i < mask.size(); ++i) // expect: parallel
    count += mask[i];
  for (std::size_t i = 0; i < mask.size(); ++i) // expect: serial
    flipped[i] = !mask[i];
  return count;
}

#pragma parcc off
int main() {
  Matrix matrix(30);
  matrix.fill();
  std::vector<Particle> particles(300, {{1, 2, 3}, {4, true}, {1, 1}});
  particles[7].position[0] = 40;
  const auto centre = advance(particles);
  std::vector<std::vector<std::vector<int>>> cube(40);
  for (int i = 0; i < 40; ++i)
    for (int j = 0; j < i % 5; ++j)
      cube[i].emplace_back(1 + i * j % 9);
  std::vector<int> tops(40);
  rows(cube, tops);
  std::vector<bool> mask(500), flipped(500);
  mask[3] = mask[64] = true;
  printf("%d %g %d ", matrix(29, 4), particles[9].phase.real(), masked(mask, flipped));
  printf("%d\n", int(std::count(flipped.begin(), flipped.end(), true)));
  SHOW(centre), SHOW_VECTOR(tops), SHOW_VECTOR(cube[39][3]);
}
