#include "Seat.h"
#include "Environment.h"
#include "Shield.h"
#include <algorithm>
#include <sched.h>
#include <unistd.h>

namespace parcc::runtime {
namespace {

/// The pool's threads do not block it, and ThreadSanitizer does not put it off.
constexpr int knockSignal = SIGBUS;
/// A chunk that ends by itself leaks nothing, so it gets a little time to do so.
constexpr double graceSeconds = 50e-6;
/// After this long, a chunk is taken to hang in a library of the user's.
constexpr double patienceSeconds = 1;
constexpr int microsecondsBetweenKnocks = 20;

thread_local constinit Seat *ownSeat = nullptr;

} // namespace

Seat *Seat::own() { return ownSeat; }

Seat *Seat::inChunk() {
  Seat *seat = ownSeat;
  return seat && seat->running != idle && !Shield::isUp() ? seat : nullptr;
}

void Seat::sit() {
  thread = pthread_self();
  ownSeat = this;
  door = Door::Open;
}

/// No knock may arrive later. One that is on its way does so at the end of a system call.
void Seat::rise() {
  for (Door open = Door::Open; !door.compare_exchange_strong(open, Door::Closed); open = Door::Open)
    sched_yield();
  if (wasKnockedAt)
    sched_yield();
  ownSeat = nullptr;
}

/// Either this sees the stop, or the thread that has stopped sees this chunk.
bool Seat::enter(long chunk) {
  lastChunk = chunk;
  running = chunk;
  if (table.firstStop > chunk)
    return true;
  leave();
  return false;
}

void Seat::write(const Output &output, const char *bytes, std::size_t size) {
  {
    const Shield shield;
    table.transcript->add(lastChunk, output, bytes, size, !table.mayDropOutput && holds == 0);
  }
  if (table.firstStop < lastChunk)
    jump(Stop::Kind::IsAbandoned);
}

std::size_t Seat::holdOutput() {
  ++holds;
  return table.transcript->logOf(lastChunk).mark();
}

void Seat::releaseOutput(std::size_t held, bool drops) {
  --holds;
  if (drops)
    table.transcript->logOf(lastChunk).cutAt(held);
}

void Seat::jump(Stop::Kind kind) {
  leave();
  Shield::set(false);
  stop.kind = kind;
  siglongjmp(exit, 1);
}

void Seat::end(const Ending &ending) {
  leave();
  stop.ending = ending;
  jump(Stop::Kind::Ends);
}

bool Seat::takeSignal(const siginfo_t &info, const ucontext_t &context) {
  const bool isRaised = info.si_code == SI_TKILL && info.si_pid == getpid();
  if (isRaised && info.si_signo == knockSignal && wasKnockedAt) {
    const std::uintptr_t place = instructionOf(context);
    if (running > table.firstStop && !Shield::isUp() &&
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

void Seat::knock(const CodeRange &user, const CodeRange &library, bool isLate) {
  if (Door open = Door::Open; !door.compare_exchange_strong(open, Door::IsKnockedAt))
    return;
  if (!wasKnockedAt) {
    userCode = user;
    libraryCode = library;
    wasKnockedAt = true;
  }
  if (isLate)
    isOverdue = true;
  pthread_kill(thread, knockSignal);
  door = Door::Open;
}

void Seat::abandonAfter(long chunk, std::span<Seat> seats) {
  const auto isLater = [&](const Seat &seat) { return seat.running > chunk; };
  const Table &table = seats.front().table;
  // A thread that stops in an earlier chunk takes over.
  const auto isNeeded = [&] {
    return table.firstStop == chunk && std::ranges::any_of(seats, isLater);
  };
  const double start = secondsNow();
  while (isNeeded() && secondsNow() < start + graceSeconds)
    sched_yield();
  if (!isNeeded())
    return;
  const CodeRange user = userCodeAround(table.body), library = systemCode(table.body);
  for (; isNeeded(); usleep(microsecondsBetweenKnocks))
    for (Seat &seat : seats)
      if (isLater(seat))
        seat.knock(user, library, secondsNow() > start + patienceSeconds);
}

} // namespace parcc::runtime
