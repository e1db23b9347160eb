#include "parcc/Analysis/Unchecked.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// As `arrayOf`, but also for rows.
std::optional<ArrayId> arrayOrRowsOf(const Model &model, const Expr &address) {
  const Expr &base = address.is(Op::Offset) ? address[0] : address;
  if (!base.is(Op::Load))
    return arrayOf(model, address);
  const std::optional<ArrayId> table = arrayOrRowsOf(model, base[0]);
  for (const auto &[id, array] : llvm::enumerate(model.arrays))
    if (array.rows && array.rows->table == table)
      return id;
  return std::nullopt;
}

/// Whether the language lets one access see a value that the other has stored.
bool mayShareValue(const Model &model, Type first, Type second, bool isAnyType) {
  const auto isByte = [](Type type) { return isInteger(type) && sizeOf(type) == 1; };
  return !model.region.strictAliasing || isAnyType || isByte(first) || isByte(second) ||
         first == second ||
         (isInteger(first) && isInteger(second) && sizeOf(first) == sizeOf(second));
}

bool isAnyType(const AccessRef &access) { return !access || access->anyType; }

Expr firstLoadOf(const Block &code, llvm::function_ref<bool(const Expr &)> test) {
  Expr found;
  forEachExpr(code, [&](const Expr &expr) {
    if (!found && expr.is(Op::Load) && test(expr))
      found = expr;
  });
  return found;
}

Block evaluating(const Expr &expr) { return {Assign{makeVar("", expr.type()), expr}}; }

Block bodiesOf(const Model &model) {
  Block all;
  for (const Statement &statement : model.statements)
    append(all, statement.body);
  return all;
}

std::vector<Store> storesOf(const Block &code) {
  std::vector<Store> stores;
  forEachStmt(code, [&](const Stmt &stmt) {
    if (const auto *store = stmt.as<Store>())
      stores.push_back(*store);
  });
  return stores;
}

/// The loop with a test of its bound before each trip, as it was in the source.
Block withBoundTested(const For &loop) {
  const Label done = makeLabel("done");
  const Type type = loop.end.type();
  const Var next = makeVar(loop.counter->name + "_next", type);
  Block trip{
      If{negation(loop.step > 0 ? less(next, loop.end) : less(loop.end, next)), {Exit{done}}},
      Assign{loop.counter, cast(loop.counter->type, next)}};
  append(trip, loop.body);
  trip.push_back(Assign{next, next + constant(type, loop.step)});
  return {Assign{next, cast(type, loop.begin)}, Scope{done, {Loop{trip}}}};
}

/// A bound that also gives a final value, as of a counter, is taken to be the same both times.
Expr firstReusedBound(const UncheckedOverlaps &overlaps, const Block &all) {
  const Block withoutBounds = rewriteStmts(all, [](const Stmt &stmt) {
    const auto *loop = stmt.as<For>();
    if (!loop)
      return Block{stmt};
    Block block = evaluating(loop->begin);
    append(block, loop->body);
    return block;
  });
  Expr found;
  forEachStmt(all, [&](const Stmt &stmt) {
    const auto *loop = stmt.as<For>();
    if (!loop || found)
      return;
    found = firstLoadOf(evaluating(loop->end), [&](const Expr &bound) {
      return overlaps.firstChangedBy(loop->body, evaluating(bound)) &&
             firstLoadOf(withoutBounds,
                         [&](const Expr &other) { return other.access() == bound.access(); });
    });
  });
  return found;
}

/// The model loads a row's pointer anew at each access to the row.
Expr firstReplacedRow(const UncheckedOverlaps &overlaps, const Model &model, const Block &all) {
  const std::vector<Store> stores = storesOf(all);
  return firstLoadOf(all, [&](const Expr &load) {
    return load.type() == Type::Ptr && arrayOrRowsOf(model, load) &&
           llvm::any_of(stores, [&](const Store &store) {
             return store.value.type() == Type::Ptr && overlaps.mayChange(store, load);
           });
  });
}

