#include "parcc/Normalize/Normalize.h"
#include "Passes.h"
#include "parcc/IR/Print.h"
#include "llvm/ADT/Hashing.h"

namespace parcc {
namespace {

using namespace normal;

/// Each round leaves a valid region, so stopping early only loses what is not yet understood.
constexpr unsigned mostRounds = 60;

std::size_t fingerprintOf(const Block &block) {
  llvm::hash_code hash = llvm::hash_value(block.size());
  for (const Stmt &stmt : block) {
    for (const Expr &expr : exprsOf(stmt))
      hash = llvm::hash_combine(hash, expr.hash());
    for (const Block *inner : blocksOf(stmt))
      hash = llvm::hash_combine(hash, fingerprintOf(*inner));
  }
  return hash;
}

/// Whether the loop stores to a local array that its bound is loaded from.
bool mayStoreToLocalBound(const For &loop, const VarSet &allocations) {
  return anyOf(loop.end, [&](const Expr &part) {
    bool stores = false;
    if (part.is(Op::Load) && allocations.contains(originOf(part)))
      forEachStmt(loop.body, [&](const Stmt &stmt) {
        stores |= stmt.is<Store>() && originOf(stmt.as<Store>()->address) == originOf(part);
      });
    return stores;
  });
}

/// A bound in memory is presumed unchanged. Analysis checks that only for the program's arrays.
std::optional<Refusal> findChangedBound(const Block &body) {
  std::optional<Refusal> refusal;
  VarSet allocations;
  forEachStmt(body, [&](const Stmt &stmt) {
    if (stmt.is<Allocate>())
      allocations.insert(targetOf(stmt));
    const auto *loop = stmt.as<For>();
    if (loop &&
        (readsAny(loop->end, assignedVars(loop->body)) || mayStoreToLocalBound(*loop, allocations)))
      refusal = Refusal{Reason::ControlFlow, loop->source.place, "the loop changes its own bound"};
  });
  return refusal;
}

/// Removes the `var = first` with which a written promoted scalar starts, and a `first` that
/// nothing reads.
Region tidyPromotedScalars(Region region) {
  Counts assignments = countAssignments(region.body);
  for (const PromotedScalar &promoted : region.promotedScalars) {
    const auto start = llvm::find_if(
        region.body, [&](const Stmt &stmt) { return assignedVars({stmt}).contains(promoted.var); });
    if (assignments[promoted.var] > 1 && start->is<Assign>() && promoted.first &&
        start->as<Assign>()->value == Expr(promoted.first))
      region.body.erase(start);
  }
  Block code = region.inspection;
  append(code, region.body);
  const VarSet read = readVars(code);
  const auto isRead = [&](const Var &var) {
    return read.contains(var) ||
           llvm::any_of(region.promotedScalars,
                        [&](const PromotedScalar &promoted) {
                          return reads(promoted.address, var) || reads(promoted.guard, var);
                        }) ||
           llvm::any_of(region.extents, [&](const Extent &extent) {
             return reads(extent.base, var) || reads(extent.bytes, var);
           });
  };
  for (PromotedScalar &promoted : region.promotedScalars)
    if (promoted.first && !isRead(promoted.first))
      promoted.first = nullptr;
  return region;
}

Refusable<Region> simplifyFully(Region region, Inductions &inductions, const Tracer &trace) {
  Block &body = region.body;
  VarSet withKeptIndex;
  const auto simplify = [&] {
    body = simplifyBranches(body);
    body = propagate(region);
    body = removeDeadCode(region);
    body = splitObjects(body);
  };
  // A step runs only when those before it find nothing more, as it decides by what they show.
  const std::function<void()> steps[] = {simplify,
                                         [&] { region = promoteScalars(std::move(region)); },
                                         [&] { body = countLoops(body); },
                                         [&] { body = solveInductions(body, inductions); },
                                         [&] { body = unrollShortLoops(region); },
                                         [&] { body = rebaseLoops(body); },
                                         [&] { body = unrollRotations(region); },
                                         [&] { body = indexPointers(body); },
                                         [&] { body = keepIndices(body, withKeptIndex); },
                                         [&] { body = rememberBestValues(body); },
                                         [&] { body = sinkLoads(body); },
                                         [&] { body = uncoalesceLoops(body); }};
  std::size_t next = 0;
  for (unsigned rounds = 0; next < std::size(steps) && rounds < mostRounds;) {
    const std::size_t before = fingerprintOf(body);
    steps[next]();
    if (fingerprintOf(body) == before) {
      ++next;
      continue;
    }
    region = trace(normalizationSteps.at(next), std::move(region));
    if (std::optional<Refusal> refusal = findChangedBound(body))
      return *refusal;
    next = 0, ++rounds;
  }
  return region;
}

} // namespace

Refusable<NormalRegion> normalize(const Region &source, Generators generators,
                                  const Tracer &trace) {
  Inductions inductions;
  Region region = PARCC_TRY(simplifyFully(source, inductions, trace));
  if (excludeHalfSolvedCursors(region.body, inductions)) {
    inductions = {inductions.excluded};
    region = PARCC_TRY(simplifyFully(source, inductions, trace));
  }
  if (const std::size_t needs = inductions.needs.size(); generators == Generators::Jump) {
    region.body = jumpGenerators(region.body, inductions);
    if (inductions.needs.size() != needs)
      region =
          PARCC_TRY(simplifyFully(trace(normalizationSteps.back(), region), inductions, trace));
  }
  if (std::optional<Refusal> refusal = findEscape(region))
    return *refusal;
  if (std::optional<Refusal> refusal = findFunctionAddress(region))
    return *refusal;
  return NormalRegion{tidyPromotedScalars(addExtents(addInspection(region))), inductions.needs};
}

} // namespace parcc
