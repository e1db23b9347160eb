// Decides how the ranks share each phase. The owner of an iteration computes it, and then owns what
// it wrote. The runtime cuts the axes, as only it knows the sizes and the number of ranks:
//
//   for (t …)                            for (t …)
//     forall (i …, j …)          to        exchange what the blocks lack;
//       b[i][j] = a[i - 1][j] + …;         forall (i, j in this rank's block) b[i][j] = …;
#include "Distribution.h"
#include "../Problem.h"
#include "parcc/Target/Alignment.h"
#include "parcc/Transform/Accumulators.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc {
namespace {

using Kind = Distribution::Kind;
constexpr unsigned mostAxes = 3;

bool anyAccess(const Model &model, const Phase &phase,
               llvm::function_ref<bool(StatementId, const Access &)> test) {
  return llvm::any_of(phase.statements, [&](StatementId id) {
    return llvm::any_of(model.statements[id].accesses, [&](const Access &access) {
      return model.arrays[access.array].kind != Array::Kind::Scalar && test(id, access);
    });
  });
}

std::string findObstacleIn(const Model &model, const Phase &phase, const Relaxation &relaxation) {
  const Array &array = model.arrays[relaxation.array];
  const std::string name = quotedName(array.name);
  if (!relaxation.readsAhead.empty())
    return "a rank would read elements that the loop may skip";
  if (relaxation.kind == Relaxation::Kind::Compaction)
    return "where " + name + " is written depends on a running total";
  if (relaxation.kind == Relaxation::Kind::Scan &&
      (mergesScalars(model, phase) || reducesArray(model, phase)))
    return "the loop has further results beside the running total " + name;
  if (relaxation.kind == Relaxation::Kind::Vouched)
    return "which elements of " + name + " a rank would write is not known";
  if (array.kind == Array::Kind::Scalar)
    return "";
  if (relaxation.kind != Relaxation::Kind::Private)
    return relaxation.kind == Relaxation::Kind::Reduction && !array.rows
               ? ""
               : "the loop sums into the rows of " + name;
  // The rank with the last iteration takes over all of a work array that is used afterwards.
  const bool canKeepLast =
      !array.rows && (array.kind == Array::Kind::Local || array.span->isWithinObject);
  return relaxation.copiesIn || array.rows || (relaxation.keepsLast && !canKeepLast)
             ? "the work array " + name + " is also used outside the loop"
             : "";
}

/// A rank must know exactly which bytes become its own.
std::string findObstacle(const Model &model, const Phase &phase) {
  for (const Relaxation &relaxation : phase.relaxations)
    if (std::string obstacle = findObstacleIn(model, phase, relaxation); !obstacle.empty())
      return obstacle;
  std::string obstacle;
  anyAccess(model, phase, [&](StatementId id, const Access &access) {
    const Array &array = model.arrays[access.array];
    if (!access.isWrite || relaxationOf(phase, access.array))
      return false;
    const bool isBounded =
        array.kind == Array::Kind::Local ||
        (array.rows ? array.rows->endField.has_value() : array.span->isWithinObject);
    if (!isPredictable(model, model.statements[id], access))
      obstacle = "which element '" + access.where.message + "' is depends on data";
    else if (!isBounded && !isCovered(model, phase, id, access))
      obstacle =
          "'" + access.where.message + "' is stored under a test, and may not exist otherwise";
    return !obstacle.empty();
  });
  return obstacle;
}

/// Threads share only as many axes as they need. More may be parallel.
unsigned countParallelAxes(const Dependences &dependences, const Phase &phase) {
  Edges edges = edgesAmong(dependences.all, phase.statements, phase.depth);
  std::erase_if(edges, [&](const Dependence &edge) { return isRelaxed(phase, edge); });
  unsigned count = phase.sharedAxes;
  while (!phase.contracted && count < phase.axes.size() &&
         isParallel(edges, phase.axes[count].hyperplane))
    ++count;
  return std::min(count, mostAxes);
}

/// As in a factorization, whose blocks would fall idle one after another.
bool shrinksWithSteps(const Model &model, const Phase &phase) {
  return llvm::any_of(phase.statements, [&](StatementId id) {
    const isl::set values =
        instancesAt(model, id, phase.depth)
            .apply(isl::multi_aff(phase.axes.front().hyperplane.values.at(id)).as_map());
    const poly::Bounds bounds = poly::boundsOf(values);
    return llvm::any_of(
        llvm::ArrayRef(model.statements[id].loops).take_front(phase.depth), [&](LoopIndex loop) {
          return poly::slopeOf(bounds.last.sub(bounds.first), model.loops[loop].id).value_or(0) !=
                 0;
        });
  });
}

/// Whether the result is the same in whichever order the iterations run, apart from rounding.
bool isFreeOfOrder(const Model &model, const Phase &phase, const Relaxation &relaxation) {
  const Array &array = model.arrays[relaxation.array];
  if (relaxation.kind == Relaxation::Kind::Private)
    return !relaxation.keepsLast;
  if (array.kind != Array::Kind::Scalar || (relaxation.kind != Relaxation::Kind::Selection &&
                                            relaxation.kind != Relaxation::Kind::Reduction))
    return false;
  ir::Block bodies;
  for (const StatementId id : phase.statements)
    append(bodies, model.statements[id].body);
  if (!relaxation.fold || !rounds(*relaxation.fold, array.source->type))
    return !mayAssignBothZeros(bodies, array.source);
  // Terms that cancel within a row pile up in tiles, and the sum must then be taken again.
  return !mayCancel(bodies, array.source) ||
         (!overwritesTerms(model, phase.statements, relaxation.array) &&
          !storesUnchecked(model, bodies));
}

Distribution distributionOf(const Dependences &dependences, const Phase &phase) {
  const Model &model = dependences.model;
  if (phase.kind == Phase::Kind::Single)
    return {anyAccess(model, phase, [](StatementId, const Access &) { return true; })
                ? Kind::Root
                : Kind::Replicated};
  if (std::string obstacle = findObstacle(model, phase); !obstacle.empty())
    return {Kind::Root, 0, obstacle};
  if (phase.kind == Phase::Kind::Pipeline)
    return hasPartialResults(model, phase)
               ? Distribution{Kind::Root, 0, "its tiles share a work array"}
               // The later rows of a factorization have far more work.
               : Distribution{phase.contracted ? Kind::CyclicWavefront : Kind::Wavefront, 2};
  // The rows of a sparse matrix differ in length too, but must lie with the vectors' blocks.
  const bool gathers = anyAccess(model, phase, [&](StatementId id, const Access &access) {
    return !isPredictable(model, model.statements[id], access);
  });
  if ((phase.load != Phase::Load::Even && !gathers) || shrinksWithSteps(model, phase))
    return {Kind::Cyclic, 1};
  const bool merges = mergesScalars(model, phase);
  if ((merges && phase.contracted) || !llvm::all_of(phase.relaxations, [&](const Relaxation &each) {
        return isFreeOfOrder(model, phase, each);
      }))
    return {Kind::Block, 1};
  const unsigned axes = countParallelAxes(dependences, phase);
  return {Kind::Block, axes, "",
          merges || phase.contracted ? std::nullopt : radiusOf(alignmentsOf(model, phase, axes))};
}

unsigned countTiledAxes(const Model &model, const Phase &phase, const Distribution &distribution) {
  return mergesScalars(model, phase) && distribution.axes > 1 ? distribution.axes : 0;
}

void forEachPhase(Steps &steps, llvm::function_ref<void(Phase &)> visit) {
  for (Step &step : steps)
    if (step.phase)
      visit(*step.phase);
    else
      forEachPhase(step.steps, visit);
}

} // namespace

