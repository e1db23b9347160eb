// Every value is an `unsigned long` that holds its bits, with zeros above them.
#include "Slice.h"
#include "Sections.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace parcc::effects {
namespace {

unsigned bitsOf(const Value *value) {
  return value->getType()->isPointerTy() ? 64 : value->getType()->getIntegerBitWidth();
}

/// Leaves only the paths that come to the end of the iteration.
void cutDeadEnds(Function &function) {
  const SetVector<const BasicBlock *> returning = returningBlocks(function);
  for (BasicBlock &block : function)
    if (const auto *call = dyn_cast<InvokeInst>(block.getTerminator());
        call && !returning.contains(call->getUnwindDest()))
      removeUnwindEdge(&block);
  for (BasicBlock &block : function)
    if (auto *branch = dyn_cast<BranchInst>(block.getTerminator());
        branch && branch->isConditional() && returning.contains(&block))
      for (const unsigned side : {0, 1})
        if (!returning.contains(branch->getSuccessor(side))) {
          branch->getSuccessor(side)->removePredecessor(&block, true);
          ReplaceInstWithInst(branch, BranchInst::Create(branch->getSuccessor(1 - side)));
          break;
        }
  EliminateUnreachableBlocks(function, nullptr, true);
}

/// Bytes from `low` to `high` after an address, or from it to the end of a number of `bytes`.
struct Range {
  bool isWrite;
  const Value *address, *bytes;
  std::int64_t low = 0, high = 0;
};

/// The accesses of one block as few ranges, with the reads first. That can only expose more reads,
/// so those that an earlier write is known to cover are left out.
std::vector<Range> coalesce(std::vector<const Access *> accesses, Symbolic &values) {
  constexpr std::int64_t mostBytes = 256;
  std::ranges::sort(accesses, [](const Access *first, const Access *second) {
    return first->at == second->at ? first->touch.isWrite < second->touch.isWrite
                                   : first->at->comesBefore(second->at);
  });
  struct Bytes {
    const Value *origin;
    std::int64_t start;
    std::array<std::set<std::int64_t>, 2> touched = {}; ///< read, and written
  };
  std::map<Polynomial, Bytes> groups;
  std::vector<Range> ranges;
  for (const Access *access : accesses) {
    const Touch &touch = access->touch;
    const Polynomial address = values.of(touch.address);
    const std::int64_t start = address.constantTerm(),
                       length = values.of(touch.bytes).asConstant().value_or(-1);
    if (length < 0 || length > mostBytes) {
      ranges.push_back({touch.isWrite, touch.address, touch.bytes});
      continue;
    }
    Bytes &group = groups.try_emplace(address - start, touch.address, start).first->second;
    for (const std::int64_t offset : seq(start - group.start, start - group.start + length))
      if (!group.touched[1].contains(offset))
        group.touched[touch.isWrite].insert(offset);
  }
  for (const Bytes &group : make_second_range(groups))
    for (const bool isWrite : {false, true})
      for (const std::int64_t offset : group.touched[isWrite])
        if (group.touched[isWrite].contains(offset - 1))
          ++ranges.back().high;
        else
          ranges.push_back({isWrite, group.origin, nullptr, offset, offset + 1});
  std::ranges::partition(ranges, std::not_fn(&Range::isWrite));
  return ranges;
}

class Slicer {
public:
  Slicer(const Iteration &iteration, const DenseMap<const Value *, Spelling> &leaves,
         Symbolic &values)
      : leaves(leaves), values(values),
        function(cloneFunction(const_cast<Function &>(iteration.function), copies)) {
    cutDeadEnds(*function);
    for (const auto &[original, copy] : copies)
      if (copy)
        originals[copy] = original;
    tree.recalculate(*function);
  }

  std::vector<Spelling> inputs;

  std::optional<std::string> run(ArrayRef<const Access *> accesses) {
    const SetVector<const BasicBlock *> returning = returningBlocks(*function);
    MapVector<const BasicBlock *, std::vector<const Access *>> byBlock;
    for (const Access *access : accesses)
      byBlock[access->at->getParent()].push_back(access);
    for (const auto &[original, own] : byBlock) {
      const auto *block = cast_or_null<BasicBlock>(copyOf(original));
      if (!returning.contains(block))
        return std::nullopt;
      need(block);
      for (Range &range : touches[block] = coalesce(own, values)) {
        needed.insert(range.address = copyOf(range.address));
        if (range.bytes)
          needed.insert(range.bytes = copyOf(range.bytes));
      }
    }
    for (std::size_t done = 0; done < needed.size(); ++done)
      if (!follow(needed[done]))
        return std::nullopt;
    return print();
  }

private:
  const DenseMap<const Value *, Spelling> &leaves;
  Symbolic &values;
  ValueToValueMapTy copies;
  ScratchFunction function;
  DenseMap<const Value *, const Value *> originals;
  PostDominatorTree tree;
  DenseMap<const BasicBlock *, std::vector<Range>> touches;
  SetVector<const Value *> needed;
  DenseSet<const BasicBlock *> neededBlocks;
  DenseMap<const Value *, std::string> names;
  std::vector<std::string> variables; ///< with their first values

