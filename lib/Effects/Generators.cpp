#include "Generators.h"
#include "Symbolic.h"
#include "Words.h"
#include "parcc/IR/Congruence.h"

using namespace llvm;

namespace parcc::effects {
namespace {

using ir::Expr;
using ir::Op;

/// LLVM's integers have no sign, and are read as unsigned here.
std::optional<ir::Type> typeOf(const Value *value) {
  const Type *type = value->getType();
  if (type->isFloatTy() || type->isDoubleTy())
    return type->isFloatTy() ? ir::Type::F32 : ir::Type::F64;
  if (type->isIntegerTy(1))
    return ir::Type::Bool;
  if (type->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()))
    return ir::integerType(type->getIntegerBitWidth() / 8, false);
  return std::nullopt;
}

Expr asSigned(const Expr &value) {
  return isInteger(value.type()) ? ir::cast(ir::integerType(sizeOf(value.type()), true), value)
                                 : value;
}

Expr compare(const CmpInst &test, const Expr &left, const Expr &right) {
  // The values that matter are whole numbers, and so never unordered.
  const CmpInst::Predicate predicate =
      isa<FCmpInst>(test) ? CmpInst::getOrderedPredicate(test.getPredicate()) : test.getPredicate();
  const bool isGreater = isa<FCmpInst>(test)
                             ? is_contained({CmpInst::FCMP_OGT, CmpInst::FCMP_OGE}, predicate)
                             : ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate);
  if (!CmpInst::isStrictPredicate(predicate) && !CmpInst::isNonStrictPredicate(predicate))
    return {};
  const auto read = [&](const Expr &each) { return test.isSigned() ? asSigned(each) : each; };
  return ir::binary(CmpInst::isStrictPredicate(predicate) ? Op::Less : Op::LessEqual,
                    read(isGreater ? right : left), read(isGreater ? left : right));
}

Expr ofCall(const CallInst &call, ir::Type type, const std::vector<Expr> &arguments) {
  if (call.getIntrinsicID() == Intrinsic::fmuladd)
    return arguments[0] * arguments[1] + arguments[2];
  if (is_contained({Intrinsic::floor, Intrinsic::trunc}, call.getIntrinsicID()))
    return ir::call(type, call.getIntrinsicID() == Intrinsic::floor ? "floor" : "trunc", arguments);
  const Function *callee = call.getCalledFunction();
  return callee && callee->isDeclaration() && !callee->hasFnAttribute(usersAttribute)
             ? ir::call(type, callee->getName().str(), arguments)
             : Expr();
}

Expr ofOperation(const Instruction &step, ir::Type type, const std::vector<Expr> &operands) {
  static const std::map<unsigned, Op> plain = {
      {Instruction::Add, Op::Add},    {Instruction::FAdd, Op::Add}, {Instruction::Sub, Op::Sub},
      {Instruction::FSub, Op::Sub},   {Instruction::Mul, Op::Mul},  {Instruction::FMul, Op::Mul},
      {Instruction::UDiv, Op::Div},   {Instruction::FDiv, Op::Div}, {Instruction::URem, Op::Rem},
      {Instruction::And, Op::BitAnd}, {Instruction::Shl, Op::Shl},  {Instruction::LShr, Op::Shr}};
  static const std::map<unsigned, Op> withSign = {
      {Instruction::SDiv, Op::Div}, {Instruction::SRem, Op::Rem}, {Instruction::AShr, Op::Shr}};
  const unsigned opcode = step.getOpcode();
  if (plain.contains(opcode) && type != ir::Type::Bool)
    return ir::binary(plain.at(opcode), operands[0], operands[1]);
  if (withSign.contains(opcode) && type != ir::Type::Bool)
    return ir::cast(type,
                    ir::binary(withSign.at(opcode), asSigned(operands[0]), asSigned(operands[1])));
  if (isa<CastInst>(step) && (type == ir::Type::Bool || operands[0].type() == ir::Type::Bool))
    return {};
  if (isa<SExtInst, SIToFPInst>(step))
    return ir::cast(type, asSigned(operands[0]));
  if (isa<FPToSIInst>(step))
    return ir::cast(type, ir::cast(ir::integerType(sizeOf(type), true), operands[0]));
  if (isa<ZExtInst, TruncInst, UIToFPInst, FPToUIInst, FPExtInst, FPTruncInst>(step))
    return ir::cast(type, operands[0]);
  if (opcode == Instruction::FNeg)
    return ir::unary(Op::Neg, operands[0]);
  if (opcode == Instruction::FRem)
    return ir::call(type, "fmod", operands);
  if (isa<SelectInst>(step))
    return ir::select(operands[0], operands[1], operands[2]);
  if (const auto *test = dyn_cast<CmpInst>(&step))
    return compare(*test, operands[0], operands[1]);
  return isa<CallInst>(step) ? ofCall(cast<CallInst>(step), type, operands) : Expr();
}

