// Dead-code elimination, by a backward analysis of the live variables:
//
//   for (i …)                       for (i …)
//     t = a[i], b[i] = a[i];   to     b[i] = a[i];
#include "Passes.h"

namespace parcc::normal {
namespace {

using Live = std::unordered_set<Var>;

void addReads(const Stmt &stmt, Live &live) {
  for (const Expr &expr : exprsOf(stmt))
    forEachExpr(expr, [&](const Expr &part) {
      if (part.is(Op::Read))
        live.insert(part.var());
    });
}

/// Walks backwards, with the variables whose values may still be needed.
class Sweeper {
public:
  Block sweep(const Block &block, Live &live) {
    Block kept;
    for (const Stmt &stmt : llvm::reverse(block))
      if (const std::optional<Stmt> needed = sweep(stmt, live)) {
        addReads(*needed, live);
        kept.push_back(*needed);
      }
    std::ranges::reverse(kept);
    return kept;
  }

private:
  std::unordered_map<Label, Live> afterScope;
  /// Kept between visits, which would otherwise double with each level of a nest.
  std::unordered_map<const Block *, Live> atLoopHead;

  Block sweepLoopBody(const Block &body, Live &live) {
    Live &head = atLoopHead[&body];
    head.insert(live.begin(), live.end());
    for (;;) {
      live = head;
      Block kept = sweep(body, live);
      const std::size_t before = head.size();
      head.insert(live.begin(), live.end());
      live = head;
      if (head.size() == before)
        return kept;
    }
  }

  std::optional<Stmt> sweep(const Stmt &stmt, Live &live) {
    if (stmt.is<Assign>() || stmt.is<Allocate>())
      return live.erase(targetOf(stmt)) ? std::optional(stmt) : std::nullopt;
    if (const auto *branch = stmt.as<If>()) {
      Live otherwise = live;
      If kept{branch->condition, sweep(branch->then, live), sweep(branch->otherwise, otherwise)};
      live.merge(otherwise);
      if (kept.then.empty() && kept.otherwise.empty())
        return std::nullopt;
      return kept;
    }
    if (const auto *loop = stmt.as<For>()) {
      For kept = *loop;
      kept.body = sweepLoopBody(loop->body, live);
      live.erase(loop->counter);
      if (kept.body.empty())
        return std::nullopt;
      return kept;
    }
    if (const auto *loop = stmt.as<Loop>()) {
      live.clear();
      return Loop{sweepLoopBody(loop->body, live), loop->source};
    }
    if (const auto *scope = stmt.as<Scope>()) {
      afterScope[scope->label] = live;
      return Scope{scope->label, sweep(scope->body, live)};
    }
    if (const auto *exit = stmt.as<Exit>())
      live = afterScope.at(exit->label);
    return stmt;
  }
};

} // namespace

Block removeDeadCode(const Region &region) {
  Live live;
  for (const PromotedScalar &promoted : region.promotedScalars)
    live.insert(promoted.var);
  return Sweeper().sweep(region.body, live);
}

} // namespace parcc::normal
