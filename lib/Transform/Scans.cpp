// Recognizes scans (Blelloch, "Prefix Sums and Their Applications", 1990), and the compactions
// whose cursor is a scan:
//
//   for (i …)                    forall (chunk …) total[chunk] = the sum of its a[i];
//     out[i] = s += a[i];   to   start = the prefix sums of total;
//                                forall (chunk …) the original loop, from s = start[chunk];
#include "Relaxations.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

Block keepAssignments(const Block &block, const VarSet &needed, const Var &array) {
  const auto isKeptStore = [&](const Stmt &stmt) {
    return array && stmt.is<Store>() && rootOf(stmt.as<Store>()->address).var() == array;
  };
  return rewriteStmts(block, [&](const Stmt &stmt) -> Block {
    if (stmt.is<Exit>() || isKeptStore(stmt) ||
        ((stmt.is<Assign>() || stmt.is<Allocate>()) && needed.contains(targetOf(stmt))))
      return {stmt};
    // A scope or a loop that holds nothing but its own exits does nothing.
    bool matters = false;
    std::unordered_set<Label> own;
    forEachStmt({stmt}, [&](const Stmt &part) {
      if (const auto *scope = part.as<Scope>())
        own.insert(scope->label);
      const auto *exit = part.as<Exit>();
      const auto *assign = part.as<Assign>();
      matters = matters || isKeptStore(part) || (assign && needed.contains(assign->var)) ||
                (exit && !own.contains(exit->label));
    });
    return matters ? Block{stmt} : Block();
  });
}

/// Whether each load of the slice sees what it sees when the stores are left out.
bool isIndependentOfStores(const Model &model, const LoopPart &part, const Block &body,
                           const Block &slice) {
  bool hasInnerLoop = llvm::any_of(part.statements, [&](StatementId id) {
    return model.statements[id].loops.back() != part.loop;
  });
  VarSet stored, loadedAfterStore;
  forEachStmt(body, [&](const Stmt &stmt) {
    hasInnerLoop = hasInnerLoop || stmt.is<For>() || stmt.is<ir::Loop>();
    for (const Expr &expr : exprsOf(stmt))
      forEachExpr(expr, [&](const Expr &each) {
        if (each.is(Op::Load) && stored.contains(rootOf(each).var()))
          loadedAfterStore.insert(rootOf(each).var());
      });
    if (const auto *store = stmt.as<Store>())
      stored.insert(rootOf(store->address).var());
  });
  bool independent = true;
  forEachExpr(slice, [&](const Expr &expr) {
    if (expr.is(Op::Load) &&
        (hasInnerLoop ? stored : loadedAfterStore).contains(rootOf(expr).var()))
      independent = false;
  });
  return independent;
}

/// A regrouped running value differs by rounding. That must stay a matter of rounding: it may
/// decide no test and no integer, and a counter that steps by a constant is meant to take its very
/// values.
bool toleratesRounding(const Block &body, const Block &slice, const Var &running) {
  bool readsData = false, decides = false;
  forEachExpr(slice, [&](const Expr &expr) { readsData = readsData || expr.is(Op::Load); });
  VarSet affected, arrays;
  affected.insert(running);
  const auto isAffected = [&](const Expr &expr) {
    return anyOf(expr, [&](const Expr &part) {
      return affected.contains(part.var()) ||
             (part.is(Op::Load) && arrays.contains(rootOf(part).var()));
    });
  };
  for (bool grew = true; std::exchange(grew, false);)
    forEachStmt(body, [&](const Stmt &stmt) {
      if (const Expr target = targetValueOf(stmt); target && isAffected(storedValueOf(stmt)))
        grew |= target.is(Op::Load) ? arrays.insert(rootOf(target).var())
                                    : affected.insert(target.var());
    });
  forEachExpr(body, [&](const Expr &expr) {
    const bool isSmooth =
        isFloat(expr.type()) &&
        !(expr.is(Op::Call) &&
          llvm::any_of(std::array{"floor", "ceil", "trunc", "round", "rint", "nearbyint", "fmod"},
                       [&](const char *name) { return expr.name().starts_with(name); }));
    decides = decides || (!isSmooth && expr.type() != Type::Ptr && isAffected(expr));
  });
  return readsData && !decides;
}

/// Checks that each store to an array lands on a value of the counter that is then stepped over.
class CompactionMatcher {
public:
  CompactionMatcher(Var pointer, Var counter)
      : pointer(std::move(pointer)), counter(std::move(counter)) {}

