#include "parcc/IR/Walk.h"
#include "parcc/IR/Exits.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::ir {
namespace {

/// Follows which variables are certainly assigned at each point of a block.
class FlowTracker {
public:
  using Vars = std::unordered_set<Var>;
  using Assigned = Exits<Vars>::State;
  VarSet exposed;

  void run(const Block &block, Assigned &state) {
    for (const Stmt &stmt : block)
      if (state)
        run(stmt, state);
  }

private:
  Exits<Vars> exits{[](Vars &into, const Vars &other) {
    std::erase_if(into, [&](const Var &var) { return !other.contains(var); });
  }};

  void run(const Stmt &stmt, Assigned &state) {
    if (exits.step(stmt, state, [&](const Block &body) { run(body, state); }))
      return;
    for (const Expr &expr : exprsOf(stmt))
      forEachExpr(expr, [&](const Expr &part) {
        if (part.is(Op::Read) && !state->contains(part.var()))
          exposed.insert(part.var());
      });
    if (const auto *branch = stmt.as<If>()) {
      Assigned otherwise = state;
      run(branch->then, state);
      run(branch->otherwise, otherwise);
      exits.join(state, otherwise);
    } else if (const auto *counted = stmt.as<For>()) {
      Assigned inside = state;
      inside->insert(counted->counter);
      run(counted->body, inside);
    } else if (const auto *loop = stmt.as<Loop>()) {
      run(loop->body, state);
      state.reset();
    } else if (const Var target = targetOf(stmt)) {
      state->insert(target);
    }
  }
};

/// Hands over each expression and block of a statement's content, const if the content is.
template <class T, class OnExpr, class OnBlock> void visitParts(T &s, OnExpr expr, OnBlock block) {
  using Kind = std::remove_const_t<T>;
  const auto each = [&](auto &list) { llvm::for_each(list, expr); };
  if constexpr (std::is_same_v<Kind, Assign>) {
    expr(s.value);
  } else if constexpr (std::is_same_v<Kind, Store>) {
    expr(s.address), expr(s.value);
  } else if constexpr (std::is_same_v<Kind, If>) {
    expr(s.condition), block(s.then), block(s.otherwise);
  } else if constexpr (std::is_same_v<Kind, For>) {
    expr(s.begin), expr(s.end), block(s.body);
  } else if constexpr (std::is_same_v<Kind, Loop> || std::is_same_v<Kind, Scope>) {
    block(s.body);
  } else if constexpr (std::is_same_v<Kind, Allocate>) {
    expr(s.bytes);
  } else if constexpr (std::is_same_v<Kind, Require>) {
    expr(s.condition);
  } else if constexpr (std::is_same_v<Kind, Invoke>) {
    each(s.arguments);
  } else if constexpr (std::is_same_v<Kind, Fork>) {
    each(s.arguments), each(s.operands);
  } else if constexpr (std::is_same_v<Kind, Launch>) {
    expr(s.session), each(s.grid), each(s.block), each(s.arguments);
  } else if constexpr (std::is_same_v<Kind, Return>) {
    if (s.value)
      expr(s.value);
  }
}

} // namespace

std::vector<Expr> exprsOf(const Stmt &stmt) {
  std::vector<Expr> exprs;
  stmt.visit([&](const auto &content) {
    visitParts(content, [&](const Expr &expr) { exprs.push_back(expr); }, [](const Block &) {});
  });
  return exprs;
}

std::vector<const Block *> blocksOf(const Stmt &stmt) {
  std::vector<const Block *> blocks;
  stmt.visit([&](const auto &content) {
    visitParts(content, [](const Expr &) {}, [&](const Block &block) { blocks.push_back(&block); });
  });
  return blocks;
}

Stmt mapParts(const Stmt &stmt, llvm::function_ref<Expr(const Expr &)> onExpr,
              llvm::function_ref<Block(const Block &)> onBlock) {
  return stmt.visit([&](auto copy) -> Stmt {
    visitParts(
        copy, [&](Expr &expr) { expr = onExpr(expr); },
        [&](Block &block) { block = onBlock(block); });
    return copy;
  });
}

Var targetOf(const Stmt &stmt) {
  if (const auto *assign = stmt.as<Assign>())
    return assign->var;
  if (const auto *loop = stmt.as<For>())
    return loop->counter;
  if (const auto *allocate = stmt.as<Allocate>())
    return allocate->pointer;
  if (const auto *invoke = stmt.as<Invoke>())
    return invoke->result;
  if (const auto *fork = stmt.as<Fork>())
    return fork->result;
  return nullptr;
}

void forEachExpr(const Expr &expr, llvm::function_ref<void(const Expr &)> visit) {
  visit(expr);
  for (const Expr &operand : expr.operands())
    forEachExpr(operand, visit);
}

void forEachExpr(const Block &block, llvm::function_ref<void(const Expr &)> visit) {
  forEachStmt(block, [&](const Stmt &stmt) {
    for (const Expr &expr : exprsOf(stmt))
      forEachExpr(expr, visit);
  });
}

