// The dependence test for kept bodies: each access is a range of addresses for one iteration, and
// those of two iterations must lie apart.
#pragma once
#include "Iteration.h"

namespace parcc::effects {

struct Section {
  const Access *access;
  const llvm::BasicBlock *block;
  Polynomial start, bytes;
  /// It stands for the buffer of the container that lies there.
  bool isOwned;
  Facts facts = {};
};

/// Nothing if the access has no known extent.
std::optional<std::vector<Section>> sectionsOf(const Access &access, Symbolic &values);

/// The lowest address of a section and the one past its highest, over the whole loop, less `base`.
struct Hull {
  Spelling low, high;
};
std::optional<Hull> hullOf(const Section &section, Symbolic &values, const Polynomial &base = 0);

/// Two accesses that may touch the same bytes in different iterations. The first is a write.
struct Conflict {
  const Access *write, *other;
  bool isCertain = false;
};

/// Shows the accesses apart, or adds the checks that do. They must all be in the body's own code.
std::optional<Conflict> findConflict(const Iteration &iteration, Symbolic &values,
                                     std::optional<std::int64_t> step, std::vector<Check> &checks);
/// One that no input can avoid, if the loop runs long enough.
std::optional<Conflict> findCertainConflict(const Iteration &iteration, Symbolic &values,
                                            std::optional<std::int64_t> step);

/// Adds the check, after the guards of the spellings that it uses.
void addCheck(std::vector<Check> &checks, Check check, llvm::ArrayRef<Spelling> uses);

} // namespace parcc::effects