  bool match(const Block &block) {
    // Offsets from the counter's value at the start of the straight code.
    std::unordered_map<Var, std::int64_t> offsets{{counter, 0}};
    std::vector<std::int64_t> slots;
    const auto settle = [&] {
      const std::int64_t step = offsets[counter];
      const bool fits = llvm::all_of(slots, [&](std::int64_t slot) {
        const std::int64_t own = slot - bias.value_or(*std::ranges::min_element(slots) -
                                                      std::min<std::int64_t>(step, 0));
        bias = slot - own;
        return step > 0 ? own >= 0 && own < step : own >= step && own < 0;
      });
      offsets = {{counter, 0}};
      slots.clear();
      return fits;
    };
    for (const Stmt &stmt : block) {
      if (llvm::any_of(exprsOf(stmt), [&](const Expr &expr) {
            return anyOf(expr, [&](const Expr &part) {
              return part.is(Op::Load) && rootOf(part).var() == pointer;
            });
          }))
        return false;
      if (const auto *assign = stmt.as<Assign>()) {
        const std::optional<std::int64_t> value = offsetOf(assign->value, offsets);
        if (assign->var == counter && (!value || !keepsDirection(*value - offsets[counter])))
          return false;
        offsets.erase(assign->var);
        if (value)
          offsets[assign->var] = *value;
      } else if (const auto *store = stmt.as<Store>()) {
        if (rootOf(store->address).var() != pointer)
          continue;
        const std::optional<std::int64_t> slot =
            store->address.is(Op::Offset) && store->address[0].var() == pointer && pointer->pointee
                ? offsetOf(store->address[1], offsets)
                : std::nullopt;
        if (!slot)
          return false;
        slots.push_back(*slot);
      } else if (!settle() ||
                 !llvm::all_of(blocksOf(stmt), [&](const Block *inner) { return match(*inner); })) {
        return false;
      }
    }
    return settle();
  }

private:
  Var pointer, counter;
  std::optional<std::int64_t> bias; ///< 1 for `out[++k]`; the same for all stores
  std::optional<bool> ascends;

  bool keepsDirection(std::int64_t step) {
    ascends = ascends.value_or(step > 0);
    return ascends == (step > 0);
  }

  static std::optional<std::int64_t>
  offsetOf(const Expr &expr, const std::unordered_map<Var, std::int64_t> &offsets) {
    if (const auto known = offsets.find(expr.var()); known != offsets.end())
      return known->second;
    if (expr.is(Op::Cast) && isInteger(expr.type()) &&
        sizeOf(expr.type()) >= sizeOf(expr[0].type()))
      return offsetOf(expr[0], offsets);
    if (!(expr.is(Op::Add) || expr.is(Op::Sub)) ||
        !(expr[1].asInteger() > -1024 && expr[1].asInteger() < 1024))
      return std::nullopt;
    const std::optional<std::int64_t> left = offsetOf(expr[0], offsets);
    return left ? std::optional(expr.is(Op::Add) ? *left + *expr[1].asInteger()
                                                 : *left - *expr[1].asInteger())
                : std::nullopt;
  }
};

} // namespace

Block sliceFor(const Block &block, const VarSet &vars, const Var &array) {
  VarSet needed = vars;
  for (;;) {
    Block slice = keepAssignments(block, needed, array);
    bool grew = false;
    for (const Var &var : readVars(slice))
      grew = needed.insert(var) || grew;
    if (!grew)
      return slice;
  }
}

std::optional<Relaxation> findScan(const Model &model, const LoopPart &part, ArrayId id) {
  const Array &array = model.arrays[id];
  if (array.kind != Array::Kind::Scalar)
    return std::nullopt;
  VarSet running;
  running.insert(array.source);
  const Block body = bodiesOf(model, part), slice = sliceFor(body, running);
  const std::optional<Fold> fold = onlyUpdates(slice, array.source);
  const VarSet assigned = assignedVars(body);
  const bool needsAnotherRecurrence = llvm::any_of(readVars(slice), [&](const Var &var) {
    return var != array.source && assigned.contains(var) &&
           model.loops[part.loop].exposed.contains(var);
  });
  if (!fold || needsAnotherRecurrence || !isIndependentOfStores(model, part, body, slice))
    return std::nullopt;
  if (rounds(*fold, array.source->type) && !toleratesRounding(body, slice, array.source))
    return std::nullopt;
  return Relaxation{id, Relaxation::Kind::Scan, fold};
}

std::optional<Relaxation> findCompaction(const Model &model, const LoopPart &part, ArrayId id,
                                         const Relaxations &scans) {
  if (model.arrays[id].kind != Array::Kind::Memory)
    return std::nullopt;
  for (const Relaxation &scan : scans) {
    const Var &counter = model.arrays[scan.array].source;
    if (scan.kind != Relaxation::Kind::Scan || scan.fold != Fold::Sum ||
        !isInteger(counter->type) || sizeOf(counter->type) < 4)
      continue;
    CompactionMatcher matcher(model.arrays[id].pointer, counter);
    if (llvm::all_of(part.statements, [&](StatementId statement) {
          return matcher.match(model.statements[statement].body);
        }))
      return Relaxation{.array = id, .kind = Relaxation::Kind::Compaction, .leader = scan.array};
  }
  return std::nullopt;
}

} // namespace parcc
