// Induction-variable substitution (Gerlek, Stoltz and Wolfe, 1995), for variables that grow by
// polynomials or by factors, or that lag behind a counter:
//
//   for (i = 0; i < n; i++)        for (i = 0; i < n; i++) out[k + 3 * i] = i;
//     out[k] = i, k += 3;     to   k += 3 * max(n, 0);
#include "IterationSummary.h"
#include "Passes.h"

namespace parcc::normal {
namespace {

constexpr std::size_t mostCoefficients = 4;

Expr u64(std::int64_t value) { return constant(Type::U64, value); }

/// In iteration t it is the sum of `series[k] * binomial(t, k)`, modulo 2^64.
using Series = std::vector<Expr>;

Series combine(Op op, Series left, Series right) {
  left.resize(std::max(left.size(), right.size()), u64(0));
  right.resize(left.size(), u64(0));
  for (auto [own, other] : llvm::zip(left, right))
    own = simplifyTop(binary(op, own, other));
  return left;
}

std::optional<Series> multiply(Series left, const Series &right) {
  if (left.size() == 1 && right.size() > 1)
    return multiply(right, left);
  if (right.size() == 1) {
    for (Expr &coefficient : left)
      coefficient = coefficient * right[0];
    return left;
  }
  if (left.size() > 2 || right.size() > 2)
    return std::nullopt;
  const Expr square = left[1] * right[1];
  return Series{left[0] * right[0], left[0] * right[1] + left[1] * right[0] + square,
                square * u64(2)};
}

/// `trip` is below 2^32 if `isShort`.
Expr valueAt(const Series &series, const Expr &trip, bool isShort) {
  constexpr auto third = static_cast<std::int64_t>(0xaaaa'aaaa'aaaa'aaabU); // 1/3 modulo 2^64
  const Expr t = cast(Type::U64, trip);
  const Expr pairs =
      isShort ? t * (t - u64(1)) / u64(2) : t / u64(2) * binary(Op::BitOr, t - u64(1), u64(1));
  const std::array binomials = {u64(1), t, pairs, pairs * (t - u64(2)) * u64(third)};
  Expr sum = u64(0);
  for (const auto &[coefficient, binomial] : llvm::zip(series, binomials))
    sum = sum + binomial * coefficient;
  return sum;
}

/// `next / var`, modulo the width of `var`; or null.
Expr ratioOf(const Var &var, const Expr &next) {
  if (next.var() == var)
    return u64(1);
  if (!isInteger(next.type()) || sizeOf(next.type()) < sizeOf(var->type) || !reads(next, var))
    return {};
  const bool onLeft = reads(next[0], var);
  const Expr inner = ratioOf(var, next[onLeft ? 0 : 1]);
  if (!inner || next.is(Op::Cast))
    return inner;
  if (next.is(Op::Neg))
    return unary(Op::Neg, inner);
  if (next.is(Op::Add) && next[0] == next[1])
    return inner * u64(2);
  if (next.is(Op::Shl) && next[1].asInteger())
    return binary(Op::Shl, inner, next[1]);
  return next.is(Op::Mul) ? inner * cast(Type::U64, next[onLeft ? 1 : 0]) : Expr();
}

/// Whether it helps to decide where the block stores.
bool isCursor(const Var &var, const Block &body) {
  VarSet derived;
  derived.insert(var);
  bool found = false;
  forEachStmt(body, [&](const Stmt &stmt) {
    if (const auto *assign = stmt.as<Assign>(); assign && readsAny(assign->value, derived))
      derived.insert(assign->var);
    found = found || (stmt.is<Store>() && readsAny(stmt.as<Store>()->address, derived));
  });
  return found;
}

class InductionSolver {
public:
  InductionSolver(const For &loop, bool isOutermost, const VarSet &unsettled)
      : loop(loop), unsettled(unsettled), isOutermost(isOutermost), changing(assignedVars({loop})),
        iteration(loop.body) {}

  Block run(Inductions &inductions) {
    const VarSet exposed = flowOf(loop.body).exposed;
    for (std::size_t before = SIZE_MAX; before != solved.size();) {
      before = solved.size();
      for (const Var &var : exposed)
        if (var != loop.counter && changing.contains(var) && !llvm::is_contained(solved, var) &&
            !inductions.excluded.contains(var->name))
          solve(var);
    }
    if (solved.empty())
      return {loop};
    for (const Var &var : solved) {
      if (var->name.empty())
        continue;
      inductions.solved.insert(var->name);
      if (loop.source.id && !var->name.starts_with("_"))
        inductions.needs.emplace_back(*loop.source.id, "induction " + var->name);
    }
    For result = loop;
    if (!loop.begin.asInteger()) {
      setUp.insert(setUp.begin(), Assign{begin, loop.begin});
      result.begin = begin;
    }
    result.body = atStart;
    append(result.body, loop.body);
    setUp.push_back(result);
    append(setUp, afterwards);
    return setUp;
  }

private:
  const For &loop;
  const VarSet &unsettled; ///< assigned anywhere in the region
  bool isOutermost;
  VarSet changing;
  IterationSummary iteration;
  const Var begin = makeVar(loop.counter->name + "_start", loop.counter->type);
  std::vector<Var> solved;
  std::unordered_map<Var, Series> polynomials;
  Block setUp, atStart, afterwards;

  Expr firstCounter() const { return loop.begin.asInteger() ? loop.begin : begin; }

  Expr currentTrip() const {
    const Type type = loop.counter->type == Type::U64 ? Type::U64 : Type::I64;
    const Expr now = cast(type, loop.counter), first = cast(type, firstCounter());
    return (loop.step > 0 ? now - first : first - now) / constant(type, std::abs(loop.step));
  }

  /// Whether `expr` is at least 0 in every iteration, by the bounds of this loop alone.
  bool isNeverNegative(Sum sum) const {
    const std::int64_t factor = sum.factorOf(loop.counter);
    if (factor != 0 && std::abs(factor) < INT32_MAX) {
      const bool atBegin = (factor > 0) == (loop.step > 0);
      if (atBegin && readsAny(loop.begin, changing))
        return false;
      sum.add(loop.counter, -factor);
      sum.add(exactSumOf(atBegin ? loop.begin : loop.end), factor);
      sum.constant += atBegin ? 0 : std::abs(factor);
    }
    return sum.constant >= 0 && llvm::all_of(sum.terms, [](const auto &term) {
             return term.second > 0 && !isSigned(term.first.type());
           });
  }

  /// The operand that a `Min` or `Max` picks in every iteration; or null.
  Expr decide(const Expr &extremum) const {
    for (const int larger : {0, 1}) {
      Sum excess = exactSumOf(extremum[larger]);
      const Expr &sum = extremum[larger];
      // One more than a counter that stays below a bound does not wrap.
      if (sum.is(Op::Add) && sum[0].var() == loop.counter && sum[1].asInteger() == 1 &&
          loop.step > 0)
        excess = Sum{{{sum[0], 1}}, 1};
      excess.add(exactSumOf(extremum[1 - larger]), -1);
      if (isNeverNegative(excess))
        return extremum[extremum.is(Op::Max) ? larger : 1 - larger];
    }
    return {};
  }

  /// Right modulo 2 to the power of `bytes * 8`, at least.
  std::optional<Series> seriesOf(const Expr &expr, std::int64_t bytes) const {
    const Type type = expr.type();
    if (!readsAny(expr, changing))
      return Series{cast(Type::U64, expr)};
    if (expr.var() == loop.counter)
      return Series{cast(Type::U64, firstCounter()), u64(loop.step)};
    if (expr.is(Op::Min) || expr.is(Op::Max))
      return decide(expr) ? seriesOf(decide(expr), bytes) : std::nullopt;
    if (!isInteger(type) ||
        (sizeOf(type) < bytes && !(cannotOverflow(type) && !expr.var() && !expr.is(Op::Cast))))
      return std::nullopt;
    if (const auto known = polynomials.find(expr.var()); known != polynomials.end())
      return known->second;
    if (expr.is(Op::Cast))
      return seriesOf(expr[0], bytes);
    if (!expr.is(Op::Add) && !expr.is(Op::Sub) && !expr.is(Op::Mul))
      return std::nullopt;
    const std::optional<Series> left = seriesOf(expr[0], bytes), right = seriesOf(expr[1], bytes);
    if (!left || !right)
      return std::nullopt;
    return expr.is(Op::Mul) ? multiply(*left, *right) : combine(expr.op(), *left, *right);
  }

  Expr firstValueOf(const Var &var) {
    const Var first = makeVar(var->name + "_start", var->type);
    setUp.push_back(Assign{first, var});
    return first;
  }

  void accept(const Var &var, llvm::function_ref<Expr(const Expr &trip)> valueAtTrip) {
    For counted = loop;
    counted.begin = firstCounter();
    solved.push_back(var);
    atStart.push_back(Assign{var, simplify(valueAtTrip(currentTrip())), loop.source.place});
    afterwards.push_back(
        Assign{var, simplify(valueAtTrip(tripCountOf(counted))), loop.source.place});
  }

  void solve(const Var &var) {
    const Expr next = iteration.valueOf(var);
    if (!next && isOutermost)
      return solveLag(var, IterationSummary(loop.body, true).valueOf(var));
    // It is evaluated even if the loop does not run.
    if (!next || anyOf(next, mayDivideByZero))
      return;
    if (const std::optional<Increment> increment = incrementOf(var, next))
      return solveSum(var, *increment);
    const Expr ratio = isInteger(var->type) ? ratioOf(var, next) : Expr();
    if (ratio && !readsAny(ratio, changing))
      return solveProduct(var, ratio);
    solveLag(var, next);
  }

  void solveSum(const Var &var, const Increment &increment) {
    const Type type = var->type;
    std::optional<Series> series = seriesOf(increment.amount, sizeOf(type));
    if (!series || series->size() >= mostCoefficients ||
        (series->size() > 1 && isCursor(var, loop.body)))
      return;
    const Expr first = firstValueOf(var), step = cast(increment.amount.type(), series->front());
    series->insert(series->begin(), type == Type::Ptr ? u64(0) : cast(Type::U64, first));
    if (type != Type::Ptr)
      polynomials[var] = *series;
    // Signed arithmetic reads better, where it is sure not to overflow.
    const bool isPlain =
        series->size() == 2 && increment.cannotWrap &&
        (type == Type::Ptr || (step.asInteger() > -1024 && step.asInteger() < 1024));
    accept(var, [&](const Expr &trip) {
      const Expr moved = isPlain ? cast(Type::I64, trip) * cast(Type::I64, step)
                                 : valueAt(*series, trip, sizeOf(loop.counter->type) < 8);
      if (type == Type::Ptr)
        return offset(first, moved, increment.unit);
      return cast(type, isPlain ? cast(Type::I64, first) + moved : moved);
    });
  }

  /// A power costs more than the product that it replaces, so only a loop that may run in parallel
  /// gets one.
  void solveProduct(const Var &var, const Expr &ratio) {
    const bool alternates = ratio.asInteger() == -1;
    if (!isOutermost && !alternates)
      return;
    const Expr first = cast(Type::U64, firstValueOf(var));
    accept(var, [&](const Expr &trip) {
      const Expr count = cast(Type::U64, trip);
      return cast(var->type, first * (alternates ? u64(1) - count % u64(2) * u64(2)
                                                 : call(Type::U64, "parcc_power", {ratio, count})));
    });
  }

  /// Whether the loop stores only to other arrays, which are checked not to overlap this one.
  bool isReadOnly(const Expr &access) const {
    const Var array = originOf(access);
    bool isApart = array && !unsettled.contains(array);
    forEachStmt(loop.body, [&](const Stmt &stmt) {
      if (const auto *store = stmt.as<Store>()) {
        const Var written = originOf(store->address);
        isApart &= written && written != array && !unsettled.contains(written);
      }
    });
    return isApart;
  }

  /// The variable holds what the previous iteration computed from its counter.
  void solveLag(const Var &var, const Expr &next) {
    if (!next || anyOf(next, [&](const Expr &part) {
          return (part.var() != loop.counter && changing.contains(part.var())) ||
                 part.is(Op::Call) || (part.is(Op::Load) && !isReadOnly(part));
        }))
      return;
    const Expr first = firstValueOf(var);
    accept(var, [&](const Expr &trip) {
      const Type wide = trip.type();
      const Expr previous =
          cast(wide, firstCounter()) + (trip - constant(wide, 1)) * constant(wide, loop.step);
      return select(equal(trip, constant(wide, 0)), first,
                    substitute(next, {{loop.counter, cast(loop.counter->type, previous)}}));
    });
  }
};

Block solveIn(const Block &block, bool isOutermost, const VarSet &unsettled,
              Inductions &inductions) {
  Block result;
  for (const Stmt &written : block) {
    const bool isLoop = written.is<For>() || written.is<Loop>();
    const Stmt stmt = mapBlocks(written, [&](const Block &inner) {
      return solveIn(inner, isOutermost && !isLoop, unsettled, inductions);
    });
    const auto *loop = stmt.as<For>();
    append(result,
           loop ? InductionSolver(*loop, isOutermost, unsettled).run(inductions) : Block{stmt});
  }
  return result;
}

} // namespace

Block solveInductions(const Block &body, Inductions &inductions) {
  return solveIn(body, true, assignedVars(body), inductions);
}

bool excludeHalfSolvedCursors(const Block &body, Inductions &inductions) {
  bool found = false;
  forEachStmt(body, [&](const Stmt &stmt) {
    const auto *loop = stmt.as<For>();
    if (!loop || !containsAny<For>(loop->body))
      return;
    const VarSet changing = assignedVars(loop->body);
    for (const Var &var : flowOf(loop->body).exposed)
      if (inductions.solved.contains(var->name) && changing.contains(var) &&
          isCursor(var, loop->body))
        found |= inductions.excluded.insert(var->name).second;
  });
  return found;
}

} // namespace parcc::normal