/// Turns LLVM's values into expressions, and those of a `Congruence` into text.
class Translator {
public:
  explicit Translator(const Variables &variables) : variables(variables) {}

  /// Null if it has no such form.
  Expr of(const Value *value, unsigned depth = 0) {
    constexpr unsigned deepest = 300;
    if (!known.contains(value)) {
      const std::optional<ir::Type> type = typeOf(value);
      const Expr made = type && depth < deepest ? make(value, *type, depth) : Expr();
      known[value] = made;
    }
    return known.at(value);
  }

  static std::string spell(const Expr &expr) {
    if (const std::optional<std::int64_t> number = expr.asInteger())
      return std::to_string(std::uint64_t(*number)) + "UL";
    if (expr.is(Op::Call))
      return expr.name() + '(' + join(map_range(expr.operands(), spell), ", ") + ')';
    return expr.var() ? "PARCC_NATURAL(" + expr.var()->name + ')' : spell(expr[0]);
  }

private:
  const Variables &variables;
  DenseMap<const Value *, Expr> known;

  Expr make(const Value *value, ir::Type type, unsigned depth) {
    if (const VariableMark *variable = variables.lookup(value))
      return ir::makeVar(variable->name, type);
    if (const auto *whole = dyn_cast<ConstantInt>(value))
      return ir::constant(type, whole->getSExtValue());
    if (const auto *real = dyn_cast<ConstantFP>(value))
      return ir::realConstant(type, real->getValue().convertToDouble());
    const auto *step = dyn_cast<Instruction>(value);
    // Another order of the operations need not be exact.
    if (!step || isa<PHINode, LoadInst>(step) ||
        (isa<FPMathOperator>(step) && (step->hasAllowReassoc() || step->hasAllowReciprocal() ||
                                       step->hasNoSignedZeros() || step->hasApproxFunc())))
      return {};
    std::vector<Expr> operands;
    const auto *call = dyn_cast<CallBase>(step);
    for (const Value *operand : call ? call->args() : step->operands())
      if (!operands.emplace_back(of(operand, depth + 1)))
        return {};
    return ofOperation(*step, type, operands);
  }
};

} // namespace

std::optional<Congruence> findGenerator(const Value *before, const Value *after,
                                        const Variables &variables, std::vector<Check> &checks) {
  Translator translator(variables);
  const Expr state = translator.of(before), next = translator.of(after);
  const auto step = state && next ? ir::findCongruence(state.var(), next) : std::nullopt;
  if (!step)
    return std::nullopt;
  std::vector<Check> own;
  for (const auto &[var, most] : step->bounds) {
    const auto holder = find_if(
        variables, [&](const auto &each) { return translator.of(each.first) == Expr(var); });
    const std::string &address = holder->second->address;
    if (address.empty())
      return std::nullopt;
    const std::string bound = std::to_string(most) + "UL";
    own.push_back({isFloat(var->type)
                       ? "parcc_is_natural(*(const parcc_any_" + std::string(nameOf(var->type)) +
                             " *)" + address + ", " + bound + ')'
                       : "(unsigned long)" + spellPeek(address, 8 * sizeOf(var->type), false) +
                             " <= " + bound,
                   quoted(var->name) + " starts in the range of its generator"});
  }
  append_range(checks, own);
  return Congruence{Translator::spell(step->factor), Translator::spell(step->term), step->modulus,
                    step->least};
}

} // namespace parcc::effects
