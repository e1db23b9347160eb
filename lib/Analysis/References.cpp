#include "References.h"
#include "parcc/IR/Exits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace parcc {
using namespace ir;
namespace {

/// Anything larger, or of run-time size, is kept off the workers' stacks.
constexpr std::int64_t largestStackArray = 4096;

std::unordered_map<Var, unsigned> countReads(const Block &block) {
  std::unordered_map<Var, unsigned> counts;
  forEachExpr(block, [&](const Expr &expr) {
    if (expr.is(Op::Read))
      ++counts[expr.var()];
  });
  return counts;
}

/// For each variable, the counters of the loops that assign it and do not hold all its reads.
std::unordered_map<Var, VarSet>
findOutlivedCounters(const Block &block, const std::unordered_map<Var, unsigned> &readCounts) {
  std::unordered_map<Var, VarSet> outlived;
  forEachStmt(block, [&](const Stmt &stmt) {
    const auto *loop = stmt.as<For>();
    if (!loop)
      return;
    std::unordered_map<Var, unsigned> ownReads = countReads(loop->body);
    for (const Var &var : assignedVars(loop->body))
      if (readCounts.contains(var) && ownReads[var] != readCounts.at(var))
        outlived[var].insert(loop->counter);
  });
  return outlived;
}

/// Whether all that it loads are the pointers of rows, which are checked not to change.
bool loadsOnlyRows(const Expr &pointer) {
  if (pointer.is(Op::Offset))
    return loadsOnlyRows(pointer[0]) && !hasLoad(pointer[1]);
  return pointer.is(Op::Load) ? loadsOnlyRows(pointer[0]) : !hasLoad(pointer);
}

} // namespace

std::optional<Iterations> iterationsOf(AffineEvaluator &evaluator, const For &loop,
                                       const isl::id &dimension, const isl::set &where) {
  if (hasLoad(loop.begin) || hasLoad(loop.end) || std::abs(loop.step) > INT32_MAX)
    return std::nullopt;
  const std::optional<isl::pw_aff> begin = evaluator.bound(loop.begin, where);
  const std::optional<isl::pw_aff> end = begin ? evaluator.bound(loop.end, where) : std::nullopt;
  if (!end || !evaluator.admitsFactor(loop.step))
    return std::nullopt;
  const isl::pw_aff trip = poly::parameter(dimension);
  const isl::pw_aff counter =
      std::abs(loop.step) == 1 ? trip.scale(loop.step) : begin->add(trip.scale(loop.step));
  const isl::set within = loop.step > 0 ? begin->le_set(counter).intersect(counter.lt_set(*end))
                                        : begin->ge_set(counter).intersect(counter.gt_set(*end));
  return Iterations{where.intersect(within).coalesce(), counter};
}

ReferenceFinder::ReferenceFinder(AffineEvaluator &evaluator, Model &model, Precision precision)
    : evaluator(evaluator), model(model), precision(precision),
      readCounts(countReads(model.region.body)) {
  std::unordered_map<Var, unsigned> assignments;
  forEachStmt(model.region.body, [&](const Stmt &stmt) {
    if (stmt.is<Assign>())
      ++assignments[targetOf(stmt)];
  });
  const VarSet exposed = flowOf(model.region.body).exposed;
  std::unordered_map<Var, VarSet> outlived = findOutlivedCounters(model.region.body, readCounts);
  forEachStmt(model.region.body, [&](const Stmt &stmt) {
    const auto *assign = stmt.as<Assign>();
    if (!assign || assign->var->type != Type::Ptr || assignments[assign->var] != 1 ||
        exposed.contains(assign->var))
      return;
    const Expr value = substitute(assign->value, namedPointers);
    // The value is computed again wherever the pointer is used.
    if (loadsOnlyRows(value) && !anyOf(value, [&](const Expr &part) {
          return assignments.contains(part.var()) || outlived[assign->var].contains(part.var());
        }))
      namedPointers[assign->var] = value;
  });
}

void ReferenceFinder::refuse(Reason reason, const Place &place, const std::string &message) {
  if (!refusal)
    refusal = Refusal{reason, place ? place : model.region.place, message};
}

Block ReferenceFinder::scan(StatementId id, const Block &body, const isl::set &where,
                            std::optional<LoopIndex> loop) {
  statement = id, scope = loop;
  // The references of a statement that came to nothing have been withdrawn.
  std::erase_if(innerLoops, [&](const Interval &each) { return each.end > references.size(); });
  std::erase_if(alternatives,
                [&](const auto &each) { return each.second.end > references.size(); });
  std::unordered_map<Var, unsigned> ownReads = countReads(body);
  forEachStmt(body, [&](const Stmt &stmt) {
    const auto *allocation = stmt.as<Allocate>();
    const auto leadsThere = [&](const auto &named) {
      return rootOf(named.second).var() == allocation->pointer;
    };
    if (allocation && allocation->bytes.asInteger().value_or(INT64_MAX) <= largestStackArray &&
        ownReads[allocation->pointer] == readCounts[allocation->pointer] &&
        llvm::none_of(namedPointers, leadsThere))
      ownAllocations.insert(allocation->pointer);
  });
  return scan(body, Position{where, true});
}

