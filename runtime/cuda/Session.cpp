// The device memory of one run of a nest, and the copies to and from it.
#include "Launches.h"
#include "threads/Environment.h"
#include "threads/FloatModes.h"
#include "threads/List.h"
#include "threads/Profile.h"
#include "threads/Stack.h"
#include "threads/Verify.h"
#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstring>
#include <functional>
#include <memory>
#include <sys/uio.h>
#include <unistd.h>

using namespace parcc::runtime;

namespace {

constexpr unsigned long deviceAlignment = 256, widestAccess = 16;
constexpr const char *noHostMemory = "out of host memory";

/// Device memory, and the host's bytes that it mirrors, if any.
struct Buffer {
  void *allocation = nullptr;
  char *device = nullptr;
  char *host = nullptr;
  std::size_t bytes = 0;
  bool copiesOut = false;
  char *before = nullptr; ///< with gaps: what was copied in
  char *after = nullptr;  ///< what was copied out, until every copy has succeeded
};

void sayOnce(std::atomic<bool> &said, const char *what, const char *error) {
  if (!said.exchange(true))
    warn("parcc: %s (%s); running on the CPU\n", what, error);
}

/// Copies from memory that may not be mapped. The kernel does the reading, so neither a fault nor a
/// sanitizer stops the program.
bool copyIfReadable(char *to, char *from, std::size_t bytes) {
  while (bytes > 0) {
    const iovec local{to, bytes}, remote{from, bytes};
    const ssize_t copied = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    if (copied <= 0)
      return false;
    to += copied;
    from += copied;
    bytes -= copied;
  }
  return true;
}

/// Whether the kernel refuses to read a byte of some page, such as a guard between two rows.
bool hasUnreadablePage(char *from, std::size_t bytes) {
  constexpr std::size_t leastPage = 4096, atOnce = 256;
  std::array<iovec, atOnce> probes{};
  std::array<char, atOnce> sink{};
  for (std::size_t at = 0; at < bytes;) {
    std::size_t count = 0;
    for (; count < atOnce && at < bytes; at += leastPage)
      probes[count++] = {from + at, 1};
    const iovec local{sink.data(), count};
    const ssize_t copied = process_vm_readv(getpid(), &local, 1, probes.data(), count, 0);
    if (copied != static_cast<ssize_t>(count))
      return copied >= 0 || errno == EFAULT;
  }
  return false;
}

/// Other threads may own the bytes that did not change, so those are not even rewritten.
void writeChanges(const Buffer &buffer) {
  constexpr std::size_t chunk = 256;
  for (std::size_t start = 0; start < buffer.bytes; start += chunk) {
    const std::size_t end = std::min(start + chunk, buffer.bytes);
    if (std::memcmp(buffer.before + start, buffer.after + start, end - start) != 0)
      for (std::size_t at = start; at < end; ++at)
        if (buffer.after[at] != buffer.before[at])
          buffer.host[at] = buffer.after[at];
  }
}

class Session {
public:
  Session(parcc_nest &nest, const parcc_cuda_driver &driver) : nest(nest), driver(driver) {}

  bool check(const char *newError) {
    if (!error)
      error = newError;
    return !error;
  }

  /// Null if the session fails.
  Buffer *allocate(std::size_t bytes, std::size_t skipped) {
    Buffer *buffer = error ? nullptr : buffers.add({.bytes = bytes});
    void *allocation = nullptr;
    if (!check(buffer ? driver.allocate_(&allocation, skipped, bytes) : noHostMemory) || !buffer)
      return nullptr;
    buffer->allocation = allocation;
    buffer->device = static_cast<char *>(allocation) + skipped;
    return buffer;
  }

  void *map(const void *base, long low, long high, int flags) {
    unsigned long begin = 0, end = 0;
    if (low >= high)
      return nullptr;
    if (!parcc_locate(base, low, &begin) || !parcc_locate(base, high, &end) ||
        end - begin > LONG_MAX / 2) {
      failQuietly("the footprint is unbounded");
      return nullptr;
    }
    Buffer *buffer = allocate(
        end - begin,
        (PARCC_ADDRESS(base) % widestAccess + static_cast<unsigned long>(low)) % deviceAlignment);
    if (!buffer)
      return nullptr;
    buffer->host = reinterpret_cast<char *>(begin);
    buffer->copiesOut = (flags & PARCC_COPY_OUT) != 0;
    copyIn(*buffer, flags);
    return reinterpret_cast<void *>(PARCC_ADDRESS(buffer->device) -
                                    static_cast<unsigned long>(low));
  }

  /// Calls a function of `Launches`, unless the session has failed.
  template <class Call> void withLaunches(Call call) {
    if (!error)
      check(call(launches));
  }

  bool test(const void *flag) {
    char value = 1;
    withLaunches(std::mem_fn(&Launches::flush));
    if (!error) {
      copy(driver.copy_out_, &value, flag, 1);
      check(driver.wait_());
    }
    return error || value != 0;
  }

  bool end() {
    withLaunches(std::mem_fn(&Launches::flush));
    for (Buffer &buffer : buffers)
      if (buffer.copiesOut && !error && reserve(buffer.after, buffer.bytes))
        copy(driver.copy_out_, buffer.after, buffer.device, buffer.bytes);
    check(driver.wait_());
    check(launches.releaseGraph());
    for (const Buffer &buffer : buffers)
      if (buffer.allocation)
        check(driver.release_(buffer.allocation));
    for (const Buffer &buffer : buffers) {
      if (buffer.copiesOut && !error)
        commit(buffer);
      std::free(buffer.before);
      std::free(buffer.after);
    }
    report();
    return !error;
  }

private:
  parcc_nest &nest;
  const parcc_cuda_driver &driver;
  List<Buffer> buffers;
  Launches launches{driver};
  const char *error = nullptr;
  bool isQuiet = false; ///< the failure is no fault of the GPU
  RunStart start = startRun(nest);
  long bytesCopied = 0;

