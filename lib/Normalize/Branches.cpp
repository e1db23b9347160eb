// Turns jumps into branches, and branches that only choose a value into selects (if-conversion):
//
//   for (i …) {                      for (i …)
//     if (a[i] < 0) continue;   to     if (!(a[i] < 0))
//     b[i] = a[i];                       b[i] = a[i];
//   }
#include "Passes.h"

namespace parcc::normal {
namespace {

unsigned countExits(const Block &block, const Label &label) {
  unsigned count = 0;
  forEachStmt(block, [&](const Stmt &stmt) {
    count += stmt.is<Exit>() && stmt.as<Exit>()->label == label;
  });
  return count;
}

Block tailOf(const Block &block, std::size_t first) {
  return {block.begin() + static_cast<std::ptrdiff_t>(first), block.end()};
}

/// The block with `code` in place of each `Exit` to `label`.
Block replaceExit(const Block &block, const Label &label, const Block &code) {
  return rewriteStmts(block, [&](const Stmt &stmt) {
    return stmt.is<Exit>() && stmt.as<Exit>()->label == label ? code : Block{stmt};
  });
}

/// Removes what it can of the jumps to `label`, which is also where the end of the block leads.
Block avoidExits(const Block &block, const Label &label) {
  Block result;
  for (const auto &[index, stmt] : llvm::enumerate(block)) {
    if (stmt.is<Exit>() && stmt.as<Exit>()->label == label)
      break;
    const bool isLast = index + 1 == block.size();
    const auto *branch = stmt.as<If>();
    if (branch && countExits({stmt}, label) > 0 &&
        (isLast || endsInExit(branch->then) || endsInExit(branch->otherwise))) {
      If whole = *branch;
      append(endsInExit(whole.then) ? whole.otherwise : whole.then, tailOf(block, index + 1));
      result.push_back(
          If{whole.condition, avoidExits(whole.then, label), avoidExits(whole.otherwise, label)});
      break;
    }
    // What follows a scope that only one jump leaves can take the place of that jump: a `case`.
    const auto *scope = stmt.as<Scope>();
    if (scope && endsInExit(scope->body) && countExits(scope->body, scope->label) == 1 &&
        !containsAny<For, Loop>(scope->body)) {
      Block rest = tailOf(block, index + 1);
      if (!endsInExit(rest))
        rest.push_back(Exit{label});
      append(result, avoidExits(replaceExit(scope->body, scope->label, rest), label));
      break;
    }
    result.push_back(scope && isLast ? Scope{scope->label, avoidExits(scope->body, label)} : stmt);
  }
  return result;
}

/// A store through `c ? p : q` is a choice between two stores.
Block withPlainBase(const Store &store) {
  Address address = splitAddress(store.address);
  const Expr choice = address.root;
  if (!choice.is(Op::Select))
    return {store};
  const auto through = [&](const Expr &root) {
    address.root = root;
    return withPlainBase({simplify(address.canonical()), store.value, store.access});
  };
  if (choice[1].asInteger() == 0 || choice[2].asInteger() == 0)
    return through(choice[choice[1].asInteger() == 0 ? 2 : 1]);
  return {If{choice[0], through(choice[1]), through(choice[2])}};
}

/// `t = all && x; all = t` as `all = all && x; t = all`, which shows the update for what it is.
std::optional<Block> asUpdate(const Block &before, const Stmt &stmt) {
  const auto *first = before.empty() ? nullptr : before.back().as<Assign>();
  const auto *copy = stmt.as<Assign>();
  if (!first || !copy || copy->value.var() != first->var || copy->var == first->var ||
      !(first->value.is(Op::And) || first->value.is(Op::Or)) || !reads(first->value, copy->var))
    return std::nullopt;
  return Block{Assign{copy->var, first->value, copy->place},
               Assign{first->var, copy->var, first->place}};
}

bool allocatesFixedSize(const Stmt &stmt) {
  return stmt.is<Allocate>() && stmt.as<Allocate>()->bytes.asInteger();
}

template <class Kind> const Kind *only(const Block &block) {
  return block.size() == 1 ? block.front().as<Kind>() : nullptr;
}

class BranchSimplifier {
public:
  explicit BranchSimplifier(const Block &body) {
    forEachStmt(body, [&](const Stmt &stmt) {
      if (stmt.is<Allocate>())
        allocations.insert(targetOf(stmt));
    });
  }

