#include "Structure.h"
#include "parcc/IR/Walk.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::emit {
namespace {

using namespace ir;

/// Where jumps from one point of the code would land.
struct Landings {
  std::vector<Label> byFalling;  ///< scopes that end right after this point
  std::vector<Label> byBreak;    ///< scopes that end right after the innermost loop
  std::vector<Label> byContinue; ///< scopes that end with the body of the innermost loop
  Label breakLabel;
  bool endsLoopBody = false;
};

bool exitsTo(const Block &block, const Label &label) {
  bool found = false;
  forEachStmt(block, [&](const Stmt &stmt) {
    const auto *exit = stmt.as<Exit>();
    found |= exit && exit->label == label;
  });
  return found;
}

Block resolveExits(const Block &block, const Landings &atEnd);

Block resolveExits(const Stmt &stmt, Landings landings) {
  if (const auto *exit = stmt.as<Exit>()) {
    if (llvm::is_contained(landings.byFalling, exit->label))
      return {};
    if (llvm::is_contained(landings.byBreak, exit->label))
      return {Exit{landings.breakLabel}};
    if (llvm::is_contained(landings.byContinue, exit->label))
      return {Exit{makeLabel(std::string(continueStatement))}};
  } else if (const auto *scope = stmt.as<Scope>()) {
    landings.byFalling.push_back(scope->label);
    if (landings.endsLoopBody)
      landings.byContinue.push_back(scope->label);
    Block body = resolveExits(scope->body, landings);
    return exitsTo(body, scope->label) ? Block{Scope{scope->label, std::move(body)}} : body;
  } else if (stmt.is<For>() || stmt.is<Loop>()) {
    landings = {{}, landings.byFalling, {}, makeLabel(std::string(breakStatement)), true};
  }
  const Block resolved = {mapParts(
      stmt, [](const Expr &expr) { return expr; },
      [&](const Block &inner) { return resolveExits(inner, landings); })};
  return stmt.is<Loop>() ? Block{Scope{landings.breakLabel, resolved}} : resolved;
}

Block resolveExits(const Block &block, const Landings &atEnd) {
  const Landings inside = {{}, atEnd.byBreak, atEnd.byContinue, atEnd.breakLabel, false};
  Block resolved;
  for (const Stmt &stmt : block)
    append(resolved, resolveExits(stmt, &stmt == &block.back() ? atEnd : inside));
  return resolved;
}

bool isPlainBound(const Expr &bound) {
  return !anyOf(bound, [](const Expr &part) {
    return llvm::is_contained({Op::Load, Op::Call, Op::Select, Op::And, Op::Or}, part.op());
  });
}

Block simplifyBounds(const Stmt &stmt) {
  if (!stmt.is<For>())
    return {stmt};
  For loop = *stmt.as<For>();
  const Type type = loop.counter->type;
  const bool lastStepMayWrap = loop.end.type() != type || (loop.step != 1 && loop.step != -1);
  if (!cannotOverflow(type) && sizeOf(type) < 8 && lastStepMayWrap) {
    const Var wide = makeVar(loop.counter->name, Type::I64);
    loop.body = substitute(loop.body, {{loop.counter, cast(type, wide)}});
    loop.counter = wide;
    loop.begin = cast(Type::I64, loop.begin);
    loop.end = cast(Type::I64, loop.end);
  }
  if (isPlainBound(loop.end))
    return {loop};
  const Assign bound{makeVar(loop.counter->name + "_end", loop.end.type()), loop.end};
  loop.end = bound.var;
  return {bound, loop};
}

} // namespace

Block structureForC(const Block &body) {
  return resolveExits(rewriteStmts(body, simplifyBounds), {});
}

} // namespace parcc::emit
