// Takes the signals of faults from the program while a loop runs.
#pragma once
#include <csignal>

namespace parcc::runtime {

/// While one lives, a fault first goes to `GuardedThread::takeSignal`, and then where it went
/// before.
class FaultHandlers {
public:
  FaultHandlers();
  FaultHandlers(const FaultHandlers &) = delete;
  FaultHandlers &operator=(const FaultHandlers &) = delete;
  ~FaultHandlers();
};

/// While it lives, this thread can handle faults, even the overflow of its stack.
class FaultStack {
public:
  static constexpr long bytes = 64 << 10;
  explicit FaultStack(void *memory);
  FaultStack(const FaultStack &) = delete;
  FaultStack &operator=(const FaultStack &) = delete;
  ~FaultStack();

  /// Undoes the mask of a handler that the thread has jumped out of.
  void unblockAgain() const;

private:
  stack_t stackBefore;
  sigset_t maskBefore;
  bool hasStack;
};

/// Gives the program a fault that a chunk had. It ends the program even if a handler returns, as
/// the chunk cannot go on.
[[noreturn]] void raiseAgain(const siginfo_t &fault);

} // namespace parcc::runtime
