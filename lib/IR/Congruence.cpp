// Tries each constant of the step as the modulus, and evaluates the step on `Residues`.
#include "parcc/IR/Congruence.h"
#include "Residues.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace parcc::ir {
namespace {

constexpr std::size_t mostNodes = 600, mostModuli = 24;

BigInt powerOfTwo(unsigned bits) { return BigInt(llvm::APInt::getOneBitSet(bits + 2, bits)); }
unsigned bitsOf(Type type) { return 8 * sizeOf(type); }
unsigned digitsOf(Type type) { return type == Type::F32 ? 24 : 53; }
Type unsignedOf(Type type) { return isInteger(type) ? integerType(sizeOf(type), false) : type; }

/// Modulo 2 to the 64th.
std::uint64_t toWord(const BigInt &value) {
  const BigInt half = powerOfTwo(63);
  return std::int64_t(mod(value + half, powerOfTwo(64)) - half);
}

std::optional<BigInt> wholeNumberOf(long double real) {
  llvm::APSInt whole(80, false);
  bool isExact = false;
  llvm::APFloat(double(real)).convertToInteger(whole, llvm::APFloat::rmTowardZero, &isExact);
  return isExact && double(real) == real ? std::optional(BigInt(whole)) : std::nullopt;
}

/// The `d` in a constant `1 / d`, if that is exact.
std::optional<BigInt> reciprocalOf(const Expr &expr) {
  int exponent = 0;
  return expr.is(Op::Constant) && isFloat(expr.type()) && std::frexp(expr.real(), &exponent) == 0.5L
             ? wholeNumberOf(1 / expr.real())
             : std::nullopt;
}

/// The value of an expression is `number / denominator`, wrapped into its type if that is integer.
struct Value {
  NumberRef number = {};
  BigInt denominator = BigInt(1);
  bool mayBeMinusZero = false;
};

class Evaluation {
public:
  Evaluation(const BigInt &modulus, llvm::ArrayRef<std::pair<Var, BigInt>> bounds)
      : residues(modulus) {
    for (const auto &[var, most] : bounds)
      known[var] = {residues.symbol({BigInt(0), most})};
  }

  /// Null if it is not known, or not whole.
  NumberRef exact(const Expr &expr) {
    const Value &value = of(expr);
    if (!isInteger(expr.type()))
      return value.denominator == 1 ? value.number : nullptr;
    const auto [own, isNew] = wrapped.try_emplace({value.number, expr.type()});
    if (const unsigned bits = bitsOf(expr.type()); isNew) {
      const NumberRef shift =
          residues.constant(isSigned(expr.type()) ? powerOfTwo(bits - 1) : zero);
      const NumberRef turns =
          residues.quotient(residues.add(value.number, shift), powerOfTwo(bits));
      own->second = residues.add(value.number,
                                 residues.multiply(turns, residues.constant(-powerOfTwo(bits))));
      if (own->second && !turns->isConstant() && isSigned(expr.type()))
        own->second = std::make_shared<const Number>(
            Number{own->second->residue, {-shift->range.low, shift->range.low - 1}});
    }
    return own->second;
  }

  const Value &of(const Expr &expr) {
    if (const auto found = known.find(expr); found != known.end())
      return found->second;
    Value value = isInteger(expr.type()) ? Value{ofInteger(expr)}
                  : isFloat(expr.type()) ? ofFloat(expr)
                                         : Value{};
    // Every whole number within the precision is exact. A margin keeps a rounded quotient from
    // reaching the next whole number.
    if (isFloat(expr.type()) && value.number) {
      const Interval &range = value.number->range;
      const BigInt largest = std::max(abs(range.low), abs(range.high));
      if (value.denominator == 1
              ? largest > powerOfTwo(digitsOf(expr.type()))
              : largest + value.denominator > powerOfTwo(digitsOf(expr.type()) - 1))
        value = {};
    }
    return known[expr] = value;
  }

private:
  const BigInt zero = BigInt(0);
  Residues residues;
  std::unordered_map<Expr, Value> known;
  std::map<std::pair<NumberRef, Type>, NumberRef> wrapped;

  /// 0 unless it is a positive constant.
  BigInt positive(const Expr &expr) {
    const NumberRef number = exact(expr);
    return number && number->isConstant() ? std::max(number->range.low, zero) : zero;
  }

  static NumberRef ifNatural(const NumberRef &number) {
    return number && number->range.low >= 0 ? number : nullptr;
  }

  NumberRef truncated(const Expr &real) {
    return residues.quotient(ifNatural(of(real).number), of(real).denominator);
  }

