#include "Hoisting.h"
#include "Roles.h"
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
    const DomTreeNode *deadEnd = values.dominators()[instruction.getParent()];
    while (deadEnd->getIDom() && !returning.contains(deadEnd->getIDom()->getBlock()))
      deadEnd = deadEnd->getIDom();
    const std::vector<Condition> conditions = values.conditionsAt(deadEnd->getBlock());
    if (returning.contains(deadEnd->getBlock()) || !deadEnd->getBlock()->getSinglePredecessor() ||
        !isa<BranchInst>(deadEnd->getBlock()->getSinglePredecessor()->getTerminator()) ||
        conditions.empty())
      return false;
    auto *test = const_cast<ICmpInst *>(dyn_cast<ICmpInst>(conditions.front().test));
    const std::optional<Spelling> passes =
        test && none_of(test->operand_values(),
                        [&](const Value *each) { return readsVariables(each); })
            ? values.spell({test, !conditions.front().holds})
            : std::nullopt;
    if (!passes)
      return false;
    addCheck(hoisted, {passes->text, "a test that would stop every iteration passes"}, {*passes});
    IRBuilder<> builder(test);
    addMarker(builder, keepMarker, {test->getOperand(0), test->getOperand(1)});
    test->replaceAllUsesWith(builder.getInt1(!conditions.front().holds));
    return true;
  }

  /// Whether the value comes from a variable that the loop assigns.
  bool readsVariables(const Value *value) const {
    if (const auto *parameter = dyn_cast<Argument>(value))
      return body.inputs[parameter->getArgNo()].isByValue && !isConstantInput(*parameter);
    const auto *step = dyn_cast<Instruction>(value);
    return step && (isa<PHINode>(step) || isIncoming(*step) ||
                    any_of(step->operand_values(),
                           [&](const Value *operand) { return readsVariables(operand); }));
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
