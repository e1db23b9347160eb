#include "Roles.h"
#include "Generators.h"
#include "Symbolic.h"
#include "Words.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// On the load that gives a scalar of a copied variable its first value: the input and the offset.
constexpr const char *incomingKind = "parcc.incoming";

using Scalars = std::vector<std::pair<std::int64_t, Type *>>;

bool listScalars(Type *type, std::int64_t offset, const DataLayout &layout, Scalars &scalars) {
  constexpr std::size_t mostScalars = 64;
  if (auto *record = dyn_cast<StructType>(type))
    return !(record->hasName() && record->getName().starts_with("union.")) &&
           all_of(enumerate(record->elements()), [&](const auto &each) {
             const TypeSize start = layout.getStructLayout(record)->getElementOffset(each.index());
             return listScalars(each.value(), offset + std::int64_t(start), layout, scalars);
           });
  if (const auto *array = dyn_cast<ArrayType>(type))
    return all_of(seq(array->getNumElements()), [&](std::uint64_t index) {
      const auto start = std::int64_t(index * layout.getTypeAllocSize(array->getElementType()));
      return listScalars(array->getElementType(), offset + start, layout, scalars);
    });
  scalars.emplace_back(offset, type);
  return scalars.size() <= mostScalars;
}

/// One scalar of a variable, before and after an iteration.
struct Scalar {
  const Value *before = nullptr; ///< null if nothing uses it
  const CallInst *out = nullptr;

  const Value *after() const { return out->getArgOperand(2); }
};

/// By input and offset.
std::map<std::pair<unsigned, std::int64_t>, Scalar> findScalars(const Function &function,
                                                                const Body &body) {
  std::map<std::pair<unsigned, std::int64_t>, Scalar> scalars;
  const auto numberOf = [](const Value *value) { return cast<ConstantInt>(value)->getSExtValue(); };
  for (const Instruction &instruction : instructions(function)) {
    if (const MDNode *mark = instruction.getMetadata(incomingKind))
      scalars[{numberOf(mdconst::extract<ConstantInt>(mark->getOperand(0))),
               numberOf(mdconst::extract<ConstantInt>(mark->getOperand(1)))}]
          .before = &instruction;
    if (!isMarker(&instruction, outMarker))
      continue;
    const unsigned input = numberOf(instruction.getOperand(0));
    Scalar &scalar = scalars[{input, numberOf(instruction.getOperand(1))}];
    scalar.out = cast<CallInst>(&instruction);
    if (body.inputs[input].isByValue)
      scalar.before = function.getArg(input);
  }
  return scalars;
}

/// The values that phis and selects choose among.
SetVector<const Value *> sourcesOf(const Value *value) {
  SetVector<const Value *> sources;
  sources.insert(value);
  for (std::size_t done = 0; done < sources.size(); ++done)
    if (isa<PHINode, SelectInst>(sources[done]))
      for (const Use &operand : cast<User>(sources[done])->operands())
        if (isChoiceOf(operand))
          sources.insert(operand);
  sources.remove_if(IsaPred<PHINode, SelectInst>);
  return sources;
}

/// The first instruction that does more with the earlier value than to pass it on, or null.
const Instruction *findUse(const Scalar &scalar) {
  SetVector<const Value *> copies;
  if (scalar.before)
    copies.insert(scalar.before);
  for (std::size_t done = 0; done < copies.size(); ++done)
    for (const Use &use : copies[done]->uses())
      if (isChoiceOf(use))
        copies.insert(use.getUser());
      else if (use.getUser() != scalar.out)
        return cast<Instruction>(use.getUser());
  return nullptr;
}

/// Follows a value through a chain of updates that all have one operator.
class Reduction {
public:
  Reduction(const Scalar &scalar, bool isSigned) : scalar(scalar), isSigned(isSigned) {}

