#include "Hoisting.h"
#include "Sections.h"
#include "llvm/Analysis/ConstantFolding.h"

using namespace llvm;

namespace parcc::effects {
namespace {

class Hoister {
public:
  Hoister(const Iteration &iteration, Symbolic &values, std::vector<Check> &hoisted)
      : iteration(iteration), body(iteration.body), values(values), hoisted(hoisted) {}

  bool hoistTestOf(const Instruction &instruction) {
    const SetVector<const BasicBlock *> returning = returningBlocks(iteration.function);
    SetVector<const BasicBlock *> deadEnd;
    if (!returning.contains(instruction.getParent()))
      deadEnd.insert(instruction.getParent());
    for (std::size_t done = 0; done < deadEnd.size(); ++done)
      for (const BasicBlock *before : predecessors(deadEnd[done]))
        if (!returning.contains(before))
          deadEnd.insert(before);
        else if (auto *branch =
                     const_cast<BranchInst *>(dyn_cast<BranchInst>(before->getTerminator()));
                 branch && hoist(*branch, branch->getSuccessor(0) != deadEnd[done]))
          return true;
    return false;
  }

  /// `goesOn` is the result of the branch's test with which the iteration goes on.
  bool hoist(BranchInst &branch, bool goesOn) {
    std::vector<Condition> parts;
    split({branch.getCondition(), goesOn}, parts);
    std::vector<Spelling> passes;
    for (const Condition &part : parts)
      if (const std::optional<Spelling> spelling = whenAlways(part, branch.getParent()))
        passes.push_back(*spelling);
    if (passes.size() != parts.size())
      return false;
    for (const Spelling &spelling : passes)
      addCheck(hoisted, {spelling.text, "a test that could stop an iteration always passes"},
               spelling);
    IRBuilder<> builder(&branch);
    keepInvariants(branch.getCondition(), builder);
    branch.setCondition(builder.getInt1(goesOn));
    return true;
  }

  std::optional<Spelling> whenAlways(Condition condition, const BasicBlock *block) {
    const auto *test = dyn_cast<ICmpInst>(condition.test);
    std::optional<Spelling> fixed = values.spell(condition);
    if (fixed || !test || test->isEquality() || !test->getOperand(0)->getType()->isIntegerTy() ||
        test->getOperand(0)->getType()->getIntegerBitWidth() > 64)
      return fixed;
    const CmpInst::Predicate holds =
        condition.holds ? test->getPredicate() : test->getInversePredicate();
    const bool isLess = ICmpInst::isLT(holds) || ICmpInst::isLE(holds);
    const Polynomial low = values.of(test->getOperand(!isLess), test->isSigned()),
                     gap = values.of(test->getOperand(isLess), test->isSigned()) - low -
                           (CmpInst::isStrictPredicate(holds) ? 1 : 0);
    std::vector<Section> margins;
    for (const Polynomial &margin : {gap, test->isSigned() ? gap : low})
      margins.push_back({nullptr, block, margin, 0, false, values.factsAt(block, margin)});
    std::optional<Hull> hull = hullOf(margins, values, 0, false);
    if (!hull)
      return std::nullopt;
    hull->low.text += " >= 0";
    return hull->low;
  }

  /// So that the dependence test still sees the loads that a check repeats.
  void keepInvariants(Value *value, IRBuilder<> &builder) {
    if (isa<LoadInst, Argument>(value) && values.isInvariant(values.of(value)))
      addMarker(builder, keepMarker, {value});
    else if (isa<Instruction>(value) && !isa<PHINode>(value))
      for (Value *operand : cast<Instruction>(value)->operands())
        keepInvariants(operand, builder);
  }

