#include "Generators.h"

using namespace llvm;

namespace parcc::effects {
namespace {

__extension__ using Wide = unsigned __int128;

Wide greatestCommonDivisor(Wide first, Wide second) {
  return second == 0 ? first : greatestCommonDivisor(second, first % second);
}

/// A number from 0 to `most` that equals `factor * state + term`, modulo `modulus` unless that is
/// 0.
struct Residue {
  Wide factor, term, modulus, most;

  Residue reduced(Wide divisor) const {
    if (most < divisor)
      return *this;
    const Wide common = greatestCommonDivisor(modulus, divisor);
    return {factor % common, term % common, common, divisor - 1};
  }
};

std::optional<Residue> residueOf(const Value *value, const Value *state, Wide most) {
  if (value == state)
    return Residue{1, 0, 0, most};
  const auto *step = dyn_cast<Instruction>(value);
  if (!step || !isa<BinaryOperator, ZExtInst, SExtInst, TruncInst>(step) ||
      !step->getType()->isIntegerTy() || step->getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  const bool isMirrored = step->isCommutative() && isa<ConstantInt>(step->getOperand(0));
  const Value *operand = step->getOperand(isMirrored);
  const auto *constant =
      isa<CastInst>(step) ? nullptr : dyn_cast<ConstantInt>(step->getOperand(!isMirrored));
  std::optional<Residue> own =
      constant || isa<CastInst>(step) ? residueOf(operand, state, most) : std::nullopt;
  if (!own)
    return std::nullopt;
  const Wide number = constant ? constant->getZExtValue() : 0,
             range = Wide(1) << step->getType()->getIntegerBitWidth();
  const bool isNatural = own->most >> (operand->getType()->getIntegerBitWidth() - 1) == 0;
  const auto wrapped = [&](Residue exact) {
    const Wide modulus = exact.modulus ? exact.modulus : ~Wide(0);
    return Residue{exact.factor % modulus, exact.term % modulus, exact.modulus, exact.most}.reduced(
        range);
  };
  switch (step->getOpcode()) {
  case Instruction::Add:
    return wrapped({own->factor, own->term + number, own->modulus, own->most + number});
  case Instruction::Mul:
    return wrapped({own->factor * number, own->term * number, own->modulus, own->most * number});
  case Instruction::And:
    return (number & (number + 1)) == 0 ? std::optional(own->reduced(number + 1)) : std::nullopt;
  case Instruction::SRem:
    if (!isNatural || constant->isNegative())
      return std::nullopt;
    [[fallthrough]];
  case Instruction::URem:
    return number != 0 ? std::optional(own->reduced(number)) : std::nullopt;
  case Instruction::SExt:
    return isNatural ? own : std::nullopt;
  case Instruction::ZExt:
  case Instruction::Trunc:
    return own->reduced(range);
  default:
    return std::nullopt;
  }
}

} // namespace

std::optional<Congruence> findCongruence(const Value *before, const Value *after,
                                         std::uint64_t most) {
  const std::optional<Residue> next = residueOf(after, before, most);
  if (!next || next->most >= next->modulus || next->most > most || next->factor <= 1)
    return std::nullopt;
  return Congruence{std::uint64_t(next->factor), std::uint64_t(next->term),
                    std::uint64_t(next->modulus)};
}

} // namespace parcc::effects
