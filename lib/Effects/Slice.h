// The inspector of a loop's work arrays: the part of one iteration that computes where it touches
// them, as a function in C. If that needs neither the counter nor data, then one run of it shows
// the runtime what every iteration does (Rauchwerger and Padua, "The Privatizing DOALL Test",
// 1994).
//
//   for (k = 0; k < n; k++)                  for (k = 0; k < n; k++)
//     work[k * stride] = f(i, k);     gives    parcc_touch(trace, work + 8 * k * stride, 8, 1);
#pragma once
#include "Iteration.h"

namespace parcc::effects {

/// `leaves` says how the site computes the pointers that the accesses start from. Nothing if the
/// accesses may differ from one iteration to the next.
std::optional<Inspector> slice(const Iteration &iteration, llvm::ArrayRef<const Access *> accesses,
                               const llvm::DenseMap<const llvm::Value *, Spelling> &leaves,
                               Symbolic &values, std::vector<Check> &checks);

} // namespace parcc::effects
