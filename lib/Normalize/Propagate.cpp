// Forward substitution, so that subscripts, bounds and tests are in terms of counters and inputs:
//
//   row = a + i * n;             row = a + i * n;
//   for (j …) row[j] = 0;   to   for (j …) a[i * n + j] = 0;
#include "Passes.h"

namespace parcc::normal {
namespace {

constexpr unsigned largestIndex = 64, largestValue = 120, largestTest = 12;

bool isTrivial(const Expr &expr) {
  if (expr.is(Op::Cast) && isInteger(expr.type()) && !isFloat(expr[0].type()))
    return isTrivial(expr[0]);
  return expr.operands().empty();
}

/// Whether it may be part of a subscript, a bound or an affine condition.
bool isIndexArithmetic(const Expr &expr) {
  return !anyOf(expr, [](const Expr &part) {
    const bool isOpaque = part.is(Op::Call) && !part.name().starts_with("parcc_steps_");
    return isFloat(part.type()) || part.is(Op::Load) || isOpaque || part.is(Op::BitXor);
  });
}

class Propagator {
public:
  explicit Propagator(const Region &region)
      : reads(countReads(region.body)), assignments(countAssignments(region.body)),
        strictAliasing(region.strictAliasing) {
    forEachStmt(region.body, [&](const Stmt &stmt) {
      if (stmt.is<For>())
        counters.insert(targetOf(stmt));
      else if (stmt.is<Allocate>())
        allocations.insert(targetOf(stmt));
    });
  }

  Block run(const Block &block) {
    Block result;
    for (const Stmt &stmt : block)
      stmt.visit([&](const auto &content) { visit(content, result); });
    return result;
  }

private:
  /// What a variable was last set to. Without a value, only that it changed.
  struct Definition {
    std::size_t time;
    Expr value = {};
    Expr asWritten = {}; ///< names more temporaries, and so may stay right for longer
    unsigned depth = 0;
  };
  struct Write {
    std::size_t time;
    Store store;
  };

  Counts reads, assignments;
  bool strictAliasing;
  VarSet counters, allocations;
  std::unordered_map<Var, std::vector<Definition>> definitions;
  std::vector<Var> defined; ///< in order, to undo
  std::vector<Write> writes;
  std::size_t now = 0;
  unsigned depth = 0; ///< of loops
  Expr updated;       ///< the address of the store whose value is being rewritten

  const Definition *definitionOf(const Var &var) const {
    const auto found = definitions.find(var);
    return found == definitions.end() || found->second.empty() ? nullptr : &found->second.back();
  }

  void define(const Var &var, const Expr &value = {}, const Expr &asWritten = {}) {
    definitions[var].push_back({++now, value, asWritten, depth});
    defined.push_back(var);
  }

  /// Forgets whatever the block may change.
  void clobber(const Block &block) {
    forEachStmt(block, [&](const Stmt &stmt) {
      if (const Var target = targetOf(stmt))
        define(target);
      else if (const auto *store = stmt.as<Store>())
        writes.push_back({++now, *store});
    });
  }

  /// Rewrites a block, and then forgets that it ran. `last` receives the values that it left.
  Block runAside(const Block &block, Substitution *last = nullptr) {
    const std::size_t definedBefore = defined.size(), writesBefore = writes.size();
    Block result = run(block);
    for (std::size_t index = definedBefore; last && index < defined.size(); ++index)
      (*last)[defined[index]] = currentValueOf(defined[index]);
    for (; defined.size() > definedBefore; defined.pop_back())
      definitions[defined.back()].pop_back();
    writes.erase(writes.begin() + static_cast<std::ptrdiff_t>(writesBefore), writes.end());
    return result;
  }

  bool isFixed(const Var &var) const { return !assignments.contains(var); }

  bool mayOverlap(const Expr &read, const Store &store) const {
    const Address from = splitAddress(read[0]), to = splitAddress(store.address);
    const Type stored = store.value.type();
    if (from.root == to.root)
      return from.indices != to.indices || (from.bytes < to.bytes + sizeOf(stored) &&
                                            to.bytes < from.bytes + sizeOf(read.type()));
    const auto isLocal = [&](const Address &a) { return allocations.contains(a.root.var()); };
    const auto isOuter = [&](const Address &a) { return a.root.var() && isFixed(a.root.var()); };
    if ((isLocal(from) && (isLocal(to) || isOuter(to))) || (isOuter(from) && isLocal(to)))
      return false;
    const auto isTyped = [](const AccessRef &access) { return access && !access->anyType; };
    if (!strictAliasing || read.type() != Type::Ptr || stored == Type::Ptr ||
        !isTyped(read.access()) || !isTyped(store.access) || isLocal(from))
      return true;
    // A number may take the place of a pointer in allocated storage, but not in a container.
    // Between two arrays, or a row and its table, the check for overlap rules that out.
    if (read.access()->sizeField || read.access()->isEndPointer)
      return false;
    const Var source = originOf(read), target = originOf(store.address);
    return !source || !target || !isFixed(source) || !(isFixed(target) || isLocal(to));
  }

