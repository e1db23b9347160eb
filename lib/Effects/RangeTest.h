// The dependence test for kept bodies: the sections of two iterations must lie apart. What cannot
// be proved is reduced to conditions on values that the loop does not change, and checked before
// it.
//
//   for (i = 0; i < rows; i++)
//     for (j = 0; j < columns; j++)      is parallel if  pitch - columns >= 0
//       out[i * pitch + j] = f(i, j);
#pragma once
#include "Sections.h"

namespace parcc::effects {

/// Two accesses that may touch the same bytes in different iterations. The first is a write.
struct Conflict {
  const Access *write, *other;
  bool isCertain = false;
};

enum class Sharing : std::uint8_t {
  Shared,
  Private,   ///< it is not compared with another such access
  Inspected, ///< so is all that it may meet, and none is compared
};

/// Shows the accesses apart, or adds the checks that do. They must all be in the body's own code.
std::optional<Conflict> findConflict(const Iteration &iteration, Symbolic &values,
                                     std::optional<std::int64_t> step,
                                     llvm::function_ref<Sharing(const Access &)> sharingOf,
                                     std::vector<Check> &checks);
/// One that no input can avoid, if the loop runs long enough.
std::optional<Conflict> findCertainConflict(const Iteration &iteration, Symbolic &values,
                                            std::optional<std::int64_t> step);

} // namespace parcc::effects
