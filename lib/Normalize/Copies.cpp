#include "Copies.h"

namespace parcc::normal {

Copier::Copier(const Region &region) : readCounts(countReads(region.body)) {
  for (const PromotedScalar &promoted : region.promotedScalars)
    ++readCounts[promoted.var];
}

Block Copier::bodyOf(const For &loop, const Expr &counter) {
  return copyOf(loop.body, {{loop.counter, counter}});
}

Block Copier::copyOf(const Block &body, Substitution names) {
  const VarSet exposed = flowOf(body).exposed;
  Counts ownReads = countReads(body);
  forEachStmt(body, [&](const Stmt &stmt) {
    const Var var = targetOf(stmt);
    if (var && (!stmt.is<Assign>() || (!exposed.contains(var) && ownReads[var] == readCounts[var])))
      names[var] = makeVar(var->name, var->type);
  });
  return rename(body, names);
}

Block rename(const Block &block, const Substitution &names) {
  std::unordered_map<Label, Label> labels;
  forEachStmt(block, [&](const Stmt &stmt) {
    if (const auto *scope = stmt.as<Scope>())
      labels[scope->label] = makeLabel(*scope->label);
  });
  return rewriteStmts(substitute(block, names), [&](const Stmt &stmt) -> Block {
    const Var target =
        names.contains(targetOf(stmt)) ? names.at(targetOf(stmt)).var() : targetOf(stmt);
    if (const auto *assign = stmt.as<Assign>())
      return {Assign{target, assign->value, assign->place}};
    if (const auto *allocation = stmt.as<Allocate>())
      return {Allocate{target, allocation->bytes, allocation->place}};
    if (const auto *inner = stmt.as<For>())
      return {For{target, inner->begin, inner->end, inner->step, inner->body, inner->source}};
    if (const auto *scope = stmt.as<Scope>())
      return {Scope{labels.at(scope->label), scope->body}};
    if (const auto *exit = stmt.as<Exit>(); exit && labels.contains(exit->label))
      return {Exit{labels.at(exit->label)}};
    return {stmt};
  });
}

} // namespace parcc::normal