  std::optional<Role> recognize() {
    chain.insert(scalar.before);
    for (std::size_t done = 0; done < chain.size(); ++done)
      for (const User *user : chain[done]->users())
        if (user != scalar.out && !isa<CmpInst>(user))
          chain.insert(user);
    const bool isWhole =
        chain.contains(scalar.after()) &&
        all_of(drop_begin(chain), [&](const Value *link) { return accept(*link); }) &&
        all_of(chain, [&](const Value *link) {
          return all_of(link->users(), [&](const User *user) {
            return !isa<CmpInst>(user) || comparisons.contains(user);
          });
        });
    return isWhole && roles.size() == 1 ? std::optional(*roles.begin()) : std::nullopt;
  }

private:
  const Scalar &scalar;
  bool isSigned;
  SetVector<const Value *> chain;
  SmallPtrSet<const Value *, 2> comparisons;
  std::set<Role> roles;

  bool accept(const Value &link) {
    const auto &step = cast<Instruction>(link);
    const auto isInChain = [&](const Value *value) { return chain.contains(value); };
    const std::size_t inChain = count_if(step.operand_values(), isInChain);
    if (isa<PHINode>(step))
      return inChain == step.getNumOperands();
    if (const auto *choice = dyn_cast<SelectInst>(&step))
      return !isInChain(choice->getCondition()) && (inChain == 2 || acceptExtreme(*choice));
    if (isa<SExtInst, ZExtInst, TruncInst, FPExtInst, FPTruncInst>(step))
      return step.getType()->getScalarSizeInBits() >=
             scalar.before->getType()->getScalarSizeInBits();
    const std::optional<Role> role = inChain == 1 ? roleOf(step) : std::nullopt;
    return role && (roles.insert(*role), true);
  }

  std::optional<Role> roleOf(const Instruction &step) const {
    const auto *call = dyn_cast<IntrinsicInst>(&step);
    if (call && call->getIntrinsicID() == Intrinsic::fmuladd)
      return chain.contains(call->getArgOperand(2)) ? std::optional(Role::Sum) : std::nullopt;
    if (call && call->getType() == scalar.before->getType())
      return call->getIntrinsicID() == Intrinsic::maxnum   ? std::optional(Role::Maximum)
             : call->getIntrinsicID() == Intrinsic::minnum ? std::optional(Role::Minimum)
                                                           : std::nullopt;
    switch (step.getOpcode()) {
    case Instruction::Sub:
    case Instruction::FSub:
      return chain.contains(step.getOperand(0)) ? std::optional(Role::Sum) : std::nullopt;
    case Instruction::Add:
    case Instruction::FAdd:
      return Role::Sum;
    case Instruction::Mul:
    case Instruction::FMul:
      return Role::Product;
    case Instruction::And:
      return Role::BitAnd;
    case Instruction::Or:
      return Role::BitOr;
    case Instruction::Xor:
      return Role::BitXor;
    default:
      return std::nullopt;
    }
  }

  /// Of floating-point values, only a form that never takes a NaN, and keeps the first of equals.
  bool acceptExtreme(const SelectInst &choice) {
    const auto *test = dyn_cast<CmpInst>(choice.getCondition());
    const bool takesIfTrue = chain.contains(choice.getFalseValue());
    const Value *taken = choice.getOperand(takesIfTrue ? 1 : 2);
    const Value *kept = choice.getOperand(takesIfTrue ? 2 : 1);
    if (!test || !test->hasOneUse() || choice.getType() != scalar.before->getType() ||
        !is_contained(test->operand_values(), taken) || !is_contained(test->operand_values(), kept))
      return false;
    CmpInst::Predicate takes = takesIfTrue ? test->getPredicate() : test->getInversePredicate();
    takes = test->getOperand(0) == taken ? takes : CmpInst::getSwappedPredicate(takes);
    if (isa<ICmpInst>(test) ? ICmpInst::isEquality(takes) || CmpInst::isSigned(takes) != isSigned
                            : takes != CmpInst::FCMP_OGT && takes != CmpInst::FCMP_OLT)
      return false;
    const bool isGreater = isa<ICmpInst>(test) ? ICmpInst::isGT(takes) || ICmpInst::isGE(takes)
                                               : takes == CmpInst::FCMP_OGT;
    roles.insert(isGreater ? Role::Maximum : Role::Minimum);
    comparisons.insert(test);
    return true;
  }
};

