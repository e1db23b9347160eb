// Blocks the steps of a nest in which each step updates every row from one of them, the pivot, as
// Floyd-Warshall and Gauss-Jordan do. A row then stays in the cache for a whole block:
//
//   for (k …)                          for (each block of k) {
//     for (i …)                          for (k in block)
//       row[i] = f(row[i], row[k]);  to    old[k] = row[k], step k in the block, new[k] = row[k];
//                                        for (i not in block)
//                                          for (k in block)
//                                            row[i] = f(row[i], i < k ? old[k] : new[k]);
//                                      }
//
// Each update sees the operands that it saw before, so this needs no algebra of `f`. On a GPU a
// block is one step.
#include "SourceLoops.h"
#include "parcc/IR/Build.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// The rows of a block take their steps first, which is little parallel work.
constexpr std::int64_t stepsOfBlock = 16;

/// Steps, rows and columns.
struct Nest {
  For steps, rows, columns;
};

std::optional<Nest> readNest(const Model &model, const AffineLoop &loop) {
  const std::optional<For> steps = findLoop(model.region.body, loop);
  const For *rows = steps && steps->body.size() == 1 ? steps->body.front().as<For>() : nullptr;
  if (!rows)
    return std::nullopt;
  std::vector<For> inner;
  forEachStmt(rows->body, [&](const Stmt &stmt) {
    if (stmt.is<For>())
      inner.push_back(*stmt.as<For>());
  });
  const VarSet changing = assignedVars({*steps});
  const auto isFixed = [&](const Expr &bound) {
    return !anyOf(bound, [&](const Expr &part) {
      return part.is(Op::Load) || changing.contains(part.var());
    });
  };
  const auto isPlain = [&](const For &each) {
    return each.step == 1 && isFixed(each.begin) && isFixed(each.end) && !each.source.vouchedFor;
  };
  return inner.size() == 1 && isPlain(*steps) && isPlain(*rows) && isPlain(inner.front())
             ? std::optional(Nest{*steps, *rows, inner.front()})
             : std::nullopt;
}

Expr wide(const Expr &value) { return cast(Type::I64, value); }

For within(For loop, const Expr &begin, const Expr &end, Block body) {
  loop.begin = cast(loop.counter->type, begin);
  loop.end = cast(sizeOf(loop.counter->type) == 8 ? loop.counter->type : Type::I64, end);
  loop.body = std::move(body);
  return loop;
}

class PivotBlocker {
public:
  PivotBlocker(const Dependences &dependences, const AffineLoop &loop, Nest nest)
      : dependences(dependences), model(dependences.model), loop(loop), nest(std::move(nest)) {}

  /// Whether the rows depend on one another only through one load from the pivot.
  bool findPivotLoad() {
    const VarSet assigned = assignedVars(nest.rows.body);
    forEachExpr(nest.columns.body, [&](const Expr &expr) {
      if (!pivot && expr.is(Op::Load) && expr.type() != Type::Ptr && expr.access() &&
          reads(expr, nest.steps.counter) && reads(expr, nest.columns.counter) &&
          !anyOf(expr[0], [&](const Expr &part) {
            return part.var() == nest.rows.counter ||
                   (part.var() != nest.columns.counter && assigned.contains(part.var())) ||
                   (part.is(Op::Load) && part.type() != Type::Ptr);
          }))
        pivot = expr;
    });
    if (!pivot || !sortLoads())
      return false;
    return isReadWhole() &&
           llvm::all_of(dependences.all, [&](const Dependence &edge) { return isKept(edge); });
  }

  /// `rows` is the loop over them, as other rewrites have left it.
  Block block(const For &rows) const {
    const Var first = makeVar(nest.steps.counter->name + "_block", Type::I64);
    const Expr end = min(wide(nest.steps.end), first + i64(stepsOfBlock));
    const Expr slot = (wide(nest.steps.counter) - first) * i64(2);
    const For ofBlock =
        within(rows, max(wide(rows.begin), first), max(min(wide(rows.end), end), first), rows.body);
    const Expr isEarlier = less(wide(rows.counter), first);
    For others = rows;
    others.body = {If{either(isEarlier, atMost(end, wide(rows.counter))),
                      {within(nest.steps, first, end, fromCopies(rows, slot, isEarlier))}}};
    const Place &place = nest.steps.source.place;
    return {
        Require{less(wide(rows.begin), wide(rows.end)), place, "the nest has rows"},
        allocate(stepsOfBlock),
        For{first,
            wide(nest.steps.begin),
            wide(nest.steps.end),
            stepsOfBlock,
            {within(nest.steps, first, end, {save(slot), ofBlock, save(slot + i64(1))}), others},
            {.place = place}}};
  }

  /// Blocks of one step. The copies stand in a loop of one trip, so that one kernel makes them too.
  Block peel(const For &rows) const {
    const Expr step = wide(nest.steps.counter), row = wide(rows.counter);
    Block first{save(i64(0))};
    append(first, rows.body);
    first.push_back(save(i64(1)));
    For steps = nest.steps, others = rows;
    others.body = {If{unequal(row, step), fromCopies(rows, i64(0), less(row, step))}};
    steps.body = {within(rows, step, step + i64(1), first), others};
    return {Require{both(atMost(wide(rows.begin), wide(steps.begin)),
                         atMost(wide(steps.end), wide(rows.end))),
                    steps.source.place, "each pivot is one of the rows"},
            allocate(1), steps};
  }

private:
  const Dependences &dependences;
  const Model &model;
  const AffineLoop &loop;
  Nest nest;
  Expr pivot;
  std::vector<AccessRef> ofPivot;
  AccessRef copyInfo =
      std::make_shared<const AccessInfo>(AccessInfo{nest.steps.source.place, "#pivot_rows"});
  Var copies = makeVar("#pivot_rows", Type::Ptr);
  Expr length = max(wide(nest.columns.end) - wide(nest.columns.begin), i64(0));

