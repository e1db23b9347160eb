// The names that a chunk gives another meaning: globals that it shadows, and whatever leads to a
// work array. Every use that the proof has counted on must be one of these names.
#pragma once
#include "Bitcode.h"

namespace parcc::frontend {

struct Redirection {
  /// The globals and static variables that the body names, with their numbers in the verdict.
  llvm::MapVector<const clang::VarDecl *, unsigned> globals;
  /// Variables and members, each with the number of a work array that it leads to.
  llvm::MapVector<const clang::ValueDecl *, std::size_t> workArrays;
};

/// The variable of static storage that a symbol stands for, as the loop's function sees it, or
/// null.
const clang::VarDecl *variableOf(llvm::StringRef symbol, const Unit &unit, const Bitcode &bitcode,
                                 const clang::FunctionDecl *function, const CountedFor &form);

/// Also fills in the holders of the kept body's work arrays, and the places where callees name
/// them.
Refusable<Redirection> redirect(const Unit &unit, const Bitcode &bitcode, const Position &start,
                                const CountedFor &form,
                                llvm::ArrayRef<const clang::FunctionDecl *> callees,
                                ir::KeptBody &kept);

} // namespace parcc::frontend
