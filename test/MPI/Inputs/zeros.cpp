#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <vector>

// Pages that a file backs, or that have been written, must really be cleared.
long countAfterClearing(int flags, long n) {
  std::FILE *file = std::tmpfile();
  if (ftruncate(fileno(file), n) != 0 || pwrite(fileno(file), "x", 1, n / 2) != 1 ||
      fsync(fileno(file)) != 0 || posix_fadvise(fileno(file), 0, n, POSIX_FADV_DONTNEED) != 0)
    return -1;
  char *bytes = (char *)mmap(nullptr, n, PROT_READ | PROT_WRITE, flags, fileno(file), 0);
  bytes[0] = bytes[n / 4] = bytes[n - 1] = 'x';
  std::memset(bytes + 1, 0, n - 2);
  long count = 0;
  for (long i = 0; i < n; i++)
    count += bytes[i] != 0;
  return count;
}

void accumulate(long n) {
  std::vector<double> x(n);
  std::vector<long> counts(16);
  for (long i = 0; i < n; i++)
    x[i] += i % 16;
  for (long i = 0; i < n; i++)
    counts[(long)x[i] & 15]++;
  std::printf("%ld\n", counts[5]);
}

int main(int, char **argv) {
  const long n = std::atol(argv[1]);
  accumulate(n);
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  std::printf("rank 0 held %s\n", usage.ru_maxrss * 1024 < 8 * n / 3 ? "its part" : "more");
  for (const int flags : {MAP_PRIVATE, MAP_SHARED, MAP_PRIVATE | MAP_ANONYMOUS})
    std::printf("left %ld\n", countAfterClearing(flags, n / 2));
}