  bool switchOff(const Instruction &instruction) {
    const std::vector<Condition> conditions = values.conditionsAt(instruction.getParent());
    for (const Condition &condition : reverse(conditions)) {
      auto *test = const_cast<Instruction *>(dyn_cast<Instruction>(condition.test));
      const auto *comparison = dyn_cast_or_null<ICmpInst>(test);
      const auto *limit = comparison ? dyn_cast<Constant>(test->getOperand(1)) : nullptr;
      if (!(limit || isa_and_nonnull<TruncInst>(test)) ||
          (limit && !isa<ConstantInt, ConstantPointerNull>(limit)))
        continue;
      Value *flag = test->getOperand(0);
      const std::optional<bool> known = evaluate(*test);
      if (known == condition.holds || (!known && !addFlagCheck(*test, limit, condition.holds)))
        continue;
      IRBuilder<> builder(test);
      addMarker(builder, keepMarker, {flag});
      test->replaceAllUsesWith(builder.getInt1(!condition.holds));
      return true;
    }
    return false;
  }

  /// The test's result, if the program never gives the flag another value.
  std::optional<bool> evaluate(Instruction &test) const {
    const Value *flag = test.getOperand(0);
    if (const auto *parameter = dyn_cast<Argument>(flag); parameter && isConstantInput(*parameter))
      flag = iteration.marker.getArgOperand(parameter->getArgNo());
    if (const auto *load = dyn_cast<LoadInst>(flag);
        load && load->getFunction() == &iteration.function)
      if (const auto *global = dyn_cast<GlobalVariable>(load->getPointerOperand());
          global && global->getValueType() == load->getType() &&
          iteration.facts.isNeverWritten(*global))
        flag = global->getInitializer();
    if (!isa<ConstantInt, ConstantPointerNull>(flag))
      return std::nullopt;
    SmallVector<Constant *> operands = {const_cast<Constant *>(cast<Constant>(flag))};
    if (isa<ICmpInst>(test))
      operands.push_back(cast<Constant>(test.getOperand(1)));
    const Constant *folded =
        ConstantFoldInstOperands(&test, operands, iteration.function.getDataLayout());
    return folded ? std::optional(folded->isOneValue()) : std::nullopt;
  }

  /// Whether no iteration assigns the variable.
  bool isConstantInput(const Argument &parameter) const {
    return body.inputs[parameter.getArgNo()].isByValue &&
           any_of(parameter.users(), [&](const User *user) {
             return isMarker(user, outMarker) &&
                    cast<ConstantInt>(user->getOperand(0))->equalsInt(parameter.getArgNo());
           });
  }

  bool addFlagCheck(const Instruction &test, const Constant *limit, bool isOn) {
    const Value *flag = test.getOperand(0);
    const auto *comparison = dyn_cast<ICmpInst>(&test);
    CmpInst::Predicate off = comparison ? comparison->getPredicate() : CmpInst::ICMP_NE;
    off = isOn ? CmpInst::getInversePredicate(off) : off;
    const auto *parameter = dyn_cast<Argument>(flag);
    const Polynomial value = values.of(flag), bound = limit ? values.of(limit) : 0;
    const std::optional<Spelling> spelling = values.spell(value);
    // A test of a bound, as in `0 < n`, is no switch: the loop's work would be under it.
    const bool isBound = any_of(flag->users(), [](const User *user) {
      return isa<ICmpInst>(user) && none_of(user->operand_values(), IsaPred<Constant>);
    });
    if (!spelling || !bound.asConstant() || CmpInst::isUnsigned(off) || isBound ||
        !(isa<LoadInst>(flag) || (parameter && isConstantInput(*parameter))))
      return false;
    const std::string rest = spellRelation(off) + std::to_string(bound.constantTerm());
    const Value *home = parameter ? flag : cast<LoadInst>(flag)->getPointerOperand();
    addCheck(hoisted,
             {spelling->text + rest, iteration.describe({&test, 0, {{}, false, home}}) + rest +
                                         ", which switches an effect off"},
             {*spelling});
    return true;
  }

private:
  const Iteration &iteration;
  const Body &body;
  Symbolic &values;
  std::vector<Check> &hoisted;
};

} // namespace

bool hoistFlag(const Instruction &instruction, const Iteration &iteration, Symbolic &values,
               std::vector<Check> &checks) {
  return Hoister(iteration, values, checks).switchOff(instruction);
}

bool hoistTest(const Instruction &instruction, const Iteration &iteration, Symbolic &values,
               std::vector<Check> &checks) {
  return Hoister(iteration, values, checks).hoistTestOf(instruction);
}

} // namespace parcc::effects
