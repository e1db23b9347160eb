// Sessions, on a device whose memory is the host's heap.
#include "parcc/session.h"
#include <array>
#include <climits>
#include <cstring>
#include <gtest/gtest.h>
#include <sys/mman.h>

namespace {

int callsUntilFailure = 0, liveAllocations = 0;

const char *nextCall() { return --callsUntilFailure == 0 ? "injected" : nullptr; }

const char *copy(void *to, const void *from, unsigned long bytes) {
  std::memcpy(to, from, bytes);
  return nextCall();
}

const parcc_cuda_driver driver = {[]() -> const char * { return nullptr; },
                                  [](void **result, unsigned long skipped, unsigned long bytes) {
                                    const char *error = nextCall();
                                    if (!error && posix_memalign(result, 256, skipped + bytes) == 0)
                                      ++liveAllocations;
                                    return error;
                                  },
                                  [](void *memory) {
                                    std::free(memory);
                                    --liveAllocations;
                                    return nextCall();
                                  },
                                  copy,
                                  copy,
                                  nextCall,
                                  nullptr,
                                  nullptr,
                                  nullptr,
                                  nullptr};

using Array = std::array<int, 4>;

class Session : public testing::Test {
protected:
  void SetUp() override { callsUntilFailure = 0; }
  void TearDown() override { EXPECT_EQ(liveAllocations, 0); }

  void *open() { return parcc_cuda_open(&nest, &driver); }
  static int *map(void *session, Array &array, int flags) {
    return static_cast<int *>(parcc_cuda_map(session, array.data(), 0, sizeof array, flags));
  }

private:
  parcc_nest nest = {"test", nullptr};
};

TEST_F(Session, AFailureAtAnyCallLeavesTheHostUntouched) {
  int failures = 0;
  for (bool succeeded = false; !succeeded;) {
    callsUntilFailure = failures + 1;
    Array first = {1, 2, 3, 4}, second = first;
    void *session = open();
    for (Array *array : {&first, &second})
      if (int *device = map(session, *array, PARCC_COPY_IN | PARCC_COPY_OUT))
        device[1] = 9;
    succeeded = parcc_cuda_end(session) != 0;
    failures += succeeded ? 0 : 1;
    EXPECT_EQ(first, (Array{1, succeeded ? 9 : 2, 3, 4}));
    EXPECT_EQ(second, first);
  }
  EXPECT_GE(failures, 7);
}

TEST_F(Session, WritesBackOnlyWhatChangedInARangeWithGaps) {
  Array array = {1, 2, 3, 4};
  void *session = open();
  map(session, array, PARCC_COPY_OUT | PARCC_HAS_GAPS)[0] = 7;
  array[1] = 8; // as another thread of the host might
  ASSERT_TRUE(parcc_cuda_end(session));
  EXPECT_EQ(array, (Array{7, 8, 3, 4}));
}

TEST_F(Session, MirrorsARangeThatStartsBelowItsBase) {
  Array array = {1, 2, 3, 4};
  void *session = open();
  auto *device = static_cast<int *>(parcc_cuda_map(session, &array[2], -4, 4, PARCC_COPY_IN));
  EXPECT_EQ(device[-1] * 10 + device[0], 23);
  EXPECT_EQ(PARCC_ADDRESS(device) % 256, PARCC_ADDRESS(&array[2]) % 16);
  EXPECT_TRUE(parcc_cuda_end(session));
}

TEST_F(Session, DeclinesAnUnboundedRange) {
  Array array{};
  void *session = open();
  parcc_cuda_map(session, array.data(), 0, LONG_MAX, PARCC_COPY_IN);
  EXPECT_FALSE(parcc_cuda_end(session));
}

TEST_F(Session, DeclinesAnEstimateThatReachesUnreadableMemory) {
  const long page = sysconf(_SC_PAGESIZE);
  void *pages = mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_EQ(mprotect(pages, page, PROT_READ), 0);
  for (const long bytes : {page, page + 1}) {
    void *session = open();
    parcc_cuda_map(session, pages, 0, bytes, PARCC_COPY_IN | PARCC_IS_ESTIMATE);
    EXPECT_EQ(parcc_cuda_end(session) != 0, bytes == page);
  }
  munmap(pages, 2 * page);
}

} // namespace
