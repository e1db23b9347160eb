#include "Sweep.h"
#include "Dispatcher.h"
#include "Environment.h"
#include "Faults.h"
#include "GuardedThread.h"
#include "PrivateCopies.h"
#include "Scratch.h"
#include "Stack.h"
#include <algorithm>
#include <array>
#include <cfenv>
#include <clocale>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

namespace parcc::runtime {
namespace {

constexpr double never = std::numeric_limits<double>::max();
constexpr long partAlignment = 64;

long roundUp(long bytes, long unit) { return (bytes + unit - 1) / unit * unit; }

/// A sweep's memory is one block, which is cut into these arrays.
struct Offsets {
  long bytes = 0;
  long add(long count, long each) {
    return std::exchange(bytes, bytes + roundUp(count * each, linePair));
  }
};

/// What a chunk has left behind, apart from its part and its log.
struct Trace {
  double seconds;
  int error, floatFlags;
  long errorAt = 0; ///< the iteration that has set it, if they run out of order
};

/// The chunks that one thread starts on. It meets the same data in every call, which its cache may
/// still hold. A thread that is done with its own share helps with the others.
struct alignas(linePair) Share {
  std::atomic<long> next;
  long end;
};

/// Returns why the chunk did not reach its end, if it did not.
Stop::Kind call(const Body &body, long first, long last, void *part, void *&exception) {
  if (!(body.cxx ? body.cxx->call(body.loop, body.inputs, first, last, part, exception)
                 : body.loop.parcc_chunk(body.inputs, first, last, part)))
    return Stop::Kind::None;
  return exception ? Stop::Kind::Throws : Stop::Kind::Leaves;
}

class Sweep {
public:
  Sweep(const Body &body, const Chunks &chunks, long threads, double deadline)
      : body(body), chunks(chunks), threads(threads), deadline(deadline),
        partBytes(roundUp(body.loop.parcc_part_bytes, partAlignment)),
        privateCopies(body, threads, chunks.count()) {}

  Swept run();

private:
  const Body &body;
  const Chunks &chunks;
  const long threads;
  const double deadline;
  const long partBytes;
  PrivateCopies privateCopies;
  const locale_t locale = uselocale(nullptr);
  const int wideLoops = parcc_wide_loops;
  char *parts = nullptr, *faultStacks = nullptr;
  Trace *traces = nullptr;
  std::span<GuardedThread> guardedThreads;
  std::span<Share> shares; ///< empty if the chunks must start in order
  StopState stopState;
  std::optional<Dispatcher> dispatcher;
  alignas(linePair) std::atomic<long> claims = 0;

