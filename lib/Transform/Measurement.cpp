#include "parcc/Transform/Measurement.h"
#include "parcc/Analysis/Aliasing.h"
#include "parcc/IR/Saturating.h"
#include "parcc/Transform/Relaxation.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <set>

namespace parcc {
using namespace ir;
namespace {

/// The pass runs on one thread, so the nest must be this many times its work. A device has no other
/// way to run the nest, and its arrays would have to come back if threads did.
constexpr double leastRatioOnHost = 4, leastRatioOnDevice = 1.5;
constexpr double typicalTrips = 8;

/// Roughly in cycles, without its operands.
double workOf(const Expr &operation) {
  if (operation.is(Op::Call))
    return 20;
  if (operation.is(Op::Div) || operation.is(Op::Rem))
    return operation[1].asInteger() ? 1 : 4;
  if (operation.is(Op::Load))
    return 1;
  return isFloat(operation.type()) && operation.operands().size() > 1 ? 0.5 : 0;
}

double workOf(const Block &block) {
  // Neither a scattered update nor a short loop with bounds from data can use vectors.
  constexpr double perStore = 4, perTrip = 2;
  double work = 0;
  for (const Stmt &stmt : block) {
    work += stmt.is<Store>() ? perStore : 0;
    for (const Expr &expr : exprsOf(stmt))
      forEachExpr(expr, [&](const Expr &part) { work += workOf(part); });
    const bool repeats = stmt.is<For>() || stmt.is<ir::Loop>();
    for (const Block *inner : blocksOf(stmt))
      work += repeats ? (workOf(*inner) + perTrip) * typicalTrips : workOf(*inner);
  }
  return work;
}

/// Bytes from a base, as `key * factor + shift`. The fields of a record share a key.
struct Position {
  Expr key;
  std::int64_t factor, shift = 0;
};

Position positionOf(const Expr &index, std::int64_t factor, std::int64_t shift) {
  if (index.type() != Type::I64 || !isSmall(i64(factor)) || !isSmall(i64(shift)))
    return {index, factor, shift};
  if (index.is(Op::Cast) && isInteger(index[0].type()) && sizeOf(index[0].type()) == 4)
    return {index[0], factor, shift};
  if (index.is(Op::Mul))
    for (const std::size_t side : {0, 1})
      if (isSmall(index[side]))
        return positionOf(index[1 - side], factor * *index[side].asInteger(), shift);
  if ((index.is(Op::Add) || index.is(Op::Sub)) && isSmall(index[1]))
    return positionOf(index[0], factor,
                      shift + (index.is(Op::Add) ? factor : -factor) * *index[1].asInteger());
  return {index, factor, shift};
}

bool isLazy(const Expr &expr) { return expr.is(Op::Select) || expr.is(Op::And) || expr.is(Op::Or); }

/// A device fuses operations and computes functions in its own way.
bool roundsAnything(const Block &slice) {
  bool rounds = false;
  forEachExpr(slice, [&](const Expr &expr) {
    rounds |= isFloat(expr.type()) &&
              llvm::is_contained({Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Call}, expr.op());
  });
  return rounds;
}

/// The values of the outermost loop for which the statement runs.
isl::set roundsOf(const Statement &statement) {
  return isl::manage(isl_set_reset_tuple_id(
      isl_set_project_out(statement.domain.copy(), isl_dim_set, 1, statement.loops.size() - 1)));
}

Assumption doNotOverlap(const Array &first, const Array &second) {
  const Span &a = first.span.value(), &b = second.span.value();
  return {equal(call(Type::I32, "parcc_overlap",
                     {first.source, a.low, a.high, second.source, b.low, b.high}),
                constant(Type::I32, 0)),
          quotedName(first.name) + " does not overlap " + quotedName(second.name)};
}

class Measurer {
public:
  Measurer(const Model &model, const std::vector<ArrayId> &arrays, bool isForDevice)
      : model(model), isForDevice(isForDevice) {
    for (const ArrayId array : arrays)
      uses[array];
  }

  /// What must be checked before the pass.
  std::vector<Assumption> assumptions;

