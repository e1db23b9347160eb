// One thread's place in a loop that prints or may stop.
#pragma once
#include "Stop.h"
#include "Transcript.h"
#include "UserCode.h"
#include <climits>
#include <csetjmp>
#include <span>

namespace parcc::runtime {

/// What the threads of a loop share.
struct StopState {
  static constexpr long noStop = LONG_MAX;
  std::atomic<long> firstStop = noStop; ///< the earliest chunk that has stopped
  Transcript *transcript = nullptr;
  std::uintptr_t body = 0; ///< the address of the chunks' function
  bool mayDropOutput = false;
};

class alignas(linePair) GuardedThread {
public:
  explicit GuardedThread(StopState &stopState) : stopState(stopState) {}

  /// This thread's, from `attach` to `detach`.
  static GuardedThread *own();
  /// The same, while the user's code of a chunk runs.
  static GuardedThread *inChunk();

  void attach();
  void detach();

  /// Around the user's code. It must not run if `enter` fails, as an earlier chunk has stopped.
  bool enter(long chunk);
  void leave() { running = idle; }

  void write(const Output &output, const char *bytes, std::size_t size);
  /// What is written between these two calls may be dropped. For a loop within the chunk.
  std::size_t holdOutput();
  void releaseOutput(std::size_t held, bool drops);

  /// Leave the chunk by a jump to `exit`, and say why in `stop`.
  [[noreturn]] void end(const Termination &termination);
  /// Returns whether the signal was the runtime's own, unless it jumps.
  bool takeSignal(const siginfo_t &info, const ucontext_t &context);

  /// Returns when no thread runs a later chunk than this one, by force if need be.
  static void abandonAfter(long chunk, std::span<GuardedThread> guardedThreads);

  sigjmp_buf exit;
  Stop stop;
  long lastChunk = idle; ///< that it has entered

private:
  static constexpr long idle = -1;
  enum class SignalState { Closed, Open, IsBeingSignalled };

  StopState &stopState;
  pthread_t thread = {};
  int holds = 0;
  std::atomic<long> running = idle;
  std::atomic<SignalState> signalState = SignalState::Closed;
  std::atomic<bool> wasInterrupted = false;
  /// The chunk may be abandoned in the first range, and when that is overdue, outside the second.
  CodeRange userCode, libraryCode;
  std::atomic<bool> isOverdue = false;

  [[noreturn]] void jump(Stop::Kind kind);
  void interrupt(const CodeRange &user, const CodeRange &library, bool isLate);
};

} // namespace parcc::runtime
