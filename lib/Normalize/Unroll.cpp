#include "Passes.h"
#include "Summary.h"

namespace parcc::normal {
namespace {

constexpr std::int64_t mostCopies = 8;

Block rename(const Block &block, const Substitution &names) {
  return rewriteStmts(substitute(block, names), [&](const Stmt &stmt) -> Block {
    const auto *assign = stmt.as<Assign>();
    if (!assign || !names.contains(assign->var))
      return {stmt};
    return {Assign{names.at(assign->var).var(), assign->value, assign->place}};
  });
}

} // namespace

Block unrollLibraryLoops(const Block &body) {
  Counts reads = countReads(body);
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    const auto *loop = stmt.as<For>();
    if (!loop || loop->source.id || containsAny<For, Loop, Scope, Allocate>(loop->body))
      return {stmt};
    const std::optional<std::int64_t> trips = tripCountOf(*loop).asInteger();
    if (!trips || trips < 0 || trips > mostCopies || !loop->begin.asInteger())
      return {stmt};
    const VarSet exposed = flowOf(loop->body).exposed;
    Counts ownReads = countReads(loop->body);
    Block copies;
    for (std::int64_t trip = 0; trip < trips; ++trip) {
      Substitution names{
          {loop->counter, loop->begin + constant(loop->counter->type, trip * loop->step)}};
      for (const Var &var : assignedVars(loop->body))
        if (!exposed.contains(var) && ownReads[var] > 0 && ownReads[var] == reads[var] &&
            var->name.empty())
          names[var] = makeVar(var->name, var->type);
      append(copies, rename(loop->body, names));
    }
    return copies;
  });
}

} // namespace parcc::normal