class RoleFinder {
public:
  RoleFinder(const Function &function, const Body &body, FloatMode floatMode, Carrying carrying)
      : function(function), body(body), floatMode(floatMode), carrying(carrying),
        scalars(findScalars(function, body)) {}

  Refusable<Roles> run() {
    std::vector<std::pair<unsigned, Recurrence>> passedOn;
    for (const auto &[key, scalar] : scalars) {
      const Input &input = body.inputs[key.first];
      if (!scalar.out)
        return Refusal{Reason::ControlFlow, {}, "its body never runs to its end"};
      if (!input.variable && scalar.before != scalar.after())
        return Refusal{Reason::Construct, {}, "it changes a value that has no name"};
      if (!input.variable)
        continue;
      if (input.variable->number == body.mark.counter) {
        if (!findStep(input, scalar))
          return Refusal{Reason::ControlFlow, {}, "its body changes the counter"};
        continue;
      }
      const Role role = PARCC_TRY(roleOf(input, key.second, scalar));
      Role &whole = result.ofVariables.try_emplace(input.variable->number, role).first->second;
      whole = std::max(whole, role);
      if (role >= Role::PartlyPrivate && role <= Role::Recurrent)
        passedOn.emplace_back(input.variable->number, Recurrence{scalar.before, scalar.after(),
                                                                 input.variable->name, key.second});
    }
    for (const auto &[variable, recurrence] : passedOn)
      if (result.ofVariables.at(variable) == Role::Recurrent)
        result.recurrences.push_back(recurrence);
      else if (result.ofVariables.at(variable) == Role::PartlyCarried)
        result.partlyCarried.push_back(recurrence);
    return result;
  }

private:
  const Function &function;
  const Body &body;
  FloatMode floatMode;
  Carrying carrying;
  const std::map<std::pair<unsigned, std::int64_t>, Scalar> scalars;
  Roles result;

  /// The frontend has seen that the body does not assign the counter. A callee still might.
  bool findStep(const Input &input, const Scalar &scalar) {
    if (input.isByValue && input.type->isIntegerTy()) {
      result.step = body.mark.step;
      return true;
    }
    const auto *update = dyn_cast<Instruction>(scalar.after());
    const auto *move = dyn_cast_or_null<GetElementPtrInst>(update);
    const bool subtracts = update && update->getOpcode() == Instruction::Sub;
    if (!update || !(move || subtracts || update->getOpcode() == Instruction::Add) ||
        update->getNumOperands() != 2 || update->getOperand(0) != scalar.before)
      return input.isByValue;
    const auto *amount = dyn_cast<ConstantInt>(update->getOperand(1));
    if (!amount || amount->getSExtValue() * (subtracts ? -1 : 1) != body.mark.step)
      return input.isByValue;
    const DataLayout &layout = function.getDataLayout();
    result.step = body.mark.step.value() *
                  (move ? std::int64_t(layout.getTypeAllocSize(move->getSourceElementType())) : 1);
    return true;
  }

  Refusable<Role> roleOf(const Input &input, std::int64_t offset, const Scalar &scalar) {
    const VariableMark &variable = *input.variable;
    const bool isWhole = input.type->isSingleValueType();
    SetVector<const Value *> sources = sourcesOf(scalar.after());
    const bool mayStay = sources.remove(scalar.before);
    if (sources.empty())
      return input.isByValue ? Role::Constant : Role::Private;
    const Instruction *use = findUse(scalar);
    if (!use && mayStay && isWhole && sources.size() == 1 && isa<ConstantInt>(sources.front()))
      return Role::Flag;
    if (!use)
      return mayStay ? Role::PartlyPrivate : Role::Private;
    if (all_of(sources, isZero) && !variable.address.empty()) {
      const unsigned bits = function.getDataLayout().getTypeSizeInBits(scalar.before->getType());
      if (is_contained({8U, 16U, 32U, 64U}, bits)) {
        result.checks.push_back(
            {spellPeek(variable.address + " + " + std::to_string(offset), bits, true) + " == 0",
             quoted(variable.name) + " starts as zero, as every iteration leaves it"});
        return Role::Private;
      }
    }
    result.carried.insert(scalar.before);
    if (carrying <= Carrying::Listed && isWhole && addGenerator(variable, scalar))
      return Role::Generator;
    const std::optional<Role> role =
        isWhole ? Reduction(scalar, variable.isSigned).recognize() : std::nullopt;
    if (!role) {
      const Refusal dependence =
          refuse(Reason::Dependence, *use,
                 quoted(variable.name) + " is read after an earlier iteration has written it");
      result.dependence = result.dependence.value_or(dependence);
      if (carrying <= Carrying::Listed)
        return refuseOrList(dependence);
      const bool isPartly = isWhole && all_of(scalar.before->uses(), isChoiceOf);
      result.mayBePartlyCarried |= isPartly;
      return isPartly && carrying == Carrying::Inspected ? Role::PartlyCarried : Role::Recurrent;
    }
    if (input.type->isFloatingPointTy() && floatMode != FloatMode::Fast &&
        (*role == Role::Product || (*role == Role::Sum && floatMode == FloatMode::Strict)))
      return refuseOrList(refuse(Reason::Target, *use,
                                 "sharing it would regroup the floating-point arithmetic on " +
                                     quoted(variable.name) + ", which this --fp keeps in order")
                              .because(Cause::FloatOrder));
    return *role;
  }