  std::optional<Measurement> run() {
    for (const Statement &statement : model.statements)
      withNotes(statement.body);
    shareExtremes();
    Block all;
    for (const Statement &statement : model.statements)
      append(all, result.bodies.emplace_back(withNotes(statement.body)));
    VarSet needed;
    for (const Extremes &each : extremes) {
      if (each.isShared)
        continue;
      needed.insert(each.least), needed.insert(each.most);
      const Type type = each.key.type();
      append(result.start, {Assign{each.least, constant(type, greatestOf(type))},
                            Assign{each.most, constant(type, leastOf(type))}});
    }
    const Block slice = sliceFor(all, needed);
    for (const Var &var : readVars(slice))
      needed.insert(var);
    double own = 0, whole = 0;
    for (const auto &[statement, body] : llvm::zip(model.statements, result.bodies)) {
      body = sliceFor(body, needed);
      own += workOf(body) * std::pow(typicalTrips, statement.loops.size());
      whole += workOf(statement.body) * std::pow(typicalTrips, statement.loops.size());
    }
    if (own * (isForDevice ? leastRatioOnDevice : leastRatioOnHost) > whole ||
        (isForDevice && roundsAnything(slice)) || !seesFinalValues() ||
        (model.region.earlyExit && !firstRoundSuffices(slice)))
      return std::nullopt;
    if (isForDevice && mayBeMisled(slice))
      assumeApart(slice);
    if (mayBeMisled(slice))
      return std::nullopt;
    for (const auto &[array, own] : uses)
      conclude(model.arrays[array].span.value(), own);
    return result;
  }

private:
  struct Extremes {
    Expr key;
    Var least, most;
    bool isShared = false; ///< with an earlier key
  };
  struct Use {
    std::size_t extremes;
    std::int64_t factor, from, to; ///< it touches bytes `[from, to)` after `key * factor`
    bool operator==(const Use &) const = default;
  };
  using Keys = std::vector<std::size_t>; ///< indices of extremes

  const Model &model;
  bool isForDevice;
  Measurement result;
  std::set<ArrayId> apart; ///< from all that the nest writes, by the `assumptions`
  std::vector<Extremes> extremes;
  std::map<ArrayId, std::vector<Use>> uses;

  void noteAccess(const Expr &address, Type type, Keys &keys) {
    const std::optional<ArrayId> array = arrayOf(model, address);
    if (!array || !uses.contains(*array))
      return;
    const auto [key, factor, shift] =
        address.is(Op::Offset) ? positionOf(address[1], address.scale(), 0) : Position{i64(0), 1};
    const std::size_t index = std::ranges::find(extremes, key, &Extremes::key) - extremes.begin();
    if (index == extremes.size())
      extremes.push_back({key, makeVar("least", key.type()), makeVar("most", key.type())});
    if (const Use use{index, factor, shift, shift + sizeOf(type)};
        !llvm::is_contained(uses[*array], use))
      uses[*array].push_back(use);
    if (!llvm::is_contained(keys, index))
      keys.push_back(index);
  }

  /// Keys that are used alike, as the corners of a promoted scalar are, need only one range.
  void shareExtremes() {
    std::vector<std::set<std::tuple<ArrayId, std::int64_t, std::int64_t, std::int64_t>>> roles(
        extremes.size());
    for (const auto &[array, own] : uses)
      for (const Use &use : own)
        roles[use.extremes].emplace(array, use.factor, use.from, use.to);
    for (const auto &[index, later] : llvm::enumerate(extremes))
      for (const auto &[other, earlier] :
           llvm::enumerate(llvm::ArrayRef(extremes).take_front(index)))
        if (roles[other] == roles[index] && earlier.key.type() == later.key.type())
          later = {later.key, earlier.least, earlier.most, true};
  }

  Block notesFor(const Keys &keys) const {
    Block notes;
    for (const std::size_t index : keys) {
      const auto &[key, least, most, isShared] = extremes[index];
      const Var value = key.var() ? key.var() : makeVar("index", key.type());
      if (!key.var())
        notes.push_back(Assign{value, key});
      append(notes, {Assign{least, min(least, value)}, Assign{most, max(most, value)}});
    }
    return notes;
  }

  /// The loads that it always makes go into `keys`, and tests around the others into `block`.
  void noteLoads(const Expr &expr, Keys &keys, Block &block) {
    if (expr.is(Op::Load))
      noteAccess(expr[0], expr.type(), keys);
    for (const auto &[index, operand] : llvm::enumerate(expr.operands())) {
      if (!isLazy(expr) || index == 0) {
        noteLoads(operand, keys, block);
        continue;
      }
      Keys own;
      Block guarded;
      noteLoads(operand, own, guarded);
      append(guarded, notesFor(own));
      if (!guarded.empty())
        block.push_back(If{index == 1 && !expr.is(Op::Or) ? expr[0] : negation(expr[0]), guarded});
    }
  }

