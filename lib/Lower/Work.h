// Estimates of work, for generated code to evaluate. They depend on sizes alone.
#pragma once
#include "Lowering.h"

namespace parcc::lowering {

/// Estimates are `F64`s, which cannot overflow.
inline Expr real(double value) { return realConstant(Type::F64, value); }
inline Expr real(const Expr &count) { return cast(Type::F64, count); }

/// The most trips that the loop makes in one iteration of the `depth` outermost loops.
Expr tripsOf(const Lowering &lowering, LoopIndex index, unsigned depth);
/// `F64` cycles of the statements in one iteration of their `depth` outer loops. Without
/// `unknownTrips`, a loop whose bounds come from data has a typical number.
Expr workOf(const Lowering &lowering, const std::vector<StatementId> &statements, unsigned depth,
            const Expr &unknownTrips = {});
/// The sum of an `F64` over all runs of all phases.
Expr sumOverPhases(const Lowering &lowering, const Steps &steps,
                   llvm::function_ref<Expr(const Step &)> value);
/// Whether the contraction schedule pays, by the sizes in one iteration of so many outer loops, and
/// so alike for all threads.
Expr isLarge(const Lowering &lowering, const Phase &phase, unsigned outerLoops);
/// As an `I64` that is safe to compute with.
Expr wholeCycles(const Expr &work);

/// How much of a skewed axis, which is `whole` long, one iteration of the phase's outer loop spans.
Expr rowLengthOf(const Lowering &lowering, const Phase &phase, const Axis &axis, const Expr &whole);

} // namespace parcc::lowering
