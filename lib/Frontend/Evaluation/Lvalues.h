#pragma once
#include "Part.h"

namespace parcc::frontend {

/// Finds what an lvalue denotes.
class Lvalues : Part {
public:
  explicit Lvalues(Evaluator &whole) : Part(whole) {}

  Location locate(const clang::Expr *expr);
  Location locateVariable(const clang::ValueDecl *decl, const clang::Expr *at);
  Location locatePointee(const clang::Expr *pointer, const clang::Expr *index,
                         clang::QualType type);
  ir::Expr self();
  const ir::AccessInfo &spellingOf(const clang::Expr *expr);
  void bind(const clang::Expr *opaque, const Location &location) {
    opaqueValues[opaque] = location;
  }
  const clang::FunctionDecl *functionAt(const ir::Expr &symbol) const {
    return functionSymbols.at(symbol.name());
  }
  /// Builds the constants that the site cannot name. It goes to the start of the region.
  const ir::Block &codeOfTables() const { return constantTables; }

private:
  llvm::DenseMap<const clang::Expr *, Location> opaqueValues;
  llvm::DenseMap<const clang::ValueDecl *, Location> tables;
  ir::Block constantTables;
  std::vector<const clang::VarDecl *> openPointers; ///< constants that are being evaluated
  llvm::DenseMap<const clang::Expr *, ir::AccessInfo> spellings;
  std::map<std::string, const clang::FunctionDecl *> functionSymbols;

  Location locateUnspelled(const clang::Expr *expr);
  Location locateOuter(const clang::ValueDecl *decl, const clang::Expr *at);
  std::optional<Location> locateCapture(const clang::ValueDecl *decl);
  Location locateMember(const clang::MemberExpr *member);
  Location locateCast(const clang::CastExpr *cast);
  Location materialize(const clang::Expr *expr);
};

} // namespace parcc::frontend