  const Value *copyOf(const Value *value) const {
    return isa<Constant>(value) ? value : static_cast<const Value *>(copies.lookup(value));
  }

  /// With the branches that decide whether it runs.
  void need(const BasicBlock *block) {
    if (!neededBlocks.insert(block).second)
      return;
    const SmallPtrSet<BasicBlock *, 1> one = {const_cast<BasicBlock *>(block)};
    ReverseIDFCalculator frontier(tree);
    frontier.setDefiningBlocks(one);
    SmallVector<BasicBlock *> deciders;
    frontier.calculate(deciders);
    for (const BasicBlock *decider : deciders)
      needed.insert(decider->getTerminator());
  }

  std::optional<Spelling> spellInput(const Value *value) {
    const Value *original = isa<Constant>(value) ? value : originals.lookup(value);
    if (leaves.contains(original))
      return leaves.at(original);
    return original && isa<Argument, LoadInst>(original) && !value->getType()->isPointerTy()
               ? values.spell(values.of(original))
               : std::nullopt;
  }

  /// Returns whether the value is the same in all iterations, if its operands are.
  bool follow(const Value *value) {
    const Type *type = value->getType();
    if (!isa<BranchInst>(value) && !type->isPointerTy() &&
        !(type->isIntegerTy() && bitsOf(value) <= 64))
      return false;
    if (isa<ConstantInt, ConstantPointerNull, UndefValue>(value))
      return true;
    if (const std::optional<Spelling> input = spellInput(value)) {
      const auto known = std::ranges::find(inputs, input->text, &Spelling::text);
      variables.push_back(
          (names[value] = newName()) + " = " +
          truncated(formatv("(unsigned long)parcc_in[{0}]", known - inputs.begin()), value));
      if (known == inputs.end())
        inputs.push_back(*input);
      return true;
    }
    if (!isa<BranchInst, PHINode, GEPOperator, BinaryOperator, ICmpInst, SelectInst, SExtInst,
             ZExtInst, TruncInst, PtrToIntInst, FreezeInst>(value))
      return false;
    for (const Value *operand : cast<User>(value)->operands())
      if (!isa<BasicBlock>(operand))
        needed.insert(operand);
    const auto *instruction = dyn_cast<Instruction>(value);
    if (instruction)
      need(instruction->getParent());
    if (instruction && !instruction->isTerminator())
      variables.push_back((names[value] = newName()) + " = 0");
    if (const auto *phi = dyn_cast<PHINode>(value)) {
      variables.push_back(nameOf(phi) + "_next = 0");
      for (const BasicBlock *from : phi->blocks())
        need(from);
    }
    return true;
  }

  std::string newName() const { return "parcc_v" + std::to_string(variables.size()); }

  static std::string truncated(const std::string &text, const Value *value) {
    if (bitsOf(value) == 64 || isa<ICmpInst>(value))
      return text;
    if (bitsOf(value) == 32)
      return "(unsigned long)(unsigned)(" + text + ')';
    return formatv("(({0}) & {1}UL)", text, maskTrailingOnes<std::uint64_t>(bitsOf(value)));
  }

  std::string nameOf(const Value *value) const {
    if (const auto *constant = dyn_cast<ConstantInt>(value))
      return std::to_string(constant->getZExtValue()) + "UL";
    if (names.contains(value))
      return names.at(value);
    return isa<GEPOperator>(value) ? '(' + compute(*cast<Operator>(value)) + ')' : "0UL";
  }

  std::string signedNameOf(const Value *value) const {
    if (const auto *constant = dyn_cast<ConstantInt>(value);
        constant && !constant->isMinValue(true))
      return std::to_string(constant->getSExtValue()) + 'L';
    if (bitsOf(value) == 64 || bitsOf(value) == 32)
      return (bitsOf(value) == 64 ? "(long)" : "(long)(int)") + nameOf(value);
    return formatv("((long)({0} << {1}) >> {1})", nameOf(value), 64 - bitsOf(value));
  }

