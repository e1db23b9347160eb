#pragma once
#include "parcc/IR/Expr.h"
#include "parcc/Poly/Isl.h"
#include <map>
#include <unordered_map>

namespace parcc {

/// What isl's parameters stand for, and the way back from isl to the IR.
class Symbols {
public:
  explicit Symbols(isl::ctx ctx) : ctx(ctx) {}

  /// The parameter for an `I64` value; the same one each time.
  isl::id idOf(const ir::Expr &value);
  /// A parameter that is to be projected out before anything is converted.
  isl::id temporary();
  void bind(const isl::id &id, const ir::Expr &value) { values[id.name()] = value; }

  /// Conditions become `Bool`s, and all else `I64`s.
  ir::Expr toExpr(const isl::ast_expr &expr) const;
  /// Right only where `value` is defined.
  ir::Expr toExpr(const isl::pw_aff &value) const;
  /// Right only within `context`.
  ir::Expr toExpr(const isl::set &condition, const isl::set &context) const;
  ir::Expr toExpr(const isl::set &condition) const {
    return toExpr(condition, poly::universe(ctx));
  }

private:
  isl::id freshId(const std::string &hint);

  isl::ctx ctx;
  std::map<std::string, ir::Expr> values;
  std::unordered_map<ir::Expr, isl::id> ids;
};

/// An expression that equals `expr` wherever that is defined, and can be evaluated anywhere.
ir::Expr speculate(const ir::Expr &expr);

} // namespace parcc