  NumberRef ofInteger(const Expr &expr) {
    const unsigned bits = bitsOf(expr.type());
    switch (expr.op()) {
    case Op::Constant:
      return residues.constant(BigInt(llvm::SignExtend64(expr.asInteger().value(), bits)));
    case Op::Cast:
      if (isFloat(expr[0].type())) {
        const NumberRef whole = truncated(expr[0]);
        return whole && whole->range.high <= greatestOf(expr.type()) ? whole : nullptr;
      }
      return bitsOf(expr[0].type()) >= bits ? of(expr[0]).number : exact(expr[0]);
    case Op::Div:
      return residues.quotient(ifNatural(exact(expr[0])), positive(expr[1]));
    case Op::Rem:
      return residues.signedRemainder(exact(expr[0]), positive(expr[1]));
    case Op::Shl:
    case Op::Shr: {
      const std::int64_t count = expr[1].asInteger().value_or(-1);
      if (count < 0 || count >= bits)
        return nullptr;
      return expr.is(Op::Shr)
                 ? residues.quotient(exact(expr[0]), powerOfTwo(count))
                 : residues.multiply(of(expr[0]).number, residues.constant(powerOfTwo(count)));
    }
    case Op::BitAnd: {
      const std::size_t side = expr[0].asInteger() ? 0 : 1;
      const BigInt mask = positive(expr[side]);
      return llvm::isMask_64(toWord(mask)) ? residues.remainder(exact(expr[1 - side]), mask + 1)
                                           : nullptr;
    }
    default:
      return ofRing(expr, [&](const Expr &each) { return of(each).number; });
    }
  }

  Value ofFloat(const Expr &expr) {
    if (expr.is(Op::Constant)) {
      const std::optional<BigInt> whole = wholeNumberOf(expr.real());
      return {whole ? residues.constant(*whole) : nullptr};
    }
    if (expr.is(Op::Call) &&
        llvm::is_contained({"floor", "floorf", "trunc", "truncf"}, expr.name()))
      return {truncated(expr[0]), BigInt(1), of(expr[0]).mayBeMinusZero};
    if (expr.is(Op::Call) && llvm::is_contained({"fmod", "fmodf"}, expr.name()))
      return {residues.remainder(ifNatural(exact(expr[0])), positive(expr[1])), BigInt(1),
              of(expr[0]).mayBeMinusZero};
    if (expr.is(Op::Cast))
      return {exact(expr[0]), BigInt(1), of(expr[0]).mayBeMinusZero};
    if (expr.is(Op::Div) && positive(expr[1]) != 0)
      return {exact(expr[0]), positive(expr[1]), of(expr[0]).mayBeMinusZero};
    for (const std::size_t side : {0, 1})
      if (const auto divisor = expr.is(Op::Mul) ? reciprocalOf(expr[side]) : std::nullopt)
        return {exact(expr[1 - side]), *divisor, of(expr[1 - side]).mayBeMinusZero};
    const NumberRef number = ofRing(expr, [&](const Expr &each) { return exact(each); });
    return {number, BigInt(1), number && mayGiveMinusZero(expr)};
  }

  bool mayGiveMinusZero(const Expr &expr) {
    const auto isMinusZero = [&](const Expr &each) { return of(each).mayBeMinusZero; };
    if (expr.is(Op::Add) || expr.is(Op::Sub))
      return isMinusZero(expr[0]) && (expr.is(Op::Sub) || isMinusZero(expr[1]));
    return expr.is(Op::Neg) || llvm::any_of(expr.operands(), [&](const Expr &each) {
             return isMinusZero(each) || (expr.is(Op::Mul) && !ifNatural(exact(each)));
           });
  }

  /// The operations that mean the same before and after wrapping.
  NumberRef ofRing(const Expr &expr, llvm::function_ref<NumberRef(const Expr &)> operand) {
    switch (expr.op()) {
    case Op::Neg:
      return residues.negate(operand(expr[0]));
    case Op::Add:
      return residues.add(operand(expr[0]), operand(expr[1]));
    case Op::Sub:
      return residues.add(operand(expr[0]), residues.negate(operand(expr[1])));
    case Op::Mul:
      return residues.multiply(operand(expr[0]), operand(expr[1]));
    case Op::Select:
      return choose(expr[0], operand(expr[1]), operand(expr[2]));
    default:
      return nullptr;
    }
  }

  NumberRef choose(const Expr &test, const NumberRef &ifTrue, const NumberRef &ifFalse) {
    if (!test.is(Op::Less) && !test.is(Op::LessEqual))
      return nullptr;
    const NumberRef left = exact(test[0]), right = exact(test[1]);
    const int allowsEqual = test.is(Op::LessEqual);
    if (right && right->isConstant())
      return Residues::choose(left, right->range.low + allowsEqual, ifTrue, ifFalse);
    if (left && left->isConstant())
      return Residues::choose(right, left->range.low + (1 - allowsEqual), ifFalse, ifTrue);
    return nullptr;
  }
};

/// What a step is made of.
struct Parts {
  std::unordered_set<Expr> seen;
  std::vector<Var> parameters;
  std::set<BigInt> moduli;
  bool readsState = false;

