#include "Staging.h"
#include "threads/CriticalSection.h"
#include <array>
#include <sys/uio.h>
#include <unistd.h>

namespace parcc::runtime {
namespace {

/// Large enough to reach the speed of the bus, and small enough to stay in the last-level cache.
constexpr std::size_t chunkBytes = 4 << 20;
/// Uploads up to this size queue in a buffer of their own, and so seldom wait for kernels.
constexpr std::size_t smallBytes = 128 << 10, queueBytes = 2 << 20;

bool isAllZeros(const char *bytes, std::size_t count) {
  return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, count - 1) == 0;
}

/// An element that has not changed may be read-only, or another thread's.
template <class Element> void applyChangesTo(Range range, const char *changes) {
  const Range whole = {std::min(Range{0, range.begin}.roundedTo(sizeof(Element)).end, range.end),
                       range.end / sizeof(Element) * sizeof(Element)};
  if constexpr (sizeof(Element) > 1)
    for (const Range edge :
         {Range{range.begin, whole.begin}, Range{std::max(whole.begin, whole.end), range.end}})
      applyChangesTo<std::uint8_t>(edge, changes + (edge.begin - range.begin));
  for (Address at = whole.begin; at < whole.end; at += sizeof(Element)) {
    Element change = 0, value = 0;
    std::memcpy(&change, changes + (at - range.begin), sizeof change);
    if (change == 0)
      continue;
    std::memcpy(&value, reinterpret_cast<void *>(at), sizeof value);
    value ^= change;
    std::memcpy(reinterpret_cast<void *>(at), &value, sizeof value);
  }
}

void applyChanges(Range range, const char *changes, unsigned storeBytes) {
  (storeBytes == 8   ? applyChangesTo<std::uint64_t>
   : storeBytes == 4 ? applyChangesTo<std::uint32_t>
   : storeBytes == 2 ? applyChangesTo<std::uint16_t>
                     : applyChangesTo<std::uint8_t>)(range, changes);
}

Range hullOf(std::span<const Entry> pieces) {
  return pieces.front().range.hull(pieces.back().range);
}

Range firstChunkOf(Range range) { return range & Range{range.begin, range.begin + chunkBytes}; }

} // namespace

bool copyIfReadable(char *to, Range from) {
  while (!from.isEmpty()) {
    const iovec local{to, from.size()}, remote{from.data(), from.size()};
    const ssize_t copied = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    if (copied <= 0)
      return false;
    to += copied;
    from.begin += copied;
  }
  return true;
}

/// Pinning takes far longer than a copy, so they are never freed, but kept for the next scope.
struct Staging::Buffers {
  static constexpr std::size_t page = 4096;
  alignas(page) std::array<std::array<char, chunkBytes>, 2> chunks;
  std::array<char, queueBytes> queue;
  Buffers *next;

  static constinit inline Buffers *spares = nullptr;
  static constinit inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
};

Staging::~Staging() {
  if (!buffers)
    return;
  // The pool also gives memory back to the system only when a thread waits.
  wait();
  const CriticalSection critical;
  pthread_mutex_lock(&Buffers::mutex);
  buffers->next = std::exchange(Buffers::spares, buffers);
  pthread_mutex_unlock(&Buffers::mutex);
}

Error Staging::open() {
  if (buffers)
    return nullptr;
  {
    const CriticalSection critical;
    pthread_mutex_lock(&Buffers::mutex);
    if ((buffers = Buffers::spares))
      Buffers::spares = buffers->next;
    pthread_mutex_unlock(&Buffers::mutex);
  }
  if (!buffers)
    buffers = static_cast<Buffers *>(std::aligned_alloc(alignof(Buffers), sizeof(Buffers)));
  return buffers ? device.transfers.pin_(buffers, sizeof(Buffers)) : noHostMemory;
}

Error Staging::wait() {
  smallBytesUsed = 0;
  isChunkInFlight = false;
  return device.driver.wait_();
}

Error Staging::upload(char *to, std::span<const Entry> pieces) {
  for (Range rest = hullOf(pieces), chunk; !rest.isEmpty(); rest.begin = chunk.end) {
    chunk = firstChunkOf(rest);
    if (const Error error = uploadChunk(to, chunk, overlapping(pieces, chunk)))
      return error;
    to += chunk.size();
  }
  return nullptr;
}

Error Staging::uploadChunk(char *to, Range chunk, std::span<const Entry> pieces) {
  const bool isSmall = chunk.size() <= smallBytes;
  if (isSmall && smallBytesUsed + chunk.size() > queueBytes)
    if (const Error error = wait())
      return error;
  char *const buffer = isSmall ? &buffers->queue[smallBytesUsed] : buffers->chunks[turn].data();
  for (const Entry &piece : pieces) {
    const Range part = piece.range & chunk;
    if (!piece.isDoubtful)
      std::memcpy(buffer + (part.begin - chunk.begin), part.data(), part.size());
    else if (!copyIfReadable(buffer + (part.begin - chunk.begin), part))
      return unreadableFootprint;
  }
  // An array for results often holds nothing else.
  if (pieces.size() == 1 && isAllZeros(buffer, chunk.size()))
    return device.transfers.clear_(to, chunk.size());
  if (isSmall) {
    smallBytesUsed += chunk.size();
  } else {
    if (const Error error = isChunkInFlight ? wait() : nullptr)
      return error;
    isChunkInFlight = true;
    turn ^= 1;
  }
  bytesCopied += static_cast<long>(chunk.size());
  return device.driver.copy_in_(to, buffer, chunk.size());
}

void Staging::download(const char *from, const char *shadow, std::span<const Entry> pieces) {
  const Range hull = hullOf(pieces), all = shadow ? hull.roundedTo(vectorBytes) : hull;
  const auto request = [&](Range chunk) {
    const std::ptrdiff_t offset = chunk.begin - hull.begin;
    char *const buffer = buffers->chunks[turn].data();
    bytesCopied += static_cast<long>(chunk.size());
    return shadow ? device.transfers.copy_changes_(buffer, from + offset, shadow + offset,
                                                   chunk.size())
                  : device.driver.copy_out_(buffer, from + offset, chunk.size());
  };
  Range chunk = firstChunkOf(all);
  for (Error error = request(chunk); !chunk.isEmpty();) {
    // CUDA repeats an error that has harmed the context, so a copy that then works is sound.
    if ((error || wait()) && ((error = request(chunk)) || (error = wait())))
      stopForLostData(error);
    const char *const buffer = buffers->chunks[turn].data();
    const Range arrived = std::exchange(chunk, firstChunkOf({chunk.end, all.end}));
    turn ^= 1;
    error = chunk.isEmpty() ? nullptr : request(chunk);
    for (const Entry &piece : overlapping(pieces, arrived)) {
      const Range part = piece.range & arrived;
      if (shadow)
        applyChanges(part, buffer + (part.begin - arrived.begin), piece.storeBytes);
      else
        std::memcpy(part.data(), buffer + (part.begin - arrived.begin), part.size());
    }
  }
}

} // namespace parcc::runtime