  /// A test of floating-point values, such as a cut-off, is costly and seldom protects a subscript.
  /// The variables that it guards are noted before it, which can only widen the span.
  bool mayGoBefore(const Stmt &stmt, const Expr &key) const {
    const auto *branch = stmt.as<If>();
    return branch && key.operands().empty() && !assignedVars({stmt}).contains(key.var()) &&
           anyOf(branch->condition, [](const Expr &part) { return isFloat(part.type()); });
  }

  /// Keys that `mayGoBefore` the statement `around` the block are left to it, in `outer`.
  Block withNotes(const Block &block, const Stmt *around = nullptr, Keys *outer = nullptr) {
    Block noted;
    for (const Stmt &stmt : block) {
      Keys keys;
      for (const Expr &expr : exprsOf(stmt))
        noteLoads(expr, keys, noted);
      if (const auto *store = stmt.as<Store>())
        noteAccess(store->address, store->value.type(), keys);
      const Stmt inside = mapParts(
          stmt, [](const Expr &expr) { return expr; },
          [&](const Block &inner) { return withNotes(inner, &stmt, &keys); });
      std::erase_if(keys, [&](std::size_t index) {
        const bool moves = around && mayGoBefore(*around, extremes[index].key);
        if (moves && !llvm::is_contained(*outer, index))
          outer->push_back(index);
        return moves;
      });
      append(noted, notesFor(keys));
      noted.push_back(inside);
    }
    return noted;
  }

  /// Whether it loads only elements of the program's arrays that the nest does not write.
  bool seesFinalValues() const {
    bool sees = true;
    for (const auto &[statement, body] : llvm::zip(model.statements, result.bodies))
      forEachExpr(body, [&](const Expr &expr) {
        if (!expr.is(Op::Load))
          return;
        const std::optional<ArrayId> root = arrayOf(model, rootOf(expr));
        const auto isWrittenRow = [&](const Array &array) { return array.rows && array.isWritten; };
        sees = sees && root && model.arrays[*root].kind == Array::Kind::Memory &&
               (!model.arrays[*root].isWritten || (isForDevice && missesStores(statement, expr))) &&
               (arrayOf(model, expr[0]) || llvm::none_of(model.arrays, isWrittenRow));
      });
    return sees;
  }

  /// As the load of one field does, if the nest stores only to others.
  bool missesStores(const Statement &statement, const Expr &load) const {
    const std::vector<const Access *> reads = accessesOf(statement, load);
    return !reads.empty() && llvm::all_of(reads, [&](const Access *read) {
      return llvm::none_of(accessesOf(model, read->array), [&](const Access *other) {
        return other->isWrite && !other->elements.range().is_disjoint(read->elements.range());
      });
    });
  }

  /// Arrays whose spans need no pass can be checked for overlap before it.
  void assumeApart(const Block &slice) {
    const auto isKnown = [&](ArrayId id) {
      return model.arrays[id].kind == Array::Kind::Memory && model.arrays[id].span &&
             !uses.contains(id);
    };
    forEachExpr(slice, [&](const Expr &expr) {
      const std::optional<ArrayId> id = expr.is(Op::Load) ? arrayOf(model, expr[0]) : std::nullopt;
      if (!id || apart.contains(*id) || mayBeAssignedScalar(expr.type(), expr.access()))
        return;
      std::vector<Assumption> checks;
      for (const auto &[other, written] : llvm::enumerate(model.arrays)) {
        if (other == id || !written.isWritten || !firstUseOf(model, other))
          continue;
        if (!isKnown(*id) || !isKnown(other))
          return;
        checks.push_back(doNotOverlap(model.arrays[*id], written));
      }
      llvm::append_range(assumptions, checks);
      apart.insert(*id);
    });
  }

