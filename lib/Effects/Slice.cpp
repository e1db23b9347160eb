#include "Slice.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace parcc::effects {
namespace {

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
      : leaves(leaves), values(values) {
    made.function.reset(cloneFunction(const_cast<Function &>(iteration.function), copies));
    cutDeadEnds(*made.function);
    for (const auto &[original, copy] : copies)
      if (copy)
        originals[copy] = original;
    made.tree.recalculate(*made.function);
  }

  std::optional<Slice> run(ArrayRef<const Access *> accesses) {
    const SetVector<const BasicBlock *> returning = returningBlocks(*made.function);
    MapVector<const BasicBlock *, std::vector<const Access *>> byBlock;
    for (const Access *access : accesses)
      byBlock[access->at->getParent()].push_back(access);
    for (const auto &[original, own] : byBlock) {
      const auto *block = cast_or_null<BasicBlock>(copyOf(original));
      if (!returning.contains(block))
        return std::nullopt;
      made.addBlock(block);
      for (Range &range : made.touches[block] = coalesce(own, values)) {
        made.values.insert(range.address = copyOf(range.address));
        if (range.bytes)
          made.values.insert(range.bytes = copyOf(range.bytes));
      }
    }
    for (std::size_t done = 0; done < made.values.size(); ++done)
      if (!follow(made.values[done]))
        return std::nullopt;
    return std::move(made);
  }

private:
  const DenseMap<const Value *, Spelling> &leaves;
  Symbolic &values;
  Slice made;
  ValueToValueMapTy copies;
  DenseMap<const Value *, const Value *> originals;

  const Value *copyOf(const Value *value) const {
    return isa<Constant>(value) ? value : static_cast<const Value *>(copies.lookup(value));
  }

  bool addInput(const Value *value) {
    const Value *original = isa<Constant>(value) ? value : originals.lookup(value);
    const std::optional<Spelling> input =
        leaves.contains(original) ? leaves.at(original)
        : isa_and_nonnull<Argument, LoadInst>(original) && !value->getType()->isPointerTy()
            ? values.spell(values.of(original))
            : std::nullopt;
    if (input)
      made.addInput(value, original, *input);
    return input.has_value();
  }

  /// Returns whether the value is the same in all iterations, if its operands are.
  bool follow(const Value *value) {
    const Type *type = value->getType();
    if (!isa<BranchInst>(value) && !type->isPointerTy() &&
        !(type->isIntegerTy() && bitsOf(value) <= 64))
      return false;
    if (isa<ConstantInt, ConstantPointerNull, UndefValue>(value) || addInput(value))
      return true;
    if (!isa<BranchInst, PHINode, GEPOperator, BinaryOperator, ICmpInst, SelectInst, SExtInst,
             ZExtInst, TruncInst, PtrToIntInst, FreezeInst>(value))
      return false;
    made.addSourcesOf(value);
    return true;
  }
};

} // namespace

DenseMap<const BasicBlock *, Condition> cutDeadEnds(Function &function) {
  DenseMap<const BasicBlock *, Condition> tests;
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
          if (const Instruction &next = branch->getSuccessor(side)->front();
              !isa<UnreachableInst>(next))
            tests[&block] = {branch->getCondition(), side == 1};
          branch->getSuccessor(side)->removePredecessor(&block, true);
          ReplaceInstWithInst(branch, BranchInst::Create(branch->getSuccessor(1 - side)));
          break;
        }
  EliminateUnreachableBlocks(function, nullptr, true);
  return tests;
}

bool isChoiceOf(const Use &use) {
  return isa<PHINode>(use.getUser()) || (isa<SelectInst>(use.getUser()) && use.getOperandNo() != 0);
}

unsigned bitsOf(const Value *value) {
  return value->getType()->isPointerTy() ? 64 : value->getType()->getScalarSizeInBits();
}

bool Slice::isStart(const Value *value) const {
  return value == counter ||
         is_contained(map_range(recurrences, std::mem_fn(&Recurrence::before)), value);
}

SmallVector<const Instruction *> Slice::decidersOf(const BasicBlock *block) const {
  const SmallPtrSet<BasicBlock *, 1> one = {const_cast<BasicBlock *>(block)};
  ReverseIDFCalculator frontier(const_cast<PostDominatorTree &>(tree));
  frontier.setDefiningBlocks(one);
  SmallVector<BasicBlock *> deciders;
  frontier.calculate(deciders);
  return to_vector_of<const Instruction *>(
      map_range(deciders, [](const BasicBlock *each) { return each->getTerminator(); }));
}

void Slice::addBlock(const BasicBlock *block) {
  if (blocks.insert(block).second)
    values.insert_range(decidersOf(block));
}

void Slice::addSourcesOf(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  for (const Value *operand : call ? call->args() : cast<User>(value)->operands())
    if (!isa<BasicBlock>(operand))
      values.insert(operand);
  if (const auto *instruction = dyn_cast<Instruction>(value))
    addBlock(instruction->getParent());
  if (const auto *phi = dyn_cast<PHINode>(value))
    for (const BasicBlock *from : phi->blocks())
      addBlock(from);
}

void Slice::addInput(const Value *value, const Value *original, const Spelling &spelling) {
  const auto known = std::ranges::find(inputs, spelling.text, &Spelling::text);
  inputOf[value] = known - inputs.begin();
  if (known == inputs.end()) {
    inputs.push_back(spelling);
    originals.push_back(original);
  }
}

const BasicBlock *Slice::firstFrom(const BasicBlock *block) const {
  while (block && !blocks.contains(block))
    block = tree[block]->getIDom()->getBlock();
  return block;
}

const BasicBlock *Slice::after(const BasicBlock &block, unsigned side) const {
  const Instruction *exit = block.getTerminator();
  return firstFrom(values.contains(exit) ? exit->getSuccessor(side)
                                         : tree[&block]->getIDom()->getBlock());
}

std::optional<Slice> slice(const Iteration &iteration, ArrayRef<const Access *> accesses,
                           const DenseMap<const Value *, Spelling> &leaves, Symbolic &values) {
  return Slicer(iteration, leaves, values).run(accesses);
}

} // namespace parcc::effects
