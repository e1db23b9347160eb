// Arrays that every iteration uses in turn, and of which each thread can have its own. An iteration
// must write an element before it reads it, or else only add to the array.
#pragma once
#include "Roots.h"
#include "parcc/Support/Settings.h"

namespace parcc::effects {

bool isThroughRoots(const Access &access, llvm::ArrayRef<Root> roots, const Body &body);

struct SharedRoot {
  Root root;
  const char *why; ///< it cannot be private
};

/// What a work array may be, besides one that is written before it is read.
struct Allowed {
  FloatMode floatMode;
  bool sums = true;
  llvm::ArrayRef<Root> state = {};
};

/// Fills in the forall's work arrays, in the order of the roots, with an inspector if they need
/// one. Their names are left to the caller.
std::optional<SharedRoot> privatize(llvm::ArrayRef<Root> roots, const RootUses &uses,
                                    const Iteration &iteration, Symbolic &values,
                                    const Allowed &allowed, Forall &forall);

} // namespace parcc::effects
