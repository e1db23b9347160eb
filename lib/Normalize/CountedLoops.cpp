// Gives a counter and a trip count to each loop whose number of trips is known on entry:
//
//   while (p != end)        for (k = 0; k < end - first; k++)
//     *p++ = 1;        to     *p++ = 1;
#include "IterationSummary.h"
#include "Passes.h"

namespace parcc::normal {
namespace {

constexpr std::int64_t largestStep = INT32_MAX;

/// How an integer changes from one test of a loop to the next.
struct Motion {
  std::int64_t step = 0; ///< modulo the width of its type; in bytes for a pointer
  bool cannotWrap = true;
};

/// A counter that a loop's test compares with a bound.
struct Counting {
  Expr begin, end;
  std::int64_t step;
  Expr value = {};                 ///< what the counter equals at the test, if it is the user's own
  Expr noWrapping = boolean(true); ///< it counts right only if this holds
  bool elseEndless = false;        ///< otherwise the test never fails
};

void collectTerms(const Expr &condition, std::vector<Expr> &terms) {
  if (condition.is(Op::And))
    collectTerms(condition[0], terms), collectTerms(condition[1], terms);
  else if (condition.is(Op::Not) && condition[0].is(Op::Or))
    collectTerms(both(negation(condition[0][0]), negation(condition[0][1])), terms);
  else
    terms.push_back(condition);
}

bool fitsIn(const Expr &expr, Type type) {
  const std::optional<std::int64_t> known = expr.asInteger();
  if (!known)
    return keepsValue(withoutWidening(expr).type(), type);
  return known >= (isSigned(expr.type()) ? leastOf(type) : 0) && known <= greatestOf(type);
}

/// The variable that `value` is, up to a constant and conversions that lose nothing, with its
/// value in terms of `counter`.
std::optional<Assign> solveFor(const Expr &value, const Expr &counter) {
  if (value.is(Op::Read))
    return Assign{value.var(), counter};
  if (value.is(Op::Cast) && sizeOf(value[0].type()) <= sizeOf(value.type()))
    return solveFor(value[0], cast(value[0].type(), counter));
  if ((value.is(Op::Add) || value.is(Op::Sub)) && value[1].asInteger())
    return solveFor(value[0], value.is(Op::Add) ? counter - value[1] : counter + value[1]);
  return std::nullopt;
}

class LoopCounter {
public:
  LoopCounter(const Loop &loop, const VarSet &unpredictable)
      : loop(loop), unpredictable(unpredictable), changing(assignedVars(loop.body)),
        iteration(loop.body), mayFail(containsAny<Require>(loop.body)) {}

  /// For a loop whose test follows only assignments.
  std::optional<Block> withTestFirst() {
    Block allocations, prefix;
    auto stmt = loop.body.begin();
    for (; stmt != loop.body.end() && !testIn(*stmt); ++stmt) {
      if (containsAny<Store, For, Loop>({*stmt}) || mayLeave({*stmt}))
        return std::nullopt;
      (stmt->is<Allocate>() ? allocations : prefix).push_back(*stmt);
    }
    if (stmt == loop.body.end())
      return std::nullopt;
    const If &test = *testIn(*stmt);
    const VarSet objects = assignedVars(allocations);
    for (const Block *part : {&std::as_const(prefix), &test.then})
      if (llvm::any_of(readVars(*part), [&](const Var &var) { return objects.contains(var); }))
        return std::nullopt;

    std::vector<Expr> terms;
    collectTerms(negation(test.condition), terms);
    const IterationSummary atTest(prefix, true);
    const Block rest(std::next(stmt), loop.body.end());
    hasOtherExits = terms.size() > 1 || mayLeave(rest);
    std::optional<Counting> counting = count(atTest.valueOf(terms.front()));
    if (!counting)
      return std::nullopt;
    Expr goesOn = boolean(true);
    for (const Expr &term : llvm::drop_begin(terms))
      if (goesOn.asInteger() != 1 || !narrow(*counting, atTest.valueOf(term)))
        goesOn = both(goesOn, term);

    Block body(loop.body.begin(), stmt);
    if (goesOn.asInteger() != 1)
      body.push_back(If{negation(goesOn), test.then});
    append(body, rest);
    Block result = assemble(*counting, body, prefix);
    append(result, prefix);
    append(result, test.then);
    return result;
  }

