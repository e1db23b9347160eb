// A phase is an exchange, and then each rank's boxes. Where a block lacks only a halo, its interior
// runs while that is on its way. A long run that turns out slower than rank 0 would be is left to
// rank 0, and the others then have no boxes.
#include "Run.h"
#include "Choice.h"
#include "Costs.h"
#include "DeepHalos.h"
#include "Gaps.h"
#include "Inspections.h"
#include "Network.h"
#include "threads/Environment.h"
#include "threads/Pool.h"
#include "threads/Scratch.h"
#include <bit>

namespace parcc::runtime::mpi {
namespace {

/// Of a halo around which a block is split.
constexpr long deepestHalo = 4;

class PhaseStep final : public Step {
public:
  PhaseStep(const Callback &footprint, const Arrays &arrays, const Partition &partition, long step,
            long margin, const Inspections::Inspection *inspection)
      : footprint(footprint), arrays(arrays), partition(partition), step(step), margin(margin),
        inspection(inspection) {}

  ByteSet common() const override { return commonReadsOf(footprint, arrays); }
  Footprint of(int rank, const ByteSet &within) const override {
    const Vector<Box> boxes = partition.boxesOf(rank, step);
    Footprint own = footprintOf(footprint, arrays, boxes, within);
    if (margin > 0) {
      const Footprint wide =
          footprintOf(footprint, arrays, partition.widened(boxes, margin), within);
      own.reads = wide.reads;
      own.repeats = wide.writes - own.writes;
    }
    if (inspection)
      own.reads = own.reads | inspection->reads[rank];
    return own;
  }

private:
  const Callback &footprint;
  const Arrays &arrays;
  const Partition &partition;
  long step, margin;
  const Inspections::Inspection *inspection;
};

double volumeOf(const Box &box) {
  return double(box[0].count()) * double(box[1].count()) * double(box[2].count());
}

class Run {
public:
  Arrays *arrays = nullptr;
  std::span<char> scalars;
  Vector<Axis> axes;
  Vector<Inspector> inspectors;
  std::optional<long> radius;
  Vector<Box> ownBoxes; ///< of the step
  Box whole = {};
  unsigned long phases = 0;
  bool isLeftToRoot = false;

  void startPhase(Callback ownFootprint, int ownDistribution, double ownWork) {
    footprint = std::move(ownFootprint), distribution = ownDistribution, work = ownWork;
    whole = {};
    std::ranges::transform(axes, whole.begin(), &Axis::now);
    axisCount = axes.size();
    reconsider();
    if (isLeftToRoot)
      waiting = ownBoxes = Vector<Box>(network().rank == 0, whole);
    else
      startShared();
    axes.clear();
    inspectors.clear();
    radius.reset();
  }

  /// Returns the threads for the box, or 0 at the end of the phase.
  long next(Box &box) {
    for (;; startStep()) {
      if (exchange && !std::exchange(startsInside, false))
        exchange->finish(), exchange.reset();
      if (!waiting.empty()) {
        box = waiting.back();
        waiting.pop_back();
        const long most = isShared() ? network().ownThreads : mostThreads;
        return std::clamp(parcc_threads_for(workOf(box)), 1L, most);
      }
      if (isLeftToRoot)
        return 0;
      coherence().commit(*transition);
      if (++step == partition->countSteps())
        return 0;
    }
  }

  bool isShared() const { return distribution != PARCC_ON_ROOT && !isLeftToRoot; }

private:
  /// The interior last; or nothing, if the block is not to be split.
  struct Split {
    std::weak_ptr<const Transition> transition;
    Vector<Box> boxes;
  };
  Frames frames;
  GapChoices gapChoices;
  DeepHalos deepHalos;
  Callback footprint;
  int distribution = PARCC_ON_ROOT;
  double work = 0;
  std::size_t axisCount = 0;
  std::optional<Partition> partition;
  const Inspections::Inspection *inspection = nullptr;
  long step = 0, margin = 0;
  std::shared_ptr<const Transition> transition;
  std::optional<Exchange> exchange;
  Vector<Box> waiting; ///< the last runs first
  bool startsInside = false;
  Vector<Split> splits;

  double workOf(const Box &box) const { return work * volumeOf(box) / volumeOf(whole); }

  /// All ranks hear rank 0's verdict after 16 phases, after 32, and so on.
  void reconsider() {
    constexpr unsigned long firstVerdict = 16;
    ++phases;
    if (isLeftToRoot || phases < firstVerdict || !std::has_single_bit(phases) ||
        parcc_ranks_share(network().rank == 0 && choice().bookRun()) != 0)
      return;
    isLeftToRoot = true;
    const ByteSet all = arrays->bytesWith(PARCC_IS_READ | PARCC_IS_WRITTEN);
    coherence().fetch(all);
    coherence().discard(all);
  }

  void startShared() {
    const std::array<int, mostAxes> grid = frames.fit(distribution, axes, work, network().size);
    partition.emplace(distribution, axes, grid, network().ranksOfGrid(grid));
    footprint.gaps = gapChoices.choose(footprint, *arrays, *partition, whole, work);
    inspection = inspectors.empty()
                     ? nullptr
                     : &inspections().inspect(inspectors, footprint, *arrays, *partition);
    margin = deepHalos.marginFor(footprint.gaps == Gaps::Owned ? std::nullopt : radius, axes, grid,
                                 work);
    step = 0;
    startStep();
  }

