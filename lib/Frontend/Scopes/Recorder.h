// What the walk over the user's code shares with the rules for the library's functions.
#pragma once
#include "Touches.h"

namespace parcc::frontend::scopes {

/// A call, with the object of a member function apart from the other arguments.
struct Call {
  const clang::Expr *expr;
  const clang::FunctionDecl *callee;
  const clang::Expr *object; ///< null for a constructor too, whose object is new
  llvm::ArrayRef<const clang::Expr *> arguments;

  clang::QualType typeOfParameter(std::size_t index) const {
    return index < callee->getNumParams() ? callee->getParamDecl(index)->getType()
                                          : arguments[index]->getType();
  }
};

/// Collects the touches of some code in one function.
class Recorder {
public:
  Recorder(Analysis &analysis, const clang::FunctionDecl *function, const Guarding *guarding)
      : analysis(analysis), unit(analysis.unit), function(function), guarding(guarding) {}

  void touch(const clang::Expr *object, Use use, bool withBuffers = false);
  /// These note an access to memory that nothing names.
  void refuse(const clang::Stmt *node, Use use, const std::string &why);
  void refuseCall(const Call &call, Use use);
  /// The summary of a function of the user's that the call runs. Refuses what is unbounded in it.
  const Summary &rely(const Call &call, const clang::FunctionDecl *definition);
  /// Whether each object that may get a buffer has a guard where its life ends, or is a caller's.
  bool isWatched(const Call &call) const;

  Analysis &analysis;
  const Unit &unit;
  const clang::FunctionDecl *const function;
  const Guarding *const guarding;
  Touches touches;

protected:
  const clang::Stmt *user = nullptr; ///< the operator or the call that is being visited
};

void recordLibraryCall(Recorder &recorder, const Call &call);

} // namespace parcc::frontend::scopes