/// `previous = in[i]` has become `i == 0 ? previous : in[i - 1]`, and loads an iteration later.
Expr firstLaggingLoad(const UncheckedOverlaps &overlaps, const Model &model, const Block &all) {
  Expr found;
  forEachExpr(all, [&](const Expr &expr) {
    if (!found && expr.is(Op::Select) && !hasLoad(expr[0]) &&
        reads(expr[0], model.loops.front().dimension))
      found = overlaps.firstChangedBy(all, evaluating(expr));
  });
  return found;
}

} // namespace

bool UncheckedOverlaps::mayChange(const Store &store, const Expr &load) const {
  const std::optional<ArrayId> to = arrayOrRowsOf(model, store.address),
                               from = arrayOrRowsOf(model, load[0]);
  return to && from && llvm::is_contained(pairs, std::pair(*to, *from)) &&
         mayShareValue(model, store.value.type(), load.type(),
                       isAnyType(store.access) || isAnyType(load.access()));
}

Expr UncheckedOverlaps::firstChangedBy(const Block &writer, const Block &reader) const {
  const std::vector<Store> stores = storesOf(writer);
  return firstLoadOf(reader, [&](const Expr &load) {
    return llvm::any_of(stores, [&](const Store &store) { return mayChange(store, load); });
  });
}

Expr UncheckedOverlaps::firstAfterStore(const Block &code) const {
  if (pairs.empty())
    return {};
  Block before;
  std::vector<AccessRef> changed;
  const auto visit = [&](const Stmt &stmt) {
    // A later trip of an inner loop follows all of its stores.
    if (stmt.is<For>() || stmt.is<Loop>())
      before.push_back(stmt);
    for (const Expr &expr : exprsOf(stmt))
      forEachExpr(expr, [&](const Expr &part) {
        if (part.is(Op::Load) && firstChangedBy(before, evaluating(part)) == part)
          changed.push_back(part.access());
      });
    if (stmt.is<Store>())
      before.push_back(stmt);
  };
  for (const Statement &statement : model.statements) {
    if (statement.loops.size() > 1)
      for (const StatementId id : model.loops[statement.loops[1]].statements)
        append(before, model.statements[id].body);
    forEachStmt(statement.body, visit);
  }
  return firstLoadOf(code,
                     [&](const Expr &load) { return llvm::is_contained(changed, load.access()); });
}

bool UncheckedOverlaps::mayBeReached(ArrayId array) const {
  std::vector<const Access *> all;
  for (const Statement &statement : model.statements)
    llvm::append_range(all, llvm::make_pointer_range(statement.accesses));
  return llvm::any_of(all, [&](const Access *own) {
    return own->array == array && llvm::any_of(all, [&](const Access *other) {
             return llvm::is_contained(pairs, std::pair(array, other->array)) &&
                    mayShareValue(model, own->type, other->type, own->anyType || other->anyType);
           });
  });
}

Refusal changedWithinIteration(const Model &model, const Expr &load) {
  const AccessRef &access = load.access();
  return {Reason::Aliasing, access ? access->place : model.region.place,
          "a store of the same iteration, through another pointer, may change " +
              (access ? "'" + access->spelling + "'" : "what is read here") +
              "; '#pragma parcc independent' only sets iterations apart"};
}

std::optional<Refusal> allowForUncheckedOverlaps(Model &model, bool hasInductions) {
  const UncheckedOverlaps overlaps(model);
  const Block all = bodiesOf(model);
  for (const Expr &load : {overlaps.firstAfterStore(model.region.inspection),
                           firstReusedBound(overlaps, all), firstReplacedRow(overlaps, model, all),
                           hasInductions ? firstLaggingLoad(overlaps, model, all) : Expr()})
    if (load)
      return changedWithinIteration(model, load);
  for (Statement &statement : model.statements)
    statement.body = rewriteStmts(statement.body, [&](const Stmt &stmt) {
      const auto *loop = stmt.as<For>();
      return loop && overlaps.firstChangedBy(loop->body, evaluating(loop->end))
                 ? withBoundTested(*loop)
                 : Block{stmt};
    });
  return std::nullopt;
}

} // namespace parcc
