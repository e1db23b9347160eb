#include "parcc/Analysis/Aliasing.h"
#include "parcc/Transform/Pieces.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// What tells apart the rows that pointers lead into: the entry of the table, or a variable.
Expr rowOf(Expr pointer) {
  while (pointer.is(Op::Offset))
    pointer = Expr(pointer[0]);
  return pointer.is(Op::Load) ? peelConstants(pointer[0]).first : pointer;
}

/// A row's pointer has another value on the device, which only its use as an address hides.
bool showsPointer(const Expr &expr) {
  const auto isPointer = [](const Expr &part) { return part.type() == Type::Ptr; };
  if (expr.is(Op::Load) || isPointer(expr) || llvm::none_of(expr.operands(), isPointer))
    return false;
  const auto isNull = [](const Expr &part) { return part.asInteger() == 0; };
  const auto isInput = [](const Expr &part) { return !hasLoad(part); };
  const auto isEnd = [](const Expr &part) {
    return part.is(Op::Load) && part.access() && part.access()->isEndPointer;
  };
  return expr.operands().size() != 2 ||
         !((expr.is(Op::Distance) && isEnd(expr[0])) || llvm::any_of(expr.operands(), isNull) ||
           llvm::all_of(expr.operands(), isInput) || rowOf(expr[0]) == rowOf(expr[1]));
}

bool letsPointersOut(const Model &model) {
  Block all;
  for (const Statement &statement : model.statements)
    append(all, statement.body);
  bool found = false;
  // A variable that is set once stands for its value.
  Substitution values;
  forEachStmt(all, [&](const Stmt &stmt) {
    const auto *store = stmt.as<Store>();
    found |= store && store->value.type() == Type::Ptr;
    if (const auto *assign = stmt.as<Assign>(); assign && assign->value.type() == Type::Ptr)
      found |= !values.emplace(assign->var, substitute(assign->value, values)).second;
  });
  forEachExpr(substitute(all, values), [&](const Expr &expr) { found |= showsPointer(expr); });
  return found || llvm::any_of(model.arrays, [&](const Array &array) {
           return array.kind == Array::Kind::Scalar && array.isLiveOut &&
                  values.contains(array.source);
         });
}

} // namespace

std::string findObstacleToRows(const Model &model, ArrayId rows) {
  const Array &array = model.arrays[rows], &table = model.arrays[array.rows->table];
  const std::string subject = "the rows of '" + array.name + "' ";
  if (table.kind != Array::Kind::Memory)
    return subject + "are reached through more than one table";
  if (!canListPieces(model, rows))
    return subject + "have lengths that are not known before the loop runs";
  if (scatterFoldOf(model, rows))
    return subject + "would need a copy for each thread";
  if (table.isWritten || letsPointersOut(model))
    return subject + "have pointers that the loop changes, copies or compares";
  return "";
}

} // namespace parcc
