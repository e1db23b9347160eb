// Inlines a function that another file of the program defines. An evaluator of that file runs it on
// the caller's values. The caller's launch site cannot name that file's variables, so the function
// may reach memory only through its arguments.
#pragma once
#include "Part.h"

namespace parcc::frontend {

struct ForeignFunction {
  Unit &unit;
  const clang::FunctionDecl *definition;
};

/// Nothing unless a linked file holds the one definition that the call can reach.
std::optional<ForeignFunction> findInOtherFiles(const Unit &caller,
                                                const clang::FunctionDecl *callee);

struct ForeignCall {
  ir::Block storage, code;
  ir::Expr result;
  ir::Premises premises; ///< of the function's text, in words that the caller's file can test
};

/// The rest is as for `Inliner::inlineCall`. Throws `Refused`.
ForeignCall evaluateInOtherFile(const Unit &caller, Ordering &ordering,
                                const ForeignFunction &function, const ir::Expr &object,
                                std::vector<Location> arguments, const Location *target);

} // namespace parcc::frontend
