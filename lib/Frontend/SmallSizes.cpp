#include "SmallSizes.h"

using namespace clang;

namespace parcc::frontend {
namespace {

constexpr std::int64_t leastSize = 2, largestSize = 16;
constexpr std::size_t mostVersions = 2;

/// Whether it bounds a loop within another, and none of the outermost ones.
bool boundsOnlyInnerLoops(const StatementRange &statementRange, const ParmVarDecl *parameter) {
  const auto isBounded = [&](const Stmt *node) {
    const auto *loop = dyn_cast<ForStmt>(node);
    return loop && loop->getCond() && mentions(loop->getCond(), parameter);
  };
  return llvm::none_of(statementRange.statements, isBounded) &&
         llvm::any_of(statementRange.statements,
                      [&](const Stmt *stmt) { return anyNode(stmt, isBounded); });
}

} // namespace

std::set<SmallSizes> findSmallSizes(const Unit &unit, const StatementRange &statementRange,
                                    const Evaluation &evaluation) {
  const FunctionDecl *function = statementRange.start.function;
  const auto [first, end] = unit.calls.equal_range(function->getFirstDecl());
  std::set<SmallSizes> versions;
  for (const CallExpr *call : llvm::make_second_range(llvm::make_range(first, end))) {
    SmallSizes sizes;
    for (const auto &[parameter, argument] : llvm::zip(function->parameters(), call->arguments())) {
      const auto input = llvm::find(evaluation.arguments, parameter->getName());
      Expr::EvalResult result;
      if (input == evaluation.arguments.end() || !parameter->getType()->isIntegerType() ||
          argument->isValueDependent() || !argument->EvaluateAsInt(result, unit.context))
        continue;
      const std::int64_t size = result.Val.getInt().tryExtValue().value_or(0);
      if (size >= leastSize && size <= largestSize &&
          boundsOnlyInnerLoops(statementRange, parameter))
        sizes[input - evaluation.arguments.begin()] = size;
    }
    if (!sizes.empty())
      versions.insert(sizes);
  }
  return versions.size() <= mostVersions ? versions : std::set<SmallSizes>();
}

} // namespace parcc::frontend