  /// The pass cannot know where a solver ends. So it must be alike in all rounds, and load only
  /// what the first round does before any exit.
  bool firstRoundSuffices(const Block &slice) const {
    const auto exit = llvm::find_if(model.statements, std::mem_fn(&Statement::mayExitEarly));
    if (exit == model.statements.end() || exit->loops.empty())
      return false;
    const AffineLoop &solver = model.loops[exit->loops.front()];
    const VarSet changing = assignedVars(slice), extremes = assignedVars(result.start);
    if (readVars(slice).contains(solver.dimension) ||
        llvm::any_of(solver.exposed, [&](const Var &var) {
          return changing.contains(var) && !extremes.contains(var);
        }))
      return false;
    return llvm::all_of(llvm::enumerate(model.statements, result.bodies), [&](const auto &each) {
      const auto &[id, statement, body] = each;
      bool mayFault = false;
      forEachExpr(body, [&](const Expr &expr) {
        mayFault |= llvm::is_contained({Op::Load, Op::Div, Op::Rem}, expr.op());
      });
      if (mayFault && &statement >= &*exit)
        return false;
      if (body.empty() || !llvm::is_contained(solver.statements, id))
        return true;
      const isl::set rounds = roundsOf(*exit);
      const isl::set always = isl::manage(
          isl_set_reset_tuple_id(isl_set_project_out(statement.domain.copy(), isl_dim_set, 0, 1)));
      return isl::manage(isl_set_reset_tuple_id(statement.domain.copy()))
          .is_equal(isl::manage(isl_set_flat_product(rounds.copy(), always.copy())));
    });
  }

  bool mayAlias(Type loaded, const AccessRef &info, Type stored, bool storesAnyType) const {
    const auto kindOf = [](Type each) {
      return isInteger(each) ? integerType(sizeOf(each), true) : each;
    };
    const auto isAny = [&](Type each, bool anyType) {
      return !model.region.strictAliasing || anyType || kindOf(each) == Type::I8;
    };
    return isAny(loaded, info && info->anyType) || isAny(stored, storesAnyType) ||
           kindOf(stored) == kindOf(loaded);
  }

  bool mayBeAssignedScalar(Type type, const AccessRef &info) const {
    const VarSet assigned = assignedVars(model.region.body);
    return llvm::any_of(model.region.promotedScalars, [&](const PromotedScalar &promoted) {
      return assigned.contains(promoted.var) && !isUnaliased(promoted) &&
             mayAlias(type, info, promoted.var->type, promoted.access && promoted.access->anyType);
    });
  }

  bool mayBeOverwritten(Type type, const AccessRef &info) const {
    return mayBeAssignedScalar(type, info) ||
           llvm::any_of(model.statements, [&](const Statement &statement) {
             return llvm::any_of(statement.accesses, [&](const Access &access) {
               const Array::Kind kind = model.arrays[access.array].kind;
               return access.isWrite && kind != Array::Kind::Scalar && kind != Array::Kind::Local &&
                      mayAlias(type, info, access.type, access.anyType);
             });
           });
  }

  bool mayBeOverwritten(const Expr &load) const {
    const std::optional<ArrayId> array = arrayOf(model, load[0]);
    return !(array && apart.contains(*array)) && mayBeOverwritten(load.type(), load.access());
  }

  bool isUnaliased(const PromotedScalar &promoted) const {
    return llvm::any_of(model.region.inputs, [&](const Input &input) {
      return input.var == peelConstants(promoted.address).first.var() &&
             input.provenance == Provenance::Unaliased;
    });
  }

  /// The pass runs before the checks for overlap, so it may load values that the original loop
  /// would have replaced first. No such value may decide what else it loads, or be a divisor.
  bool mayBeMisled(const Block &slice) const {
    VarSet stale;
    for (const PromotedScalar &promoted : model.region.promotedScalars)
      if (!isUnaliased(promoted) && mayBeOverwritten(promoted.var->type, promoted.access))
        for (const Var &var : {promoted.var, promoted.first ? promoted.first : promoted.var})
          stale.insert(var);
    for (const Array &array : model.arrays)
      if (array.pointer && stale.contains(array.source))
        stale.insert(array.pointer);
    const auto isStale = [&](const Expr &expr) {
      return anyOf(expr, [&](const Expr &part) {
        return stale.contains(part.var()) || (part.is(Op::Load) && mayBeOverwritten(part));
      });
    };
    // The model's own loops are no part of the slice, and neither are the tests around them.
    Block steering = slice;
    for (const Statement &statement : model.statements)
      for (const Expr &parameter : parametersOf(statement.domain))
        steering.push_back(If{parameter, {}});
    for (bool grew = true; std::exchange(grew, false);)
      forEachStmt(slice, [&](const Stmt &stmt) {
        if (stmt.is<Assign>() && isStale(storedValueOf(stmt)))
          grew |= stale.insert(targetOf(stmt));
      });
    bool isMisled = false;
    forEachStmt(steering, [&](const Stmt &stmt) {
      isMisled |= !stmt.is<Assign>() && llvm::any_of(exprsOf(stmt), isStale);
    });
    forEachExpr(slice, [&](const Expr &expr) {
      const bool divides = (expr.is(Op::Div) || expr.is(Op::Rem)) && isInteger(expr.type());
      isMisled |= (expr.is(Op::Load) && isStale(expr[0])) ||
                  (isLazy(expr) && hasLoad(expr) && isStale(expr[0])) ||
                  (divides && !isSmall(expr[1]) && isStale(expr[1]));
    });
    return isMisled;
  }