  void copy(decltype(driver.copy_in_) call, void *to, const void *from, std::size_t bytes) {
    check(call(to, from, bytes));
    bytesCopied += static_cast<long>(bytes);
  }

  void failQuietly(const char *reason) {
    isQuiet |= !error;
    check(reason);
  }

  bool reserve(char *&copy, std::size_t bytes) {
    copy = static_cast<char *>(std::malloc(bytes));
    return check(copy ? nullptr : noHostMemory) && copy;
  }

  void copyIn(Buffer &buffer, int flags) {
    const bool isEstimate = (flags & PARCC_IS_ESTIMATE) != 0;
    if (!isEstimate && (flags & PARCC_HAS_GAPS) && hasUnreadablePage(buffer.host, buffer.bytes)) {
      failQuietly("a gap in the footprint is not readable");
      return;
    }
    if (isEstimate || (buffer.copiesOut && (flags & PARCC_HAS_GAPS))) {
      if (!reserve(buffer.before, buffer.bytes))
        return;
      if (!isEstimate)
        std::memcpy(buffer.before, buffer.host, buffer.bytes);
      else if (!copyIfReadable(buffer.before, buffer.host, buffer.bytes))
        failQuietly("the estimated footprint is not readable");
    }
    if (!error && (buffer.before || (flags & PARCC_COPY_IN)))
      copy(driver.copy_in_, buffer.device, buffer.before ? buffer.before : buffer.host,
           buffer.bytes);
  }

  static void commit(const Buffer &buffer) {
    if (buffer.before)
      writeChanges(buffer);
    else
      std::memcpy(buffer.host, buffer.after, buffer.bytes);
  }

  void report() const {
    static constinit std::atomic<bool> said = false;
    if (!error) {
      recordDeviceRun(nest, start, bytesCopied);
      return;
    }
    if (!isQuiet)
      sayOnce(said, "the GPU cannot run a nest", error);
    recordReason(nest, error);
  }
};

constinit std::atomic<bool> hasNoGpu = false;

Session *sessionOf(void *handle) { return static_cast<Session *>(handle); }

} // namespace

/// The choice must not depend on the number of threads, or a regrouped sum would. The figures are
/// in cycles of the host, for a bus of 10 GB/s, and for threads that gain a factor of 8.
int parcc_gpu_pays(double work, double bytes, double launches) {
  constexpr double gainOfThreads = 8, perSession = 1e5, perByte = 0.3, perLaunch = 1e4;
  if (hasNoGpu || (parcc_verifying && isInReferenceRun()))
    return 0;
  return environment().force ||
                 work / gainOfThreads > perSession + bytes * perByte + launches * perLaunch
             ? 1
             : 0;
}

void *parcc_cuda_open(parcc_nest *nest, const parcc_cuda_driver *driver) {
  const ErrnoKeeper keeper;
  if (const char *obstacle = trapsFloatExceptions() || !roundsToNearest()
                                 ? "a GPU lacks the caller's floating-point mode"
                             : !hasRoomyStack() ? "the caller's stack is too small for CUDA"
                                                : nullptr) {
    recordReason(*nest, obstacle);
    return nullptr;
  }
  if (!hasNoGpu)
    if (const char *error = driver->open_())
      sayOnce(hasNoGpu, "there is no GPU to use", error);
  Session *session = hasNoGpu ? nullptr : sessionOf(std::malloc(sizeof(Session)));
  if (session)
    return std::construct_at(session, *nest, *driver);
  recordReason(*nest, hasNoGpu ? "no GPU" : noHostMemory);
  return nullptr;
}

void *parcc_cuda_map(void *session, const void *base, long low, long high, int flags) {
  const ErrnoKeeper keeper;
  return session ? sessionOf(session)->map(base, low, high, flags) : nullptr;
}

void *parcc_cuda_allocate(void *session, long bytes) {
  const ErrnoKeeper keeper;
  if (!session || bytes == 0 || !sessionOf(session)->check(bytes < 0 ? "out of memory" : nullptr))
    return nullptr;
  const Buffer *buffer = sessionOf(session)->allocate(bytes, 0);
  return buffer ? buffer->device : nullptr;
}

void parcc_cuda_enqueue(void *session, Launches::Start start, const void *launch,
                        unsigned long bytes) {
  const ErrnoKeeper keeper;
  if (session)
    sessionOf(session)->withLaunches([&](Launches &all) { return all.add(start, launch, bytes); });
}

void parcc_cuda_step(void *session) {
  const ErrnoKeeper keeper;
  if (session)
    sessionOf(session)->withLaunches(std::mem_fn(&Launches::endStep));
}

int parcc_cuda_test(void *session, const void *flag) {
  const ErrnoKeeper keeper;
  return !session || sessionOf(session)->test(flag) ? 1 : 0;
}

int parcc_cuda_end(void *session) {
  if (!session)
    return 0;
  const ErrnoKeeper keeper;
  const bool succeeded = sessionOf(session)->end();
  std::destroy_at(sessionOf(session));
  std::free(session);
  return succeeded ? 1 : 0;
}