  /// For `do ... while`.
  std::optional<Block> withTestLast() {
    const If *test = loop.body.empty() ? nullptr : testIn(loop.body.back());
    if (!test || test->then.size() != 1)
      return std::nullopt;
    const Block body(loop.body.begin(), loop.body.end() - 1);
    // The test's first value is computed ahead of the body, which might never have reached it.
    const Expr goesOn =
        mayLeave(body) ? Expr() : IterationSummary(body).valueOf(negation(test->condition));
    const std::optional<Counting> counting = count(goesOn);
    if (!counting)
      return std::nullopt;
    const Expr repeats = tripCountOf(
        {makeVar("", counting->begin.type()), counting->begin, counting->end, counting->step, {}});
    const Type type = repeats.type();
    Block result = assemble(
        {constant(type, 0), repeats + constant(type, 1), 1, {}, counting->noWrapping}, body);
    append(result, test->then);
    return result;
  }

private:
  const Loop &loop;
  const VarSet &unpredictable;
  VarSet changing;
  IterationSummary iteration;
  bool hasOtherExits = false;
  bool mayFail; ///< a `throw` or a failed assertion would also end it

  /// Whether a legal program may give it a bound that the counter never meets.
  bool mayEndEarly() const { return hasOtherExits || mayFail; }

  static const If *testIn(const Stmt &stmt) {
    const auto *branch = stmt.as<If>();
    const bool isTest = branch && branch->otherwise.empty() && endsInExit(branch->then) &&
                        !containsAny<Scope, For, Loop, Allocate>(branch->then);
    return isTest ? branch : nullptr;
  }

  static std::optional<Motion> moving(std::int64_t step, Type type, bool cannotWrap) {
    step = wrapTo(integerType(sizeOf(type), true), step);
    if (step > largestStep || step < -largestStep)
      return std::nullopt;
    return Motion{step, cannotWrap};
  }

  std::optional<Motion> motionOf(const Expr &expr) const {
    const Type type = expr.type();
    if (!readsAny(expr, changing))
      return Motion();
    if (expr.is(Op::Read)) {
      const std::optional<Increment> step = incrementOf(expr.var(), iteration.valueOf(expr));
      const Expr amount = step ? step->amount * constant(step->amount.type(), step->unit) : Expr();
      return amount && amount.asInteger() ? moving(*amount.asInteger(), type, step->cannotWrap)
                                          : std::nullopt;
    }
    const std::optional<Motion> left = motionOf(expr[0]);
    if (!left)
      return std::nullopt;
    if (expr.is(Op::Cast) && isInteger(type) && isInteger(expr[0].type())) {
      const bool widens = sizeOf(type) > sizeOf(expr[0].type());
      return widens && !left->cannotWrap ? std::nullopt
                                         : moving(left->step, type, widens && isSigned(type));
    }
    const std::optional<Motion> right =
        expr.operands().size() == 2 ? motionOf(expr[1]) : std::nullopt;
    if (!right)
      return std::nullopt;
    const bool isExact =
        left->cannotWrap && right->cannotWrap && (cannotOverflow(type) || type == Type::Ptr);
    if (expr.is(Op::Add))
      return moving(left->step + right->step, type, isExact);
    if (expr.is(Op::Sub) || expr.is(Op::Distance))
      return moving(left->step - right->step, type, isExact);
    if (expr.is(Op::Offset) && isExact && expr.scale() < largestStep)
      return moving(left->step + right->step * expr.scale(), type, true);
    const std::int64_t by = expr[1].asInteger().value_or(0);
    if (expr.is(Op::FloorDiv) && isExact && by > 0 && left->step % by == 0)
      return moving(left->step / by, type, true);
    for (const int side : {0, 1})
      if (expr.is(Op::Mul) && expr[side].asInteger() > 0 && expr[side].asInteger() < largestStep)
        return moving((side ? left : right)->step * *expr[side].asInteger(), type, isExact);
    return std::nullopt;
  }

  /// Whether the body plainly stores to what `expr` loads.
  bool mayBeOverwritten(const Expr &expr) const {
    return anyOf(expr, [&](const Expr &part) {
      bool stores = false;
      forEachStmt(part.is(Op::Load) ? loop.body : Block(), [&](const Stmt &stmt) {
        const auto *store = stmt.as<Store>();
        stores |= store && store->value.type() == part.type() && store->address == part[0];
      });
      return stores;
    });
  }

