// GCC's C++ lets a cast give a pointer to a variable-length array its value, which Clang's does not.
// RUN: env CXX=g++ %compare-with-serial --marks %s
#include <cstdio>
#include <vector>

static int depth(int n) { return n < 2 ? 0 : 1 + depth(n / 2); }

static void smooth(void *from, void *to, int rows, int columns) {
#ifdef __clang__
  using Row = double (*)[columns];
  Row in = reinterpret_cast<Row>(from), out = reinterpret_cast<Row>(to);
#else
  double (*in)[columns] = (double (*)[columns])from;
  double (*out)[columns] = (double (*)[columns])to;
#endif
  for (int r = 1; r < rows; r++) // expect: parallel
    for (int c = 0; c < columns; c++)
      out[r][c] = in[r][c] + in[r - 1][c];
  // A lambda cannot capture such a pointer.
  for (int r = 1; r < rows; r++) // expect: serial
    out[r][0] += depth(r);
}

int main(int argc, char **) {
  const int rows = 40 + argc, columns = 30 + argc;
  std::vector<double> from(rows * columns), to(from.size());
  for (std::size_t k = 0; k < from.size(); k++)
    from[k] = k % 17;
  smooth(from.data(), to.data(), rows, columns);
  std::printf("%g %g\n", to[columns], to.back());
}
