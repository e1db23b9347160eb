// The few passes of LLVM that parcc runs. None of them relies on types or on undefined behaviour to
// drop an access, so what is left still bounds what another compiler's code does.
#pragma once
#include "Llvm.h"

namespace parcc::effects {

class Simplifier {
public:
  Simplifier();
  ~Simplifier();

  /// Puts scalars into registers, and inlines the small callees, which must be simplified already.
  void simplify(llvm::Function &function);
  /// The same for a body, on which more time may be spent.
  void refine(llvm::Function &function);
  /// The trips of those loops that have a constant number, by their headers.
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> tripsIn(const llvm::Function &function);

private:
  struct Passes;
  std::unique_ptr<Passes> passes;
};

/// Returns whether it could. The callee's loops lose their markers.
bool inlineCall(llvm::CallBase &call);

} // namespace parcc::effects
