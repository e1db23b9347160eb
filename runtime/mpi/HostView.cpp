#include "HostView.h"
#include "Choice.h"
#include "Commands.h"
#include "Job.h"
#include "Network.h"
#include "common/LeastWatched.h"
#include "threads/Environment.h"
#include "threads/Readable.h"
#include "threads/Stack.h"

namespace parcc::runtime::mpi {
namespace {

ByteSet staleOf(const ByteSet &bytes) { return bytes - coherence().holdings().valid; }

/// Whether the host's writes to all of the array are sure to be reported.
bool mayKeep(const Array &array) {
  if (array.has(PARCC_MAY_BE_FOREIGN | PARCC_IS_TEMPORARY))
    return false;
  if (array.bytes.isEmpty())
    return true;
  // The last row of an estimate's box is touched, so at least half of the box is in the object.
  const Range hull = array.bytes.begin()->hull(*std::prev(array.bytes.end()));
  return (hull.size() >= 4 * leastWatchedBytes && !array.has(PARCC_MAY_BE_SMALLER)) ||
         !mayHoldVariables(hull.begin, hull.end);
}

} // namespace

void HostView::beforeNest(const Arrays &arrays) {
  makeCurrent(this);
  applyDropped();
  // Every range that the ranks hold slows the planning of each step, so small ones do not pile up.
  constexpr std::size_t manyRanges = 128, smallBytes = 4096;
  for (const Array &array : arrays.all)
    if (shared.count() > manyRanges && array.bytes.bytes() < smallBytes &&
        !shared.overlaps(array.bytes))
      passing = passing | array.bytes;
  for (const Array &array : arrays.all) {
    shared = shared | array.bytes;
    if (array.has(PARCC_IS_WRITTEN) && !array.bytes.isEmpty())
      memos.forget(array.bytes.begin()->hull(*std::prev(array.bytes.end())));
  }
  hasFlags = true;
  readahead = {};
  misses = {};
  guards = 0;
  secondsFetching = secondsRefusing = 0;
}

void HostView::afterNest(const Arrays &arrays) {
  discard(arrays.bytesWith(PARCC_IS_TEMPORARY));
  ByteSet leaving = std::exchange(passing, {});
  if (parcc_scope.parcc_mode == PARCC_CLOSED)
    leaving = shared;
  for (const Array &array : arrays.all)
    if (parcc_scope.parcc_mode != PARCC_OPENED || !mayKeep(array))
      leaving = leaving | array.bytes;
  fetch(leaving);
  discard(leaving);
  applyDropped();
  finishCall();
}

std::size_t HostView::countStale(const ByteSet &bytes) {
  applyDropped();
  std::size_t count = bytes.bytes();
  for (const Range range : bytes)
    for (const Range valid : coherence().holdings().valid.around(range))
      count -= (range & valid).size();
  return count;
}

bool HostView::isReadable(const ByteSet &bytes) {
  applyDropped();
  const auto isUnreadable = [](Range range) {
    return hasUnreadablePage(range.data(), range.size());
  };
  if (std::ranges::any_of(bytes - readable, isUnreadable))
    return false;
  readable = readable | (bytes & shared);
  return true;
}

void HostView::noteRefusal(double seconds) {
  choice().book(-seconds);
  if (shared.isEmpty() || (secondsRefusing += seconds) < secondsToMove(shared.bytes()))
    return;
  settle(Range::everything());
  finishCall();
}

bool HostView::holds(Range range, bool onlyNewer) {
  applyDropped();
  const std::span valid = coherence().holdings().valid.around(range);
  return onlyNewer ? !range.isEmpty() && (valid.empty() || !valid.front().holds(range))
                   : shared.overlaps(range);
}

void HostView::fetch(const ByteSet &bytes) {
  if (staleOf(bytes).isEmpty())
    return;
  applyDropped();
  const ByteSet stale = staleOf(bytes);
  if (stale.isEmpty())
    return;
  const double start = secondsNow();
  // Once many small fetches have taken as long as one of everything would, that follows.
  const ByteSet all = secondsFetching > 0 ? staleOf(shared) : stale;
  const bool takesAll =
      secondsFetching > secondsToMove(all.bytes()) + 64 * network().latency + 1e-3;
  const Commanding commanding;
  commandFetch(takesAll ? all : stale);
  const double seconds = secondsNow() - start;
  secondsFetching += seconds;
  choice().book(-seconds);
}

/// A container of rows is freed one row at a time, so discards are applied together.
void HostView::discard(const ByteSet &bytes) {
  for (const Range range : bytes)
    if (shared.overlaps(range)) {
      dropped.push_back(range);
      memos.forget(range);
    }
}

void HostView::applyDropped() {
  if (dropped.empty())
    return;
  const ByteSet bytes = ByteSet::of(std::exchange(dropped, {})) & shared;
  shared = shared - bytes;
  readable = readable - bytes;
  commandDiscard(bytes);
}

Rows HostView::withNeighbours(Range element) {
  return readahead.around(element, shared.around(element).front(), misses);
}

bool HostView::areGuardsTooCostly() {
  constexpr std::size_t bytesPerGuard = 16, guardsPerTest = 1 << 16;
  ++guards;
  return guards % guardsPerTest == 0 && guards * bytesPerGuard > shared.bytes();
}

void HostView::finishCall() {
  if (dropped.size() >= shared.count() ||
      (!dropped.empty() && dropped.back() == Range::everything()))
    applyDropped();
  if (!shared.isEmpty())
    return;
  if (std::exchange(hasFlags, false) && mayCommand()) {
    const Commanding commanding;
    commandCollectFlags();
  }
  makeCurrent(nullptr);
}

} // namespace parcc::runtime::mpi
