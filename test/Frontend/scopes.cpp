// The call before a nest changes no closure, no lifetime and no lookup of a name.
// RUN: %compare-with-serial %s --marks
#include "../support/show.h"
#include <numeric>
#include <vector>
constexpr int N = 300;
long out[N], other[N];

// The inner nest names `offset` first, and the outer one reads the closure by its layout.
void captures(char gain, long offset) {
  const auto fill = [=](int row) {
    for (int j = 0; j < 10; ++j)
      other[10 * row + j] = gain * j + offset * row;
  };
  fill(3);
  for (int i = 0; i < N / 10; ++i) // expect: parallel
    fill(i);
  SHOW(other);
}

// Where the loop stands, `step` no longer tells the lambda's instances apart.
void shadowed() {
  const auto halve = [](auto step) {
    const auto start = step;
    {
      const char step = 2;
      for (int i = 0; i < N; ++i)
        out[i] = (start - i) / step;
    }
    SHOW(out);
  };
  halve(7), halve(7u);
}

struct Table {
  static long scale;
  void fill() {
    struct Table {
      enum { scale = 100 };
    };
    for (int i = 0; i < N; ++i)
      out[i] = scale * i + Table::scale;
    SHOW(out);
  }
};
long Table::scale = 3;

struct Start {
  long value = 5;
  ~Start() { puts("destroyed"); }
};
long print(long value) { return printf("%ld\n", value); }

void temporaries() { print(std::accumulate(out, out + N, Start().value)); }

int main() {
  captures(3, 1000);
  shadowed();
  Table().fill();
  temporaries();
}
