// A wave equation of fourth order in a class, with a routine for the boundary and a rare test.
#include "harness.h"
#include <utility>
#include <vector>

class Wave {
public:
  explicit Wave(int n) : n(n), last(long(n) * n * n), present(last) {
    const float *start = randomArray<float>(long(n) * n * n, 100);
    last.assign(start, start + last.size());
    present = last;
  }

  KERNEL void run(int steps) {
    for (int t = 0; t < steps; ++t) {
      advance();
      reflect();
      std::swap(last, present);
      if (t % 20 == 19)
        fprintf(stderr, "step %d: %g\n", t, present[at(n / 2, n / 2, n / 2)]);
    }
  }

  double total() const { return checksum(present.data(), present.size()); }

private:
  int n;
  std::vector<float> last, present;

  int at(int i, int j, int k) const { return (i * n + j) * n + k; }

  void advance() {
#pragma omp parallel for
    for (int i = 2; i < n - 2; ++i)
      for (int j = 2; j < n - 2; ++j)
        for (int k = 2; k < n - 2; ++k) {
          const float near = present[at(i - 1, j, k)] + present[at(i + 1, j, k)] +
                             present[at(i, j - 1, k)] + present[at(i, j + 1, k)] +
                             present[at(i, j, k - 1)] + present[at(i, j, k + 1)];
          const float far = present[at(i - 2, j, k)] + present[at(i + 2, j, k)] +
                            present[at(i, j - 2, k)] + present[at(i, j + 2, k)] +
                            present[at(i, j, k - 2)] + present[at(i, j, k + 2)];
          last[at(i, j, k)] =
              present[at(i, j, k)] / 2 - last[at(i, j, k)] + near / 4 - far / 64;
        }
  }

  void reflect() {
    for (int i = 2; i < n - 2; ++i)
      for (int j = 2; j < n - 2; ++j) {
        last[at(i, j, 1)] = last[at(i, j, 2)];
        last[at(i, j, n - 2)] = last[at(i, j, n - 3)];
      }
  }
};

int main(int, char **argv) {
  Wave wave(scaled(argv, 200, 3));
  const double seconds = secondsOf([&] { wave.run(60); });
  report(wave.total(), seconds);
}
