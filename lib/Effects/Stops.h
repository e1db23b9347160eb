// When an iteration ends the program or throws, later ones may have run already. The runtime keeps
// their output, faults and endless loops from mattering. This rules out harm from their stores.
#pragma once
#include "Sections.h"

namespace parcc::effects {

/// Refuses if a handler or a destructor may see a store of a later iteration, or if such a store
/// may lie outside its array. May add checks that it does not. The copies of an inspected array
/// have room for all stores.
std::optional<Refusal> checkStops(const Iteration &iteration, Symbolic &values,
                                  const std::map<unsigned, Role> &roles,
                                  llvm::function_ref<bool(const Access &)> isInspected,
                                  std::vector<Check> &checks);

} // namespace parcc::effects
