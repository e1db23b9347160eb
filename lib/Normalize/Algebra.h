// Small questions about expressions and statements, and the rules that simplify expressions.
#pragma once
#include "parcc/IR/Exits.h"
#include "parcc/IR/Region.h"
#include "parcc/IR/Walk.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

namespace parcc::normal {
using namespace ir;

/// A constant plus multiples of other expressions.
struct Sum {
  std::vector<std::pair<Expr, std::int64_t>> terms = {};
  std::int64_t constant = 0;

  void add(const Expr &term, std::int64_t factor);
  void add(const Sum &other, std::int64_t factor);
  std::int64_t factorOf(const Expr &term) const;
};
/// Has the mathematical value of `expr`: it looks only through operations that cannot wrap.
Sum exactSumOf(const Expr &expr);

/// A chain of `Offset`s, taken apart.
struct Address {
  Expr root;
  std::vector<std::pair<Expr, std::int64_t>> indices; ///< those that are not constant, with scales
  std::int64_t bytes = 0;
  std::int64_t unit = 0; ///< divides every scale

  /// Equal for two chains that differ only in how their constants are spread.
  Expr canonical() const;
  /// How many steps of `size` bytes it lies from the root. `size` divides `unit`.
  Expr indexIn(std::int64_t size) const;
};
Address splitAddress(const Expr &address);
/// The variable that an address comes from, through any tables of rows; or null.
Var originOf(const Expr &address);

/// Applies the rules at the top of an expression whose operands are simple already.
Expr simplifyTop(const Expr &expr);
Expr simplify(const Expr &expr);

/// Whether the conversion changes no value.
bool keepsValue(Type from, Type to);
/// Without the conversions at its top that change no value.
Expr withoutWidening(const Expr &expr);
/// Whether it has more than `limit` nodes.
bool isLargerThan(const Expr &expr, unsigned limit);
/// Looks at this operation alone, not at its operands.
bool mayDivideByZero(const Expr &node);
bool readsAny(const Expr &expr, const VarSet &vars);

/// Whether the loop runs at least once.
Expr isEntered(const For &loop);
bool endsInExit(const Block &block);
template <class... Kinds> bool containsAny(const Block &block) {
  bool found = false;
  forEachStmt(block, [&](const Stmt &stmt) { found = found || (stmt.is<Kinds>() || ...); });
  return found;
}
/// The statement with `change` applied to each block that it holds directly.
Stmt mapBlocks(const Stmt &stmt, llvm::function_ref<Block(const Block &)> change);

using Counts = std::unordered_map<Var, unsigned>;
Counts countReads(const Block &block);
Counts countAssignments(const Block &block);

} // namespace parcc::normal
