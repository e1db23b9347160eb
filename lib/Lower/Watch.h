// What generated code does for PARCC_VERIFY.
#pragma once
#include "Lowering.h"

namespace parcc::lowering {

/// After the checks and before the run: tells the runtime of the memory that may be written.
Block watchWrites(const Model &model);

/// A scalar that the entry would store.
struct ScalarResult {
  const PromotedScalar &promoted;
  Var home;
  bool isPrivate; ///< the address of the user's variable must not escape
};

/// After the run, which it may undo; `ran` is then 0.
Block rewind(Lowering &lowering, const std::vector<ScalarResult> &scalars, const Var &ran);

} // namespace parcc::lowering
