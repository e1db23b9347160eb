// The ways in which a file's code can run where the text shows no call of it.
#pragma once
#include "../Unit.h"

namespace parcc::frontend::scopes {

struct HiddenCalls {
  /// Set if code without guards may run at any point, so that the file can have no data scope.
  std::optional<Refusal> obstacle;
  /// The first declarations of the functions that are named other than in a call.
  llvm::DenseSet<const clang::FunctionDecl *> addressed;
};

HiddenCalls findHiddenCalls(const Unit &unit);

} // namespace parcc::frontend::scopes
