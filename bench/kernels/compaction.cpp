// Keeps, in order, the half of the elements that pass a test.
#include "harness.h"
#ifdef WITH_TBB
#include <functional>
#include <tbb/blocked_range.h>
#include <tbb/parallel_scan.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

static inline long countSmall(const int *x, long begin, long end, long count) {
  for (long i = begin; i < end; ++i)
    count += x[i] < 50;
  return count;
}

static inline long copySmall(const int *x, int *kept, long begin, long end, long count) {
  for (long i = begin; i < end; ++i)
    if (x[i] < 50)
      kept[count++] = x[i];
  return count;
}

KERNEL long keepSmall(long n, const int *x, int *kept) {
#if defined(WITH_TBB)
  const auto pass = [&](const auto &part, long count, bool isFinal) {
    return isFinal ? copySmall(x, kept, part.begin(), part.end(), count)
                   : countSmall(x, part.begin(), part.end(), count);
  };
  return tbb::parallel_scan(tbb::blocked_range<long>(0, n), 0L, pass, std::plus());
#elif defined(_OPENMP)
  static long counts[1024];
  long total = 0;
#pragma omp parallel reduction(max : total)
  {
    const long rank = omp_get_thread_num(), size = omp_get_num_threads();
    const long begin = n * rank / size, end = n * (rank + 1) / size;
    counts[rank] = countSmall(x, begin, end, 0);
#pragma omp barrier
    long before = 0;
    for (long other = 0; other < rank; ++other)
      before += counts[other];
    total = copySmall(x, kept, begin, end, before);
  }
  return total;
#else
  return copySmall(x, kept, 0, n, 0);
#endif
}

int main(int, char **argv) {
  const long n = scaled(argv, 10000000);
  int *x = randomArray<int>(n, 100), *kept = randomArray<int>(n, 1);
  long count = 0;
  const double seconds = secondsOf([&] { count = keepSmall(n, x, kept); }, 4);
  report(checksum(kept, count), seconds);
}
