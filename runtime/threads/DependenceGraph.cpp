#include "DependenceGraph.h"
#include "Segments.h"

namespace parcc::runtime {
namespace {

constexpr std::int32_t none = -1;
/// Long ranges over many short ones would take quadratic time.
constexpr long stepsPerAccess = 24, spareSteps = 1 << 20;

struct Shadow {
  std::int32_t lastWriter = none; ///< of the whole loop
  std::int32_t writer = none;     ///< so far
  std::int32_t readers = none;    ///< since then; the head of a list
};

struct Reader {
  std::int32_t iteration, next;
};

/// The end of the loop counts as a use, as the last chunk gives the variables their values.
bool joinIterations(const Footprints &footprints, long first, long last, List<bool> &isJoined) {
  std::array<long, PARCC_MOST_CARRIED> joinedUpTo;
  joinedUpTo.fill(none);
  const auto joinUntil = [&](long &end, long iteration) {
    for (; end != none && end < iteration; ++end)
      isJoined[end + 1] = true;
  };
  for (const Footprint &part : footprints.parts())
    for (const Access &access : part.carried) {
      if (isJoined.size() == 0 && !isJoined.assign(last - first, false))
        return false;
      long &end = joinedUpTo[access.low];
      if (access.isWrite)
        end = access.iteration - first;
      else
        joinUntil(end, access.iteration - first);
    }
  for (long &end : joinedUpTo)
    joinUntil(end, last - first - 1);
  return true;
}

class Finder {
public:
  Finder(const Footprints &footprints, long first, long last, Adjacency &predecessors)
      : footprints(footprints), first(first), trips(last - first), predecessors(predecessors),
        steps(long(footprints.accessCount()) * stepsPerAccess + spareSteps) {}

  bool run() {
    if (!segments.cut(footprints) || !shadows.assign(segments.count(), {}) ||
        !lastSuccessors.assign(trips, none) || !predecessors.starts.assign(trips + 1, 0))
      return false;
    forEachAccess(
        true, [](Shadow &shadow, std::int32_t iteration, bool) { shadow.lastWriter = iteration; });
    for (const AddressRange &range : footprints.indices)
      for (const Shadow &shadow : shadowsOf(range.low, range.high))
        if (shadow.lastWriter != none)
          return false;
    forEachAccess(false, [this](Shadow &shadow, std::int32_t iteration, bool isWrite) {
      follow(shadow, iteration, isWrite);
    });
    for (long iteration = 0; iteration < trips; ++iteration)
      predecessors.starts[iteration + 1] += predecessors.starts[iteration];
    return fits && steps >= 0;
  }

private:
  const Footprints &footprints;
  const long first, trips;
  Adjacency &predecessors;
  long steps;
  bool fits = true;
  Segments segments;
  List<Shadow> shadows;
  List<Reader> readers;
  List<std::int32_t> lastSuccessors;

  std::span<Shadow> shadowsOf(unsigned long low, unsigned long high) {
    return {&shadows[segments.numberAt(low)], &shadows[segments.numberAt(high - 1)] + 1};
  }

  template <class Visit> void forEachAccess(bool onlyWrites, Visit visit) {
    for (const Footprint &part : footprints.parts())
      for (const Access &access : part.accesses) {
        if (steps < 0 || (onlyWrites && !access.isWrite))
          continue;
        const std::span<Shadow> own = shadowsOf(access.low, access.low + access.bytes);
        steps -= std::ssize(own);
        for (Shadow &shadow : own)
          visit(shadow, std::int32_t(access.iteration - first), access.isWrite);
      }
  }

  void addEdge(std::int32_t earlier, std::int32_t later) {
    if (earlier == none || earlier == later ||
        std::exchange(lastSuccessors[earlier], later) == later)
      return;
    fits &= predecessors.nodes.add(earlier) != nullptr;
    ++predecessors.starts[later + 1];
  }

  void follow(Shadow &shadow, std::int32_t iteration, bool isWrite) {
    addEdge(shadow.writer, iteration);
    if (isWrite) {
      for (std::int32_t each = shadow.readers; each != none; each = readers[each].next)
        addEdge(readers[each].iteration, iteration);
      shadow = {shadow.lastWriter, iteration, none};
    } else if (shadow.lastWriter > iteration) {
      if (readers.add({iteration, shadow.readers}))
        shadow.readers = std::int32_t(readers.size() - 1);
      else
        fits = false;
    }
  }
};

} // namespace

bool findDependences(const Footprints &footprints, long first, long last, DependenceGraph &graph) {
  return joinIterations(footprints, first, last, graph.isJoined) &&
         Finder(footprints, first, last, graph.predecessors).run();
}

} // namespace parcc::runtime
