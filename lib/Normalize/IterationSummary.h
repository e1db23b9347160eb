// What one iteration of a loop does to its variables.
#pragma once
#include "Algebra.h"

namespace parcc::normal {

/// The values of variables at the end of a block, in terms of those at its start. A variable that
/// is missing is unchanged; one that maps to null has no such value.
class IterationSummary {
public:
  /// Loads count as values only if the caller knows that the block stores nothing.
  explicit IterationSummary(const Block &block, bool keepLoads = false);

  /// Null if it is not known.
  Expr valueOf(const Expr &expr) const;

private:
  using State = Exits<Substitution>::State;
  State atEnd;
  bool keepLoads;
  Exits<Substitution> exits;

  Expr evaluate(const Expr &expr, const Substitution &values) const;
  void run(const Block &block, State &state);
};

/// What an iteration adds to a variable.
struct Increment {
  Expr amount;           ///< of the variable's type; for a pointer, an `I64` in units
  bool cannotWrap;       ///< overflow would be undefined
  std::int64_t unit = 1; ///< in bytes
};
/// Nothing unless the next value is the variable plus something that does not read it.
std::optional<Increment> incrementOf(const Var &var, const Expr &next);

/// How many times the body runs, if nothing leaves it: a `U64` for such a counter, else an `I64`.
Expr tripCountOf(const For &loop);

} // namespace parcc::normal
