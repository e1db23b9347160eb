// Moves checks that depend on data into an inspector, a loop that runs before the nest:
//
//   for (i …)                     for (i …) check(n <= rows[i].size());
//     for (j < n)            to   for (i …)
//       rows[i].at(j) = 0;          for (j < n) rows[i][j] = 0;
#include "Copies.h"
#include "Passes.h"

namespace parcc::normal {
namespace {

unsigned loopDepthOf(const Block &block) {
  unsigned depth = 0;
  for (const Stmt &stmt : block)
    for (const Block *inner : blocksOf(stmt))
      depth = std::max(depth, loopDepthOf(*inner) + (stmt.is<For>() || stmt.is<Loop>()));
  return depth;
}

/// Whether it is the counter plus something else, with nothing wrapping in a way that matters.
bool movesWith(const Expr &expr, const Var &counter) {
  if (expr.is(Op::Cast))
    return isInteger(expr.type()) && sizeOf(expr.type()) == 8 && movesWith(expr[0], counter);
  if ((!expr.is(Op::Add) && !expr.is(Op::Sub)) ||
      !(cannotOverflow(expr.type()) || expr.type() == Type::U64))
    return expr.var() == counter;
  const bool onLeft = reads(expr[0], counter);
  return !reads(expr[onLeft ? 1 : 0], counter) && movesWith(expr[onLeft ? 0 : 1], counter);
}

/// Whether it holds between two values of the counter at which it holds.
bool isConvexIn(const Expr &condition, const Var &counter) {
  if (!reads(condition, counter))
    return true;
  if (condition.is(Op::And))
    return isConvexIn(condition[0], counter) && isConvexIn(condition[1], counter);
  if (!condition.is(Op::Less) && !condition.is(Op::LessEqual))
    return false;
  return reads(condition[1], counter)
             ? !reads(condition[0], counter) && isSigned(condition[1].type()) &&
                   movesWith(condition[1], counter)
             : movesWith(condition[0], counter);
}

/// Tests only the first and the last iteration, where that is enough.
Block atEndsOnly(const Stmt &stmt) {
  const auto *loop = stmt.as<For>();
  if (!loop || std::abs(loop->step) != 1 || containsAny<Assign, Exit>(loop->body))
    return {stmt};
  const Type type = loop->counter->type;
  const Expr last = cast(type, loop->end - constant(loop->end.type(), loop->step));
  const Block body = rewriteStmts(loop->body, [&](const Stmt &inner) -> Block {
    const auto *check = inner.as<Require>();
    if (!check || !isConvexIn(check->condition, loop->counter))
      return {inner};
    const auto at = [&](const Expr &value) {
      return simplify(substitute(check->condition, {{loop->counter, value}}));
    };
    return {Require{both(at(loop->begin), at(last)), check->place, check->what}};
  });
  return readVars(body).contains(loop->counter) ? Block{stmt} : Block{If{isEntered(*loop), body}};
}

/// Whether a check of `body` keeps the address within a container, as that of `at` does.
bool isCheckedIn(const Block &body, const Expr &address) {
  const Address parts = splitAddress(address);
  const auto measures = [&](const Expr &part) {
    return part.is(Op::Distance) && part[1] == parts.root;
  };
  bool isChecked = false;
  forEachStmt(parts.indices.size() == 1 ? body : Block(), [&](const Stmt &stmt) {
    const Expr test = stmt.is<Require>() ? stmt.as<Require>()->condition : Expr();
    isChecked |= test && test.is(Op::Less) && anyOf(test[1], measures) &&
                 cast(Type::I64, test[0]) == parts.indices.front().first;
  });
  return isChecked;
}

bool mayTrap(const Block &slice, const Block &body) {
  bool traps = false;
  forEachExpr(slice, [&](const Expr &expr) {
    traps |= expr.is(Op::Load) ? !isCheckedIn(body, expr[0]) : mayDivideByZero(expr);
  });
  return traps;
}

enum class Reach : std::uint8_t { Never, IfArraysOverlap, Maybe };

class Inspector {
public:
  explicit Inspector(const Region &region) : region(region) {
    for (bool grows = true; grows;) {
      grows = false;
      forEachStmt(region.body, [&](const Stmt &stmt) {
        if (const auto *assign = stmt.as<Assign>(); assign && isData(assign->value))
          grows |= data.insert(assign->var);
      });
    }
  }

