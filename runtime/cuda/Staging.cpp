#include "Staging.h"
#include "threads/CriticalSection.h"
#include <array>
#include <sys/uio.h>
#include <unistd.h>

namespace parcc::runtime {
namespace {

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

void store(Range range, const char *arrived, bool areChanges, unsigned storeBytes) {
  if (areChanges)
    applyChanges(range, arrived, storeBytes);
  else
    std::memcpy(range.data(), arrived, range.size());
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

Error Staging::upload(char *to, const Batch &batch) {
  if (batch.isStrided)
    return uploadChunk(to, batch.hull(), batch);
  for (Range rest = batch.hull(), chunk; !rest.isEmpty(); rest.begin = chunk.end) {
    chunk = firstChunkOf(rest);
    if (const Error error = uploadChunk(to, chunk, {overlapping(batch.pieces, chunk)}))
      return error;
    to += chunk.size();
  }
  return nullptr;
}

Error Staging::uploadChunk(char *to, Range chunk, const Batch &batch) {
  const std::span pieces = batch.pieces;
  const std::size_t bytes = batch.isStrided ? pieces.size() * batch.width() : chunk.size();
  const bool isSmall = bytes <= smallBytes;
  if (isSmall && smallBytesUsed + bytes > queueBytes)
    if (const Error error = wait())
      return error;
  char *const buffer = isSmall ? &buffers->queue[smallBytesUsed] : buffers->chunks[turn].data();
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const Range part = pieces[index].range & chunk;
    char *const place = buffer + (batch.isStrided ? index * part.size() : part.begin - chunk.begin);
    if (!pieces[index].isDoubtful)
      std::memcpy(place, part.data(), part.size());
    else if (!copyIfReadable(place, part))
      return unreadableFootprint;
  }
  // An array for results often holds nothing else.
  if (pieces.size() == 1 && isAllZeros(buffer, bytes))
    return device.transfers.clear_(to, bytes);
  if (isSmall) {
    smallBytesUsed += bytes;
  } else {
    if (const Error error = isChunkInFlight ? wait() : nullptr)
      return error;
    isChunkInFlight = true;
    turn ^= 1;
  }
  bytesCopied += static_cast<long>(bytes);
  return batch.isStrided ? device.transfers.copy_rows_(to, batch.pitch(), buffer, nullptr,
                                                       batch.width(), batch.width(), pieces.size())
                         : device.driver.copy_in_(to, buffer, bytes);
}

/// CUDA repeats an error that has harmed the context, so a copy that then works is sound.
template <class Request> void Staging::awaitOrRepeat(Error error, Request request) {
  if ((error || wait()) && ((error = request()) || (error = wait())))
    stopForLostData(error);
}

void Staging::downloadRows(const char *from, const char *shadow, const Batch &batch) {
  char *buffer = buffers->chunks[turn].data();
  const std::size_t width = batch.width(), rows = batch.pieces.size();
  const auto request = [&] {
    bytesCopied += static_cast<long>(rows * width);
    return device.transfers.copy_rows_(buffer, width, from, shadow, batch.pitch(), width, rows);
  };
  awaitOrRepeat(request(), request);
  for (const Entry &piece : batch.pieces)
    store(piece.range, std::exchange(buffer, buffer + width), shadow, piece.storeBytes);
}

void Staging::download(const char *from, const char *shadow, const Batch &batch) {
  if (batch.isStrided)
    return downloadRows(from, shadow, batch);
  const Range hull = batch.hull(), all = shadow ? hull.roundedTo(vectorBytes) : hull;
  Range chunk = firstChunkOf(all);
  const auto request = [&] {
    const std::ptrdiff_t offset = chunk.begin - hull.begin;
    char *const buffer = buffers->chunks[turn].data();
    bytesCopied += static_cast<long>(chunk.size());
    return shadow ? device.transfers.copy_changes_(buffer, from + offset, shadow + offset,
                                                   chunk.size())
                  : device.driver.copy_out_(buffer, from + offset, chunk.size());
  };
  for (Error error = request(); !chunk.isEmpty();) {
    awaitOrRepeat(error, request);
    const char *const buffer = buffers->chunks[turn].data();
    const Range arrived = std::exchange(chunk, firstChunkOf({chunk.end, all.end}));
    turn ^= 1;
    error = chunk.isEmpty() ? nullptr : request();
    for (const Entry &piece : overlapping(batch.pieces, arrived)) {
      const Range part = piece.range & arrived;
      store(part, buffer + (part.begin - arrived.begin), shadow, piece.storeBytes);
    }
  }
}

} // namespace parcc::runtime
