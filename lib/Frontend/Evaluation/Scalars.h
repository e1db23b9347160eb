#pragma once
#include "Part.h"

namespace parcc::frontend {

/// The values of scalar expressions.
class Scalars : Part {
public:
  explicit Scalars(Evaluator &whole) : Part(whole) {}

  ir::Expr value(const clang::Expr *expr);
  Location assign(const clang::BinaryOperator *assignment, ir::Expr *result = nullptr);
  Location increment(const clang::UnaryOperator *unary, ir::Expr *result = nullptr);
  ir::Expr fold(const clang::Expr *expr) const;
  ir::Expr constantOf(const clang::APValue &known, clang::QualType type) const;
  void discard(const clang::Expr *expr);

private:
  ir::Expr valueOfLvalue(const clang::Expr *expr);
  ir::Expr valueOfCast(const clang::CastExpr *cast);
  ir::Expr valueOfUnary(const clang::UnaryOperator *unary);
  ir::Expr valueOfBinary(const clang::BinaryOperator *binary);
  ir::Expr arithmetic(clang::BinaryOperatorKind op, const ir::Expr &left, clang::QualType leftType,
                      const ir::Expr &right, clang::QualType rightType);
  ir::Expr knownValue(const clang::Expr *expr);
  void refuseIfCompilersDiffer(clang::SourceLocation literal) const;
  ir::Expr statementExpression(const clang::StmtExpr *expr);
};

/// Whether a scalar is not zero.
ir::Expr truthOf(const ir::Expr &value);

/// Skips the nodes that only stand for their child.
const clang::Expr *unwrap(const clang::Expr *expr);

} // namespace parcc::frontend
