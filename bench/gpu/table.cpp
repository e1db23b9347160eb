// Checks and times each of loops.cpp beside its peer. With an argument, it only checks, at sizes
// that are small enough for a sanitizer. Values are small whole numbers, so every sum is exact.
#include "../harness.h"
#include "peers.h"
#include <algorithm>
#include <vector>

void product(int n, const float *a, const float *b, float *c);
float sum(long n, const float *x);
void scan(long n, const int *x, int *sums);
void histogram(long n, const unsigned char *keys, int *bins);
void map(long n, const float *x, float *y);
void transpose(int n, const float *a, float *b);
void stencil(int n, const float *a, float *b);
void fill(long n, unsigned char *bytes);

namespace {

bool isSmall = false;

template <class Test> void require(const char *name, long count, Test isRight) {
  for (long i = 0; i < count; ++i)
    if (!isRight(i)) {
      fprintf(stderr, "error: %s is wrong at element %ld\n", name, i);
      exit(1);
    }
}

template <class Work> double fastest(Work work) {
  double best = 1e9;
  for (int run = 0; run < (isSmall ? 1 : repeats); ++run) {
    work();
    best = std::min(best, takeKernelTime());
  }
  return best;
}

template <class Peer>
void row(const char *name, double seconds, const char *peer, double target, Peer timePeer) {
  if (isSmall)
    return;
  const double theirs = timePeer();
  printf("| %s | %.3f | %s | %.3f | %.2f | %.2f |\n", name, 1e3 * seconds, peer, 1e3 * theirs,
         theirs / seconds, target);
  fflush(stdout);
}

// C v must be A (B v) for a random v, which takes n^2 steps to check.
void runProduct(int n) {
  const float *a = randomArray<float>(n * n, 4), *b = randomArray<float>(n * n, 4);
  std::vector<float> c(n * n);
  const double seconds = fastest([&] { product(n, a, b, c.data()); });
  const auto times = [n](const float *matrix, const std::vector<double> &vector) {
    std::vector<double> result(n);
    for (long i = 0; i < long(n) * n; ++i)
      result[i / n] += matrix[i] * vector[i % n];
    return result;
  };
  const int *random = randomArray<int>(n, 1 << 20);
  const std::vector<double> v(random, random + n);
  const std::vector<double> got = times(c.data(), v), want = times(a, times(b, v));
  require("product", n, [&](long i) { return got[i] == want[i]; });
#ifdef HAS_CUBLAS
  row("product", seconds, "cuBLAS SGEMM", 0.8, [&] { return timeSgemm(n, a, b); });
#else
  if (!isSmall)
    printf("| product | %.3f | none | | | |\n", 1e3 * seconds);
#endif
}

void runSum(long n) {
  float *x = randomArray<float>(n, 32), got = 0;
  long want = 0;
  for (long i = 0; i < n; ++i)
    want += long(x[i] = x[i] == 0); // fewer than 2^24 ones
  const double seconds = fastest([&] { got = sum(n, x); });
  require("sum", 1, [&](long) { return got == want; });
  row("sum", seconds, "CUB", 0.9, [&] { return timeCubSum(n, x); });
  free(x);
}

void runScan(long n) {
  int *x = randomArray<int>(n, 4), total = 0;
  std::vector<int> sums(n);
  const double seconds = fastest([&] { scan(n, x, sums.data()); });
  require("scan", n, [&](long i) { return sums[i] == (total += x[i]); });
  row("scan", seconds, "CUB", 0.9, [&] { return timeCubScan(n, x); });
  free(x);
}

void runHistogram(long n) {
  unsigned char *keys = randomArray<unsigned char>(n, 256);
  std::vector<int> got, want(256);
  const double seconds = fastest([&] { got.assign(256, 0), histogram(n, keys, got.data()); });
  for (long i = 0; i < n; ++i)
    ++want[keys[i]];
  require("histogram", 256, [&](long i) { return got[i] == want[i]; });
  row("histogram", seconds, "CUB", 0.9, [&] { return timeCubHistogram(n, keys); });
  free(keys);
}

// Each reads and writes as many bytes as the copy does.
void runStreams(int n) {
  const long count = long(n) * n;
  float *a = randomArray<float>(count, 100);
  std::vector<float> b(count);
  const auto run = [&](const char *name, auto work, auto valueAt) {
    std::fill(b.begin(), b.end(), -1);
    const double seconds = fastest(work);
    require(name, count, [&](long i) { return b[i] == valueAt(i, i / n, i % n); });
    row(name, seconds, "copy", 0.85, [&] { return timeCopy(count, a); });
  };
  run("map", [&] { map(count, a, b.data()); }, [&](long i, long, long) { return 2 * a[i] + 1; });
  run(
      "transpose", [&] { transpose(n, a, b.data()); },
      [&](long, long y, long x) { return a[x * n + y]; });
  run(
      "stencil", [&] { stencil(n, a, b.data()); },
      [&](long i, long y, long x) {
        const bool isEdge = y == 0 || x == 0 || y == n - 1 || x == n - 1;
        return isEdge ? -1 : a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n];
      });
  free(a);
}

void runFill(long n) {
  std::vector<unsigned char> bytes(n);
  fill(n, bytes.data());
  takeKernelTime();
  require("fill", n, [&](long i) { return bytes[i] == i % 251; });
}

} // namespace

int main(int count, char **) {
  isSmall = count > 1;
  if (!isSmall)
    puts("| loop | ms | peer | its ms | speed against it | target |\n"
         "| --- | --- | --- | --- | --- | --- |");
  const long n = isSmall ? 100003 : 1L << 28;
  runProduct(isSmall ? 140 : 4096);
  runSum(n);
  runScan(n);
  runHistogram(n);
  runStreams(isSmall ? 301 : 1 << 14);
  runFill(isSmall ? n : (1L << 31) + 1001);
}
