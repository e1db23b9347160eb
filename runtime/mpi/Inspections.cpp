#include "Inspections.h"
#include "Network.h"

namespace parcc::runtime::mpi {
namespace {

/// Every rank gets every rank's reads, so scattered ones are joined. A gap holds no whole page.
ByteSet coarsened(ByteSet reads) {
  constexpr std::size_t mostRanges = 4096, widestGap = 4095;
  for (std::size_t gap = 15; gap <= widestGap && reads.count() > mostRanges; gap = (2 * gap) + 1)
    reads = reads.bridged(gap);
  return reads;
}

/// Brings each rank the indices that its boxes are known to read.
class IndexStep final : public Step {
public:
  IndexStep(const Callback &footprint, const Arrays &arrays, const Partition &partition,
            const Vector<ByteSet> &found, const ByteSet &indices)
      : footprint(footprint), arrays(arrays), partition(partition), found(found), indices(indices) {
  }

  ByteSet common() const override { return commonReadsOf(footprint, arrays) & indices; }
  Footprint of(int rank, const ByteSet &within) const override {
    const ByteSet wanted = indices & within;
    return {footprintOf(footprint, arrays, partition.boxesOf(rank, 0), wanted).reads |
                (found[rank] & wanted),
            {}};
  }

private:
  const Callback &footprint;
  const Arrays &arrays;
  const Partition &partition;
  const Vector<ByteSet> &found;
  const ByteSet &indices;
};

ByteSet indicesOf(const Inspector &inspector, const Arrays &arrays) {
  ByteSet bytes;
  for (long array = 0; inspector.indices >> array != 0; ++array)
    if ((inspector.indices >> array & 1) != 0)
      bytes = bytes | arrays.all[array].bytes;
  return bytes;
}

ByteSet readsOf(const Inspector &inspector, const Arrays &arrays, std::span<const Box> boxes) {
  const ByteSet reads = footprintOf(inspector.callback, arrays, boxes, Range::everything()).reads;
  ByteSet joined;
  for (const Array &array : arrays.all)
    joined = joined | (coarsened(reads & array.bytes) & array.bytes);
  return joined;
}

} // namespace

const Inspections::Inspection &Inspections::inspect(std::span<const Inspector> inspectors,
                                                    const Callback &footprint, const Arrays &arrays,
                                                    const Partition &partition) {
  constexpr std::size_t mostKnown = 64;
  Words key = {arrays.serial};
  for (const Inspector &inspector : inspectors)
    inspector.callback.identify(key);
  partition.identify(key);
  if (const auto found = known.find(key); found != known.end())
    return found->second;
  if (known.size() == mostKnown)
    known.clear();
  const int own = network().rank, ranks = network().size;
  Inspection inspection{++serial, {}, Vector<ByteSet>(ranks)};
  for (const Inspector &inspector : inspectors) {
    const ByteSet indices = indicesOf(inspector, arrays);
    inspection.indices = inspection.indices | indices;
    if (inspector.isOnRoot)
      coherence().fetch(indices);
    else
      coherence().bring(IndexStep(footprint, arrays, partition, inspection.reads, indices));
    Writer out;
    for (int rank = 0; rank < ranks; ++rank)
      if (own == (inspector.isOnRoot ? 0 : rank))
        out.putSet(readsOf(inspector, arrays, partition.boxesOf(rank, 0)));
    const Bytes all = network().gatherOnAll(out.bytes);
    Reader in{all.data()};
    for (ByteSet &reads : inspection.reads)
      reads = reads | in.takeSet();
  }
  return known[std::move(key)] = std::move(inspection);
}

void Inspections::forget(const ByteSet &changed) {
  std::erase_if(known, [&](const auto &each) { return each.second.indices.overlaps(changed); });
}

} // namespace parcc::runtime::mpi
