#include "Cost.h"
#include "Diagonals.h"
#include "Packing.h"
#include "Products.h"
#include "Refinement.h"
#include "Wavefront.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

namespace parcc {
namespace {

/// The innermost loop of a tile is long, for vectors and prefetching; the others fill the cache.
constexpr std::int64_t innermostStrip = 512, narrowStrip = 64, outerStrip = 16;
/// So many rows side by side hide the latency of a recurrence along each.
constexpr std::int64_t jammedRows = 8;

std::int64_t outerTile(std::size_t loops) { return loops <= 3 ? 32 : 8; }

std::int64_t innermostTile(std::size_t loops) { return loops <= 2 ? 1024 : loops == 3 ? 512 : 256; }

bool sumsIntoArray(const Model &model, const Chain &chain, const ScheduleTree &tree) {
  const auto isSum = [&](const Access &access) {
    return model.arrays[access.array].kind != Array::Kind::Scalar &&
           llvm::is_contained(llvm::map_range(chain.relaxations, std::mem_fn(&Relaxation::array)),
                              access.array);
  };
  return llvm::any_of(statementsOf({tree}), [&](StatementId id) {
    return llvm::any_of(model.statements[id].accesses, isSum);
  });
}

/// Cuts one or two of the chain's loops into strips, which become the innermost loops.
Phase sunk(const Model &model, const Chain &chain, std::optional<std::size_t> outer,
           std::size_t inner, std::int64_t innerStrip = innermostStrip) {
  Phase phase = plainPhase(chain);
  Band loops;
  if (outer)
    loops.push_back(chain.hyperplanes[*outer]);
  loops.push_back(chain.hyperplanes[inner]);
  for (const auto &[index, hyperplane] : llvm::enumerate(chain.hyperplanes))
    phase.axes.push_back({hyperplane, index == inner   ? innerStrip
                                      : index == outer ? outerStrip
                                                       : 1});
  phase.sharedAxes = std::min<unsigned>(phase.axes.size(), 2);
  // The loops of an iteration's sums into arrays, which come last as a rule, stay innermost.
  const ScheduleForest source =
      sourceForest(model, chain.statements, chain.depth + chain.hyperplanes.size());
  const auto sums = llvm::find_if(
      source, [&](const ScheduleTree &tree) { return sumsIntoArray(model, chain, tree); });
  phase.body = sinkInto({source.begin(), sums}, loops);
  if (sums != source.end())
    phase.body.push_back(
        {.hyperplane = chain.hyperplanes[inner], .children = {sums, source.end()}});
  for (std::size_t index = chain.hyperplanes.size(); index-- > 0;)
    if (index != inner && index != outer)
      phase.body = {ScheduleTree{.hyperplane = chain.hyperplanes[index], .children = phase.body}};
  phase.transforms.emplace_back(applied::StripMineAndInterchange{namesOf(loops)});
  for (const Relaxation &relaxation : chain.relaxations)
    if (relaxation.kind == Relaxation::Kind::Private) {
      phase.expanded.push_back(relaxation.array);
      phase.transforms.emplace_back(applied::ScalarExpansion{model.arrays[relaxation.array].name});
    }
  return phase;
}

std::vector<Phase> mapChain(const Model &model, const Chain &chain) {
  std::vector<Phase> phases{plainPhase(chain)};
  // Two outer loops may be short, as over a batch and channels. An innermost one keeps its bounds.
  const std::size_t collapsed = chain.hyperplanes.size() > 3 ? 3 : 2;
  for (const Hyperplane &hyperplane : llvm::ArrayRef(chain.hyperplanes).take_front(collapsed))
    phases.front().axes.push_back({hyperplane});
  phases.front().sharedAxes = phases.front().axes.size();
  if (chain.hyperplanes.size() > 1) {
    Phase &outermost = phases.emplace_back(Phase(phases.front()));
    outermost.axes.resize(1);
    outermost.sharedAxes = 1;
  }

  const auto isScalar = [&](const Relaxation &relaxation) {
    return model.arrays[relaxation.array].kind == Array::Kind::Scalar;
  };
  const bool mayReorder = llvm::all_of(chain.relaxations, [&](const Relaxation &relaxation) {
    return !relaxation.keepsLast &&
           (relaxation.kind == Relaxation::Kind::Reduction ||
            (relaxation.kind == Relaxation::Kind::Private && isScalar(relaxation)));
  });
  const std::size_t count = chain.hyperplanes.size();
  const bool isOneLoop = count == 1 && llvm::all_of(chain.statements, [&](StatementId id) {
                           return model.statements[id].loops.size() == chain.depth + 1;
                         });
  if (!mayReorder || isOneLoop || llvm::any_of(chain.statements, [&](StatementId id) {
        return hasLoop(model.statements[id].body);
      }))
    return phases;
  const std::size_t first = count > 3 ? count - 3 : 0;
  const auto offer = [&](const Phase &phase) {
    // Strips of the last axis alone follow one another as the iterations do.
    const bool keepsOrder =
        llvm::all_of(llvm::drop_end(phase.axes), [](const Axis &axis) { return axis.strip == 1; });
    if (chain.keptInOrder.empty() || (keepsOrder && respects(phase.body, chain.keptInOrder)))
      phases.push_back(phase);
  };
  const auto offerPacked = [&] {
    for (std::size_t inner = count; inner-- > first;)
      if (const auto packed = withPackedOperands(
              model, chain, sunk(model, chain, std::nullopt, inner, narrowStrip)))
        offer(*packed);
  };
  // A sum into an array gains nothing from strips, but the search for its element may.
  if (!llvm::all_of(chain.relaxations, isScalar)) {
    offerPacked();
    return phases;
  }
  for (const std::int64_t strip : {innermostStrip, narrowStrip, jammedRows})
    for (std::size_t inner = count; inner-- > first;)
      offer(sunk(model, chain, std::nullopt, inner, strip));
  offerPacked();
  for (std::size_t inner = count; inner-- > first;)
    for (std::size_t outer = first; outer < count; ++outer)
      if (outer != inner)
        offer(sunk(model, chain, outer, inner));
  llvm::append_range(phases, productsOf(model, chain));
  return phases;
}

/// The band's hyperplanes that are not axes become loops over tiles, around `points`.
Phase tiled(const Model &model, Phase phase, const Band &band, const std::vector<std::size_t> &axes,
            std::size_t innermost, const ScheduleForest &points) {
  const bool hasDeeperLoops = llvm::any_of(phase.statements, [&](StatementId id) {
    return model.statements[id].loops.size() > phase.depth + band.size();
  });
  const auto sizeOf = [&](std::size_t index) {
    return index != innermost ? outerTile(band.size())
           : hasDeeperLoops   ? outerTile(band.size())
                              : innermostTile(band.size());
  };
  phase.body = points;
  for (std::size_t index = band.size(); index-- > 0;)
    if (!llvm::is_contained(axes, index))
      phase.body = {
          ScheduleTree{.hyperplane = band[index], .tile = sizeOf(index), .children = phase.body}};
  for (const std::size_t index : axes)
    phase.axes.push_back({band[index], sizeOf(index)});
  phase.sharedAxes = axes.size();
  std::vector<std::int64_t> sizes;
  for (std::size_t index = 0; index < band.size(); ++index)
    sizes.push_back(sizeOf(index));
  phase.transforms.emplace_back(applied::Tiling{namesOf(band), sizes});
  return phase;
}

/// Of the one or two loops after time. The rows of a grid stay whole, for the sake of vectors.
std::vector<ReverseSkew> reverseSkewsOf(const Band &band, const Edges &edges) {
  std::vector<ReverseSkew> reverseSkews;
  for (const Hyperplane &hyperplane : llvm::ArrayRef(band).slice(1, band.size() > 3 ? 2 : 1)) {
    const std::optional<ReverseSkew> reverseSkew = reverseSkewOf(band.front(), hyperplane, edges);
    if (!reverseSkew)
      break;
    reverseSkews.push_back(*reverseSkew);
  }
  return reverseSkews;
}

std::vector<Phase> mapBand(const Model &model, const std::vector<StatementId> &statements,
                           unsigned depth, const Edges &edges, const Band &band) {
  Phase phase{Phase::Kind::Forall, depth, statements, {}};
  std::vector<std::size_t> axes;
  for (std::size_t index = 0; index < band.size() && axes.size() < 2; ++index)
    if (isParallel(edges, band[index]))
      axes.push_back(index);
  if (axes.empty() && band.size() < 2)
    return {};
  const std::vector<ReverseSkew> reverseSkews =
      axes.empty() ? reverseSkewsOf(band, edges) : std::vector<ReverseSkew>();
  if (!reverseSkews.empty()) {
    phase.kind = Phase::Kind::Trapezoids;
    axes.resize(band.size());
    std::iota(axes.begin(), axes.end(), 0);
    phase.transforms.emplace_back(applied::TrapezoidalTiling{band[0].name});
  } else if (axes.empty()) {
    // The first of three loops is mostly time, which has fewer steps than a machine has cores.
    axes = band.size() > 2 ? std::vector<std::size_t>{1, 2} : std::vector<std::size_t>{0, 1};
    phase.kind = Phase::Kind::Pipeline;
    phase.transforms.emplace_back(applied::Wavefront{namesOf({band[axes[0]], band[axes[1]]}),
                                                     applied::Wavefront::Means::Pipeline});
  }

  // Within a tile the source order is always legal, and so is any order of the band.
  std::vector<Phase> phases{
      tiled(model, phase, band, axes, band.size() - 1, sourceForest(model, statements, depth))};
  for (std::size_t innermost = band.size(); innermost-- > 0;) {
    Band order = band;
    std::rotate(order.begin() + static_cast<std::ptrdiff_t>(innermost),
                order.begin() + static_cast<std::ptrdiff_t>(innermost) + 1, order.end());
    phases.push_back(
        tiled(model, phase, band, axes, innermost, nest(model, statements, depth, edges, order)));
  }
  std::vector<ScheduleForest> orders;
  for (Phase &each : phases) {
    for (const auto &[axis, reverseSkew] : llvm::zip(llvm::drop_begin(each.axes), reverseSkews))
      axis.reverseSkew = reverseSkew;
    if (!reverseSkews.empty())
      each.sharedAxes = 1 + reverseSkews.size();
    orders.push_back(each.body);
    while (orders.back().front().tile)
      orders.back() = ScheduleForest(orders.back().front().children);
  }
  llvm::append_range(phases, productsOf(model, statements, depth, edges, band, orders));
  if (phase.kind == Phase::Kind::Pipeline && band.size() == 2) {
    // A few rows advance side by side: along the diagonals of a tile, or else column by column.
    Hyperplane diagonal{band[0].name + '+' + band[1].name, {}};
    for (const StatementId id : statements)
      diagonal.values.emplace(id, band[0].values.at(id).add(band[1].values.at(id)));
    const auto offer = [&](std::int64_t rows, const Hyperplane &across, bool followsDiagonals) {
      Phase &jammed = phases.emplace_back(phase);
      jammed.axes = {{band[0], rows}, {band[1], innermostStrip}};
      jammed.sharedAxes = 2;
      jammed.body = nest(model, statements, depth, edges, {across, band[0]});
      jammed.transforms.emplace_back(applied::RowInterleaving{namesOf(band), followsDiagonals});
    };
    offer(4 * jammedRows, diagonal, true);
    offer(2 * jammedRows, band[1], false);
  }
  return phases;
}

class ThreadsTarget final : public Target {
public:
  std::string_view name() const override { return "a team of threads"; }
  bool runsOnHost() const override { return true; }
  bool ordersInnerLoops() const override { return true; }
  std::vector<Phase> mapChain(const Model &model, const Chain &chain) const override {
    return parcc::mapChain(model, chain);
  }
  std::vector<Phase> mapBand(const Model &model, const std::vector<StatementId> &statements,
                             unsigned depth, const Edges &edges, const Band &band) const override {
    return parcc::mapBand(model, statements, depth, edges, band);
  }
  std::vector<Phase> mapRecurrence(const Dependences &dependences,
                                   const LoopPart &part) const override {
    return wavefrontsOf(dependences, part);
  }
  double costOf(const Problem &problem, const Phase &phase) const override {
    return costOnThreads(problem, phase);
  }
  void refine(const Problem &problem, Phase &phase, const Edges &edges) const override {
    sweepDiagonals(problem.model, phase);
    refineInnerLoops(problem, phase, edges);
  }
};

} // namespace

const Target &threadsTarget() {
  static const ThreadsTarget target;
  return target;
}

} // namespace parcc
