// Traversals of expressions and statements.
#pragma once
#include "parcc/IR/Stmt.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <unordered_map>
#include <unordered_set>

namespace parcc::ir {

/// Variables in the order of their insertion.
class VarSet {
public:
  bool insert(const Var &var) {
    if (!members.insert(var).second)
      return false;
    order.push_back(var);
    return true;
  }
  bool contains(const Var &var) const { return members.contains(var); }
  bool empty() const { return order.empty(); }
  auto begin() const { return order.begin(); }
  auto end() const { return order.end(); }

private:
  std::vector<Var> order;
  std::unordered_set<Var> members;
};

using Substitution = std::unordered_map<Var, Expr>;

/// The expressions and the blocks that a statement holds directly.
std::vector<Expr> exprsOf(const Stmt &stmt);
std::vector<const Block *> blocksOf(const Stmt &stmt);
/// The statement with those replaced.
Stmt mapParts(const Stmt &stmt, llvm::function_ref<Expr(const Expr &)> onExpr,
              llvm::function_ref<Block(const Block &)> onBlock);
/// The variable that the statement itself sets, or null.
Var targetOf(const Stmt &stmt);

/// Visit parents before their children.
void forEachExpr(const Expr &expr, llvm::function_ref<void(const Expr &)> visit);
void forEachExpr(const Block &block, llvm::function_ref<void(const Expr &)> visit);
void forEachStmt(const Block &block, llvm::function_ref<void(const Stmt &)> visit);
bool anyOf(const Expr &expr, llvm::function_ref<bool(const Expr &)> test);

/// Changes each whole expression of the statements, at any depth.
Block mapExprs(const Block &block, llvm::function_ref<Expr(const Expr &)> change);

/// Rebuild children before their parents.
Expr rewrite(const Expr &expr, llvm::function_ref<Expr(const Expr &)> change);
Block rewriteExprs(const Block &block, llvm::function_ref<Expr(const Expr &)> change);
Block rewriteStmts(const Block &block, llvm::function_ref<Block(const Stmt &)> change);

/// Replace reads of variables.
Expr substitute(const Expr &expr, const Substitution &values);
Block substitute(const Block &block, const Substitution &values);

/// Replace the largest parts that match.
using Replacements = std::unordered_map<Expr, Expr>;
Expr replace(const Expr &expr, const Replacements &replacements);
Block replace(const Block &block, const Replacements &replacements);

bool reads(const Expr &expr, const Var &var);
bool contains(const Expr &expr, const Expr &part);
bool hasLoad(const Expr &expr);
bool hasLoop(const Block &block);
/// Whether it is integer arithmetic on constants and on variables that are not `changing`.
bool isInvariantInteger(const Expr &expr, const VarSet &changing);
/// Whether processors compute the library function inline, in vectors too.
bool isSingleInstruction(const Expr &call);
/// Whether the C library may have a form of the function for vectors.
bool hasVectorForm(const Expr &call);
/// The pointer from which offsets and loads lead to an address.
Expr rootOf(const Expr &address);
VarSet readVars(const Block &block);
/// With loop counters and allocated pointers.
VarSet assignedVars(const Block &block);

/// How values enter and leave a block through variables.
struct VarFlow {
  VarSet exposed;  ///< may be read before the block assigns them
  VarSet assigned; ///< are assigned on every path to the block's end
};
VarFlow flowOf(const Block &block);

} // namespace parcc::ir
