// The user's names and places, for refusals.
#pragma once
#include "Llvm.h"
#include "parcc/Support/Refusal.h"

namespace parcc::effects {

inline std::string quoted(llvm::StringRef name) { return '\'' + name.str() + '\''; }

/// As the source has it, without parameters or the function around a static variable.
std::string sourceName(const llvm::GlobalValue &global);

/// At the user's line that is nearest to the instruction, with a note for each inlined call on the
/// way there.
Refusal refuse(Reason reason, const llvm::Instruction &at, std::string message);

/// The same for an instruction that `call` leads to, through these functions, outermost first.
Refusal refuse(Reason reason, const llvm::Instruction &call,
               llvm::ArrayRef<const llvm::Instruction *> deeper, std::string message);

} // namespace parcc::effects
