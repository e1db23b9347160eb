// The sum of a long array.
#include "harness.h"
#ifdef WITH_TBB
#include <functional>
#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>
#endif

static inline double addUp(const double *x, long begin, long end, double sum) {
#pragma omp parallel for simd reduction(+ : sum)
  for (long i = begin; i < end; ++i)
    sum += x[i];
  return sum;
}

KERNEL double total(long n, const double *x) {
#ifdef WITH_TBB
  return tbb::parallel_reduce(
      tbb::blocked_range<long>(0, n), 0.0,
      [&](const auto &part, double sum) { return addUp(x, part.begin(), part.end(), sum); },
      std::plus());
#else
  return addUp(x, 0, n, 0);
#endif
}

int main(int, char **argv) {
  const long n = scaled(argv, 16000000);
  const double *x = randomArray<double>(n, 100);
  double result = 0;
  const double seconds = secondsOf([&] { result += total(n, x); }, 10);
  report(result, seconds);
}
