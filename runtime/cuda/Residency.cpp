#include "Residency.h"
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

} // namespace

Residency *Residency::current() { return ofThread; }

Residency *Residency::open(const Device &device) {
  if (!ofThread && (ofThread = static_cast<Residency *>(std::malloc(sizeof(Residency)))))
    std::construct_at(ofThread, device);
  return ofThread;
}

void Residency::closeIfEmpty() {
  if (ofThread && ofThread->staging.bytesCopied != 0)
    recordCopies(*ofThread->latestNest, std::exchange(ofThread->staging.bytesCopied, 0));
  if (ofThread && ofThread->directory.isEmpty()) {
    ofThread->discard(Range::everything());
    std::destroy_at(ofThread);
    std::free(std::exchange(ofThread, nullptr));
  }
  parcc_scope.parcc_holds = ofThread != nullptr;
}

Error Residency::load(std::span<const Use> uses) {
  misses = 0;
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
      directory.forEachHole(use.range, [&](Range hole) {
        const Entry entry{.range = hole, .isDoubtful = use.has(PARCC_IS_ESTIMATE)};
        if (use.has(PARCC_HAS_GAPS) && !use.has(PARCC_IS_ROW) && !entry.isDoubtful &&
            hasUnreadablePage(hole.data(), hole.size()))
          error = unreadableFootprint;
        else if (!missing.add(entry))
          error = noHostMemory;
        directory.set(entry);
      });
  return error ? error : upload(missing);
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

/// How many of the first pieces can travel as one.
std::size_t Residency::countPacked(std::span<const Entry> pieces, bool overwritesGaps) const {
  const Range mirror = mirrors.of(pieces.front().range.begin).range;
  std::size_t count = 1;
  for (; count < pieces.size(); ++count) {
    const Range gap = {pieces[count - 1].range.end, pieces[count].range.begin};
    if (gap.size() > widestGapInTransfer || !mirror.holds(pieces[count].range) ||
        pieces[count].state != pieces.front().state ||
        (overwritesGaps && !directory.firstIn(gap).range.isEmpty()))
      break;
  }
  return count;
}

Error Residency::upload(const List<Entry> &pieces) {
  for (std::span<const Entry> rest = pieces; !rest.empty();) {
    const std::size_t count = countPacked(rest, true);
    if (const Error error = staging.upload(addressOf(rest.front().range.begin), rest.first(count)))
      return error;
    rest = rest.subspan(count);
  }
  return nullptr;
}

Error Residency::beginStores(std::span<const Use> uses) {
  List<Entry> shared;
  Error error = nullptr;
  for (const Use &use : uses) {
    if (!use.isWritten() || !use.mayHaveGaps())
      continue;
    const auto storeBytes = static_cast<std::uint8_t>(use.flags / PARCC_STORE_BYTES);
    directory.forEach(use.range, [&](Entry entry) {
      if (entry.state == State::Changed && storeBytes < entry.storeBytes) {
        entry.storeBytes = storeBytes;
        directory.set(entry);
      } else if (entry.state == State::Shared) {
        error = shared.add({entry.range, State::Changed, storeBytes, entry.isDoubtful})
                    ? error
                    : noHostMemory;
      }
    });
  }
  for (std::span<const Entry> rest = shared; !rest.empty() && !error;) {
    const std::span<const Entry> group = rest.first(countPacked(rest, true));
    const Range hull = group.front().range.hull(group.back().range);
    Mirror &mirror = mirrors.of(hull.begin);
    if ((error = mirrors.addShadow(mirror)) ||
        (error = device.transfers.copy_within_(mirror.shadowAt(hull.begin), mirror.at(hull.begin),
                                               hull.size())))
      break;
    for (Entry entry : group) {
      // Two uses may overlap.
      directory.forEach(entry.range, [&](const Entry &old) {
        entry.storeBytes =
            old.isDirty() ? std::min(entry.storeBytes, old.storeBytes) : entry.storeBytes;
      });
      directory.set(entry);
    }
    rest = rest.subspan(group.size());
  }
  return error;
}

void Residency::endStores(std::span<const Use> uses) {
  for (const Use &use : uses)
    if (use.isWritten()) {
      memos.forget(use.range);
      if (!use.mayHaveGaps())
        directory.set({use.range, State::Overwritten});
    }
}

void Residency::fetch(Range range) {
  List<Entry> dirty;
  directory.forEach(range, [&](Entry entry) {
    for (const Address end = entry.range.end; entry.isDirty() && entry.range.begin < end;
         entry.range.begin = entry.range.end) {
      entry.range.end = std::min(end, mirrors.of(entry.range.begin).range.end);
      if (!dirty.add(entry))
        stopForLostData(noHostMemory);
    }
  });
  for (std::span<const Entry> rest = dirty; !rest.empty();) {
    const bool isChanged = rest.front().state == State::Changed;
    const std::span<const Entry> group = rest.first(isChanged ? countPacked(rest, false) : 1);
    const Address first = group.front().range.begin;
    const Mirror &mirror = mirrors.of(first);
    staging.download(mirror.at(first), isChanged ? mirror.shadowAt(first) : nullptr, group);
    rest = rest.subspan(group.size());
  }
  for (const Entry &entry : dirty)
    directory.set({.range = entry.range, .isDoubtful = entry.isDoubtful});
}

void Residency::discard(Range range) {
  directory.erase(range);
  memos.forget(range);
  mirrors.releaseUnused(range, directory);
}

void Residency::settle(Range range) {
  fetch(range);
  discard(range);
}

void Residency::release(Range range) {
  discard(range);
  const auto ended = std::ranges::remove_if(
      claims, [&](const Claim &claim) { return claim.range.overlaps(range); });
  claims.truncate(claims.size() - ended.size());
}

Range Residency::withNeighbours(Range range) {
  // Each miss doubles the window, so a scan of an array takes few transfers.
  constexpr std::size_t firstWindow = 256, mostDoublings = 16;
  const std::size_t window = firstWindow << std::min<std::size_t>(misses++, mostDoublings);
  const Range around = directory.firstIn(range.roundedTo(window)).range;
  return around.overlaps(range)
             ? around.hull(range)
             : directory.firstIn({range.begin, range.roundedTo(window).end}).range.hull(range);
}

} // namespace parcc::runtime
