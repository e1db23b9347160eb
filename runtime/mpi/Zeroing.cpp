// A large `std::vector<double>(n)` is cleared by `memset`, which would give rank 0 the pages of all
// ranks' blocks. Fresh pages are zero already, so this leaves them untouched. The link sends the
// program's calls here.
#include "Job.h"
#include "scopes/Range.h"
#include "threads/Environment.h"
#include <algorithm>
#include <array>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" void *__real_memset(void *, int, std::size_t);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace parcc::runtime::mpi {
namespace {

/// From this size on, `malloc` always takes fresh pages.
constexpr std::size_t leastBytes = std::size_t{32} << 20;
constexpr std::size_t pagesAtOnce = 512;

/// Only private pages without a file come back as zeros, and only those can be freed lazily. One
/// that is not resident may have been swapped out, so it is dropped all the same.
bool dropIfAbsent(Range pages) {
  std::array<unsigned char, pagesAtOnce> isResident; // NOLINT(*-member-init)
  return mincore(pages.data(), pages.size(), isResident.data()) == 0 &&
         std::ranges::none_of(isResident, [](unsigned char flags) { return (flags & 1) != 0; }) &&
         madvise(pages.data(), pages.size(), MADV_FREE) == 0 &&
         madvise(pages.data(), pages.size(), MADV_DONTNEED) == 0;
}

[[gnu::noinline]] void clear(Range rest) {
  const ErrnoKeeper keeper;
  const Address unit = pagesAtOnce * getpagesize();
  for (Range part; !rest.isEmpty(); rest.begin = part.end) {
    part = {rest.begin, std::min(rest.end, (rest.begin / unit + 1) * unit)};
    if (part.size() != unit || !dropIfAbsent(part))
      __real_memset(part.data(), 0, part.size());
  }
}

} // namespace
} // namespace parcc::runtime::mpi

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void *__wrap_memset(void *to, int value, std::size_t bytes) {
  using namespace parcc::runtime;
  if (bytes < mpi::leastBytes || value != 0 || !mpi::mayCommand())
    return __real_memset(to, value, bytes);
  mpi::clear(Range::at(to, bytes));
  return to;
}
