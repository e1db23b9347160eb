#include "Transcript.h"
#include "Environment.h"
#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <unistd.h>

namespace parcc::runtime {
namespace {

/// Beyond this, only the first chunk that is not done gets more memory.
constexpr std::size_t mostHeldBytes = 32 << 20;
/// That chunk delivers its own output in pieces of this size.
constexpr std::size_t pieceBytes = 64 << 10;
constexpr std::size_t leastCapacity = 512;
constexpr int napMicroseconds = 100;

std::size_t aligned(std::size_t place) { return (place + 7) / 8 * 8; }

} // namespace

/// Its bytes follow it.
struct Log::Entry {
  Output output;
  std::size_t size;
};

std::size_t Log::capacityFor(std::size_t bytes) const {
  const std::size_t needed = aligned(size) + sizeof(Entry) + bytes;
  return needed <= capacity ? capacity : std::max({needed, 2 * capacity, leastCapacity});
}

bool Log::reserve(std::size_t bytes) {
  void *moved = std::realloc(data, bytes);
  if (!moved)
    return false;
  data = static_cast<char *>(moved);
  capacity = bytes;
  return true;
}

/// The bytes are the user's and may fault, so they are copied before anything else changes.
void Log::add(const Output &output, const char *bytes, std::size_t count) {
  auto *last = lastEntry == none ? nullptr : reinterpret_cast<Entry *>(data + lastEntry);
  const bool joins = last && output.joins && last->output.deliver == output.deliver &&
                     last->output.stream == output.stream;
  const std::size_t place = joins ? size : aligned(size) + sizeof(Entry);
  if (count != 0)
    std::memcpy(data + place, bytes, count);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (joins) {
    last->size += count;
  } else {
    lastEntry = aligned(size);
    std::construct_at(reinterpret_cast<Entry *>(data + lastEntry), Entry{output, count});
  }
  size = place + count;
}

bool Log::replay(bool mayWait) {
  while (replayed < size) {
    const Entry &entry = *reinterpret_cast<Entry *>(data + replayed);
    std::FILE *lock = mayWait ? nullptr : entry.output.lock;
    if (lock && ftrylockfile(lock) != 0)
      return false;
    entry.output.deliver(entry.output.stream, data + replayed + sizeof(Entry), entry.size);
    if (lock)
      funlockfile(lock);
    replayed = aligned(replayed + sizeof(Entry) + entry.size);
  }
  replayed = 0;
  cutAt(0);
  return true;
}

void Log::release() {
  std::free(data);
  *this = {};
}

std::size_t Log::mark() {
  lastEntry = none;
  return size;
}

void Log::cutAt(std::size_t place) {
  lastEntry = none;
  size = std::min(size, place);
}

Transcript::Transcript(void *memory, long chunks, const std::atomic<long> &firstStop)
    : logs(static_cast<Log *>(memory)),
      isDone(reinterpret_cast<std::atomic<bool> *>(logs + chunks)), chunks(chunks),
      firstStop(firstStop) {
  std::uninitialized_value_construct_n(isDone, chunks);
}

void Transcript::begin(long chunk) { std::construct_at(&logs[chunk]); }

bool Transcript::isHead(long chunk) {
  if (head != chunk)
    return false;
  announceAcquire(&head);
  return true;
}

/// The pool's threads block the signal of a write that fails, so the caller gets it.
bool Transcript::replay(Log &log, bool mayWait) {
  if (log.size == 0)
    return true;
  const ErrnoKeeper keeper;
  errno = 0;
  const bool isReplayed = log.replay(mayWait);
  if ((errno == EPIPE || errno == EFBIG) && !pthread_equal(caller, pthread_self()))
    pthread_kill(caller, errno == EPIPE ? SIGPIPE : SIGXFSZ);
  return isReplayed;
}

/// A chunk that is done while another thread replays is seen by that thread's next round.
void Transcript::replayDue() {
  const auto isDue = [&](long chunk) { return chunk < chunks && isDone[chunk]; };
  for (bool goesOn = true; goesOn && isDue(head) && !isReplaying.exchange(true);) {
    for (long chunk = head; goesOn && isDue(chunk); ++chunk) {
      announceAcquire(&head);
      goesOn = replay(logs[chunk], false);
      if (goesOn && logs[chunk].capacity != 0) {
        heldBytes -= logs[chunk].capacity;
        logs[chunk].release();
      }
      announceRelease(&head);
      if (goesOn)
        head = chunk + 1;
    }
    isStuck = !goesOn;
    isReplaying = false;
  }
}

bool Transcript::makeRoom(long chunk, std::size_t bytes) {
  Log &log = logs[chunk];
  const std::size_t before = log.capacity, wanted = log.capacityFor(bytes);
  if (wanted == before)
    return true;
  const ErrnoKeeper keeper;
  for (; firstStop > chunk; usleep(napMicroseconds), replayDue()) {
    const bool mayWait = !isHead(chunk) && !isStuck;
    if ((!mayWait || heldBytes + wanted - before <= mostHeldBytes) && log.reserve(wanted)) {
      heldBytes += wanted - before;
      return true;
    }
    if (isHead(chunk))
      break;
  }
  return false;
}

void Transcript::add(long chunk, const Output &output, const char *bytes, std::size_t size,
                     bool isFinal) {
  Log &log = logs[chunk];
  if (makeRoom(chunk, size)) {
    log.add(output, bytes, size);
    if (isFinal && (output.hurries || log.size >= pieceBytes) && isHead(chunk))
      replay(log, false);
  } else if (isHead(chunk)) {
    replay(log, true);
    output.deliver(output.stream, bytes, size);
  }
}

void Transcript::finish(long chunk) {
  announceRelease(&head);
  isDone[chunk] = true;
  replayDue();
}

void Transcript::close(long kept, long begun) {
  for (long chunk = head; chunk < begun; ++chunk) {
    if (chunk < kept)
      replay(logs[chunk], true);
    logs[chunk].release();
  }
}

} // namespace parcc::runtime
