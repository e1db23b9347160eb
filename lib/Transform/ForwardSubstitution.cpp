// Repeats the load of a scalar where it is used. The scalar no longer ties an inner loop to the
// statements beside it, so the loops can be distributed, as here into a sum and a matrix product:
//
//   g = d[n][o];
//   bias[o] += g;                     bias[o] += d[n][o];
//   for (i …)                    to   for (i …)
//     w[o][i] += g * x[n][i];           w[o][i] += d[n][o] * x[n][i];
#include "SourceLoops.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// Whether the load is of an array that the loop never writes.
bool staysTheSame(const Model &model, const AffineLoop &loop, const Expr &load) {
  std::vector<ArrayId> read, written;
  for (const StatementId id : loop.statements)
    for (const Access &access : model.statements[id].accesses)
      if (access.isWrite)
        written.push_back(access.array);
      else if (access.info && access.info == load.access())
        read.push_back(access.array);
  return !read.empty() &&
         llvm::none_of(read, [&](ArrayId array) { return llvm::is_contained(written, array); });
}

bool canSubstitute(const Model &model, const AffineLoop &loop, const For &source,
                   const Assign &assign) {
  unsigned assignments = 0;
  bool isUsedInLoop = false, isUsedInBounds = false;
  forEachStmt(source.body, [&](const Stmt &stmt) {
    assignments += targetOf(stmt) == assign.var;
    if (const auto *inner = stmt.as<For>()) {
      isUsedInLoop |= readVars(inner->body).contains(assign.var);
      isUsedInBounds |= reads(inner->begin, assign.var) || reads(inner->end, assign.var);
    }
  });
  // An integer may be a subscript, which is easier to analyse as a variable.
  return assign.value.is(Op::Load) && isFloat(assign.var->type) && assignments == 1 &&
         isUsedInLoop && !isUsedInBounds && !loop.exposed.contains(assign.var) &&
         !loop.liveAfter.contains(assign.var) && isSteady(assign.value[0], source) &&
         !hasLoad(assign.value[0]) && staysTheSame(model, loop, assign.value);
}

} // namespace

std::optional<Rewritten> substituteLoads(const Dependences &dependences) {
  const Model &model = dependences.model;
  Rewritten result{model.region};
  for (const AffineLoop &loop : model.loops) {
    const std::optional<For> source = findLoop(result.region.body, loop);
    if (!source || model.region.earlyExit)
      continue;
    Substitution loads;
    For changed = *source;
    std::erase_if(changed.body, [&](const Stmt &stmt) {
      const auto *assign = stmt.as<Assign>();
      if (!assign || !canSubstitute(model, loop, *source, *assign))
        return false;
      loads[assign->var] = assign->value;
      result.transforms.emplace_back(applied::ForwardSubstitution{assign->var->name});
      return true;
    });
    changed.body = substitute(changed.body, loads);
    result.region.body =
        rewriteLoop(result.region.body, loop, [&](const For &) { return Block{changed}; });
  }
  return result.transforms.empty() ? std::nullopt : std::optional(result);
}

} // namespace parcc