  void startStep() {
    Words key;
    footprint.identify(key);
    partition->identify(key);
    key.insert(key.end(), {arrays->serial, long(footprint.gaps), step, margin,
                           inspection ? inspection->serial : 0});
    transition = coherence().plan(
        std::move(key), PhaseStep(footprint, *arrays, *partition, step, margin, inspection));
    exchange.emplace(*transition);
    ownBoxes = partition->widened(partition->boxesOf(network().rank, step), margin);
    waiting.assign(ownBoxes.rbegin(), ownBoxes.rend());
    startsInside = distribution == PARCC_IN_BLOCKS && !inspection && margin == 0 &&
                   !ownBoxes.empty() && exchange->hasPackedAll() &&
                   workOf(ownBoxes.front()) >= leastOverlappedWork &&
                   (transition->missingBytes == 0 ? sendsOnlyHalos() : !splitOfBlock().empty());
    if (startsInside && transition->missingBytes != 0)
      waiting = splitOfBlock();
  }

  /// A neighbour takes its halo only after its interior, which this rank must not wait for.
  bool sendsOnlyHalos() const { return double(transition->sentBytes) < volumeOf(ownBoxes.front()); }

  const Vector<Box> &splitOfBlock() {
    for (const Split &split : splits)
      if (split.transition.lock() == transition)
        return split.boxes;
    std::erase_if(splits, [](const Split &split) { return split.transition.expired(); });
    return splits.emplace_back(Split{transition, split(ownBoxes.front())}).boxes;
  }

  Vector<Box> split(const Box &block) const {
    for (long depth = 1; depth <= deepestHalo; ++depth) {
      Vector<Box> boxes;
      Box interior = block;
      for (std::size_t axis = 0; axis < axisCount; ++axis) {
        Interval &inner = interior[axis];
        if (inner != whole[axis] && inner.count() < 4 * depth)
          return {};
        if (inner.first != whole[axis].first)
          boxes.emplace_back(interior)[axis].last = inner.first + depth - 1, inner.first += depth;
        if (inner.last != whole[axis].last)
          boxes.emplace_back(interior)[axis].first = inner.last - depth + 1, inner.last -= depth;
      }
      const Footprint lacking =
          footprintOf(footprint, *arrays, {&interior, 1}, transition->missing);
      boxes.push_back(interior);
      if (lacking.reads.isEmpty() && lacking.writes.isEmpty())
        return boxes;
    }
    return {};
  }
};

Run &run() { return instanceOf<Run>(); }

} // namespace

void runNest(parcc_callback body, void *arguments, std::span<char> scalars, Arrays &arrays) {
  arrays.place();
  inspections().forget(arrays.bytesWith(PARCC_IS_WRITTEN));
  run().arrays = &arrays;
  run().scalars = scalars;
  run().phases = 0;
  run().isLeftToRoot = false;
  body(reinterpret_cast<long *>(scalars.data()), arguments);
}

Words latestChunks() {
  const Box &whole = run().whole;
  Words chunks;
  for (const auto &[planes, rows, columns] : run().ownBoxes)
    for (long plane = planes.first; plane <= planes.last; ++plane)
      for (long row = rows.first; row <= rows.last; ++row)
        for (long column = columns.first; column <= columns.last; ++column)
          chunks.push_back((((plane * whole[1].count()) + row) * whole[2].count()) + column);
  return chunks;
}

} // namespace parcc::runtime::mpi

using namespace parcc::runtime;
using namespace parcc::runtime::mpi;

void *parcc_ranks_pointer(long array) { return run().arrays->pointerOf(array); }

void parcc_ranks_axis(long first, long count, long firstEver, long countEver) {
  run().axes.push_back({{first, first + count - 1}, {firstEver, firstEver + countEver - 1}});
}

void parcc_ranks_stencil(long radius) { run().radius = radius; }

void parcc_ranks_inspect(parcc_callback inspector, void *arguments, long bytes, long indices) {
  run().inspectors = {{{inspector, arguments, bytes}, indices, true}};
}

void parcc_ranks_inspect_own(parcc_callback inspector, void *arguments, long bytes, long indices) {
  run().inspectors.push_back({{inspector, arguments, bytes}, indices, false});
}

void parcc_ranks_phase(parcc_callback footprint, void *arguments, long bytes, int distribution,
                       double work) {
  run().startPhase({footprint, arguments, bytes}, distribution, work);
}

long parcc_ranks_next(long *ends) {
  Box box = {};
  const long threads = run().next(box);
  for (const auto &[first, last] : box)
    *ends++ = first, *ends++ = last;
  return threads;
}

void parcc_ranks_fork(void (*worker)(parcc_team *, void *), void *arguments, long, long threads,
                      long scratchBytes) {
  const double start = secondsNow();
  const Scratch scratch(scratchBytes);
  if ((scratchBytes != 0 && !scratch.data()) ||
      forkAndJoin({worker, arguments, scratch.data()}, threads).threads == 0)
    fail("is out of memory");
  choice().noteWork(secondsNow() - start, run().isShared());
}

long parcc_ranks_share(long value) {
  Writer out;
  out.putNumber(value);
  network().broadcast(out.bytes);
  return Reader{out.bytes.data()}.takeNumber();
}

void parcc_ranks_share_scalars() {
  const std::span scalars = run().scalars;
  Bytes bytes(scalars.begin(), scalars.end());
  network().broadcast(bytes);
  std::ranges::copy(bytes, scalars.begin());
}