  /// `goesOn` is in terms of the values at the start of an iteration.
  std::optional<Counting> count(const Expr &goesOn) const {
    if (!goesOn || !isComparison(goesOn.op()) || goesOn.is(Op::Equal) || isFloat(goesOn[0].type()))
      return std::nullopt;
    std::optional<Counting> counting = goesOn[0].type() == Type::Ptr
                                           ? countPointers(goesOn.op(), goesOn[0], goesOn[1])
                                           : countIntegers(goesOn.op(), goesOn[0], goesOn[1]);
    if (counting && mayBeOverwritten(goesOn))
      return std::nullopt;
    if (!counting || counting->noWrapping.asInteger() == 1)
      return counting;
    if (counting->noWrapping.asInteger() == 0)
      return std::nullopt;
    if ((mayFail && !hasOtherExits) ||
        (!hasLoad(counting->noWrapping) && !readsAny(counting->noWrapping, unpredictable)))
      return counting;
    // C and C++ let a loop without input or output be assumed to end.
    counting->noWrapping = boolean(true);
    return counting->elseEndless && !hasOtherExits ? counting : std::nullopt;
  }

  /// Counts the steps in which `gap` closes, by `speed` in each.
  std::optional<Counting> countSteps(Op op, const Expr &gap, std::int64_t speed) const {
    const Expr rounding = i64(op == Op::Less ? speed - 1 : op == Op::LessEqual ? speed : 0);
    if (speed <= 0)
      return std::nullopt;
    // Either gives no trips for a negative gap. Analysis takes the first for the size of an array.
    const bool isOfPointers = anyOf(gap, [](const Expr &part) { return part.is(Op::Distance); });
    return Counting{i64(0),
                    simplify(binary(isOfPointers || gap.is(Op::Mul) ? Op::FloorDiv : Op::Div,
                                    gap + rounding, i64(speed))),
                    1};
  }

  std::optional<Counting> countPointers(Op op, const Expr &left, const Expr &right) const {
    const std::optional<Motion> low = motionOf(left), high = motionOf(right);
    if (!low || !high)
      return std::nullopt;
    const std::int64_t speed = low->step - high->step;
    if (op == Op::NotEqual && speed < 0)
      return countPointers(op, right, left);
    const Expr gap = simplify(binary(Op::Distance, right, left));
    std::optional<Counting> counting = countSteps(op, gap, speed);
    if (!counting || op != Op::NotEqual || !mayEndEarly())
      return counting;
    // The pointer need never meet its limit if something else ends the loop.
    const Expr &mover = low->step ? left : right;
    const Expr next = iteration.valueOf(mover);
    if (!next || splitAddress(next).unit != speed)
      return std::nullopt;
    if (!hasOtherExits) {
      counting->noWrapping = simplify(atMost(i64(0), counting->end));
      return counting;
    }
    return Counting{constant(Type::U64, 0), cast(Type::U64, counting->end), 1};
  }

  std::optional<Counting> countIntegers(Op op, Expr left, Expr right) const {
    const bool isLeft = readsAny(left, changing);
    if (isLeft && readsAny(right, changing)) {
      const std::optional<Motion> low = motionOf(left), high = motionOf(right);
      if (!low || !high || !low->cannotWrap || !high->cannotWrap || op == Op::NotEqual ||
          (hasOtherExits && sizeOf(withoutWidening(right).type()) == 8)) // the gap may overflow
        return std::nullopt;
      return countSteps(op, cast(Type::I64, right) - cast(Type::I64, left), low->step - high->step);
    }
    Expr value = isLeft ? left : right, bound = isLeft ? right : left;
    const Expr bare = withoutWidening(value);
    if (isInteger(bare.type()) &&
        (op == Op::NotEqual ? fitsIn(bound, bare.type())
                            : bound.type() != Type::U64 || fitsIn(bound, Type::I64)))
      value = bare;
    std::optional<Motion> motion = motionOf(value);
    Type range = value.type(); // within which the counter must stay
    if (!motion && isInteger(bare.type()) && (motion = motionOf(bare)))
      range = bare.type();
    if (!motion && op != Op::NotEqual && value.is(Op::Read))
      return countStrides(value.var(), bound, isLeft, op == Op::LessEqual);
    if (!motion || motion->step == 0 || !isInteger(value.type()))
      return std::nullopt;
    if (op == Op::NotEqual)
      return range == value.type() ? countUntilEqual(value, cast(range, bound), *motion)
                                   : std::nullopt;
    if ((motion->step > 0) != isLeft)
      return std::nullopt;
    return countUntilPast(value, bound, *motion, op == Op::LessEqual, range);
  }