  void add(const Expr &expr, const Var &state) {
    if (seen.size() > mostNodes || !seen.insert(expr).second)
      return;
    readsState |= expr.var() == state;
    if (expr.var() && expr.var() != state)
      parameters.push_back(expr.var());
    for (const Expr &operand : expr.operands()) {
      if (const std::optional<std::int64_t> whole = operand.asInteger()) {
        const BigInt size = abs(BigInt(llvm::SignExtend64(*whole, bitsOf(operand.type()))));
        const BigInt natural = mod(BigInt(*whole), powerOfTwo(bitsOf(operand.type())));
        moduli.insert({size, natural + (expr.is(Op::BitAnd) ? 1 : 0)});
      } else if (operand.is(Op::Constant)) {
        moduli.insert(abs(wholeNumberOf(operand.real()).value_or(BigInt(0))));
      }
      add(operand, state);
    }
  }
};

/// The largest value that needs no check.
std::optional<BigInt> freeBoundOf(const Var &var) {
  return isInteger(var->type) ? std::optional(powerOfTwo(bitsOf(var->type)) - 1) : std::nullopt;
}

BigInt within(const Var &var, const BigInt &bound) {
  return std::min(bound, freeBoundOf(var).value_or(powerOfTwo(digitsOf(var->type))));
}

/// The first of the bounds is the state's.
std::optional<Congruence> tryModulus(const Expr &next, const BigInt &modulus,
                                     llvm::ArrayRef<std::pair<Var, BigInt>> bounds) {
  Evaluation evaluation(modulus, bounds);
  const NumberRef result = evaluation.exact(next);
  if (!result || evaluation.of(next).mayBeMinusZero || result->range.low < 0 ||
      result->range.high > bounds.front().second ||
      result->range.high - result->range.low >= modulus || result->range.low >= modulus)
    return std::nullopt;
  const auto word = [](const BigInt &value) {
    return constant(Type::U64, std::int64_t(toWord(value)));
  };
  const Expr zero = constant(Type::U64, 0);
  Congruence step{zero,
                  zero,
                  toWord(modulus),
                  result->range.high < modulus ? 0 : toWord(result->range.low),
                  {}};
  for (const auto &[monomial, coefficient] : result->residue) {
    const auto degree = llvm::count(monomial, 0U);
    if (degree > 1 || (!monomial.empty() && monomial.back() >= bounds.size()))
      return std::nullopt;
    Expr &sum = degree == 1 ? step.factor : step.term;
    Expr product = word(coefficient);
    // The constant comes first in the order of monomials, so it needs no sum.
    for (std::size_t index = degree; index < monomial.size(); ++index)
      product = call(Type::U64, "parcc_multiply_add",
                     {product, naturalOf(bounds[monomial[index]].first),
                      index + 1 == monomial.size() ? sum : zero, word(modulus)});
    sum = product;
  }
  if (step.factor == zero || step.factor.asInteger() == 1)
    return std::nullopt;
  for (const auto &[var, most] : bounds)
    if (most != freeBoundOf(var))
      step.bounds.emplace_back(var, toWord(most));
  return step;
}

/// The same, without the bounds on parameters that it can do without.
std::optional<Congruence> tryWithFewestChecks(const Expr &next, const BigInt &modulus,
                                              std::vector<std::pair<Var, BigInt>> bounds) {
  std::optional<Congruence> step = tryModulus(next, modulus, bounds);
  for (auto &[parameter, most] : llvm::drop_begin(bounds)) {
    const BigInt needed = std::exchange(most, freeBoundOf(parameter).value_or(most));
    if (auto freer = step ? tryModulus(next, modulus, bounds) : std::nullopt)
      step = freer;
    else
      most = needed;
  }
  return step;
}

} // namespace

Expr naturalOf(const Var &var) { return cast(Type::U64, cast(unsignedOf(var->type), var)); }

std::optional<Congruence> findCongruence(const Var &state, const Expr &next) {
  Parts parts;
  parts.add(next, state);
  if (isInteger(state->type))
    parts.moduli.insert(powerOfTwo(bitsOf(state->type)));
  const auto isNumber = [](const Var &var) { return isInteger(var->type) || isFloat(var->type); };
  if (!parts.readsState || parts.seen.size() > mostNodes || parts.moduli.size() > mostModuli ||
      !isNumber(state) || !llvm::all_of(parts.parameters, isNumber))
    return std::nullopt;
  const BigInt any = powerOfTwo(64);
  for (const BigInt &modulus : llvm::reverse(parts.moduli)) {
    if (modulus < 2 || modulus > any)
      continue;
    // A parameter may be one half of the factor, where a product would be too large otherwise.
    const BigInt half = powerOfTwo(llvm::Log2_64(toWord(modulus - 1)) / 2 + 1) - 1;
    for (const BigInt &mostState :
         {any, powerOfTwo(32) - 1, powerOfTwo(31) - 1, modulus, modulus - 1})
      for (const BigInt &mostParameter : {any, modulus - 1, powerOfTwo(31) - 1, half}) {
        std::vector<std::pair<Var, BigInt>> bounds = {{state, within(state, mostState)}};
        for (const Var &parameter : parts.parameters)
          bounds.emplace_back(parameter, within(parameter, mostParameter));
        if (auto step = tryWithFewestChecks(cast(unsignedOf(state->type), next), modulus, bounds))
          return step;
        if (parts.parameters.empty())
          break;
      }
  }
  return std::nullopt;
}

} // namespace parcc::ir
