#include "parcc/Transform/Accumulators.h"
#include "parcc/Transform/Relaxation.h"
#include "llvm/ADT/STLExtras.h"
#include <cfloat>

namespace parcc {
using namespace ir;
namespace {

/// The parts of a sum may be so many times as large as their total.
constexpr std::int64_t mostCancellation = 1024;

bool isNeverNegative(const Expr &value) {
  if (value.is(Op::Constant))
    return value.real() >= 0;
  if (value.is(Op::Call))
    return llvm::any_of(std::array{"fabs", "sqrt", "exp", "hypot"}, [&](const std::string &name) {
      return value.name() == name || value.name() == name + 'f';
    });
  if (value.is(Op::Cast))
    return isFloat(value[0].type()) ? isNeverNegative(value[0]) : !isSigned(value[0].type());
  if (value.is(Op::Mul) && value[0] == value[1])
    return true;
  return (value.is(Op::Add) || value.is(Op::Mul)) &&
         llvm::all_of(value.operands(), isNeverNegative);
}

bool onlyGrows(const Expr &target, const Expr &value) {
  if (value.is(Op::Select))
    return onlyGrows(target, value[1]) && onlyGrows(target, value[2]);
  if (value.is(Op::Cast))
    return onlyGrows(target, value[0]);
  if (!value.is(Op::Add))
    return value == target;
  const bool onLeft = contains(value[0], target);
  return isNeverNegative(value[onLeft ? 1 : 0]) && onlyGrows(target, value[onLeft ? 0 : 1]);
}

/// In `r[i] -= a * p[i]; s += r[i] * r[i]`, the terms come from what the iteration leaves behind.
std::optional<Block> sliceAfterStores(const Block &body, const Var &sum) {
  const auto stores = [](const Stmt &stmt) {
    bool found = false;
    forEachStmt({stmt}, [&](const Stmt &inner) { found |= inner.is<Store>(); });
    return found;
  };
  const auto cut = std::find_if(body.rbegin(), body.rend(), stores).base();
  const Block slice = repeatableSlice(Block(cut, body.end()), sum).value();
  const VarSet earlier = assignedVars(Block(body.begin(), cut));
  const bool isComplete =
      !earlier.contains(sum) &&
      llvm::none_of(flowOf(slice).exposed, [&](const Var &var) { return earlier.contains(var); });
  return isComplete ? std::optional(slice) : std::nullopt;
}

long double largestOf(Type type) {
  return type == Type::F32 ? FLT_MAX : type == Type::F64 ? DBL_MAX : LDBL_MAX;
}

} // namespace

std::vector<Accumulator> accumulatorsOf(const For &loop) {
  std::vector<Accumulator> found;
  const auto add = [&](const Expr &target, std::optional<Fold> fold) {
    if (fold &&
        llvm::none_of(found, [&](const Accumulator &other) { return other.target == target; }))
      found.push_back({target, *fold});
  };
  const VarSet assigned = assignedVars(loop.body);
  for (const Var &var : assigned)
    add(var, onlyUpdates(loop.body, var));
  // Every iteration updates such an element, so the loop touches it in updates alone.
  const auto varies = [&](const Expr &part) {
    return part.var() == loop.counter || assigned.contains(part.var()) ||
           (part.is(Op::Load) && part.type() != Type::Ptr);
  };
  for (const Stmt &stmt : loop.body)
    if (const auto *store = stmt.as<Store>(); store && !anyOf(store->address, varies))
      add(targetValueOf(stmt), matchUpdate(stmt));
  return found;
}

bool canSpread(const Accumulator &accumulator, FloatMode mode) {
  const Type type = accumulator.target.type();
  return rounds(accumulator.fold, type) && isRegroupable(accumulator.fold, type, mode) &&
         type != Type::LongDouble;
}

std::string nameOf(const Accumulator &accumulator) {
  const Expr &target = accumulator.target;
  return target.is(Op::Read) ? target.var()->name
         : target.access()   ? target.access()->spelling
                             : "an element";
}

Block redirect(const Block &body, const Expr &target, const Expr &part) {
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    if (targetValueOf(stmt) != target)
      return {stmt};
    return {
        assignTo(part, rewrite(withWrapping(target, storedValueOf(stmt)),
                               [&](const Expr &each) { return each == target ? part : each; }))};
  });
}

bool mayCancel(const Block &body, const Expr &target) {
  bool may = false;
  forEachStmt(body, [&](const Stmt &stmt) {
    may |= targetValueOf(stmt) == target && !onlyGrows(target, storedValueOf(stmt));
  });
  return may;
}