  Block run(const Block &block) {
    Block result;
    for (const Stmt &written : block) {
      const Stmt stmt = mapBlocks(written, [&](const Block &inner) {
        Block body = run(inner);
        // A vector that a call returns outlives the block that made it.
        if (written.is<If>() || written.is<Scope>()) {
          llvm::copy_if(body, std::back_inserter(result), allocatesFixedSize);
          std::erase_if(body, allocatesFixedSize);
        }
        return body;
      });
      const auto *requirement = stmt.as<Require>();
      if (const auto *branch = stmt.as<If>()) {
        append(result, simplified(*branch));
      } else if (const auto *store = stmt.as<Store>()) {
        append(result, withPlainBase(*store));
      } else if (const auto *scope = stmt.as<Scope>()) {
        const Block body = avoidExits(scope->body, scope->label);
        append(result, countExits(body, scope->label) ? Block{Scope{scope->label, body}} : body);
      } else if (const std::optional<Block> update = asUpdate(result, stmt)) {
        result.pop_back();
        append(result, *update);
      } else if (!requirement || requirement->condition.asInteger() != 1) {
        result.push_back(stmt);
      }
      if (endsInExit(result))
        break;
    }
    return result;
  }

private:
  VarSet allocations;

  static Block assignChoice(const Assign &assign, const Expr &condition, const Expr &otherwise) {
    if (assign.var->type != Type::Ptr || condition.is(Op::Read))
      return {Assign{assign.var, simplifyTop(select(condition, assign.value, otherwise)),
                     assign.place}};
    // With its test in a variable, the choice of pointers stays right across stores.
    const Var test = makeVar("", Type::Bool);
    return {Assign{test, condition},
            Assign{assign.var, select(test, assign.value, otherwise), assign.place}};
  }

  /// `if (condition) assign` as one assignment, where that is the better form.
  std::optional<Block> asChoice(const Expr &condition, const Assign &assign) const {
    const Expr choice = simplifyTop(select(condition, assign.value, assign.var));
    const bool isFlag = assign.var->type == Type::Bool && assign.value.asInteger();
    if (choice.is(Op::Min) || choice.is(Op::Max) || (isFlag && !reads(condition, assign.var)) ||
        (assign.var->type == Type::Ptr && isInSmallObject(assign.value)))
      return assignChoice(assign, condition, assign.var);
    return std::nullopt;
  }

  bool isInSmallObject(const Expr &pointer) const {
    const Address address = splitAddress(pointer);
    return allocations.contains(address.root.var()) && address.indices.empty();
  }

  Block simplified(const If &branch) const {
    const auto &[condition, then, otherwise] = branch;
    if (then.empty())
      return otherwise.empty() ? Block() : simplified({negation(condition), otherwise});
    if (!otherwise.empty()) {
      const auto *first = only<Assign>(then), *second = only<Assign>(otherwise);
      if (first && second && first->var == second->var)
        return assignChoice(*first, condition, second->value);
      first = then.front().as<Assign>(), second = otherwise.front().as<Assign>();
      if (first && second && first->var == second->var && first->value == second->value &&
          !reads(condition, first->var)) {
        Block result = simplified({condition, tailOf(then, 1), tailOf(otherwise, 1)});
        result.insert(result.begin(), *first);
        return result;
      }
      if (!goesNoFurther(then))
        return goesNoFurther(otherwise) ? simplified({negation(condition), otherwise, then})
                                        : Block{branch};
      Block result = simplified({condition, then});
      append(result, otherwise);
      return result;
    }
    if (const Require *failure = failureIn(then))
      return {Require{negation(condition), failure->place, failure->what}};
    if (const auto *inner = only<If>(then); inner && inner->otherwise.empty())
      return simplified({both(condition, inner->condition), inner->then});
    if (const auto *assign = only<Assign>(then))
      return asChoice(condition, *assign).value_or(Block{branch});
    return {branch};
  }

  /// The region does not run if the block is reached.
  static const Require *failureIn(const Block &block) {
    const auto *first = block.front().as<Require>();
    return first && first->condition.asInteger() == 0 ? first : nullptr;
  }

  static bool goesNoFurther(const Block &block) { return failureIn(block) || endsInExit(block); }
};

} // namespace

Block simplifyBranches(const Block &body) { return BranchSimplifier(body).run(body); }

} // namespace parcc::normal
