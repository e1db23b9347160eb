// Holds back what chunks write, and passes it on in the order of the chunks.
#pragma once
#include "Signal.h"
#include <cstdio>
#include <pthread.h>

namespace parcc::runtime {

/// One operation on a stream.
struct Output {
  void (*deliver)(void *stream, const char *bytes, std::size_t size);
  void *stream;
  std::FILE *lock;      ///< the file whose lock `deliver` takes, if any
  bool joins = false;   ///< whether two in a row are the same as one with the bytes of both
  bool hurries = false; ///< whether the program wants it to be seen now
};

/// The outputs of one chunk.
class Log {
public:
  /// The capacity that another output needs.
  std::size_t capacityFor(std::size_t bytes) const;
  bool reserve(std::size_t bytes);
  void add(const Output &output, const char *bytes, std::size_t count);
  /// Delivers the outputs and forgets them. Unless it may wait, it fails at a file that is locked.
  bool replay(bool mayWait);
  void release();

  /// Returns a place that `cutAt` can go back to.
  std::size_t mark();
  void cutAt(std::size_t place);

  std::size_t size = 0, capacity = 0;

private:
  struct Entry;
  static constexpr std::size_t none = -1;
  char *data = nullptr;
  std::size_t replayed = 0, lastEntry = none;
};

class Transcript {
public:
  /// The bytes of memory that the constructor takes, aligned like a pointer.
  static long bytesFor(long chunks) { return chunks * (sizeof(Log) + 1); }
  Transcript(void *memory, long chunks, const std::atomic<long> &firstStop);

  /// Each chunk that is claimed must begin.
  void begin(long chunk);
  /// If the output is final, it may be delivered before its chunk is done.
  void add(long chunk, const Output &output, const char *bytes, std::size_t size, bool isFinal);
  Log &logOf(long chunk) { return logs[chunk]; }
  /// Replays what is now due, unless another thread is at it.
  void finish(long chunk);
  /// After the join: replays the rest of the first `kept` chunks, and drops the others.
  void close(long kept, long begun);

private:
  Log *logs;
  std::atomic<bool> *isDone;
  long chunks;
  const std::atomic<long> &firstStop;
  pthread_t caller = pthread_self();

  alignas(linePair) std::atomic<long> head = 0; ///< the first chunk that is not replayed
  std::atomic<bool> isReplaying = false;
  std::atomic<bool> isStuck = false; ///< at a file that the program has locked
  std::atomic<std::size_t> heldBytes = 0;

  bool isHead(long chunk);
  bool replay(Log &log, bool mayWait);
  void replayDue();
  bool makeRoom(long chunk, std::size_t bytes);
};

} // namespace parcc::runtime
