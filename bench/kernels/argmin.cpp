// The place of the first least element.
#include "harness.h"
#ifdef WITH_TBB
#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>
#endif

struct Least {
  float value;
  long at;
};

inline Least lesser(Least a, Least b) {
  return b.value < a.value || (b.value == a.value && b.at < a.at) ? b : a;
}
#pragma omp declare reduction(lesser : Least : omp_out = lesser(omp_out, omp_in)) initializer(omp_priv = omp_orig)

static inline Least search(const float *x, long begin, long end, Least least) {
#pragma omp parallel for reduction(lesser : least)
  for (long i = begin; i < end; ++i)
    if (x[i] < least.value) {
      least.value = x[i];
      least.at = i;
    }
  return least;
}

KERNEL long argmin(long n, const float *x) {
  const Least none = {INFINITY, -1};
#ifdef WITH_TBB
  const auto searchPart = [&](const auto &part, Least least) {
    return search(x, part.begin(), part.end(), least);
  };
  return tbb::parallel_reduce(tbb::blocked_range<long>(0, n), none, searchPart, lesser).at;
#else
  return search(x, 0, n, none).at;
#endif
}

int main(int, char **argv) {
  const long n = scaled(argv, 16000000);
  const float *x = randomArray<float>(n, 1 << 20);
  long result = 0;
  const double seconds = secondsOf([&] { result += argmin(n, x); }, 10);
  report(result, seconds);
}