  /// Each step has two slots, for its pivot row before and after it.
  Stmt allocate(std::int64_t steps) const {
    return Allocate{copies, i64(2 * steps * sizeOf(pivot.type())) * length,
                    nest.steps.source.place};
  }

  Expr copyAt(const Expr &slot) const {
    const Expr column = wide(nest.columns.counter) - wide(nest.columns.begin);
    return load(pivot.type(), offset(copies, slot * length + column, sizeOf(pivot.type())),
                copyInfo);
  }

  For save(const Expr &slot) const {
    For each = nest.columns;
    each.source = {.place = each.source.place};
    each.body = {Store{copyAt(slot)[0], pivot, copyInfo}};
    return each;
  }

  Block fromCopies(const For &rows, const Expr &slot, const Expr &isEarlier) const {
    return rewriteExprs(rows.body, [&](const Expr &expr) {
      return expr == pivot ? copyAt(slot + select(isEarlier, i64(0), i64(1))) : expr;
    });
  }

  /// Fails if the model cannot tell the pivot's loads from others.
  bool sortLoads() {
    std::vector<AccessRef> others;
    forEachExpr(nest.rows.body, [&](const Expr &expr) {
      if (expr.is(Op::Load))
        (expr == pivot ? ofPivot : others).push_back(expr.access());
    });
    return llvm::none_of(
        ofPivot, [&](const AccessRef &each) { return !each || llvm::is_contained(others, each); });
  }

  bool isPivot(const Access &access) const {
    return !access.isWrite && llvm::is_contained(ofPivot, access.info);
  }

  /// Whether the copies read nothing that the nest would not. A nest without rows does not run.
  bool isReadWhole() const {
    return llvm::any_of(loop.statements, [&](StatementId id) {
      const Statement &statement = model.statements[id];
      const AffineLoop &columns = model.loops[statement.loops.back()];
      std::vector<isl::id> ids;
      for (const LoopIndex each : statement.loops)
        ids.push_back(model.loops[each].id);
      return statement.loops.size() == 3 &&
             llvm::any_of(statement.accesses, [&](const Access &access) {
               const isl::multi_id dimensions =
                   poly::tuple(ids.front().ctx(), "S" + std::to_string(id), ids);
               return isPivot(access) && access.isCertain && access.isAffine &&
                      columns.iterations.is_subset(access.elements.domain().bind(dimensions));
             });
    });
  }

  /// Whether it stays within one row, or has the pivot's row at one end and its load at the other.
  bool isKept(const Dependence &edge) const {
    const auto isInside = [&](AccessId end) {
      return llvm::is_contained(loop.statements, end.statement);
    };
    if (!isInside(edge.source) || !isInside(edge.sink))
      return true;
    if (const Array &array = model.arrays[edge.array]; array.kind == Array::Kind::Scalar) {
      const AffineLoop &rows = model.loops[model.statements[edge.sink.statement].loops[1]];
      return !rows.exposed.contains(array.source) && !rows.liveAfter.contains(array.source);
    }
    const auto rowOf = [&](AccessId end) {
      return poly::coordinate(model.statements[end.statement].domain.space(),
                              isPivot(accessAt(model, end)) ? 0 : 1);
    };
    return llvm::all_of(
        std::array{poly::Order::Less, poly::Order::Greater}, [&](poly::Order order) {
          return poly::ordered(edge.pairs, rowOf(edge.source), order, rowOf(edge.sink)).is_empty();
        });
  }
};

} // namespace

bool copyPivots(const Dependences &dependences, const AffineLoop &loop, PivotOrder order,
                Rewritten &result) {
  const Model &model = dependences.model;
  const std::optional<Nest> nest = loop.depth == 0 ? readNest(model, loop) : std::nullopt;
  // The dimensions of the steps and the rows must be their counters.
  if (!nest || llvm::any_of(model.loops, [](const AffineLoop &each) { return each.countsTrips; }) ||
      llvm::any_of(loop.statements,
                   [&](StatementId id) { return model.statements[id].loops.size() < 2; }))
    return false;
  PivotBlocker blocker(dependences, loop, *nest);
  const std::vector<LoopIndex> &loops = model.statements[loop.statements.front()].loops;
  if (!blocker.findPivotLoad() || !hasPivot(dependences, model.loops[loops[1]]))
    return false;
  for (const AffineLoop &each : model.loops)
    if (each.counter == nest->columns.counter)
      splitAroundPivot(dependences, each, result);
  result.region.body = rewriteLoop(result.region.body, loop, [&](const For &steps) {
    const For &rows = *steps.body.front().as<For>();
    return order == PivotOrder::InBlocks ? blocker.block(rows) : blocker.peel(rows);
  });
  result.transforms.push_back(order == PivotOrder::InBlocks
                                  ? Transform(applied::PivotBlocking{loop.name, stepsOfBlock})
                                  : applied::PivotPeeling{loop.name});
  return true;
}

} // namespace parcc
