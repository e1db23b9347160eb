#pragma once
#include "Build.h"
#include "parcc/Analysis/Updates.h"

namespace parcc::lowering {

/// What an innermost loop only folds values into.
struct Accumulator {
  Expr target; ///< a variable, or the load of a fixed element
  Fold fold;
};

/// The elements among them are right only if the loop carries nothing but updates through memory.
std::vector<Accumulator> accumulatorsOf(const For &loop);
std::string nameOf(const Accumulator &accumulator);
/// The body with its updates of `target` going to `part` instead, where they wrap.
Block redirect(const Block &body, const Expr &target, const Expr &part);

/// Whether the terms that the body adds to `target` may differ in sign. If not, no part of the sum
/// is larger than the whole, however it is grouped.
bool mayCancel(const Block &body, const Expr &target);
/// Only what computes `var`, or the array that it points to. Nothing if that loads what the rest of
/// the body stores, as it then gives other values when it runs again.
std::optional<Block> repeatableSlice(const Block &body, const Var &var);

/// Adds up a sum in the serial order, after the loop has run with its terms regrouped.
struct Repetition {
  Block before; ///< saves the variables that the loop changes
  Block again;
  Var sum; ///< where `again` leaves the result
};
std::optional<Repetition> repeatInOrder(const For &loop, const Expr &target);

/// For some sums, the variable that holds the largest magnitude that any part of it has had.
using Peaks = std::unordered_map<Var, Var>;
/// Makes `peak`, a variable or an element, at least `size`.
Stmt raise(const Expr &peak, const Expr &size);
/// The code with each assignment to such a sum followed by raising its peak.
Block withPeaks(const Block &code, const Peaks &peaks);

Expr magnitudeOf(const Expr &value);
Expr isFinite(const Expr &value);
/// Whether parts of this size have neither overflowed nor swallowed much of their total.
Expr cancelsLittle(const Expr &size, const Expr &total);
/// Whether terms that are never negative can overflow only if they would when added to this sum.
Expr leavesRoom(const Expr &sum);
/// What a partial result starts from. That of `fmin` and `fmax` is NaN, unless the compiler of the
/// output may assume that there is none.
Expr emptyFold(Fold fold, Type type);

} // namespace parcc::lowering