  /// For a step that is not a constant.
  std::optional<Counting> countStrides(const Var &var, const Expr &bound, bool rises,
                                       bool isInclusive) const {
    const std::optional<Increment> step = incrementOf(var, iteration.valueOf(var));
    if (!step || readsAny(step->amount, changing) || sizeOf(var->type) < 4 ||
        anyOf(step->amount,
              [](const Expr &part) { return part.is(Op::Div) || part.is(Op::Rem); }) ||
        (!step->cannotWrap && (isSigned(var->type) || !rises || bound.type() != var->type)))
      return std::nullopt;
    const Type wide = var->type == Type::U64 ? Type::U64 : Type::I64;
    const Expr zero = constant(wide, 0), one = constant(wide, 1), amount = cast(wide, step->amount);
    const Expr speed = rises ? amount : zero - amount;
    const Expr low = cast(wide, rises ? var : bound), high = cast(wide, rises ? bound : var);
    const auto stepsIn = [&](Type type) {
      return (cast(type, high) - cast(type, low) - constant(type, !isInclusive)) /
             cast(type, max(speed, one));
    };
    // Analysis checks that inputs are small. Data may span more than half of the range.
    const bool mayBeHuge =
        var->type == Type::I64 && (hasLoad(bound) || readsAny(bound, unpredictable));
    const Expr repeats =
        mayBeHuge ? cast(wide, min(stepsIn(Type::U64), constant(Type::U64, INT64_MAX - 1)))
                  : stepsIn(wide);
    Counting counting{
        zero, select(isInclusive ? atMost(low, high) : less(low, high), repeats + one, zero), 1};
    // A signed counter that moves away from its bound overflows, unless something else stops it.
    if (!step->cannotWrap)
      counting.noWrapping = less(bound, bound + step->amount);
    else if (mayEndEarly())
      counting.noWrapping = less(zero, speed);
    return counting;
  }

  std::optional<Counting> countUntilEqual(const Expr &value, const Expr &bound,
                                          const Motion &motion) const {
    const Type type = value.type();
    const bool rises = motion.step > 0;
    const Expr ordered = rises ? atMost(value, bound) : atMost(bound, value);
    if (motion.cannotWrap) {
      // To miss the bound is to overflow, unless something else ends the loop first.
      if (hasOtherExits && std::abs(motion.step) != 1)
        return std::nullopt;
      const Expr rest =
          (cast(Type::I64, bound) - cast(Type::I64, value)) % i64(std::abs(motion.step));
      return Counting{value, bound, motion.step, value,
                      mayEndEarly() ? both(ordered, equal(rest, i64(0))) : boolean(true)};
    }
    if (std::abs(motion.step) != 1)
      return std::nullopt;
    if (!rises && !isSigned(type) && bound.asInteger() == 0)
      return Counting{value, bound, -1, value};
    const Type bits = integerType(sizeOf(type), false);
    const Expr gap = cast(bits, rises ? bound : value) - cast(bits, rises ? value : bound);
    return Counting{constant(bits, 0), gap, 1};
  }

  Counting countUntilPast(const Expr &value, const Expr &bound, const Motion &motion,
                          bool isInclusive, Type range) const {
    const Type type = value.type();
    const std::int64_t step = motion.step, sign = step > 0 ? 1 : -1;
    const Type wide = type == Type::U64 ? type : Type::I64;
    const bool staysNarrow = !isInclusive && fitsIn(bound, type);
    const Expr end = staysNarrow ? cast(type, bound)
                                 : cast(wide, bound) + constant(wide, isInclusive ? sign : 0);
    Counting counting{value, simplify(end), step, value};
    const std::int64_t overshoot = std::abs(step) - (isInclusive ? 0 : 1);
    // The limit of `long` may stand for no limit, and has no successor to end at.
    const bool mayLackEnd =
        hasOtherExits && isInclusive && sizeOf(withoutWidening(bound).type()) == 8;
    if (motion.cannotWrap && mayLackEnd)
      counting.noWrapping =
          unequal(cast(wide, bound), constant(wide, step > 0 ? INT64_MAX : INT64_MIN));
    if (motion.cannotWrap || (overshoot == 0 && fitsIn(bound, range)))
      return counting;
    const Expr limit = cast(wide, bound);
    if (step < 0)
      counting.noWrapping = atMost(constant(wide, leastOf(range) + overshoot), limit);
    else if (range == Type::U64)
      counting.noWrapping = less(limit, limit + constant(wide, overshoot));
    else
      counting.noWrapping = atMost(limit, constant(wide, greatestOf(range) - overshoot));
    counting.elseEndless = std::abs(step) == 1;
    return counting;
  }

