// Inclusive prefix sums.
#include "harness.h"
#ifdef WITH_TBB
#include <functional>
#include <tbb/blocked_range.h>
#include <tbb/parallel_scan.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

static inline double addUp(const double *x, long begin, long end, double sum) {
#pragma omp simd reduction(+ : sum)
  for (long i = begin; i < end; ++i)
    sum += x[i];
  return sum;
}

static inline double accumulate(const double *x, double *sums, long begin, long end, double sum) {
  for (long i = begin; i < end; ++i) {
    sum += x[i];
    sums[i] = sum;
  }
  return sum;
}

KERNEL void scan(long n, const double *x, double *sums) {
#if defined(WITH_TBB)
  const auto pass = [&](const auto &part, double sum, bool isFinal) {
    return isFinal ? accumulate(x, sums, part.begin(), part.end(), sum)
                   : addUp(x, part.begin(), part.end(), sum);
  };
  tbb::parallel_scan(tbb::blocked_range<long>(0, n), 0.0, pass, std::plus());
#elif defined(_OPENMP)
  static double totals[1024];
#pragma omp parallel
  {
    const long rank = omp_get_thread_num(), size = omp_get_num_threads();
    const long begin = n * rank / size, end = n * (rank + 1) / size;
    totals[rank] = addUp(x, begin, end, 0);
#pragma omp barrier
    accumulate(x, sums, begin, end, addUp(totals, 0, rank, 0));
  }
#else
  accumulate(x, sums, 0, n, 0);
#endif
}

int main(int, char **argv) {
  const long n = scaled(argv, 8000000);
  double *x = randomArray<double>(n, 100), *sums = randomArray<double>(n, 1);
  const double seconds = secondsOf([&] { scan(n, x, sums); }, 10);
  report(checksum(sums, n), seconds);
}
