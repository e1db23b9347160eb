#include "parcc/IR/Exits.h"
#include "parcc/IR/Walk.h"

namespace parcc::ir {

bool mayLeave(const Block &block) {
  std::unordered_set<Label> inside;
  bool leaves = false;
  forEachStmt(block, [&](const Stmt &stmt) {
    if (const auto *scope = stmt.as<Scope>())
      inside.insert(scope->label);
    else if (const auto *exit = stmt.as<Exit>())
      leaves = leaves || !inside.contains(exit->label);
  });
  return leaves;
}

} // namespace parcc::ir
