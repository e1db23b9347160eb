#include "Ranges.h"
#include "parcc/Analysis/Symbols.h"
#include "llvm/Support/SaveAndRestore.h"
#include <bit>

namespace parcc {
using namespace ir;
namespace {

constexpr unsigned safeBits = 62;

Range between(std::int64_t low, std::int64_t high) {
  const auto magnitude = [](std::int64_t x) { return x < 0 ? -static_cast<std::uint64_t>(x) : x; };
  return {i64(low), i64(high),
          static_cast<unsigned>(std::bit_width(std::max(magnitude(low), magnitude(high))))};
}

/// Wider types say too little to be of use.
Range ofType(Type type) {
  return sizeOf(type) <= 2 ? between(leastOf(type), greatestOf(type)) : Range();
}

Range sum(const Range &a, const Range &b) {
  const unsigned bits = std::max(a.bits, b.bits) + 1;
  const auto bound = [&](const Expr &x, const Expr &y, auto *checked) {
    return !x || !y ? Expr()
           : bits <= safeBits || x.asInteger() == 0 || y.asInteger() == 0
               ? x + y
               : checked(x, y, y, i64(1));
  };
  return {bound(a.low, b.low, lowestOf), bound(a.high, b.high, highestOf), std::min(bits, 64U)};
}

Range product(const Range &a, const Range &b) {
  if (!a || !b)
    return {};
  const unsigned bits = std::min(a.bits + b.bits, 64U);
  if (a.low == a.high && (b.low != b.high || (a.low.asInteger() && !b.low.asInteger())))
    return product(b, a);
  if (b.low == b.high && b.low.asInteger() && bits <= safeBits)
    return b.low.asInteger() < 0 ? Range{a.high * b.low, a.low * b.low, bits}
                                 : Range{a.low * b.low, a.high * b.low, bits};
  if (b.low == b.high && b.low.asInteger() == 1)
    return a;
  if (b.low == b.high && b.low.asInteger()) {
    const Expr &low = b.low.asInteger() < 0 ? a.high : a.low,
               &high = b.low.asInteger() < 0 ? a.low : a.high;
    return {lowestOf(i64(0), low, low, b.low), highestOf(i64(0), high, high, b.low), bits};
  }
  if (isSmall(a.low) && isSmall(b.low) && a.low.asInteger() >= 0 && b.low.asInteger() >= 0)
    return {a.low * b.low, saturatingProduct(a.high, b.high), bits};
  return {min(lowestOf(i64(0), a.low, a.high, b.low), lowestOf(i64(0), a.low, a.high, b.high)),
          max(highestOf(i64(0), a.low, a.high, b.low), highestOf(i64(0), a.low, a.high, b.high)),
          bits};
}

Range negated(const Range &a) { return product(a, between(-1, -1)); }

/// The range of `Min` or `Max`: one operand is enough to bound one side.
Range extremum(Op op, const Range &a, const Range &b) {
  const auto either = [&](const Expr &x, const Expr &y) {
    return x && y ? binary(op, x, y) : x ? x : y;
  };
  Range result = hull(a, b);
  (op == Op::Min ? result.high : result.low) =
      op == Op::Min ? either(a.high, b.high) : either(a.low, b.low);
  return result;
}

/// `exact` if it fits the type at run time, else all of the type.
Range wrapped(const Range &exact, Type type) {
  if (!exact)
    return ofType(type);
  const Expr fits =
      both(atMost(i64(leastOf(type)), exact.low), less(exact.high, i64(greatestOf(type))));
  const bool isWide = sizeOf(type) == 8;
  if (!fits.asInteger() && sizeOf(type) <= 2)
    return ofType(type);
  if (fits.asInteger() == 0)
    return ofType(type);
  return {select(fits, exact.low, i64(isWide ? INT64_MIN : leastOf(type))),
          select(fits, exact.high, i64(greatestOf(type))),
          fits.asInteger() ? exact.bits
          : isWide         ? 64U
                           : 32U};
}

/// Bounds repeat their operands, so their text can grow exponentially.
Range unlessUnwieldy(Range range) {
  constexpr unsigned mostNodes = 1500;
  for (Expr *bound : {&range.low, &range.high})
    if (unsigned nodes = 0;
        *bound && anyOf(*bound, [&](const Expr &) { return ++nodes > mostNodes; }))
      *bound = Expr();
  return range;
}

/// `x` in `var = var + x`.
Expr stepOf(const Assign &assign) {
  const Expr &value = assign.value;
  if (value.is(Op::Add) && value[0] == Expr(assign.var))
    return value[1];
  return value.is(Op::Sub) && value[0] == Expr(assign.var) && isSigned(value.type())
             ? unary(Op::Neg, value[1])
             : Expr();
}

/// Adds the fact, and what it says of the value before a conversion.
void addFact(Ranges::Facts &facts, const Expr &value, const Range &range) {
  const Range both = facts[value] = meet(facts[value], range);
  if (!value.is(Op::Cast) || !isInteger(value[0].type()))
    return;
  const Type from = value[0].type(), to = value.type();
  if (sizeOf(to) > sizeOf(from) && (isSigned(to) || !isSigned(from)))
    addFact(facts, value[0], both);
  else if (sizeOf(to) >= sizeOf(from) && !isSigned(to) && both)
    addFact(facts, value[0], wrapped(both, from));
}

} // namespace

Range hull(const Range &a, const Range &b) {
  return {a.low && b.low ? min(a.low, b.low) : Expr(),
          a.high && b.high ? max(a.high, b.high) : Expr(), std::max(a.bits, b.bits)};
}

Range meet(const Range &a, const Range &b) {
  if ((!a.low && !a.high) || (a.low == b.low && a.high == b.high))
    return b;
  if (!b.low && !b.high)
    return a;
  const auto tighter = [](Op op, const Expr &x, const Expr &y) {
    return x && y ? binary(op, x, y) : x ? x : y;
  };
  return unlessUnwieldy(
      {tighter(Op::Max, a.low, b.low), tighter(Op::Min, a.high, b.high), std::max(a.bits, b.bits)});
}

Ranges::Ranges(const Region &region) : readAtEntry(flowOf(region.body).exposed) {
  std::vector<For> loops;
  collect(region.body, loops, false);
}

void Ranges::collect(const Block &block, std::vector<For> &loops, bool inEndlessLoop) {
  for (const Stmt &stmt : block) {
    if (const Var target = targetOf(stmt))
      definitions[target].push_back({stmt, loops, inEndlessLoop});
    if (const auto *loop = stmt.as<For>())
      loops.push_back({loop->counter, loop->begin, loop->end, loop->step, {}});
    for (const Block *inner : blocksOf(stmt))
      collect(*inner, loops, inEndlessLoop || stmt.is<ir::Loop>());
    if (stmt.is<For>())
      loops.pop_back();
  }
}

bool Ranges::isInvariant(const Expr &expr) const {
  return !anyOf(expr, [&](const Expr &part) {
    return part.is(Op::Load) || (part.is(Op::Read) && definitions.contains(part.var()));
  });
}

Range Ranges::of(const Expr &expr, const Facts &facts) {
  const llvm::SaveAndRestore atPoint(here, &facts);
  return of(expr);
}

Ranges::Facts Ranges::given(const Expr &condition, Facts facts) {
  const bool fails = condition.is(Op::Not);
  const Expr &test = fails ? condition[0] : condition;
  if (test.is(fails ? Op::Or : Op::And)) {
    for (const Expr &operand : test.operands())
      facts = given(fails ? negation(operand) : operand, std::move(facts));
    return facts;
  }
  if ((!test.is(Op::Less) && !test.is(Op::LessEqual)) || !isInteger(test[0].type()))
    return facts;
  const Expr &smaller = test[fails ? 1 : 0], &larger = test[fails ? 0 : 1];
  const std::int64_t gap = test.is(Op::Less) != fails;
  const Range floor = sum(of(smaller, facts), between(gap, gap)),
              ceiling = sum(of(larger, facts), between(-gap, -gap));
  const Type type = smaller.type();
  // A `U64` beyond the range of `I64` must stay without either bound.
  const Expr least = isSigned(type)      ? Expr()
                     : type != Type::U64 ? i64(0)
                     : ceiling
                         ? select(less(ceiling.high, i64(INT64_MAX - 1)), i64(0), i64(INT64_MIN))
                         : Expr();
  if (!isInvariant(smaller) && (type != Type::U64 || least))
    addFact(facts, smaller, {least, ceiling.high, ceiling.bits});
  if (!isInvariant(larger) && type != Type::U64)
    addFact(facts, larger, {floor.low, Expr(), floor.bits});
  return facts;
}

Range Ranges::of(const Expr &expr) {
  const Range range = withoutOwnFact(expr);
  return here && here->contains(expr) ? meet(range, here->at(expr)) : range;
}

Range Ranges::withoutOwnFact(const Expr &expr) {
  const Type type = expr.type();
  if (!isInteger(type) && type != Type::Bool)
    return {};
  if (const std::optional<std::int64_t> value = expr.asInteger())
    return type == Type::U64 && *value < 0 ? Range() : between(*value, *value);
  if (isInvariant(expr)) {
    const Expr value = cast(Type::I64, speculate(expr));
    const Type own =
        expr.is(Op::Cast) && isSigned(type) && isInteger(expr[0].type()) ? expr[0].type() : type;
    const Range exact{value, value, static_cast<unsigned>(8 * std::min(sizeOf(own), sizeOf(type)))};
    return type == Type::U64 ? wrapped(exact, type) : exact;
  }
  if (type == Type::Bool)
    return ofType(type);
  const Range range = unlessUnwieldy(ofOperation(expr));
  // A `U64` without an upper bound may be a negative `I64`.
  if (type == Type::U64 && !range.high)
    return {};
  return range.low || range.high ? range : ofType(type);
}

Range Ranges::ofOperation(const Expr &expr) {
  const Type type = expr.type();
  const auto arithmetic = [&](const Range &exact) {
    return cannotOverflow(type) ? exact : wrapped(exact, type);
  };
  switch (expr.op()) {
  case Op::Read:
    return ofVariable(expr.var());
  case Op::Load:
    return expr.access() && expr.access()->values
               ? between(expr.access()->values->first, expr.access()->values->second)
               : Range();
  case Op::Cast: {
    const Type from = expr[0].type();
    const bool widens = sizeOf(type) > sizeOf(from) && (isSigned(type) || !isSigned(from));
    // A `U64` beyond the range of `I64` has both its bounds unbounded already.
    return widens || (from == Type::U64 && type == Type::I64) ? of(expr[0])
                                                              : wrapped(of(expr[0]), type);
  }
  case Op::Neg:
    return arithmetic(negated(of(expr[0])));
  case Op::Add:
    return arithmetic(sum(of(expr[0]), of(expr[1])));
  case Op::Sub:
    return arithmetic(sum(of(expr[0]), negated(of(expr[1]))));
  case Op::Mul:
    return arithmetic(product(of(expr[0]), of(expr[1])));
  case Op::Min:
  case Op::Max: {
    const auto operand = [&](const Expr &value) {
      const Range range = of(value);
      return range.low || isSigned(type) ? range : Range{i64(0), range.high};
    };
    const Range range = extremum(expr.op(), operand(expr[0]), operand(expr[1]));
    return type == Type::U64 && expr.is(Op::Max) ? wrapped(range, type) : range;
  }
  case Op::Select:
    return here ? hull(of(expr[1], given(expr[0], *here)),
                       of(expr[2], given(negation(expr[0]), *here)))
                : hull(of(expr[1]), of(expr[2]));
  case Op::BitAnd:
    for (const Expr &mask : expr.operands())
      if (mask.asInteger() >= 0)
        return between(0, *mask.asInteger());
    return {};
  case Op::Shr:
  case Op::Div:
  case Op::FloorDiv: {
    const Range dividend = of(expr[0]);
    const std::optional<std::int64_t> by = expr[1].asInteger();
    if (!dividend && expr.is(Op::Shr) && !isSigned(type) && by >= (8 * sizeOf(type)) - 24 &&
        by < 8 * sizeOf(type))
      return between(0, (std::int64_t{1} << (8 * sizeOf(type) - *by)) - 1);
    if (dividend && by > 0 && dividend.bits <= safeBits)
      return {binary(expr.op(), dividend.low, i64(*by)), binary(expr.op(), dividend.high, i64(*by)),
              dividend.bits};
    if (!dividend || !expr.is(Op::Div))
      return {};
    const Range divisor = of(expr[1]);
    const Expr positive = divisor.low ? less(i64(0), divisor.low) : boolean(false);
    const Range shrunk = hull(dividend, between(0, 0)), mirrored = hull(shrunk, negated(dividend));
    return {select(positive, shrunk.low, mirrored.low),
            select(positive, shrunk.high, mirrored.high), mirrored.bits};
  }
  case Op::Rem: {
    const Range dividend = of(expr[0]), divisor = of(expr[1]);
    if (!divisor)
      return {};
    const Range limit = sum(hull(divisor, negated(divisor)), between(-1, -1));
    if (!isSigned(type))
      return {i64(0), limit.high, limit.bits};
    const Expr lowest = negated({limit.high, limit.high, limit.bits}).low;
    return {dividend.low ? select(less(dividend.low, i64(0)), lowest, i64(0)) : lowest, limit.high,
            limit.bits};
  }
  default:
    return {};
  }
}

Range Ranges::ofCounter(const For &loop) {
  const Range begin = of(loop.begin);
  const Range last = sum(of(loop.end), loop.step > 0 ? between(-1, -1) : between(1, 1));
  const unsigned bits = std::max(begin.bits, last.bits);
  return loop.step > 0 ? Range{begin.low, last.high, bits} : Range{last.low, begin.high, bits};
}

/// How far all executions of `x += step` together can move `x`.
Range Ranges::growthBy(const Definition &definition, const Range &step) {
  if (definition.inEndlessLoop)
    return {};
  Range growth = step;
  for (const For &loop : definition.loops) {
    const Range counter = ofCounter(loop);
    const Range trips = sum(sum({counter.high, counter.high, counter.bits},
                                negated({counter.low, counter.low, counter.bits})),
                            between(1, 1));
    growth = product(growth, {i64(0), trips.high, trips.bits});
  }
  return growth ? hull(growth, between(0, 0)) : Range();
}

Range Ranges::ofVariable(const Var &var) {
  // A variable that depends on itself finds itself unbounded.
  if (const auto [found, isNew] = known.try_emplace(var); !isNew)
    return found->second;
  const llvm::SaveAndRestore<const Facts *> anywhere(here, nullptr);
  std::optional<Range> start;
  const auto mayStartAt = [&](const Range &range) { start = start ? hull(*start, range) : range; };
  if (readAtEntry.contains(var))
    mayStartAt(
        {cast(Type::I64, var), cast(Type::I64, var), static_cast<unsigned>(8 * sizeOf(var->type))});
  Range growth = between(0, 0);
  for (const Definition &definition : definitions.at(var)) {
    const auto *assign = definition.stmt.as<Assign>();
    if (const auto *loop = definition.stmt.as<For>())
      mayStartAt(ofCounter(*loop));
    else if (const Expr step = assign ? stepOf(*assign) : Expr())
      growth = sum(growth, growthBy(definition, of(step)));
    else
      mayStartAt(assign ? of(assign->value) : Range());
  }
  Range range = start.value_or(Range());
  const bool grows = !growth || growth.low.asInteger() != 0 || growth.high.asInteger() != 0;
  if (grows)
    range = sum(range, growth);
  if (!isSigned(var->type) || sizeOf(var->type) < 4)
    range = grows || readAtEntry.contains(var) ? wrapped(range, var->type) : range;
  return known[var] = unlessUnwieldy(range);
}

} // namespace parcc