  /// Whether `expr` still has the value that it had at that time.
  bool isUnchangedSince(const Expr &expr, std::size_t time) const {
    return !anyOf(expr, [&](const Expr &part) {
      if (part.is(Op::Read)) {
        const Definition *latest = definitionOf(part.var());
        return latest && latest->time >= time;
      }
      if (part.is(Op::Load))
        for (auto write = writes.rbegin(); write != writes.rend() && write->time > time; ++write)
          if (mayOverlap(part, write->store))
            return true;
      return false;
    });
  }

  Expr currentValueOf(const Var &var) const {
    const Definition *latest = definitionOf(var);
    return latest && latest->value && isUnchangedSince(latest->value, latest->time) ? latest->value
                                                                                    : Expr();
  }

  bool isWorthSubstituting(const Var &var, const Definition &definition) {
    const Expr &value = definition.value;
    if (isTrivial(value))
      return true;
    if (isLargerThan(value, largestValue))
      return false;
    if (value.type() == Type::Ptr || (value.is(Op::Load) && value[0] == updated))
      return true;
    if (reads[var] == 1 && assignments[var] == 1 && definition.depth == depth)
      return true;
    if (value.type() == Type::Bool && !hasLoad(value) && !isLargerThan(value, largestTest))
      return true;
    return isIndexArithmetic(value) && !isLargerThan(value, largestIndex) &&
           !anyOf(value, [&](const Expr &part) {
             return part.var() && !isFixed(part.var()) && !counters.contains(part.var());
           });
  }

  Expr valueOf(const Expr &read) {
    const Definition *latest = definitionOf(read.var());
    if (!latest || !latest->value || !isWorthSubstituting(read.var(), *latest))
      return read;
    if (isUnchangedSince(latest->value, latest->time))
      return latest->value;
    if (latest->asWritten && isUnchangedSince(latest->asWritten, latest->time))
      return expand(latest->asWritten);
    return read;
  }

  Expr expand(const Expr &expr) {
    return rewrite(expr, [&](const Expr &part) {
      const bool testsForNull =
          (part.is(Op::Equal) || part.is(Op::NotEqual)) && part[1].asInteger() == 0;
      if (testsForNull && allocations.contains(part[0].var()))
        return boolean(part.is(Op::NotEqual));
      return part.is(Op::Read) ? valueOf(part) : simplifyTop(part);
    });
  }

  void visit(const Assign &assign, Block &out) {
    const Expr value = expand(assign.value);
    if (value == Expr(assign.var))
      return;
    define(assign.var, value, value.type() == Type::Ptr ? assign.value : Expr());
    out.push_back(Assign{assign.var, value, assign.place});
  }

  void visit(const Store &store, Block &out) {
    const Expr address = expand(store.address);
    updated = address;
    const Store result{address, expand(store.value), store.access};
    updated = {};
    writes.push_back({++now, result});
    out.push_back(result);
  }

  void visit(const If &branch, Block &out) {
    const Expr condition = expand(branch.condition);
    if (const std::optional<std::int64_t> known = condition.asInteger())
      return append(out, run(*known ? branch.then : branch.otherwise));
    Substitution ifTrue, ifFalse;
    const If result{condition, runAside(branch.then, &ifTrue),
                    runAside(branch.otherwise, &ifFalse)};
    out.push_back(result);
    if (endsInExit(result.then) || endsInExit(result.otherwise))
      return clobber(endsInExit(result.then) ? result.otherwise : result.then);

    // After the branch, an index or a pointer is a choice between what the two sides left in it.
    const VarSet changed = assignedVars({result});
    std::vector<std::pair<Var, Expr>> choices;
    for (const Var &var : changed) {
      const Expr first = ifTrue.contains(var) ? ifTrue[var] : currentValueOf(var);
      const Expr second = ifFalse.contains(var) ? ifFalse[var] : currentValueOf(var);
      if (!first || !second)
        continue;
      const Expr choice = simplifyTop(select(condition, first, second));
      if (isIndexArithmetic(choice) && !readsAny(choice, changed))
        choices.emplace_back(var, choice);
    }
    clobber({result});
    for (const auto &[var, choice] : choices)
      define(var, choice);
  }

  Block runLoopBody(const Block &body) {
    ++depth;
    Block result = runAside(body);
    --depth;
    return result;
  }

  void visit(const For &loop, Block &out) {
    For result = loop;
    result.begin = expand(loop.begin);
    clobber({loop});
    result.end = expand(loop.end);
    result.body = runLoopBody(loop.body);
    if (isEntered(result).asInteger() != 0)
      out.push_back(std::move(result));
  }

  void visit(const Loop &loop, Block &out) {
    const If *test = loop.body.empty() ? nullptr : loop.body.front().as<If>();
    if (test && endsInExit(test->then) && expand(test->condition).asInteger() == 1)
      return append(out, run(test->then));
    clobber(loop.body);
    out.push_back(Loop{runLoopBody(loop.body), loop.source});
  }

  void visit(const Scope &scope, Block &out) {
    const Scope result{scope.label, runAside(scope.body)};
    clobber(result.body);
    out.push_back(result);
  }

  void visit(const Stmt &stmt, Block &out) {
    out.push_back(mapParts(
        stmt, [&](const Expr &expr) { return expand(expr); },
        [](const Block &block) { return block; }));
    clobber({out.back()});
  }
};

} // namespace

Block propagate(const Region &region) { return Propagator(region).run(region.body); }

} // namespace parcc::normal