  long claim(double now);
  long claimFromShares(long &share);
  void workPlainly(long rank, PrivateCopies::View &view);
  void workOnTasks(PrivateCopies::View &view);
  void runGuardedChunks(GuardedThread &guarded, PrivateCopies::View &view);
  void workGuarded(long rank, PrivateCopies::View &view);
  void work(long rank);
  Effort start();
  Stop takeStop();
};

/// Negative if there is no chunk to run.
long Sweep::claim(double now) {
  if (stopState.firstStop.load(std::memory_order_relaxed) != StopState::noStop ||
      (now > deadline && claims != 0))
    return -1;
  const long chunk = claims.fetch_add(1, std::memory_order_relaxed);
  return chunk < chunks.count() ? chunk : -1;
}

/// Moves on to the next share that has a chunk left.
long Sweep::claimFromShares(long &share) {
  for (long tried = 0; tried < threads; ++tried, share = (share + 1) % threads)
    if (Share &each = shares[share]; each.next.load(std::memory_order_relaxed) < each.end)
      if (const long chunk = each.next.fetch_add(1, std::memory_order_relaxed); chunk < each.end)
        return chunk;
  return -1;
}

void Sweep::workPlainly(long rank, PrivateCopies::View &view) {
  double now = secondsNow();
  for (long chunk; (chunk = shares.empty() ? claim(now) : claimFromShares(rank)) >= 0;) {
    view.enter(chunk);
    errno = 0;
    body.loop.parcc_chunk(body.inputs, chunks.start(chunk), chunks.start(chunk + 1),
                          parts + chunk * partBytes);
    const int error = errno;
    const double before = std::exchange(now, secondsNow());
    traces[chunk] = {now - before, error, 0};
  }
}

void Sweep::workOnTasks(PrivateCopies::View &view) {
  const List<std::uint32_t> &order = body.tasks->order;
  for (long task = -1; (task = dispatcher->next(task)) >= 0;) {
    Trace trace = {};
    const auto run = [&](long first, long last) {
      errno = 0;
      body.loop.parcc_chunk(body.inputs, first, last, parts + task * partBytes);
      trace = errno != 0 ? Trace{0, errno, 0, first} : trace;
    };
    view.enter(task);
    if (order.size() == 0)
      run(chunks.start(task), chunks.start(task + 1));
    else
      for (const long iteration : std::span(order).subspan(
               chunks.start(task) - chunks.start(0), chunks.start(task + 1) - chunks.start(task)))
        run(iteration, iteration + 1);
    traces[task] = trace;
  }
}

/// Returns or jumps when there is no chunk left, or when one stops. Until a chunk is over, its
/// trace holds the time of its start.
void Sweep::runGuardedChunks(GuardedThread &guarded, PrivateCopies::View &view) {
  double now = secondsNow();
  for (long chunk; (chunk = claim(now)) >= 0;) {
    stopState.transcript->begin(chunk);
    traces[chunk].seconds = now;
    const long first = chunks.start(chunk), last = chunks.start(chunk + 1);
    void *exception = nullptr;
    view.enter(chunk);
    errno = 0;
    if (!guarded.enter(chunk))
      return;
    const Stop::Kind kind = call(body, first, last, parts + chunk * partBytes, exception);
    guarded.leave();
    if (kind != Stop::Kind::None) {
      guarded.stop.kind = kind;
      guarded.stop.exception = exception;
      return;
    }
    traces[chunk].error = errno;
    traces[chunk].floatFlags = fetestexcept(FE_ALL_EXCEPT);
    stopState.transcript->finish(chunk);
    now = secondsNow();
    traces[chunk].seconds = now - traces[chunk].seconds;
  }
}

void Sweep::workGuarded(long rank, PrivateCopies::View &view) {
  GuardedThread &guarded = guardedThreads[rank];
  const FaultStack stack(faultStacks + rank * FaultStack::bytes);
  // A handler starts with the default modes, and a jump out of it keeps them.
  femode_t floatMode;
  fegetmode(&floatMode);
  guarded.attach();
  if (sigsetjmp(guarded.exit, 0) == 0) {
    runGuardedChunks(guarded, view);
  } else {
    fesetmode(&floatMode);
    stack.unblockAgain();
  }
  if (guarded.stop.kind != Stop::Kind::None && guarded.stop.kind != Stop::Kind::IsAbandoned) {
    const long chunk = guarded.lastChunk;
    Trace &trace = traces[chunk];
    trace.error = errno;
    trace.floatFlags = fetestexcept(FE_ALL_EXCEPT);
    trace.seconds = secondsNow() - trace.seconds;
    for (long first = stopState.firstStop; chunk < first;)
      stopState.firstStop.compare_exchange_weak(first, chunk);
    GuardedThread::abandonAfter(chunk, guardedThreads);
  }
  guarded.detach();
}

void Sweep::work(long rank) {
  const locale_t before = uselocale(locale);
  const int ownWideLoops = std::exchange(parcc_wide_loops, wideLoops);
  PrivateCopies::View view(privateCopies, rank);
  if (dispatcher)
    workOnTasks(view);
  else if (guardedThreads.empty())
    workPlainly(rank, view);
  else
    workGuarded(rank, view);
  parcc_wide_loops = ownWideLoops;
  uselocale(before);
}

Effort Sweep::start() {
  std::optional<FaultHandlers> handlers;
  if (body.isGuarded())
    handlers.emplace();
  if (threads > 1)
    return forkAndJoin(
        {[](parcc_team *team, void *self) { static_cast<Sweep *>(self)->work(parcc_rank(team)); },
         this, nullptr, stackBytesOfCaller()},
        threads);
  const double start = secondsNow();
  work(0);
  const double seconds = secondsNow() - start;
  return {1, seconds, seconds};
}

Stop Sweep::takeStop() {
  Stop first = {};
  for (const GuardedThread &guarded : guardedThreads)
    if (guarded.lastChunk == stopState.firstStop)
      first = guarded.stop;
    else if (guarded.stop.kind == Stop::Kind::Throws)
      body.cxx->discard(guarded.stop.exception);
  return first;
}

Swept Sweep::run() {
  int error = errno, floatFlags = fetestexcept(FE_ALL_EXCEPT);
  const long count = chunks.count(), guardedCount = body.isGuarded() ? threads : 0;
  const long logCount = body.isGuarded() ? count : 0;
  const long shareCount = body.isGuarded() || threads == 1 ? 0 : threads;
  Offsets offsets;
  const long partsAt = offsets.add(count, partBytes), tracesAt = offsets.add(count, sizeof(Trace)),
             logsAt = offsets.add(1, Transcript::bytesFor(logCount)),
             guardedAt = offsets.add(guardedCount, sizeof(GuardedThread)),
             sharesAt = offsets.add(shareCount, sizeof(Share)),
             privateCopiesAt = offsets.add(1, privateCopies.bytes()),
             stacksAt = offsets.add(guardedCount, FaultStack::bytes);
  const Scratch scratch(offsets.bytes);
  auto *memory = static_cast<char *>(scratch.data());
  if (!memory || !privateCopies.prepare(memory + privateCopiesAt) ||
      (body.tasks && !dispatcher.emplace(*body.tasks).prepare())) {
    errno = error;
    return {.end = chunks.start(0), .stop = {}, .effort = {}};
  }
  parts = memory + partsAt;
  traces = reinterpret_cast<Trace *>(memory + tracesAt);
  faultStacks = memory + stacksAt;
  guardedThreads = {reinterpret_cast<GuardedThread *>(memory + guardedAt),
                    static_cast<std::size_t>(guardedCount)};
  for (GuardedThread &guarded : guardedThreads)
    std::construct_at(&guarded, stopState);
  shares = {reinterpret_cast<Share *>(memory + sharesAt), static_cast<std::size_t>(shareCount)};
  for (long rank = 0; rank < shareCount; ++rank)
    std::construct_at(&shares[rank], rank * count / threads, (rank + 1) * count / threads);
  Transcript transcript(memory + logsAt, logCount, stopState.firstStop);
  stopState.transcript = &transcript;
  stopState.body = reinterpret_cast<std::uintptr_t>(body.loop.parcc_chunk);
  stopState.mayDropOutput = body.has(PARCC_MAY_STOP);

  Swept swept = {};
  swept.effort = start();
  swept.stop = takeStop();
  const long begun = shares.empty() && !dispatcher ? std::min(claims.load(), count) : count;
  const long done = std::min(stopState.firstStop.load(), begun);
  const bool stops = swept.stop.kind != Stop::Kind::None;
  const long kept = done + (stops && swept.stop.kind != Stop::Kind::Leaves ? 1 : 0);
  swept.end = chunks.start(done);
  swept.seconds = stops && kept == done ? traces[done].seconds : 0;
  for (long errorAt = 0; const Trace &trace : std::span(traces, kept)) {
    swept.seconds += trace.seconds;
    if (trace.error != 0 && trace.errorAt >= errorAt) {
      error = trace.error;
      errorAt = trace.errorAt;
    }
    floatFlags |= trace.floatFlags;
  }
  if (body.isGuarded())
    transcript.close(kept, begun);
  if (stops) {
    feclearexcept(FE_ALL_EXCEPT & ~floatFlags);
    feraiseexcept(floatFlags & ~fetestexcept(FE_ALL_EXCEPT));
  }
  for (long chunk = 0; chunk < done; ++chunk) {
    privateCopies.merge(chunk);
    if (body.loop.parcc_merge)
      body.loop.parcc_merge(body.inputs, parts + chunk * partBytes);
  }
  errno = error;
  return swept;
}

} // namespace

Chunks chunksOf(const Body &body, long first, long trips, long threads, double cycles,
                bool isGuess) {
  const long sums = bytesOfSums(body), state = bytesOfState(body);
  if (body.has(PARCC_SUMS_FLOATS))
    return sums != 0 ? fixedChunksForSums(body.loop, first, trips, sums)
                     : fixedChunks(body.loop, first, trips);
  if (constexpr long smallState = 4096; sums != 0 || state > smallState || hasCursors(body))
    return chunksForSums(first, trips, threads, cycles, sums + state);
  return chunksForTeam(body.loop, first, trips, threads, cycles, isGuess);
}

Swept sweep(const Body &body, const Chunks &chunks, long threads) {
  return Sweep(body, chunks, std::min(threads, chunks.count()), never).run();
}

Swept sweepFor(const Body &body, const Chunks &chunks, double seconds) {
  return Sweep(body, chunks, 1, secondsNow() + seconds).run();
}

Swept sweepInPlace(const Body &body, const Chunks &chunks) {
  alignas(partAlignment) std::array<char, 256> small;
  const bool isSmall = body.loop.parcc_part_bytes <= std::ssize(small);
  PrivateCopies privateCopies(body, 1, chunks.count());
  const long partBytes = isSmall ? 0 : roundUp(body.loop.parcc_part_bytes, linePair);
  const Scratch scratch(partBytes + privateCopies.bytes());
  char *memory = static_cast<char *>(scratch.data());
  void *part = isSmall ? small.data() : memory;
  if (privateCopies.bytes() != 0 && !(memory && privateCopies.prepare(memory + partBytes)))
    part = nullptr;
  PrivateCopies::View view(privateCopies, 0);
  Swept swept = {.end = chunks.start(0), .stop = {}, .effort = {.threads = part ? 1 : 0}};
  GuardedThread *guarded = body.has(PARCC_MAY_STOP) ? GuardedThread::inChunk() : nullptr;
  for (long chunk = 0; part && chunk < chunks.count(); ++chunk) {
    const long last = chunks.start(chunk + 1);
    const std::size_t held = guarded ? guarded->holdOutput() : 0;
    const int error = errno;
    view.enter(chunk);
    swept.stop.exception = nullptr;
    swept.stop.kind = call(body, swept.end, last, part, swept.stop.exception);
    if (guarded)
      guarded->releaseOutput(held, swept.stop.kind == Stop::Kind::Leaves);
    if (swept.stop.kind == Stop::Kind::Leaves)
      errno = error;
    if (swept.stop.kind != Stop::Kind::None)
      break;
    privateCopies.merge(chunk);
    if (body.loop.parcc_merge)
      body.loop.parcc_merge(body.inputs, part);
    swept.end = last;
  }
  return swept;
}

} // namespace parcc::runtime
