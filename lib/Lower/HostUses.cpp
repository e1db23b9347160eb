#include "HostUses.h"
#include "Checks.h"
#include "parcc/Transform/Pieces.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

namespace parcc::lowering {
namespace {

bool hasScopes(const Lowering &lowering) {
  return !targetOf(lowering.settings.target).runsOnHost();
}

Expr useOf(bool writes) { return symbol(Type::I32, writes ? "PARCC_WRITE" : "PARCC_READ"); }

Block usePiece(bool writes, const Piece &piece) {
  Invoke use{"parcc_host_uses_range", {useOf(writes), piece.base, piece.low, piece.high}};
  return {piece.rows ? withRows(use, "parcc_host_uses_rows", *piece.rows) : use};
}

Block useAll(bool writes) { return {Invoke{"parcc_host_uses_all", {useOf(writes)}}}; }

Block useArray(const Model &model, ArrayId id, bool writes) {
  const Array &array = model.arrays[id];
  if (!canListPieces(model, id))
    return useAll(writes);
  Block block = array.rows ? useArray(model, array.rows->table, false) : Block();
  append(block,
         forEachPiece(model, id, [&](const Piece &piece) { return usePiece(writes, piece); }));
  return block;
}

/// With the function that it calls, if that is the nest's own.
Block wholeOf(const Lowering &lowering, const Stmt &stmt) {
  Block whole{stmt};
  if (const auto *invoke = stmt.as<Invoke>())
    for (const Function &function : lowering.nest.program.functions)
      if (function.name == invoke->function)
        append(whole, function.body);
  return whole;
}

} // namespace

Invoke withRows(Invoke use, const std::string &function, const Span::Rows &rows) {
  use.function = function;
  use.arguments.insert(use.arguments.end(), {rows.first, rows.width, rows.pitch});
  return use;
}

Expr gpuHoldsData(const Lowering &lowering) {
  return hasScopes(lowering) ? symbol(Type::Bool, "parcc_scope.parcc_holds") : boolean(false);
}

Expr isInDataScope(const Lowering &lowering) {
  return hasScopes(lowering)
             ? equal(symbol(Type::I32, "parcc_scope.parcc_mode"), symbol(Type::I32, "PARCC_OPENED"))
             : boolean(false);
}

bool isPrivateToFunction(const Region &region, const PromotedScalar &promoted) {
  const Expr base = peelConstants(promoted.address).first;
  return llvm::any_of(region.inputs, [&](const Input &input) {
    return input.var == base.var() && input.provenance == Provenance::Unaliased;
  });
}

Block usePromoted(const Lowering &lowering, const PromotedScalar &promoted) {
  const Region &region = lowering.model.region;
  if (isPrivateToFunction(region, promoted))
    return {};
  const bool writes = assignedVars(region.body).contains(promoted.var);
  return when(gpuHoldsData(lowering),
              usePiece(writes, {promoted.address, i64(0), i64(sizeOf(promoted.var->type))}));
}

Block withReadsFetched(const Lowering &lowering, const Block &checks) {
  if (!hasScopes(lowering))
    return checks;
  const Model &model = lowering.model;
  // A span is right only after the assumptions are checked, and known only after it is measured.
  const bool areSpansSafe = llvm::none_of(
      llvm::concat<const Assumption>(model.assumptions, lowering.dependences.assumptions),
      [](const Assumption &assumption) { return hasLoad(assumption.holds); });
  std::set<std::optional<ArrayId>> fetched;
  Block block;
  for (const auto &[index, stmt] : llvm::enumerate(checks)) {
    const VarSet unknown = assignedVars({checks.begin() + index, checks.end()});
    const Block whole = wholeOf(lowering, stmt);
    VarSet own;
    forEachStmt(block, [&](const Stmt &each) {
      if (each.is<Allocate>())
        own.insert(targetOf(each));
    });
    Block fetches;
    forEachExpr(whole, [&](const Expr &expr) {
      if (!expr.is(Op::Load) || own.contains(rootOf(expr[0]).var()))
        return;
      Expr base = expr[0];
      while (base.is(Op::Offset))
        base = Expr(base[0]);
      std::vector<std::optional<ArrayId>> arrays;
      for (const auto &[id, array] : llvm::enumerate(model.arrays))
        if (array.kind == Array::Kind::Memory && base.var() &&
            (array.source == base.var() || array.pointer == base.var()))
          arrays.emplace_back(id);
      const auto isBounded = [&](std::optional<ArrayId> id) {
        const std::optional<Span> &span = model.arrays[*id].span;
        const auto isUnknown = [&](const Expr &part) { return unknown.contains(part.var()); };
        return span && !anyOf(span->low, isUnknown) && !anyOf(span->high, isUnknown);
      };
      if (arrays.empty() || !areSpansSafe || !llvm::all_of(arrays, isBounded))
        arrays = {std::nullopt};
      for (const std::optional<ArrayId> id : arrays)
        if (!fetched.contains(std::nullopt) && fetched.insert(id).second)
          append(fetches, id ? useArray(model, *id, false) : useAll(false));
    });
    if (!fetches.empty())
      append(block, when(gpuHoldsData(lowering), fetches));
    block.push_back(stmt);
  }
  return block;
}

Block fetchAll(const Lowering &lowering) { return when(gpuHoldsData(lowering), useAll(false)); }

Block fetchTable(const Lowering &lowering, const RowTable &rows) {
  return useArray(lowering.model, rows.table, false);
}

Block useArraysOnHost(const Lowering &lowering) {
  if (!hasScopes(lowering))
    return {};
  Block uses;
  for (const auto &[id, array] : llvm::enumerate(lowering.model.arrays))
    if (firstUseOf(lowering.model, id))
      append(uses, useArray(lowering.model, id, array.isWritten));
  Block block = uses.empty() ? uses : when(gpuHoldsData(lowering), uses);
  block.push_back(Invoke{"parcc_cover", {}});
  return block;
}

} // namespace parcc::lowering
