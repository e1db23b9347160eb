#include "Readable.h"
#include "Environment.h"
#include "parcc/runtime.h"
#include <array>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

/// Defined only under AddressSanitizer, for which a read beyond an object is a fault.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __attribute__((weak)) void *__asan_region_is_poisoned(void *, unsigned long);

bool parcc::runtime::hasUnreadablePage(char *from, std::size_t bytes) {
  constexpr std::size_t leastPage = 4096, atOnce = 256;
  const ErrnoKeeper keeper;
  std::array<iovec, atOnce> probes{};
  std::array<char, atOnce> sink{};
  for (std::size_t at = 0; at < bytes;) {
    std::size_t count = 0;
    for (; count < atOnce && at < bytes; at += leastPage - (PARCC_ADDRESS(from) + at) % leastPage)
      probes[count++] = {reinterpret_cast<void *>(PARCC_ADDRESS(from) + at), 1};
    const iovec local{sink.data(), count};
    const ssize_t copied = process_vm_readv(getpid(), &local, 1, probes.data(), count, 0);
    if (copied != static_cast<ssize_t>(count))
      return copied >= 0 || errno == EFAULT;
  }
  return false;
}

int parcc_is_readable(const void *base, long low, long high) {
  unsigned long begin = 0, end = 0;
  if (low >= high)
    return 1;
  if (!parcc_locate(base, low, &begin) || !parcc_locate(base, high, &end))
    return 0;
  const parcc::runtime::ErrnoKeeper keeper;
  const unsigned long page = begin - begin % static_cast<unsigned long>(getpagesize());
  // The kernel maps the pages as reads would, and reports a fault instead of raising it.
  if (madvise(reinterpret_cast<void *>(page), end - page, MADV_POPULATE_READ) != 0)
    return 0;
  return __asan_region_is_poisoned &&
                 __asan_region_is_poisoned(reinterpret_cast<void *>(begin), end - begin)
             ? 0
             : 1;
}