  std::string compute(const Operator &operation) const {
    const Value *first = operation.getOperand(0);
    if (const auto *step = dyn_cast<GEPOperator>(&operation)) {
      SmallMapVector<Value *, APInt, 4> scales;
      APInt offset(64, 0);
      step->collectOffset(function->getDataLayout(), 64, scales, offset);
      std::string sum =
          nameOf(first) + (offset == 0 ? "" : " + " + toString(offset, 10, false) + "UL");
      for (const auto &[index, scale] : scales)
        sum += formatv(" + {0} * {1}UL", signedNameOf(index), scale.getZExtValue());
      return sum;
    }
    if (operation.getNumOperands() == 1)
      return isa<SExtInst>(operation) ? signedNameOf(first) : nameOf(first);
    const Value *second = operation.getOperand(1);
    if (isa<SelectInst>(operation))
      return nameOf(first) + " ? " + nameOf(second) + " : " + nameOf(operation.getOperand(2));
    if (const auto *test = dyn_cast<ICmpInst>(&operation))
      return test->isSigned()
                 ? signedNameOf(first) + spellRelation(test->getPredicate()) + signedNameOf(second)
                 : nameOf(first) + spellRelation(test->getPredicate()) + nameOf(second);
    // An iteration may stop before a division by zero, where the slice goes on.
    static const std::map<unsigned, const char *> formats = {
        {Instruction::Add, "{0} + {1}"},
        {Instruction::Sub, "{0} - {1}"},
        {Instruction::Mul, "{0} * {1}"},
        {Instruction::And, "{0} & {1}"},
        {Instruction::Or, "{0} | {1}"},
        {Instruction::Xor, "{0} ^ {1}"},
        {Instruction::Shl, "{0} << ({1} & 63)"},
        {Instruction::LShr, "{0} >> ({1} & 63)"},
        {Instruction::AShr, "{2} >> ({1} & 63)"},
        {Instruction::UDiv, "{1} ? {0} / {1} : 0"},
        {Instruction::URem, "{1} ? {0} % {1} : 0"},
        {Instruction::SDiv, "{3} < -1 || {3} > 0 ? {2} / {3} : (long)(0 - {0})"},
        {Instruction::SRem, "{3} < -1 || {3} > 0 ? {2} % {3} : 0"}};
    return formatv(false, formats.at(operation.getOpcode()), nameOf(first), nameOf(second),
                   signedNameOf(first), signedNameOf(second));
  }

  /// Passes over the blocks that have nothing to do.
  const BasicBlock *nextNeeded(const BasicBlock *block) const {
    while (block && !neededBlocks.contains(block))
      block = tree[block]->getIDom()->getBlock();
    return block;
  }

  std::string jump(const BasicBlock *from, const BasicBlock *to) {
    if (!(to = nextNeeded(to)))
      return "return 1;";
    std::string text;
    for (const PHINode &phi : to->phis())
      if (needed.contains(&phi))
        text += nameOf(&phi) + "_next = " + nameOf(phi.getIncomingValueForBlock(from)) + "; ";
    return text + "goto " + labelOf(to) + ';';
  }

  std::string labelOf(const BasicBlock *block) {
    return names.try_emplace(block, "parcc_b" + std::to_string(names.size())).first->second;
  }

  std::string print(const BasicBlock &block) {
    std::string text = labelOf(&block) + ":\n  if (--parcc_fuel < 0) return 0;\n";
    for (const Instruction &instruction : block) {
      if (isa<PHINode>(instruction) && needed.contains(&instruction))
        text += formatv("  {0} = {0}_next;\n", nameOf(&instruction));
      else if (needed.contains(&instruction) && !isa<BranchInst, LoadInst>(instruction))
        text += formatv("  {0} = {1};\n", nameOf(&instruction),
                        truncated(compute(cast<Operator>(instruction)), &instruction));
    }
    for (const Range &range : touches.lookup(&block))
      text += formatv("  if (!parcc_touch(parcc_trace, {0}{1}, {2}, {3})) return 0;\n",
                      nameOf(range.address), range.low ? " + " + std::to_string(range.low) : "",
                      range.bytes ? nameOf(range.bytes) : std::to_string(range.high - range.low),
                      int(range.isWrite));
    const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!needed.contains(block.getTerminator()))
      return text + "  " + jump(&block, tree[&block]->getIDom()->getBlock()) + '\n';
    return text + "  if (" + nameOf(branch->getCondition()) + ") { " +
           jump(&block, branch->getSuccessor(0)) + " }\n  " +
           jump(&block, branch->getSuccessor(1)) + '\n';
  }

  std::string print() {
    std::string text = "  long parcc_fuel = PARCC_INSPECTOR_FUEL;\n";
    for (const std::string &variable : variables)
      text += "  unsigned long " + variable + ";\n";
    text += "  " + jump(nullptr, &function->getEntryBlock()) + '\n';
    for (const BasicBlock &block : *function)
      if (neededBlocks.contains(&block))
        text += print(block);
    return text;
  }
};

} // namespace

std::optional<Inspector> slice(const Iteration &iteration, ArrayRef<const Access *> accesses,
                               const DenseMap<const Value *, Spelling> &leaves, Symbolic &values,
                               std::vector<Check> &checks) {
  Slicer slicer(iteration, leaves, values);
  const std::optional<std::string> code = slicer.run(accesses);
  if (!code)
    return std::nullopt;
  Inspector inspector{*code, {}};
  for (const Spelling &input : slicer.inputs)
    inspector.inputs.push_back(input.text);
  addGuards(checks, slicer.inputs);
  return inspector;
}

} // namespace parcc::effects
