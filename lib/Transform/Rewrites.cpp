#include "parcc/Transform/Rewrites.h"
#include "SourceLoops.h"
#include "parcc/Transform/Schedule.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// Each split triples the statements inside.
constexpr std::size_t mostSplitStatements = 3, mostSplits = 2;

/// Whether the loop and the one around it each leave one operand of an inner loop in place.
bool holdsProduct(const Model &model, const AffineLoop &loop) {
  const auto isOperandAlong = [&](const Statement &statement, unsigned moving, unsigned fixed) {
    return llvm::any_of(statement.accesses, [&](const Access &access) {
      return access.strides[moving] != 0 && access.strides[fixed] == 0 &&
             access.strides.back() != 0;
    });
  };
  return loop.depth > 0 && llvm::any_of(loop.statements, [&](StatementId id) {
           const Statement &statement = model.statements[id];
           return statement.loops.size() == loop.depth + 2 &&
                  isOperandAlong(statement, loop.depth, loop.depth - 1) &&
                  isOperandAlong(statement, loop.depth - 1, loop.depth);
         });
}

bool carriesMemory(const Dependences &dependences, const AffineLoop &loop) {
  return llvm::any_of(edgesAmong(dependences.all, loop.statements), [&](const Dependence &edge) {
    return edge.isCarried && edge.level == loop.depth &&
           dependences.model.arrays[edge.array].kind != Array::Kind::Scalar;
  });
}

std::optional<Rewritten> reorderSteps(const Dependences &dependences, PivotOrder order) {
  const Model &model = dependences.model;
  Rewritten result{model.region};
  for (const AffineLoop &loop : model.loops)
    if (!model.region.earlyExit && !loop.statements.empty() &&
        loop.statements.size() <= mostSplitStatements &&
        copyPivots(dependences, loop, order, result))
      return result;
  return std::nullopt;
}

} // namespace

std::optional<Rewritten> blockSteps(const Dependences &dependences) {
  return reorderSteps(dependences, PivotOrder::InBlocks);
}

std::optional<Rewritten> peelSteps(const Dependences &dependences) {
  return reorderSteps(dependences, PivotOrder::PivotFirst);
}

std::optional<Rewritten> restructure(const Dependences &dependences) {
  const Model &model = dependences.model;
  if (model.region.earlyExit)
    return std::nullopt;
  Rewritten result{model.region};
  for (const AffineLoop &loop : model.loops)
    if (!loop.statements.empty() &&
        carriesMemory(dependences,
                      model.loops[model.statements[loop.statements.front()].loops.front()]))
      accumulateInPlace(dependences, loop, result);
  std::size_t splits = 0;
  for (const AffineLoop &loop : model.loops)
    if (!loop.statements.empty() && loop.statements.size() <= mostSplitStatements &&
        splits < mostSplits)
      splits += splitAroundPivot(dependences, loop, result);
  if (result.transforms.empty())
    result.region.body = fuseLoops(dependences, model.region.body, result.transforms);
  if (result.transforms.empty())
    for (const AffineLoop &loop : model.loops)
      if (holdsProduct(model, loop))
        accumulateInPlace(dependences, loop, result);
  return result.transforms.empty() ? std::nullopt : std::optional(result);
}

} // namespace parcc
