// Calls that parcc adds to the IR, to keep a fact alive through the passes that simplify it.
#pragma once
#include "Llvm.h"
#include "parcc/Effects/Marks.h"

namespace parcc::effects {

/// Stands at the head of a loop. Its arguments are those of the loop's body.
inline constexpr llvm::StringRef loopMarker = "parcc.loop";
/// Stands where control leaves a body, other than for the next iteration.
inline constexpr llvm::StringRef leaveMarker = "parcc.leave";
/// Takes a pointer that the source turns into an integer, or makes from one.
inline constexpr llvm::StringRef exposeMarker = "parcc.expose";
/// Stands at the start of a function with `opaqueAttribute`.
inline constexpr llvm::StringRef opaqueMarker = "parcc.opaque";
/// Stands before a call of `std::terminate`, and before a `throw;` outside any handler.
inline constexpr llvm::StringRef terminateMarker = "parcc.terminate";
/// Stands in an operation that breaks a standard container if that is too short.
inline constexpr llvm::StringRef removeMarker = "parcc.remove";
/// Takes a value that a check relies on, so that its load stays among the body's accesses.
inline constexpr llvm::StringRef keepMarker = "parcc.keep";
/// Takes the index of an input, the offset of a scalar in it, and that scalar after an iteration.
inline constexpr llvm::StringRef outMarker = "parcc.out";

inline bool isMarkerName(llvm::StringRef name) { return name.starts_with("parcc."); }

inline bool isMarker(const llvm::Value *value, llvm::StringRef name) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(value);
  return call && call->getCalledFunction() && call->getCalledFunction()->getName() == name;
}

inline llvm::CallInst *addMarker(llvm::IRBuilder<> &builder, llvm::StringRef name,
                                 llvm::ArrayRef<llvm::Value *> arguments = {}) {
  llvm::CallInst *call =
      builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                             name, llvm::FunctionType::get(builder.getVoidTy(), true)),
                         arguments);
  call->setDoesNotThrow();
  if (name == loopMarker || name == outMarker)
    call->setConvergent();
  return call;
}

} // namespace parcc::effects
