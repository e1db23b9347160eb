#include "Residency.h"
#include "Choice.h"
#include "common/LeastWatched.h"
#include "threads/Profile.h"
#include "threads/Readable.h"
#include "threads/Stack.h"
#include <memory>

namespace parcc::runtime {
namespace {

using State = Entry::State;

/// Rows that are no further apart share a mirror, and a transfer.
constexpr std::size_t widestGapInMirror = 64 << 10, widestGapInTransfer = 256;

/// A nest that runs on one small block after another would otherwise keep them all.
constexpr std::size_t mostMirrors = 4096;

thread_local constinit Residency *ofThread = nullptr;

/// A test costs a system call, and a little more for each page. So only close pieces share one.
bool areReadable(std::span<const Entry> pieces) {
  while (!pieces.empty()) {
    Range run = pieces.front().range;
    for (; !pieces.empty() && pieces.front().range.begin <= run.end + widestGapInMirror;
         pieces = pieces.subspan(1))
      run.end = pieces.front().range.end;
    if (hasUnreadablePage(run.data(), run.size()))
      return false;
  }
  return true;
}

} // namespace

Residency *Residency::current() { return ofThread; }

Residency *Residency::open(const Device &device) {
  if (!ofThread && (ofThread = static_cast<Residency *>(std::malloc(sizeof(Residency)))))
    makeCurrent(std::construct_at(ofThread, device));
  return ofThread;
}

void Residency::closeIfEmpty() {
  if (ofThread && ofThread->staging.bytesCopied != 0)
    recordCopies(*ofThread->latestNest, std::exchange(ofThread->staging.bytesCopied, 0));
  if (ofThread && ofThread->directory.isEmpty()) {
    ofThread->discard(Range::everything());
    std::destroy_at(ofThread);
    std::free(std::exchange(ofThread, nullptr));
    makeCurrent(nullptr);
  }
}

Error Residency::load(std::span<const Use> uses) {
  readahead = {};
  guards = 0;
  if (const Error error = staging.open())
    return error;
  if (mirrors.count() > mostMirrors)
    settle(Range::everything());
  for (const Use &use : uses)
    distrust(use);
  Error error = reserve(uses);
  List<Entry> missing;
  for (const Use &use : uses)
    if (use.needsOldValues() && !error)
      error = findMissing(use, missing);
  return error ? error : inBatches(missing, true, [&](const Batch &batch) {
    return staging.upload(addressOf(batch.hull().begin), batch);
  });
}

/// It lists them in the directory too, so that a use which overlaps this one leaves them out.
Error Residency::findMissing(const Use &use, List<Entry> &missing) {
  const std::size_t known = missing.size();
  const bool isDoubtful = use.has(PARCC_IS_ESTIMATE);
  Error error = nullptr;
  directory.forEachHole(use.rows, [&](Range hole) {
    error = missing.add({.range = hole, .isDoubtful = isDoubtful}) ? error : noHostMemory;
  });
  const std::span holes(missing.begin() + known, missing.end());
  if (error)
    return error;
  if (use.has(PARCC_HAS_GAPS) && !use.has(PARCC_IS_ROW) && !isDoubtful && !areReadable(holes))
    return unreadableFootprint;
  directory.setAll(holes);
  return nullptr;
}

Residency::Claim *Residency::claimOf(Address base) const {
  Claim *claim = std::ranges::lower_bound(claims, base, {}, &Claim::base);
  return claim == claims.end() || claim->base != base ? nullptr : claim;
}

/// The doubtful bytes that another object's estimate has brought may since have changed unseen.
void Residency::distrust(const Use &use) {
  Claim *claim = claimOf(use.base);
  const Range trusted = claim ? claim->range & use.range : Range();
  const Range parts[] = {trusted.isEmpty() ? use.range : Range{use.range.begin, trusted.begin},
                         trusted.isEmpty() ? Range() : Range{trusted.end, use.range.end}};
  for (const Range part : parts)
    directory.forEach(part, [&](const Entry &entry) {
      if (entry.isDoubtful) {
        fetch(entry.range);
        directory.erase(entry.range);
      }
    });
  if (!use.has(PARCC_IS_ESTIMATE) || !mayKeep(use))
    return;
  const Claim first{use.base, use.range};
  if (claim)
    claim->range = trusted.isEmpty() ? use.range : claim->range.hull(use.range);
  else
    claims.splice(std::ranges::lower_bound(claims, use.base, {}, &Claim::base) - claims.begin(), 0,
                  {&first, 1});
}

bool Residency::mayKeep(const Use &use) {
  // The last row of an estimate's box is touched, so at least half of the box is in the object.
  const std::size_t least = use.has(PARCC_IS_ESTIMATE) ? 4 * leastWatchedBytes : leastWatchedBytes;
  const Claim *claim = claimOf(use.base);
  return (use.range.size() >= least && !use.has(PARCC_IS_GUESS)) ||
         (claim && claim->range == use.range) || !mayHoldVariables(use.range.begin, use.range.end);
}

Error Residency::reserve(std::span<const Use> uses) {
  while (!uses.empty()) {
    const Use &first = uses.front();
    Range cluster = first.range;
    for (uses = uses.subspan(1); !uses.empty(); uses = uses.subspan(1)) {
      const bool areRows = first.has(PARCC_IS_ROW) && uses.front().has(PARCC_IS_ROW);
      if (uses.front().range.begin >= cluster.end + (areRows ? widestGapInMirror : 0))
        break;
      cluster = cluster.hull(uses.front().range);
    }
    if (const Error error = mirrors.reserve(cluster, first.base, directory))
      return error;
  }
  return nullptr;
}

Batch Residency::firstBatchOf(std::span<const Entry> pieces, bool overwritesGaps) const {
  const Entry &first = pieces.front();
  const Range mirror = mirrors.of(first.range.begin).range;
  const auto takeWhile = [&](auto fits) {
    std::size_t count = 1;
    while (count < pieces.size() && mirror.holds(pieces[count].range) &&
           pieces[count].state == first.state &&
           pieces[count - 1].range.end <= pieces[count].range.begin &&
           fits(count, Range{pieces[count - 1].range.end, pieces[count].range.begin}))
      ++count;
    return pieces.first(count);
  };
  const std::size_t width = first.range.size();
  const std::span rows = takeWhile([&](std::size_t index, Range gap) {
    return pieces[index].range.size() == width && (index + 1) * width <= chunkBytes &&
           gap.size() == pieces[1].range.begin - first.range.end &&
           (gap.size() > widestGapInTransfer || Rows::areApart(width, width + gap.size()));
  });
  if (rows.size() > 1)
    return {rows, true};
  return {takeWhile([&](std::size_t, Range gap) {
    return gap.size() <= widestGapInTransfer &&
           (overwritesGaps ? directory.bytesIn(gap, false) == 0 : first.state == State::Changed);
  })};
}

template <class Copy>
Error Residency::inBatches(std::span<const Entry> pieces, bool overwritesGaps, Copy copy) const {
  while (!pieces.empty()) {
    const Batch batch = firstBatchOf(pieces, overwritesGaps);
    if (const Error error = copy(batch))
      return error;
    pieces = pieces.subspan(batch.pieces.size());
  }
  return nullptr;
}

Error Residency::copyToShadow(const Batch &batch) {
  const Range hull = batch.hull();
  Mirror &mirror = mirrors.of(hull.begin);
  if (const Error error = mirrors.addShadow(mirror))
    return error;
  char *const to = mirror.shadowAt(hull.begin), *const from = mirror.at(hull.begin);
  return batch.isStrided
             ? device.transfers.copy_rows_(to, batch.pitch(), from, nullptr, batch.pitch(),
                                           batch.width(), batch.pieces.size())
             : device.transfers.copy_within_(to, from, hull.size());
}

Error Residency::beginStores(std::span<const Use> uses) {
  // Visits what the uses may change in part, with the size of their smallest store.
  const auto forEachStored = [&](auto visit) {
    for (const Use &use : uses)
      if (use.isWritten() && use.mayHaveGaps())
        directory.forEach(use.rows, [&](const Entry &entry) {
          visit(entry, static_cast<std::uint8_t>(use.flags / PARCC_STORE_BYTES));
        });
  };
  List<Entry> shared;
  Error error = nullptr;
  forEachStored([&](const Entry &entry, std::uint8_t storeBytes) {
    if (entry.state == State::Shared &&
        !shared.add({entry.range, State::Changed, storeBytes, entry.isDoubtful}))
      error = noHostMemory;
  });
  if (error || (error = inBatches(shared, true, [&](auto &batch) { return copyToShadow(batch); })))
    return error;
  directory.setAll(shared);
  forEachStored([&](Entry entry, std::uint8_t storeBytes) {
    if (entry.state == State::Changed && storeBytes < std::exchange(entry.storeBytes, storeBytes))
      directory.set(entry);
  });
  return nullptr;
}

void Residency::endStores(std::span<const Use> uses) {
  for (const Use &use : uses)
    if (use.isWritten()) {
      memos.forget(use.range);
      if (!use.mayHaveGaps())
        directory.set({use.range, State::Overwritten});
    }
}

void Residency::fetch(const Rows &rows) {
  if (directory.bytesIn(rows, true) == 0)
    return;
  List<Entry> dirty;
  directory.forEach(rows, [&](Entry entry) {
    for (const Address end = entry.range.end; entry.isDirty() && entry.range.begin < end;
         entry.range.begin = entry.range.end) {
      entry.range.end = std::min(end, mirrors.of(entry.range.begin).range.end);
      if (!dirty.add(entry))
        stopForLostData(noHostMemory);
    }
  });
  inBatches(dirty, false, [&](const Batch &batch) {
    const Entry &first = batch.pieces.front();
    const Address at = first.range.begin;
    const Mirror &mirror = mirrors.of(at);
    staging.download(mirror.at(at), first.state == State::Changed ? mirror.shadowAt(at) : nullptr,
                     batch);
    return Error();
  });
  for (Entry &entry : dirty)
    entry = {.range = entry.range, .isDoubtful = entry.isDoubtful};
  directory.setAll(dirty);
}

void Residency::discard(const Rows &rows) {
  directory.erase(rows);
  memos.forget(rows.hull);
  mirrors.releaseUnused(rows.hull, directory);
}

void Residency::charge(const Rows &rows, bool onlyNewer) {
  chargeForTraffic(directory.bytesIn(rows, onlyNewer));
}

/// It does so if only the device has the source.
bool Residency::copy(Range to, Range from) {
  Use uses[] = {{from, from.begin, PARCC_COPY_IN}, {to, to.begin, PARCC_COPY_OUT}};
  if (parcc_scope.parcc_mode != PARCC_OPENED || to.overlaps(from) ||
      directory.bytesIn(from, true) <= from.size() / 2 || !mayKeep(uses[0]) || !mayKeep(uses[1]))
    return false;
  std::ranges::sort(uses, {}, [](const Use &use) { return use.range.begin; });
  if (load(uses) ||
      device.transfers.copy_within_(addressOf(to.begin), addressOf(from.begin), from.size())) {
    settle(Range::everything());
    return false;
  }
  endStores(uses);
  return true;
}

void Residency::release(Range range) {
  discard(range);
  const auto ended = std::ranges::remove_if(
      claims, [&](const Claim &claim) { return claim.range.overlaps(range); });
  claims.truncate(claims.size() - ended.size());
}

Rows Residency::withNeighbours(Range element) {
  Mirror &mirror = mirrors.of(directory.firstIn(element).range.begin);
  return readahead.around(element, mirror.range, mirror.misses);
}

bool Residency::areGuardsTooCostly() {
  // A guard takes as long as copying some 100 bytes. Most of the host's loops do much besides.
  constexpr std::size_t bytesPerGuard = 16, guardsPerTest = 1 << 16;
  ++guards;
  return guards % guardsPerTest == 0 &&
         guards * bytesPerGuard > directory.bytesIn(Range::everything(), false);
}

} // namespace parcc::runtime
