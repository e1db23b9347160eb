#pragma once
#include "Session.h"

namespace parcc::lowering {

struct Copies {
  Block uses;              ///< tells the runtime which bytes the nest touches, and how
  Block pointers;          ///< once the GPU is chosen, gives each array and scalar its place there
  bool hasResults = false; ///< scalars, for which the host must wait
};
Copies planCopies(const Session &session, const Plan &plan, const Dependences &dependences);

} // namespace parcc::lowering