void forEachStmt(const Block &block, llvm::function_ref<void(const Stmt &)> visit) {
  for (const Stmt &stmt : block) {
    visit(stmt);
    for (const Block *inner : blocksOf(stmt))
      forEachStmt(*inner, visit);
  }
}

bool anyOf(const Expr &expr, llvm::function_ref<bool(const Expr &)> test) {
  return test(expr) || llvm::any_of(expr.operands(), [&](const Expr &e) { return anyOf(e, test); });
}

Expr rewrite(const Expr &expr, llvm::function_ref<Expr(const Expr &)> change) {
  std::vector<Expr> operands;
  for (const Expr &operand : expr.operands())
    operands.push_back(rewrite(operand, change));
  return change(expr.with(std::move(operands)));
}

Block mapExprs(const Block &block, llvm::function_ref<Expr(const Expr &)> change) {
  Block result;
  for (const Stmt &stmt : block)
    result.push_back(
        mapParts(stmt, change, [&](const Block &inner) { return mapExprs(inner, change); }));
  return result;
}

Block rewriteExprs(const Block &block, llvm::function_ref<Expr(const Expr &)> change) {
  return mapExprs(block, [&](const Expr &expr) { return rewrite(expr, change); });
}

Block rewriteStmts(const Block &block, llvm::function_ref<Block(const Stmt &)> change) {
  Block result;
  for (const Stmt &stmt : block)
    append(result, change(mapParts(
                       stmt, [](const Expr &expr) { return expr; },
                       [&](const Block &inner) { return rewriteStmts(inner, change); })));
  return result;
}

Expr substitute(const Expr &expr, const Substitution &values) {
  // Not by `rewrite`: an operation may fold to a new operand, which must not be replaced again.
  if (const auto found = values.find(expr.var()); expr.is(Op::Read) && found != values.end())
    return found->second;
  std::vector<Expr> operands;
  for (const Expr &operand : expr.operands())
    operands.push_back(substitute(operand, values));
  return expr.with(std::move(operands));
}

Block substitute(const Block &block, const Substitution &values) {
  return mapExprs(block, [&](const Expr &expr) { return substitute(expr, values); });
}

Expr replace(const Expr &expr, const Replacements &replacements) {
  if (const auto found = replacements.find(expr); found != replacements.end())
    return found->second;
  std::vector<Expr> operands;
  for (const Expr &operand : expr.operands())
    operands.push_back(replace(operand, replacements));
  return expr.with(std::move(operands));
}

Block replace(const Block &block, const Replacements &replacements) {
  return mapExprs(block, [&](const Expr &expr) { return replace(expr, replacements); });
}

bool reads(const Expr &expr, const Var &var) {
  return anyOf(expr, [&](const Expr &part) { return part.var() == var; });
}

bool contains(const Expr &expr, const Expr &part) {
  return anyOf(expr, [&](const Expr &each) { return each == part; });
}

bool isInvariantInteger(const Expr &expr, const VarSet &changing) {
  return !anyOf(expr, [&](const Expr &part) {
    return part.is(Op::Load) || part.is(Op::Call) || changing.contains(part.var()) ||
           isFloat(part.type());
  });
}

bool hasLoop(const Block &block) {
  bool found = false;
  forEachStmt(block, [&](const Stmt &stmt) { found = found || stmt.is<For>() || stmt.is<Loop>(); });
  return found;
}

bool isSingleInstruction(const Expr &call) {
  return call.name().starts_with("fabs") || call.name().starts_with("sqrt");
}

bool hasVectorForm(const Expr &call) {
  return std::ranges::any_of(
      std::array{"exp", "log", "sin", "cos", "pow"},
      [&](const std::string &name) { return call.name() == name || call.name() == name + 'f'; });
}

bool hasLoad(const Expr &expr) {
  return anyOf(expr, [](const Expr &part) { return part.is(Op::Load); });
}

Expr rootOf(const Expr &address) {
  return address.is(Op::Offset) || address.is(Op::Load) ? rootOf(address[0]) : address;
}

VarSet readVars(const Block &block) {
  VarSet vars;
  forEachExpr(block, [&](const Expr &expr) {
    if (expr.is(Op::Read))
      vars.insert(expr.var());
  });
  return vars;
}

VarSet assignedVars(const Block &block) {
  VarSet vars;
  forEachStmt(block, [&](const Stmt &stmt) {
    if (const Var target = targetOf(stmt))
      vars.insert(target);
  });
  return vars;
}

VarFlow flowOf(const Block &block) {
  FlowTracker tracker;
  FlowTracker::Assigned state(std::in_place);
  tracker.run(block, state);
  VarFlow flow{tracker.exposed, {}};
  for (const Var &var : assignedVars(block))
    if (state && state->contains(var))
      flow.assigned.insert(var);
  return flow;
}

} // namespace parcc::ir