bool mayAssignBothZeros(const Block &body, const Var &var) {
  const VarSet exposed = flowOf(body).exposed;
  VarSet seen;
  const std::function<bool(const Expr &)> mayHaveSign = [&](const Expr &value) {
    if (value.is(Op::Select))
      return mayHaveSign(value[1]) || mayHaveSign(value[2]);
    if (value.is(Op::Cast))
      return isFloat(value[0].type()) && mayHaveSign(value[0]);
    if (value.is(Op::Call) &&
        (value.name().starts_with("fmin") || value.name().starts_with("fmax")))
      return llvm::any_of(value.operands(), mayHaveSign);
    if (value.is(Op::Call))
      return value.name() != "fabs" && value.name() != "fabsf";
    const Var own = value.var();
    if (!own || (own != var && exposed.contains(own)))
      return !value.is(Op::Mul) || value[0] != value[1];
    bool may = false;
    if (seen.insert(own))
      forEachStmt(body, [&](const Stmt &stmt) {
        may |= targetOf(stmt) == own && (!stmt.is<Assign>() || mayHaveSign(storedValueOf(stmt)));
      });
    return may;
  };
  return isFloat(var->type) && mayHaveSign(var);
}

std::optional<Block> repeatableSlice(const Block &body, const Var &var) {
  VarSet stored, wanted;
  forEachStmt(body, [&](const Stmt &stmt) {
    if (const auto *store = stmt.as<Store>())
      stored.insert(rootOf(store->address).var());
  });
  wanted.insert(var);
  const Block slice = sliceFor(body, wanted, var);
  bool isChanged = false;
  forEachExpr(slice, [&](const Expr &expr) {
    isChanged |=
        expr.is(Op::Load) && rootOf(expr).var() != var && stored.contains(rootOf(expr).var());
  });
  return isChanged ? std::nullopt : std::optional(slice);
}

std::optional<Repetition> repeatInOrder(const For &loop, const Expr &target, bool seesStores) {
  Repetition result{{}, {}, makeVar("in_order", target.type())};
  // No other sum is touched but in its own updates, so their stores change nothing that is loaded.
  Block body = loop.body;
  for (const Accumulator &each : accumulatorsOf(loop))
    body = redirect(body, each.target,
                    each.target == target ? result.sum : makeVar("other", each.target.type()));
  std::optional<Block> slice = repeatableSlice(body, result.sum);
  if (!slice && seesStores)
    slice = sliceAfterStores(body, result.sum);
  if (!slice)
    return std::nullopt;
  const VarSet assigned = assignedVars(*slice);
  for (const Var &var : flowOf(*slice).exposed)
    if (var != result.sum && assigned.contains(var))
      result.again.push_back(Assign{var, define(result.before, var->name + "_before", var)});
  append(result.again,
         {Assign{result.sum, target}, For{loop.counter, loop.begin, loop.end, loop.step, *slice}});
  return result;
}

Stmt raise(const Expr &peak, const Expr &size) {
  // Unlike `fmax`, this is one instruction.
  return assignTo(peak, select(less(size, peak), peak, size));
}

Block withPeaks(const Block &code, const Peaks &peaks) {
  return rewriteStmts(code, [&](const Stmt &stmt) -> Block {
    const auto found = peaks.find(targetOf(stmt));
    if (found == peaks.end())
      return {stmt};
    return {stmt, raise(found->second, magnitudeOf(found->first))};
  });
}

Expr magnitudeOf(const Expr &value) {
  const Type type = value.type();
  return call(type, type == Type::F32 ? "fabsf" : type == Type::F64 ? "fabs" : "fabsl", {value});
}

Expr isFinite(const Expr &value) {
  // Under -ffinite-math-only, a comparison with infinity is undefined.
  return atMost(magnitudeOf(value), realConstant(value.type(), largestOf(value.type())));
}

Expr cancelsLittle(const Expr &size, const Expr &total) {
  return both(isFinite(size),
              atMost(size, constant(total.type(), mostCancellation) * magnitudeOf(total)));
}

Expr leavesRoom(const Expr &sum) {
  const Type type = sum.type();
  return less(realConstant(type, -largestOf(type) * 0x1p-64L), sum);
}

Expr emptyFold(Fold fold, Type type) {
  if (!isFloat(type) || !isIdempotent(fold))
    return identityOf(fold, type);
  return select(symbol(Type::Bool, "PARCC_FINITE_MATHS"),
                realConstant(type, fold == Fold::Min ? largestOf(type) : -largestOf(type)),
                identityOf(fold, type));
}

} // namespace parcc