  std::vector<Expr> parametersOf(const isl::set &domain) const {
    std::vector<Expr> values;
    for (isl_size index = 0; index < isl_set_dim(domain.get(), isl_dim_param); ++index)
      if (const isl::id id = isl::manage(isl_set_get_dim_id(domain.get(), isl_dim_param, index));
          poly::involves(domain, id))
        values.push_back(model.symbols.toExpr(poly::parameter(id)));
    return values;
  }

  void conclude(const Span &span, const std::vector<Use> &own) {
    const Var &low = span.low.var(), &high = span.high.var();
    append(result.conclusion, {Assign{low, i64(INT64_MAX)}, Assign{high, i64(INT64_MIN)}});
    for (const auto &[index, factor, from, to] : own) {
      if (extremes[index].isShared)
        continue;
      const Expr least = cast(Type::I64, extremes[index].least),
                 most = cast(Type::I64, extremes[index].most);
      result.conclusion.push_back(
          If{atMost(least, most),
             {Assign{low, min(low, lowestOf(i64(from), least, most, i64(factor)))},
              Assign{high, max(high, highestOf(i64(to), least, most, i64(factor)))}}});
    }
    result.conclusion.push_back(If{less(high, low), {Assign{low, i64(0)}, Assign{high, i64(0)}}});
  }
};

/// Its ends are the variables that the pass sets.
Span measuredSpanOf(const Array &array) {
  return {makeVar(array.name + "_least", Type::I64), makeVar(array.name + "_most", Type::I64),
          boolean(false), false, true};
}

void measureOrForget(Model &model, const std::vector<ArrayId> &arrays, bool isForDevice) {
  if (arrays.empty())
    return;
  Measurer measurer(model, arrays, isForDevice);
  if (model.region.inspection.empty())
    model.measurement = measurer.run();
  if (model.measurement)
    llvm::append_range(model.assumptions, measurer.assumptions);
  else
    for (const ArrayId id : arrays)
      model.arrays[id].span.reset();
}

} // namespace

void measureForDevice(Model &model, const std::vector<ArrayId> &arrays) {
  for (const ArrayId id : arrays)
    model.arrays[id].span = measuredSpanOf(model.arrays[id]);
  measureOrForget(model, arrays, true);
}

void measureScatters(Model &model, FloatMode mode) {
  std::vector<ArrayId> measured;
  const auto measure = [&](ArrayId id) {
    Array &array = model.arrays[id];
    if (array.kind != Array::Kind::Memory || array.span || !array.pointer->pointee)
      return;
    array.span = measuredSpanOf(array);
    measured.push_back(id);
  };
  bool hasScatter = false;
  for (const auto &[id, array] : llvm::enumerate(model.arrays)) {
    const std::optional<Fold> fold = scatterFoldOf(model, id);
    if (!fold || !isRegroupable(*fold, elementTypeOf(model, id), mode))
      continue;
    hasScatter = true;
    measure(array.rows ? array.rows->table : id);
    if (array.rows && !model.arrays[array.rows->table].rows)
      array.rows->mayReadAhead = true;
  }
  if (hasScatter && !planAliasChecks(model))
    for (ArrayId id = 0; id < model.arrays.size(); ++id)
      if (!model.arrays[id].isWritten)
        measure(id);
  measureOrForget(model, measured, false);
}

} // namespace parcc