void distribute(const Dependences &dependences, Steps &steps) {
  forEachPhase(steps, [&](Phase &phase) {
    phase.distribution = distributionOf(dependences, phase);
    phase.tiledAxes = countTiledAxes(dependences.model, phase, *phase.distribution);
  });
}

void tileRoundedSums(const Dependences &dependences, Steps &steps) {
  const Model &model = dependences.model;
  forEachPhase(steps, [&](Phase &phase) {
    if (hasRoundedSum(model, phase))
      phase.tiledAxes = countTiledAxes(model, phase, distributionOf(dependences, phase));
  });
}

std::string describe(const Phase &phase, const Distribution &distribution) {
  std::vector<std::string> names;
  for (const Axis &axis : llvm::ArrayRef(phase.axes).take_front(distribution.axes))
    names.push_back(axis.hyperplane.name);
  switch (distribution.kind) {
  case Kind::Root:
    return "on rank 0 alone" + (distribution.reason.empty() ? "" : ", as " + distribution.reason);
  case Kind::Replicated:
    return "on every rank";
  case Kind::Block:
    return "ranks share " + llvm::join(names, ", ") + " in blocks";
  case Kind::Cyclic:
    return "ranks share " + names.front() + " block-cyclically";
  case Kind::Wavefront:
    return "ranks share " + names.front() + " in blocks, in a pipeline along " + names.back();
  case Kind::CyclicWavefront:
    break;
  }
  return "ranks share " + names.front() + " block-cyclically, in a pipeline along " + names.back();
}

} // namespace parcc