  Refusable<Role> refuseOrList(const Refusal &refusal) {
    if (carrying != Carrying::Listed)
      return refusal;
    result.listed.push_back(refusal);
    return Role::Recurrent;
  }

  bool addGenerator(const VariableMark &state, const Scalar &scalar) {
    Variables variables = {{scalar.before, &state}};
    for (const auto &[key, other] : scalars)
      if (const Input &input = body.inputs[key.first];
          input.isByValue && input.variable && !input.variable->address.empty() && other.out &&
          other.before == other.after() && input.variable->number != body.mark.counter)
        variables[other.before] = &*input.variable;
    const auto step = findGenerator(scalar.before, scalar.after(), variables, result.checks);
    if (step)
      result.generators[state.number] = *step;
    return step.has_value();
  }

  static bool isZero(const Value *value) {
    return isa<Constant>(value) && cast<Constant>(value)->isNullValue();
  }
};

} // namespace

AllocaInst *copyInput(Function &function, const Body &body, unsigned input) {
  Scalars scalars;
  Type *type = body.inputs[input].type;
  if (!type || !listScalars(type, 0, function.getDataLayout(), scalars))
    return nullptr;
  IRBuilder<> start(&function.getEntryBlock(), function.getEntryBlock().begin());
  Value *original = body.inputs[input].global;
  original = original ? original : function.getArg(input);
  AllocaInst *copy = start.CreateAlloca(type, nullptr, copyName);
  original->replaceUsesWithIf(copy, [&](const Use &use) {
    return cast<Instruction>(use.getUser())->getFunction() == &function;
  });
  for (const auto &[offset, scalar] : scalars) {
    ConstantInt *index = start.getInt64(input), *at = start.getInt64(offset);
    LoadInst *before = start.CreateLoad(scalar, start.CreateInBoundsPtrAdd(original, at));
    before->setMetadata(incomingKind,
                        MDNode::get(function.getContext(),
                                    {ConstantAsMetadata::get(index), ConstantAsMetadata::get(at)}));
    Value *place = start.CreateInBoundsPtrAdd(copy, at);
    start.CreateStore(before, place);
    for (BasicBlock &block : function)
      if (isa<ReturnInst>(block.getTerminator())) {
        IRBuilder<> end(block.getTerminator());
        addMarker(end, outMarker, {index, at, end.CreateLoad(scalar, place)});
      }
  }
  return copy;
}

const Value *counterIn(const Function &function, const Body &body) {
  for (const auto &[key, scalar] : findScalars(function, body))
    if (const std::optional<VariableMark> &variable = body.inputs[key.first].variable;
        variable && variable->number == body.mark.counter)
      return scalar.before;
  return nullptr;
}

Refusable<Roles> findRoles(const Function &function, const Body &body, FloatMode floatMode,
                           Carrying carrying) {
  return RoleFinder(function, body, floatMode, carrying).run();
}

} // namespace parcc::effects
