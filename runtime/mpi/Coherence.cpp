#include "Coherence.h"
#include "Network.h"
#include "Storage.h"

namespace parcc::runtime::mpi {
namespace {

class RootStep final : public Step {
public:
  explicit RootStep(const Footprint &footprint) : footprint(footprint) {}
  Footprint of(int rank, const ByteSet &) const override {
    return rank == 0 ? footprint : Footprint();
  }

private:
  const Footprint &footprint;
};

/// A block that moves to another rank leaves its pages behind.
void releaseLost(const Holdings &before, const Holdings &after) {
  constexpr std::size_t leastBytes = 256 << 10;
  const ByteSet lost = before.valid - after.valid;
  if (lost.bytes() >= leastBytes)
    for (const Range gap : ByteSet(Range::everything()) - after.valid)
      if (lost.overlaps(gap))
        storage().release(gap);
}

} // namespace

std::size_t Holdings::countRanges() const {
  std::size_t count = valid.count() + owned.count() + everywhere.count();
  for (const auto &[rank, bytes] : given)
    count += bytes.count() + 1;
  return count;
}

Transition planTransition(const Holdings &before, const Step &step, int rank, int ranks) {
  Transition transition;
  Holdings after = before;
  const ByteSet common = step.common() - before.everywhere;
  for (const ByteSet &round : common.split(mostMessageBytes))
    transition.contributions.push_back(round & before.owned);
  after.everywhere = after.everywhere | common;
  after.valid = after.valid | common;

  const Footprint own = step.of(rank, Range::everything());
  transition.missing = own.reads - after.valid;
  transition.missingBytes = transition.missing.bytes();
  after.valid = after.valid | transition.missing | own.writes;

  Vector<Range> foreignWrites;
  Map<int, ByteSet> repeated;
  for (int distance = 1; distance < ranks; ++distance) {
    const int other = (rank + distance) % ranks;
    const Footprint theirs = step.of(other, after.valid);
    foreignWrites.insert(foreignWrites.end(), theirs.writes.begin(), theirs.writes.end());
    if (ByteSet bytes = theirs.repeats & own.writes; !bytes.isEmpty())
      repeated[other] = std::move(bytes);
    const ByteSet wanted = (theirs.reads & before.owned) - after.everywhere;
    if (wanted.isEmpty())
      continue;
    ByteSet &given = after.given[other];
    const ByteSet lacking = wanted - given;
    transition.sentBytes += lacking.bytes();
    for (ByteSet &part : lacking.split(mostMessageBytes))
      transition.parcels.push_back({other, std::move(part)});
    given = given | wanted;
  }

  const ByteSet foreign = ByteSet::of(std::move(foreignWrites)), written = foreign | own.writes;
  if (foreign.overlaps(own.writes))
    fail("would write what another rank writes; this is a bug in parcc");
  after.valid = (after.valid - foreign) | own.repeats;
  after.owned = (after.owned | own.writes) - foreign;
  after.everywhere = after.everywhere - written;
  for (auto &[other, given] : after.given)
    given = given - written;
  for (const auto &[other, bytes] : repeated)
    after.given[other] = after.given[other] | bytes;
  std::erase_if(after.given, [](const auto &each) { return each.second.isEmpty(); });
  transition.after = share(std::move(after));
  return transition;
}

Exchange::Exchange(const Transition &transition)
    : transition(transition), tag(network().nextTag()) {
  for (const ByteSet &contribution : transition.contributions) {
    Writer own;
    if (!contribution.isEmpty())
      storage().pack(contribution, own);
    const Bytes all = network().gatherOnAll(own.bytes);
    for (Reader in{all.data()}; in.next != all.data() + all.size();)
      storage().unpack(in);
  }
  sendSome();
}

void Exchange::sendSome() {
  constexpr std::size_t mostInFlight = 4 * mostMessageBytes;
  for (std::size_t inFlight = network().advanceSends();
       !hasPackedAll() && inFlight < mostInFlight;) {
    const Transition::Parcel &parcel = transition.parcels[packed++];
    Writer out;
    storage().pack(parcel.bytes, out);
    inFlight += out.bytes.size();
    network().send(parcel.to, tag, std::move(out.bytes));
  }
}

void Exchange::finish() {
  Backoff backoff;
  for (std::size_t received = 0; received < transition.missingBytes || !hasPackedAll();) {
    const std::size_t packedBefore = packed;
    sendSome();
    const std::optional<Bytes> message = network().tryToReceive(MPI_ANY_SOURCE, tag);
    if (message) {
      Reader in{message->data()};
      received += storage().unpack(in);
    }
    if (message || packed != packedBefore)
      backoff = {};
    else
      backoff.pause();
  }
  network().finishSends();
}

Coherence::Coherence() {
  const ByteSet all = network().rank == 0 ? Range::everything() : ByteSet();
  current = share(Holdings{all, all, {}, {}});
}

std::shared_ptr<const Transition> Coherence::plan(Words key, const Step &step) {
  // Room for a cycle of so many holdings, and for many more if they are small.
  constexpr std::size_t leastHoldings = 32, leastRanges = 1 << 17, rangesPerEntry = 64;
  key.push_back(reinterpret_cast<long>(current.get()));
  const auto found = transitions.find(key);
  isNew = found == transitions.end();
  if (!isNew)
    return found->second;
  if (rangesKept > std::max(leastRanges, leastHoldings * current->countRanges())) {
    transitions.clear();
    known.clear();
    rangesKept = 0;
  }
  // The key has its address, so it must last.
  if (std::ranges::count(known, current) == 0)
    known.push_back(current);
  Transition transition = planTransition(*current, step, network().rank, network().size);
  const auto same =
      std::ranges::find_if(known, [&](const auto &each) { return *each == *transition.after; });
  if (same != known.end())
    transition.after = *same;
  else
    rangesKept += known.emplace_back(transition.after)->countRanges();
  rangesKept += rangesPerEntry + key.size() + transition.missing.count();
  for (const Transition::Parcel &parcel : transition.parcels)
    rangesKept += parcel.bytes.count();
  return transitions[std::move(key)] = share(std::move(transition));
}

void Coherence::commit(const Transition &transition) {
  if (isNew && network().rank != 0)
    releaseLost(*current, *transition.after);
  current = transition.after;
}

void Coherence::runOnRoot(const Footprint &footprint) {
  Words key = {0, static_cast<long>(footprint.reads.count())};
  for (const ByteSet *set : {&footprint.reads, &footprint.writes})
    for (const Range range : *set)
      key.insert(key.end(), {static_cast<long>(range.begin), static_cast<long>(range.end)});
  const std::shared_ptr<const Transition> transition = plan(std::move(key), RootStep(footprint));
  if (!footprint.reads.isEmpty())
    Exchange(*transition).finish();
  commit(*transition);
}

void Coherence::bring(const Step &step) {
  const Transition transition = planTransition(*current, step, network().rank, network().size);
  Exchange(transition).finish();
  if (*transition.after != *current)
    current = transition.after;
}

void Coherence::fetch(const ByteSet &bytes) { runOnRoot({bytes, {}}); }
void Coherence::discard(const ByteSet &bytes) { runOnRoot({{}, bytes}); }

} // namespace parcc::runtime::mpi
