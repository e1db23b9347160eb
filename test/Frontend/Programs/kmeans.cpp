// Clustering, with std::array points, templates on the dimension and standard algorithms.
// RUN: %compare-with-serial %s --marks --fp=strict
#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <utility>
#include <vector>

template <std::size_t D> using Point = std::array<long, D>;

template <std::size_t D> long distance2(const Point<D> &a, const Point<D> &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0L, std::plus<>(),
                            [](long x, long y) { return (x - y) * (x - y); });
}

template <std::size_t D> class KMeans {
public:
  KMeans(std::vector<Point<D>> data, std::size_t k)
      : points_(std::move(data)), centres_(points_.begin(), points_.begin() + k),
        labels_(points_.size(), -1) {}

  std::size_t assign() {
    std::size_t changed = 0;
    for (std::size_t p = 0; p != points_.size(); ++p) { // expect: parallel
      auto best = std::min_element(centres_.begin(), centres_.end(), [&](auto &a, auto &b) {
        return distance2(a, points_[p]) < distance2(b, points_[p]);
      });
      const int label = static_cast<int>(std::distance(centres_.begin(), best));
      changed += std::exchange(labels_[p], label) != label;
    }
    return changed;
  }

  void update() {
    std::vector<Point<D>> sums(centres_.size());
    std::vector<long> counts(centres_.size());
    for (std::size_t p = 0; p != points_.size(); ++p) { // expect: parallel
      ++counts[labels_[p]];
      for (std::size_t d = 0; d != D; ++d)
        sums[labels_[p]][d] += points_[p][d];
    }
    for (std::size_t c = 0; c != centres_.size(); ++c) // expect: parallel
      if (counts[c])
        std::transform(sums[c].begin(), sums[c].end(), centres_[c].begin(),
                       [n = counts[c]](long s) { return s / n; });
  }

  long inertia() const {
    long total = 0;
    auto label = labels_.cbegin();
    for (const auto &point : points_) // expect: parallel
      total += distance2(point, centres_[*label++]);
    return total;
  }

private:
  std::vector<Point<D>> points_, centres_;
  std::vector<int> labels_;
};

template <std::size_t D> void cluster() {
  std::vector<Point<D>> data(3000);
  unsigned seed = 7;
  for (auto &point : data)
    for (auto &x : point)
      x = (seed = seed * 1103515245 + 12345) >> 20;
  KMeans<D> model(data, 6);
  for (int round = 0; round < 8 && model.assign() > 0; ++round)
    model.update();
  std::printf("%zu: %ld\n", D, model.inertia());
}

int main() {
  cluster<2>();
  cluster<5>();
}
