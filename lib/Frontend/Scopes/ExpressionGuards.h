#pragma once
#include "Guards.h"

namespace parcc::frontend::scopes {

/// The guards of one full expression, or of the initializers of one declaration.
struct ExpressionGuards {
  /// A use of all memory, which comes first, and its cause.
  std::optional<std::pair<Use, Note>> ofAll = {};
  std::vector<ir::Guard> inPlace = {};
  std::vector<const clang::CallExpr *> calls = {}; ///< that count on guards in their callees
  std::set<std::string> marks = {};                ///< of the callees in other files
  std::vector<const clang::Expr *> nests = {};

  static ExpressionGuards settling(const Note &cause) { return {{{Use::Write, cause}}}; }

  /// The calls that must come first, joined by commas.
  std::string before() const;
  bool isEmpty() const { return before().empty() && inPlace.empty(); }
  /// A nest opens the scope again, which a callee without guards must not find.
  bool isSound() const { return marks.empty() || nests.empty(); }
};

class ExpressionGuarder {
public:
  ExpressionGuarder(Analysis &analysis, Surroundings &surroundings,
                    const clang::FunctionDecl *function);

  /// No guard may stand around `bare`, as none may around the name in `return name;`. The touches
  /// in `more` happen after all of the expression.
  ExpressionGuards guard(const clang::Expr *expr, bool isSink, const clang::Expr *bare = nullptr,
                         llvm::ArrayRef<Touch> more = {}) const;
  /// One guard for all of the code.
  ExpressionGuards guardAsWhole(const clang::Stmt *code) const;

  const clang::FileID file;

private:
  Analysis &analysis;
  const Unit &unit;
  Surroundings &surroundings;
  const clang::FunctionDecl *function;

  ExpressionGuards inPlaceOf(const Touches &touches) const;
  std::optional<ir::Guard> around(const clang::Expr *expr, std::string before) const;
  bool guardTouch(const Touch &touch, const clang::Expr *whole, const Touches &touches,
                  std::vector<ir::Guard> &guards) const;
  bool guardAfterArgument(const Touch &touch, llvm::ArrayRef<const clang::Expr *> moves,
                          std::vector<ir::Guard> &guards) const;
  bool guardAssignment(const clang::BinaryOperator *assignment,
                       std::vector<ir::Guard> &guards) const;
  bool guardTemporary(const clang::MaterializeTemporaryExpr *made,
                      std::vector<ir::Guard> &guards) const;
};

} // namespace parcc::frontend::scopes
