// Finds calls such as `Point(next(), next())`, which GCC evaluates from the right and Clang from
// the left.
#pragma once
#include "parcc/IR/Walk.h"
#include <set>

namespace parcc::frontend {

/// What the arguments of one call read and change.
class Effects {
public:
  /// Adds an argument's code and its own objects. Fails if its order among the others is seen to
  /// matter: they share a variable or an address that one changes, or they store to the same name.
  bool addIndependent(llvm::ArrayRef<ir::Stmt> code, llvm::ArrayRef<ir::Stmt> objects);

private:
  std::unordered_set<ir::Expr> used, changed;
  std::set<std::string> updates; ///< by name, for memory that is reached through pointers
};

} // namespace parcc::frontend