  /// The region as it was, unless everything that depends on data can be inspected.
  Region run() {
    Region result = region;
    unsigned questions = 0;
    bool isNeeded = false;
    result.body = rewriteStmts(region.body, [&](const Stmt &stmt) -> Block {
      const auto *allocation = stmt.as<Allocate>();
      const bool needsData = (allocation || stmt.is<Require>()) && isData(exprsOf(stmt).front());
      isNeeded |= needsData;
      questions += needsData || stmt.is<Require>();
      if (!needsData)
        return {stmt};
      const Expr answer = exprsOf(stmt).front();
      const Assign unused{makeVar("", answer.type()), answer};
      if (!allocation)
        return {unused};
      const Var most = makeVar(allocation->pointer->name + "_bytes", Type::I64);
      mostBytes[allocation->pointer] = most;
      result.inspection.push_back(Assign{most, i64(0)});
      return {unused, Allocate{allocation->pointer, most, allocation->place}};
    });
    if (!isNeeded)
      return region;
    append(result.inspection, slices(questions));
    const Reach reach = reachOfStores(result);
    if (reach == Reach::Maybe)
      return region;
    // Analysis checks only the loads that it finds in the body, so then these stay there, unused.
    if (reach == Reach::Never)
      result.body = removeDeadCode(result);
    return isWorthwhile(result) ? result : region;
  }

private:
  const Region &region;
  VarSet data;
  std::unordered_map<Var, Var> mostBytes;

  bool isData(const Expr &expr) const { return hasLoad(expr) || readsAny(expr, data); }

  /// A loop for each question is less work, but runs on past the iteration at which a later check
  /// would have ended the program's loop.
  Block slices(unsigned questions) const {
    Block apart;
    for (unsigned question = 0; question < questions; ++question) {
      const Block slice = sliceFor(question);
      if (mayTrap(slice, region.body))
        return finished(sliceFor(std::nullopt));
      append(apart, finished(slice));
    }
    return apart;
  }

  /// With no question given, it asks them all, in their order.
  Block sliceFor(std::optional<unsigned> question) const {
    Region slice;
    unsigned position = 0;
    const auto isAsked = [&] { return !question || position++ == *question; };
    slice.body = rewriteStmts(region.body, [&](const Stmt &stmt) -> Block {
      if (stmt.is<Require>())
        return isAsked() ? Block{stmt} : Block();
      if (!stmt.is<Allocate>() || !mostBytes.contains(targetOf(stmt)))
        return stmt.is<Store>() ? Block() : Block{stmt};
      if (!isAsked())
        return {stmt};
      const Var &most = mostBytes.at(targetOf(stmt));
      slice.promotedScalars.push_back({most, {}, {}, {}});
      return {Assign{most, max(most, stmt.as<Allocate>()->bytes)}, stmt};
    });
    slice.body = removeIdleLoops(slice.body);
    return removeDeadCode(slice);
  }

  /// The slice with variables of its own, and with no more iterations than it needs.
  Block finished(const Block &slice) const {
    const Block body = rewriteStmts(slice, atEndsOnly);
    Substitution own;
    for (const Var &var : assignedVars(body))
      if (!llvm::is_contained(llvm::make_second_range(mostBytes), var))
        own[var] = makeVar(var->name, var->type);
    return rename(body, own);
  }

  /// Drops each scope that asks nothing and sets nothing for later, as a search that may never end.
  Block removeIdleLoops(const Block &body) const {
    Counts all = countReads(body);
    return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
      if (!stmt.is<Scope>() || containsAny<Require>({stmt}) || mayLeave({stmt}))
        return {stmt};
      Counts own = countReads({stmt});
      const auto isForLater = [&](const Var &var) {
        return own[var] != all[var] || llvm::is_contained(llvm::make_second_range(mostBytes), var);
      };
      return llvm::any_of(assignedVars({stmt}), isForLater) ? Block{stmt} : Block();
    });
  }

  /// Whether the nest's stores may change what the inspection has read before them.
  Reach reachOfStores(const Region &result) const {
    const VarSet changing = assignedVars(result.inspection);
    Reach reach = containsAny<Allocate>(result.inspection) ? Reach::Maybe : Reach::Never;
    forEachStmt(result.body, [&](const Stmt &stmt) {
      const auto *store = stmt.as<Store>();
      forEachExpr(store ? result.inspection : Block(), [&](const Expr &read) {
        if (!read.is(Op::Load) || differInType(read, *store))
          return;
        const Var from = originOf(read), to = originOf(store->address);
        const bool areApart = from && to && from != to && !changing.contains(from);
        reach = std::max(reach, areApart ? Reach::IfArraysOverlap : Reach::Maybe);
      });
    });
    return reach;
  }

  bool differInType(const Expr &read, const Store &store) const {
    const Type loaded = read.type(), stored = store.value.type();
    const auto isTyped = [](const AccessRef &access) { return access && !access->anyType; };
    const Expr row = splitAddress(store.address).root;
    const bool isInContainer = row.is(Op::Load) && row.access() && row.access()->sizeField;
    return region.strictAliasing && isTyped(read.access()) &&
           (isTyped(store.access) || isInContainer) && loaded != stored &&
           !(isInteger(loaded) && isInteger(stored) && sizeOf(loaded) == sizeOf(stored));
  }

  /// It runs on one thread, so it must be much less work than the nest.
  static bool isWorthwhile(const Region &result) {
    bool callsLibrary = false;
    forEachExpr(result.body, [&](const Expr &expr) { callsLibrary |= expr.is(Op::Call); });
    return loopDepthOf(result.inspection) < loopDepthOf(result.body) + callsLibrary;
  }
};

} // namespace

Region addInspection(const Region &region) { return Inspector(region).run(); }

} // namespace parcc::normal
