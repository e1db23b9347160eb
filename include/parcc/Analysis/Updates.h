// Recognises assignments that fold a value into their own target.
#pragma once
#include "parcc/IR/Stmt.h"
#include "parcc/Support/Settings.h"

namespace parcc {

/// Associative and commutative, apart from rounding.
enum class Fold : std::uint8_t { Sum, Product, BitAnd, BitOr, BitXor, All, Any, Min, Max };
std::string_view nameOf(Fold fold);

/// The operation, if `value` is `target` folded with terms in which `target` does not occur.
/// Floating-point `Min` and `Max` are only `fmin` and `fmax`; a comparison is a selection.
std::optional<Fold> matchUpdate(const ir::Expr &target, const ir::Expr &value);
/// The same for an `Assign` or a `Store`.
std::optional<Fold> matchUpdate(const ir::Stmt &stmt);
/// The fold, if the block touches `var` only in updates with it.
std::optional<Fold> onlyUpdates(const ir::Block &body, const ir::Var &var);
/// What an `Assign` or a `Store` changes, as a read or a load; else null.
ir::Expr targetValueOf(const ir::Stmt &stmt);
/// What it is set to.
ir::Expr storedValueOf(const ir::Stmt &stmt);

/// The value of an update, computed so that it wraps instead of overflowing.
ir::Expr withWrapping(const ir::Expr &target, const ir::Expr &value);

ir::Expr applyFold(Fold fold, const ir::Expr &left, const ir::Expr &right);
ir::Expr identityOf(Fold fold, ir::Type type);
/// Whether folding a value in twice is the same as once.
constexpr bool isIdempotent(Fold fold) {
  return fold != Fold::Sum && fold != Fold::Product && fold != Fold::BitXor;
}
/// Whether the result depends on the grouping.
constexpr bool rounds(Fold fold, ir::Type type) { return ir::isFloat(type) && !isIdempotent(fold); }
/// Whether the mode lets a reduction take another grouping. A part of a product can overflow or
/// vanish where the whole does not, so only sums do by default.
constexpr bool isRegroupable(Fold fold, ir::Type type, FloatMode mode) {
  return !rounds(fold, type) || mode == FloatMode::Fast ||
         (mode == FloatMode::Reproducible && fold == Fold::Sum);
}

} // namespace parcc