std::pair<ReferenceFinder::Position, ReferenceFinder::Position>
ReferenceFinder::branches(const Expr &condition, const Position &position) {
  if (precision == Precision::Coarse)
    return {{position.where, false}, {position.where, false}};
  const Outcomes outcomes = evaluator.outcomes(condition, position.where);
  const bool isCertain = position.isCertain && outcomes.isExact;
  return {{position.where.intersect(outcomes.mayHold).coalesce(), isCertain},
          {position.where.intersect(outcomes.mayFail).coalesce(), isCertain}};
}

Block ReferenceFinder::scan(const Block &block, Position position) {
  Block result;
  for (const Stmt &stmt : block) {
    const std::size_t first = references.size();
    if (const auto *requirement = stmt.as<Require>()) {
      if (!evaluator.require(requirement->condition, position.where, requirement->what))
        refuse(Reason::Uncheckable, requirement->place,
               "it cannot be checked before the loop that " + requirement->what);
    } else if (const auto *allocation = stmt.as<Allocate>();
               allocation && !ownAllocations.contains(allocation->pointer)) {
      allocate(*allocation);
    } else if (const auto *store = stmt.as<Store>()) {
      const Expr target = targetValueOf(stmt);
      const llvm::SaveAndRestore updating(updated, target);
      const llvm::SaveAndRestore folding(fold, matchUpdate(stmt));
      const Expr value = scan(store->value, position);
      result.push_back(Store{record(target, true, position), value, store->access});
    } else if (const auto *branch = stmt.as<If>()) {
      const Expr condition = scan(branch->condition, position);
      const auto [taken, skipped] = branches(branch->condition, position);
      const std::size_t firstTaken = references.size();
      const Block then = scan(branch->then, taken);
      const std::size_t firstSkipped = references.size();
      const If scanned{condition, then, scan(branch->otherwise, skipped)};
      alternatives.push_back({{firstTaken, firstSkipped}, {firstSkipped, references.size()}});
      if (!scanned.then.empty() || !scanned.otherwise.empty())
        result.push_back(scanned);
      // What follows `if (c) continue;` runs only where `c` fails.
      if (!branch->then.empty() && branch->then.back().is<Exit>())
        position.where = skipped.where;
    } else if (const auto *loop = stmt.as<For>()) {
      result.push_back(scan(*loop, {position.where, position.isCertain && !mayLeave({stmt})}));
    } else {
      result.push_back(mapParts(
          stmt, [&](const Expr &expr) { return scan(expr, position); },
          [&](const Block &inner) {
            return scan(inner, {position.where, position.isCertain && !stmt.is<ir::Loop>()});
          }));
    }
    if (stmt.is<For>() || stmt.is<ir::Loop>())
      innerLoops.push_back({first, references.size()});
    position.isCertain = position.isCertain && !mayLeave({stmt});
  }
  return result;
}

bool ReferenceFinder::mayFollow(std::size_t later, std::size_t earlier) const {
  const auto repeatsBoth = [&](const Interval &loop) {
    return loop.holds(earlier) && loop.holds(later);
  };
  const auto partsThem = [&](const auto &sides) {
    return sides.first.holds(earlier) && sides.second.holds(later);
  };
  return llvm::any_of(innerLoops, repeatsBoth) ||
         (earlier < later && llvm::none_of(alternatives, partsThem));
}

Stmt ReferenceFinder::scan(const For &loop, const Position &position) {
  For result = loop;
  result.begin = scan(loop.begin, position);
  const std::size_t firstInBound = references.size();
  result.end = scan(loop.end, position);
  const std::size_t firstInBody = references.size();

  const isl::id dimension = model.symbols.temporary();
  const std::optional<Iterations> iterations =
      iterationsOf(evaluator, loop, dimension, position.where);
  if (iterations)
    evaluator.enter(loop.counter, dimension, iterations->counter);
  result.body = scan(loop.body, iterations ? Position{iterations->domain, position.isCertain}
                                           : Position{position.where, false});
  evaluator.leave(loop.counter);

  for (std::size_t load = firstInBound; load < firstInBody; ++load)
    for (std::size_t store = firstInBody; store < references.size(); ++store)
      if (references[store].isWrite && references[store].array == references[load].array)
        boundConflicts.emplace_back(load, store);
  return result;
}

