#include "GuardedThread.h"
#include "CriticalSection.h"
#include "Environment.h"
#include <algorithm>
#include <sched.h>
#include <unistd.h>

namespace parcc::runtime {
namespace {

/// The pool's threads do not block it, and ThreadSanitizer does not put it off.
constexpr int interruptSignal = SIGBUS;
/// A chunk that ends by itself leaks nothing, so it gets a little time to do so.
constexpr double graceSeconds = 50e-6;
/// After this long, a chunk is taken to hang in a library of the user's.
constexpr double patienceSeconds = 1;
constexpr int microsecondsBetweenInterrupts = 20;

thread_local constinit GuardedThread *ownThread = nullptr;

} // namespace

GuardedThread *GuardedThread::own() { return ownThread; }

GuardedThread *GuardedThread::inChunk() {
  GuardedThread *guarded = ownThread;
  return guarded && guarded->running != idle && !CriticalSection::isEntered() ? guarded : nullptr;
}

void GuardedThread::attach() {
  thread = pthread_self();
  ownThread = this;
  signalState = SignalState::Open;
}

/// No interrupt may arrive later. One that is on its way does so at the end of a system call.
void GuardedThread::detach() {
  for (SignalState open = SignalState::Open;
       !signalState.compare_exchange_strong(open, SignalState::Closed); open = SignalState::Open)
    sched_yield();
  if (wasInterrupted)
    sched_yield();
  ownThread = nullptr;
}

/// Either this sees the stop, or the thread that has stopped sees this chunk.
bool GuardedThread::enter(long chunk) {
  lastChunk = chunk;
  running = chunk;
  if (stopState.firstStop > chunk)
    return true;
  leave();
  return false;
}

void GuardedThread::write(const Output &output, const char *bytes, std::size_t size) {
  {
    const CriticalSection critical;
    stopState.transcript->add(lastChunk, output, bytes, size,
                              !stopState.mayDropOutput && holds == 0);
  }
  if (stopState.firstStop < lastChunk)
    jump(Stop::Kind::IsAbandoned);
}

std::size_t GuardedThread::holdOutput() {
  ++holds;
  return stopState.transcript->logOf(lastChunk).mark();
}

void GuardedThread::releaseOutput(std::size_t held, bool drops) {
  --holds;
  if (drops)
    stopState.transcript->logOf(lastChunk).cutAt(held);
}

void GuardedThread::jump(Stop::Kind kind) {
  leave();
  CriticalSection::set(false);
  stop.kind = kind;
  siglongjmp(exit, 1);
}

void GuardedThread::end(const Termination &termination) {
  leave();
  stop.termination = termination;
  jump(Stop::Kind::Ends);
}

bool GuardedThread::takeSignal(const siginfo_t &info, const ucontext_t &context) {
  const bool isRaised = info.si_code == SI_TKILL && info.si_pid == getpid();
  if (isRaised && info.si_signo == interruptSignal && wasInterrupted) {
    const std::uintptr_t place = instructionOf(context);
    if (running > stopState.firstStop && !CriticalSection::isEntered() &&
        (userCode.holds(place) || (isOverdue && !libraryCode.holds(place))))
      jump(Stop::Kind::IsAbandoned);
    return true;
  }
  if (running == idle || !(info.si_code > 0 || (isRaised && info.si_signo == SIGABRT)))
    return false;
  leave();
  stop.fault = info;
  jump(Stop::Kind::Faults);
}

void GuardedThread::interrupt(const CodeRange &user, const CodeRange &library, bool isLate) {
  if (SignalState open = SignalState::Open;
      !signalState.compare_exchange_strong(open, SignalState::IsBeingSignalled))
    return;
  if (!wasInterrupted) {
    userCode = user;
    libraryCode = library;
    wasInterrupted = true;
  }
  if (isLate)
    isOverdue = true;
  pthread_kill(thread, interruptSignal);
  signalState = SignalState::Open;
}

void GuardedThread::abandonAfter(long chunk, std::span<GuardedThread> guardedThreads) {
  const auto isLater = [&](const GuardedThread &guarded) { return guarded.running > chunk; };
  const StopState &stopState = guardedThreads.front().stopState;
  // A thread that stops in an earlier chunk takes over.
  const auto isNeeded = [&] {
    return stopState.firstStop == chunk && std::ranges::any_of(guardedThreads, isLater);
  };
  const double start = secondsNow();
  while (isNeeded() && secondsNow() < start + graceSeconds)
    sched_yield();
  if (!isNeeded())
    return;
  const CodeRange user = userCodeAround(stopState.body), library = systemCode(stopState.body);
  for (; isNeeded(); usleep(microsecondsBetweenInterrupts))
    for (GuardedThread &guarded : guardedThreads)
      if (isLater(guarded))
        guarded.interrupt(user, library, secondsNow() > start + patienceSeconds);
}

} // namespace parcc::runtime
