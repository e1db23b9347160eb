// Bounds subscripts that depend on data by the tests and clamps that come before them:
//
//   if (x >= 0 && x < w && y >= 0 && y < h)
//     votes[y * w + x]++;   // within the first `h * w` elements
#include "Arrays.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// What holds at one point of the region.
struct Knowledge {
  Ranges::Facts facts;
  std::vector<Assign> definitions; ///< that still hold, in their order
};

class SpanFinder {
public:
  SpanFinder(Ranges &ranges, Var base) : ranges(ranges), base(std::move(base)) {}

  std::optional<Span> run(const Block &body) {
    walk(body, {});
    // Any other use of the base may lead to accesses that the walk has not seen.
    std::size_t uses = 0;
    forEachExpr(body, [&](const Expr &expr) { uses += expr.var() == base; });
    return uses == bounded ? span : std::nullopt;
  }

private:
  Ranges &ranges;
  Var base;
  std::optional<Span> span;
  std::size_t bounded = 0; ///< accesses

  void note(Expr address, Type type, const Knowledge &known) {
    Expr bytes = i64(0);
    for (; address.is(Op::Offset); address = Expr(address[0]))
      bytes = bytes + address[1] * i64(address.scale());
    const Range range = address.var() == base ? ranges.of(bytes, known.facts) : Range();
    if (!range)
      return;
    const Expr high = highestOf(i64(sizeOf(type)), range.high, range.high, i64(1));
    span = span ? Span{min(span->low, range.low), max(span->high, high)} : Span{range.low, high};
    span->isHull = true;
    ++bounded;
  }

  Knowledge given(const Expr &condition, Knowledge known) {
    known.facts = ranges.given(condition, known.facts);
    // An index may be computed before its parts are tested.
    for (const Assign &definition : known.definitions)
      known.facts[definition.var] =
          meet(ranges.of(definition.var, known.facts), ranges.of(definition.value, known.facts));
    return known;
  }

  static void forgetChanges(const Stmt &stmt, Knowledge &known) {
    const VarSet assigned = assignedVars({stmt});
    bool stores = false;
    forEachStmt({stmt}, [&](const Stmt &inner) { stores |= inner.is<Store>(); });
    const auto mayChange = [&](const Expr &value) {
      return anyOf(value, [&](const Expr &part) {
        return assigned.contains(part.var()) || (stores && part.is(Op::Load));
      });
    };
    std::erase_if(known.facts, [&](const auto &fact) { return mayChange(fact.first); });
    std::erase_if(known.definitions,
                  [&](const Assign &each) { return mayChange(each.var) || mayChange(each.value); });
  }

  Knowledge after(const If &branch, Knowledge known) {
    const Knowledge taken = walk(branch.then, given(branch.condition, known));
    Knowledge skipped = walk(branch.otherwise, given(negation(branch.condition), known));
    if (!branch.then.empty() && branch.then.back().is<Exit>())
      return skipped;
    forgetChanges(branch, known);
    for (const Var &var : assignedVars({branch}))
      known.facts[var] =
          meet(ranges.of(var), hull(ranges.of(var, taken.facts), ranges.of(var, skipped.facts)));
    return known;
  }

  Knowledge after(const Assign &assign, Knowledge known) {
    const Range range = ranges.of(assign.value, known.facts);
    forgetChanges(assign, known);
    known.facts[assign.var] = range;
    if (isInteger(assign.var->type) && !reads(assign.value, assign.var))
      known.definitions.push_back(assign);
    return known;
  }

  /// Returns what holds at the end of the block.
  Knowledge walk(const Block &block, Knowledge known) {
    for (const Stmt &stmt : block) {
      if (stmt.is<For>() || stmt.is<ir::Loop>())
        forgetChanges(stmt, known);
      for (const Expr &expr : exprsOf(stmt))
        forEachExpr(expr, [&](const Expr &part) {
          if (part.is(Op::Load))
            note(part[0], part.type(), known);
        });
      if (const auto *store = stmt.as<Store>())
        note(store->address, store->value.type(), known);

      if (const auto *branch = stmt.as<If>()) {
        known = after(*branch, std::move(known));
      } else if (const auto *assign = stmt.as<Assign>()) {
        known = after(*assign, std::move(known));
      } else {
        for (const Block *inner : blocksOf(stmt))
          walk(*inner, known);
        forgetChanges(stmt, known);
      }
    }
    return known;
  }
};

} // namespace

void boundByGuards(Model &model, Ranges &ranges) {
  const auto lacksSpan = [](const Array &array) {
    return array.kind == Array::Kind::Memory && !array.span;
  };
  bool hasBoundedScatter = false;
  for (const auto &[id, array] : llvm::enumerate(model.arrays))
    if (lacksSpan(array) && scatterFoldOf(model, id)) {
      array.span = SpanFinder(ranges, array.source).run(model.region.body);
      hasBoundedScatter |= array.span.has_value();
    }
  // Elsewhere a gather is checked as it happens, which no wide guard can make fail.
  for (Array &array : model.arrays)
    if (hasBoundedScatter && lacksSpan(array) && !array.isWritten)
      array.span = SpanFinder(ranges, array.source).run(model.region.body);
}

} // namespace parcc