Expr ReferenceFinder::scan(const Expr &expr, const Position &position) {
  if (!hasLoad(expr))
    return expr;
  if (expr.is(Op::Load))
    return load(expr.type(), record(expr, false, position), expr.access());
  std::vector<Expr> operands;
  if (expr.is(Op::Select) || expr.is(Op::And) || expr.is(Op::Or)) {
    const auto [holds, fails] = branches(expr[0], position);
    operands = {scan(expr[0], position), scan(expr[1], expr.is(Op::Or) ? fails : holds)};
    if (expr.is(Op::Select))
      operands.push_back(scan(expr[2], fails));
  } else {
    for (const Expr &operand : expr.operands())
      operands.push_back(scan(operand, position));
  }
  return expr.with(std::move(operands));
}

void ReferenceFinder::allocate(const Allocate &allocation) {
  const Range bytes = evaluator.intervals().of(allocation.bytes);
  if (!bytes)
    refuse(Reason::Construct, allocation.place,
           "the size of " + quotedName(allocation.pointer->name) + " is not known before the loop");
  Array array{Array::Kind::Local, allocation.pointer->name, allocation.pointer};
  array.isLiveOut = false;
  array.scope = scope;
  array.span = Span{i64(0), bytes ? max(bytes.high, i64(0)) : i64(0), boolean(true), true};
  model.arrays.push_back(array);
}

ArrayId ReferenceFinder::arrayAt(const Var &base, const AccessRef &info) {
  for (const auto &[id, array] : llvm::enumerate(model.arrays))
    if (array.source == base && array.kind != Array::Kind::Scalar)
      return id;
  if (!evaluator.intervals().isInvariant(base))
    refuse(Reason::Aliasing, info ? info->place : Place(),
           (base->name.empty() ? "an iterator or pointer" : "the pointer '" + base->name + "'") +
               " changes inside the loop, and by no fixed step");
  const auto promoted = llvm::find_if(
      model.region.promotedScalars, [&](const PromotedScalar &each) { return each.first == base; });
  model.arrays.push_back(
      {Array::Kind::Memory,
       (promoted == model.region.promotedScalars.end() ? base : promoted->var)->name, base});
  return model.arrays.size() - 1;
}

ArrayId ReferenceFinder::rowsOf(ArrayId table) {
  for (const auto &[id, array] : llvm::enumerate(model.arrays))
    if (array.rows && array.rows->table == table)
      return id;
  Array rows{Array::Kind::Rows, model.arrays[table].name};
  rows.rows = RowTable{table, 0, 0};
  model.arrays.push_back(rows);
  return model.arrays.size() - 1;
}

ReferenceFinder::Address ReferenceFinder::split(const Expr &address, const isl::set &where) {
  if (const auto named = namedPointers.find(address.var()); named != namedPointers.end())
    return split(named->second, where);
  if (!address.is(Op::Offset))
    return {address, 0};
  Address result = split(address[0], where);
  result.offset = result.offset + evaluator.offset(address[1], where) * address.scale();
  result.scales.push_back(address.scale());
  return result;
}

/// The offset as an expression, with the loads in its atoms recorded and spelled anew.
Expr ReferenceFinder::scanAtoms(const Polynomial &offset, const Position &position) {
  const llvm::SaveAndRestore noUpdate(updated, Expr());
  return scan(evaluator.toExpr(offset), position);
}

/// Returns the new address of `access`, which is a load.
Expr ReferenceFinder::record(const Expr &access, bool isWrite, const Position &position) {
  const AccessRef &info = access.access();
  const std::optional<Fold> update = access == updated ? fold : std::nullopt;
  const Address address = split(access[0], position.where);
  const std::int64_t size = sizeOf(access.type());
  const std::int64_t scale = address.offset.content() % size == 0 ? size : 1;
  const Expr index = scanAtoms(address.offset / scale, position);
  if (ownAllocations.contains(address.root.var()))
    return offset(address.root, index, scale);
  if (!address.offset.isTame() || !(address.root.is(Op::Read) || address.root.is(Op::Load))) {
    refuse(Reason::Aliasing, info ? info->place : Place(),
           "which array '" + (info ? info->spelling : "an access") +
               "' refers to is only decided inside the loop");
    return access[0];
  }

  Expr base = address.root;
  std::vector<Polynomial> entries;
  ArrayId array = 0;
  if (base.is(Op::Read)) {
    array = arrayAt(base.var(), info);
  } else {
    const std::size_t known = references.size();
    base = scan(base, position);
    if (references.size() == known ||
        ownAllocations.contains(split(address.root[0], position.where).root.var())) {
      refuse(Reason::Aliasing, info ? info->place : Place(), "a pointer is kept in a local array");
      return access[0];
    }
    entries = references.back().entries;
    entries.push_back(references.back().offset);
    array = rowsOf(references.back().array);
  }
  model.arrays[array].isWritten |= isWrite;
  references.push_back({statement, array, address.offset, entries, address.scales, position.where,
                        position.isCertain, isWrite, update, access.type(), info,
                        address.root.access() && address.root.access()->sizeField,
                        offset(base, index, scale)});
  return references.back().address;
}

} // namespace parcc