  /// Folds one more term of the test into the bound, as in `i < n && i < start + 64`.
  bool narrow(Counting &counting, const Expr &goesOn) const {
    const std::optional<Counting> other = count(goesOn);
    if (!other || !counting.value || other->value != counting.value ||
        other->step != counting.step || other->noWrapping.asInteger() != 1 ||
        anyOf(other->end, [](const Expr &part) {
          return part.is(Op::Load) || part.is(Op::Div) || part.is(Op::Rem);
        }))
      return false;
    const Type type = other->end.type() == counting.end.type() ? other->end.type() : Type::I64;
    counting.end = binary(counting.step > 0 ? Op::Min : Op::Max, cast(type, counting.end),
                          cast(type, other->end));
    return true;
  }

  /// `int i` against an unsigned size: from a start that is not negative, `i` can count itself.
  static void preferSignedCounter(Counting &counting, const Block &before) {
    const Expr &value = counting.value;
    if (!value || value.type() != Type::U64 || !value.is(Op::Cast) || !value[0].is(Op::Read) ||
        value[0].type() != Type::I32 || counting.step < 0)
      return;
    const Expr start = IterationSummary(before).valueOf(value[0]);
    const Expr size = cast(Type::I64, counting.end);
    if (start && start.asInteger() >= 0 && size.is(Op::FloorDiv))
      counting = {value[0], size, counting.step, value[0]};
  }

  /// From the counter to the user's variable in the body: 1 less in `i-- > 0` and in `i + 1 < n`.
  static std::int64_t offsetOf(const Expr &value, const Block &prefix) {
    const Assign atZero = *solveFor(value, constant(value.type(), 0));
    const std::optional<Increment> early =
        incrementOf(atZero.var, IterationSummary(prefix).valueOf(atZero.var));
    const std::uint64_t moved = early ? simplify(early->amount).asInteger().value_or(0) : 0;
    return wrapTo(integerType(sizeOf(atZero.var->type), true),
                  static_cast<std::int64_t>(moved + atZero.value.asInteger().value_or(0)));
  }

  Block assemble(Counting counting, const Block &statements, const Block &prefix = {}) const {
    preferSignedCounter(counting, before);
    const Type type = counting.begin.type();
    Block result;
    if (counting.noWrapping.asInteger() != 1)
      result.push_back(Require{counting.noWrapping, loop.source.place, "no counter wraps around"});
    const auto kept = [&](const Expr &expr) -> Expr {
      return rewrite(expr, [&](const Expr &part) -> Expr {
        if (!part.var() || !changing.contains(part.var()))
          return part;
        const Var copy = makeVar(part.var()->name + "_start", part.type());
        result.push_back(Assign{copy, part});
        return copy;
      });
    };
    std::optional<Assign> own =
        counting.value ? solveFor(counting.value, counting.value) : std::nullopt;
    For counted{makeVar(own ? own->var->name : "index", type),
                kept(counting.begin),
                kept(counting.end),
                counting.step,
                {},
                loop.source};
    counted.source.hasOwnCounter = own.has_value();
    if (own) {
      counted.source.counterOffset = offsetOf(counting.value, prefix);
      counted.body.push_back(*solveFor(counting.value, counted.counter));
    }
    append(counted.body, statements);
    result.push_back(counted);
    if (own)
      result.push_back(*solveFor(counting.value, lastValueOf(counted)));
    return result;
  }

  static Expr lastValueOf(const For &counted) {
    const Expr trips = tripCountOf(counted);
    const Type wide = trips.type();
    return simplify(cast(counted.counter->type,
                         cast(wide, counted.begin) + trips * constant(wide, counted.step)));
  }

public:
  Block before; ///< the assignments that lead up to the loop
};

Block countLoopsIn(const Block &block, const VarSet &unpredictable, Block before) {
  Block result;
  for (const Stmt &written : block) {
    const Stmt stmt = mapBlocks(written, [&](const Block &inner) {
      return countLoopsIn(inner, unpredictable, written.is<Scope>() ? before : Block());
    });
    std::optional<Block> counted;
    if (const auto *loop = stmt.as<Loop>()) {
      LoopCounter counter(*loop, unpredictable);
      counter.before = before;
      counted = counter.withTestFirst();
      if (!counted)
        counted = counter.withTestLast();
    }
    append(result, counted.value_or(Block{stmt}));
    stmt.is<Assign>() ? before.push_back(stmt) : before.clear();
  }
  return result;
}

} // namespace

Block countLoops(const Block &body) {
  VarSet unpredictable;
  forEachStmt(body, [&](const Stmt &stmt) {
    if (stmt.is<Assign>())
      unpredictable.insert(targetOf(stmt));
  });
  return countLoopsIn(body, unpredictable, {});
}

} // namespace parcc::normal
