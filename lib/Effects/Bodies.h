// Copies the body of each marked loop into a function that runs one iteration.
#pragma once
#include "Markers.h"
#include "parcc/Support/Refusal.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace parcc::effects {

/// What a body takes from the function around it.
struct Input {
  std::optional<VariableMark> variable;
  /// The parameter is the value of a scalar. Otherwise it is an address, or what the source does
  /// not name.
  bool isByValue = false;
  llvm::Type *type = nullptr; ///< of a variable, if its size is fixed
  bool isThis = false;
  /// Set for a global that is treated as a variable. Such an input has no parameter.
  llvm::GlobalVariable *global = nullptr;
};

struct Body {
  LoopMark mark;
  /// Tests the condition, and runs the body and the increment. It returns only if the loop goes on.
  /// An `outMarker` takes each input that is passed by value.
  llvm::Function *function;
  std::vector<Input> inputs; ///< first one for each parameter
  llvm::WeakVH marker;       ///< the `loopMarker` in the function that holds the loop
};

/// The copy shares the places in the source with the original.
llvm::Function *cloneFunction(llvm::Function &function, llvm::ValueToValueMapTy &copies);

struct Eraser {
  void operator()(llvm::Function *function) const { function->eraseFromParent(); }
};
using ScratchFunction = std::unique_ptr<llvm::Function, Eraser>;

/// Those from which some path leads to a `ret`.
llvm::SetVector<const llvm::BasicBlock *> returningBlocks(const llvm::Function &function);

/// By their ordinals. Also takes the frontend's marks out of the function, which must be as Clang
/// has made it.
std::map<unsigned, Refusable<Body>> cutBodies(llvm::Function &function);

} // namespace parcc::effects
