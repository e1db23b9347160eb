#pragma once
#include "parcc/Analysis/Updates.h"
#include "parcc/IR/Build.h"

namespace parcc {

/// What an innermost loop only folds values into.
struct Accumulator {
  ir::Expr target; ///< a variable, or the load of a fixed element
  Fold fold;
};

/// The elements among them are right only if the loop carries nothing but updates through memory.
std::vector<Accumulator> accumulatorsOf(const ir::For &loop);
/// Whether it is a floating-point sum or product that the mode lets run in vector lanes.
bool canSpread(const Accumulator &accumulator, FloatMode mode);
std::string nameOf(const Accumulator &accumulator);
/// The body with its updates of `target` going to `part` instead, where they wrap.
ir::Block redirect(const ir::Block &body, const ir::Expr &target, const ir::Expr &part);

/// Whether the terms that the body adds to `target` may differ in sign. If not, no part of the sum
/// is larger than the whole, however it is grouped.
bool mayCancel(const ir::Block &body, const ir::Expr &target);
/// Whether the body may give `var` both 0.0 and -0.0. They tie in a search for the best value, so
/// the order of the iterations then shows.
bool mayAssignBothZeros(const ir::Block &body, const ir::Var &var);
/// Only what computes `var`, or the array that it points to. Nothing if that loads what the rest of
/// the body stores, as it then gives other values when it runs again.
std::optional<ir::Block> repeatableSlice(const ir::Block &body, const ir::Var &var);

/// Adds up a sum in the serial order, after the loop has run with its terms regrouped.
struct Repetition {
  ir::Block before; ///< saves the variables that the loop changes
  ir::Block again;
  ir::Var sum; ///< where `again` leaves the result
};
/// With `seesStores`, the repetition may read what the loop has stored, which no later iteration
/// may then overwrite.
std::optional<Repetition> repeatInOrder(const ir::For &loop, const ir::Expr &target,
                                        bool seesStores = false);

/// For some sums, the variable that holds the largest magnitude that any part of it has had.
using Peaks = std::unordered_map<ir::Var, ir::Var>;
/// Makes `peak`, a variable or an element, at least `size`.
ir::Stmt raise(const ir::Expr &peak, const ir::Expr &size);
/// The code with each assignment to such a sum followed by raising its peak.
ir::Block withPeaks(const ir::Block &code, const Peaks &peaks);

ir::Expr magnitudeOf(const ir::Expr &value);
ir::Expr isFinite(const ir::Expr &value);
/// Whether parts of this size have neither overflowed nor swallowed much of their total.
ir::Expr cancelsLittle(const ir::Expr &size, const ir::Expr &total);
/// Whether terms that are never negative can overflow only if they would when added to this sum.
ir::Expr leavesRoom(const ir::Expr &sum);
/// What a partial result starts from. That of `fmin` and `fmax` is NaN, unless the compiler of the
/// output may assume that there is none.
ir::Expr emptyFold(Fold fold, ir::Type type);

} // namespace parcc
