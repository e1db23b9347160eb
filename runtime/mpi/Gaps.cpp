#include "Gaps.h"
#include "Network.h"

namespace parcc::runtime::mpi {
namespace {

/// Of a rank's footprint. Fewer are planned within a few milliseconds.
constexpr double leastRuns = 1 << 14;

/// The gaps between one rank's stores may be another's stores.
bool collides(const Callback &footprint, const Arrays &arrays, const Partition &partition) {
  const auto writesOf = [&](int rank, const ByteSet &within) {
    return footprintOf(footprint, arrays, partition.boxesOf(rank, 0), within).writes;
  };
  const ByteSet own = writesOf(network().rank, Range::everything());
  int collides = 0;
  for (int rank = 0; rank < network().rank && !collides; ++rank)
    collides = !writesOf(rank, own).isEmpty();
  MPI_Allreduce(MPI_IN_PLACE, &collides, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
  return collides != 0;
}

} // namespace

Gaps GapChoices::choose(Callback footprint, const Arrays &arrays, const Partition &partition,
                        const Box &whole, double work) {
  constexpr std::size_t mostKnown = 256;
  const double least = leastRuns * network().size;
  if (work < least)
    return Gaps::Kept;
  Words key = {arrays.serial};
  footprint.identify(key);
  partition.identify(key);
  if (const auto found = known.find(key); found != known.end())
    return found->second;
  if (known.size() == mostKnown)
    known.clear();
  Gaps &gaps = known[std::move(key)];
  if (countNarrowGaps(footprint, arrays, whole) < least)
    return gaps = Gaps::Kept;
  footprint.gaps = Gaps::Owned;
  const bool mayOwn =
      arrays.mayOwnGaps && partition.countSteps() == 1 && !collides(footprint, arrays, partition);
  return gaps = mayOwn ? Gaps::Owned : Gaps::Read;
}

} // namespace parcc::runtime::mpi
