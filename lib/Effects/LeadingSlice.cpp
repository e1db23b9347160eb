#include "LeadingSlice.h"
#include "Footprint.h"
#include "Roles.h"

using namespace llvm;

namespace parcc::effects {
namespace {

constexpr std::uint64_t mostLocalBytes = 1 << 14;
/// As in <parcc/slices.h>.
constexpr std::size_t mostPartlyCarried = 16;

bool isNumberOrPointer(const Type *type) {
  return type->isPointerTy() || type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

bool fillsBytes(const Type *type) {
  return isNumberOrPointer(type) &&
         (!type->isIntegerTy() || is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

/// Whether the printer knows it, and every compiler gives it the same result.
bool isComputable(const Instruction &instruction) {
  if (const auto *maths = dyn_cast<FPMathOperator>(&instruction);
      maths && (maths->hasAllowReassoc() || maths->hasAllowReciprocal() ||
                maths->hasNoSignedZeros() || maths->hasApproxFunc()))
    return false;
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return isNumberOrPointer(call->getType()) &&
           is_contained({Intrinsic::fmuladd, Intrinsic::fabs, Intrinsic::abs},
                        call->getIntrinsicID());
  return isa<BranchInst>(instruction) ||
         (isNumberOrPointer(instruction.getType()) &&
          instruction.getOpcode() != Instruction::FRem &&
          isa<PHINode, GetElementPtrInst, BinaryOperator, UnaryOperator, CmpInst, SelectInst,
              CastInst, FreezeInst>(instruction));
}

const Value *addressOf(const Instruction &access) {
  const auto *fill = dyn_cast<MemSetInst>(&access);
  return fill ? fill->getDest() : getLoadStorePointerOperand(&access);
}

bool isPlain(const Instruction &access) {
  return !access.isVolatile() && !access.isAtomic() &&
         (isa<MemSetInst>(access) ||
          (isa<LoadInst, StoreInst>(access) && fillsBytes(getLoadStoreType(&access))));
}

class Slicer {
public:
  Slicer(const SliceGoal &goal, const Iteration &iteration, Symbolic &values,
         std::vector<const Instruction *> &callsInTheWay)
      : goal(goal), iteration(iteration), values(values), callsInTheWay(callsInTheWay) {
    made.function.reset(cloneFunction(const_cast<Function &>(iteration.function), copies));
    tests = cutDeadEnds(*made.function);
    for (const auto &[original, copy] : copies)
      if (copy)
        originals[copy] = original;
    made.tree.recalculate(*made.function);
    made.counter = copyOf(counterIn(iteration.function, iteration.body));
    made.windowOfRecurrences = goal.workArrays;
  }

  std::optional<Slice> run() {
    for (const Recurrence &each : goal.recurrences)
      made.recurrences.push_back({each.before ? copyOf(each.before) : nullptr, copyOf(each.after),
                                  each.variable, each.offset});
    if (goal.partlyCarried.size() > mostPartlyCarried)
      return std::nullopt;
    for (const auto &[number, each] : enumerate(goal.partlyCarried))
      addCarriedRanges(copyOf(each.before), copyOf(each.after), number, made);
    findWindows();
    findUnknown();
    for (const Recurrence &each : made.recurrences)
      made.values.insert(each.after);
    for (const auto &[window, own] : writers)
      if (!window.local)
        made.values.insert_range(own);
    if (goal.isInspector() && !(addGuards() && addFootprint()))
      return std::nullopt;
    if (!all_of(made.values, [&](const Value *each) { return isKnown(each); })) {
      blame(to_vector(made.values));
      return std::nullopt;
    }
    for (std::size_t done = 0; done < made.values.size(); ++done)
      follow(made.values[done]);
    return std::move(made);
  }

private:
  const SliceGoal &goal;
  const Iteration &iteration;
  Symbolic &values;
  std::vector<const Instruction *> &callsInTheWay;
  Slice made;
  ValueToValueMapTy copies;
  DenseMap<const Value *, const Value *> originals;
  DenseMap<const BasicBlock *, Condition> tests;
  /// With all other instructions that keep the slice from knowing what the window holds.
  std::map<Window, std::vector<const Value *>> writers;
  /// The instructions and blocks that the slice cannot run.
  DenseSet<const Value *> unknown;
  DenseMap<const Value *, std::optional<Spelling>> spellings;

  const Value *copyOf(const Value *value) const {
    return isa<Constant>(value) ? value : static_cast<const Value *>(copies.lookup(value));
  }

  void findWindows() {
    for (const auto &[original, number] : goal.state)
      if (const Value *access = copyOf(original)) {
        made.windows[access] = {nullptr, number};
        if (cast<Instruction>(access)->mayWriteToMemory())
          writers[{nullptr, number}].push_back(access);
      }
    for (const Instruction &instruction : made.function->getEntryBlock())
      if (const auto *local = dyn_cast<AllocaInst>(&instruction))
        addUses({local}, local);
  }

  void addUses(Window window, const Value *pointer) {
    for (const User *each : pointer->users()) {
      const auto *user = cast<Instruction>(each);
      const auto *copy = dyn_cast<MemTransferInst>(user);
      if (isa<GetElementPtrInst>(user)) {
        addUses(window, user);
      } else if (addressOf(*user) == pointer && count(user->operand_values(), pointer) == 1) {
        made.windows[user] = window;
        if (!isa<LoadInst>(user))
          writers[window].push_back(user);
      } else if (!user->isLifetimeStartOrEnd() && !(copy && copy->getRawDest() != pointer)) {
        writers[window].push_back(user);
        unknown.insert(user);
      }
    }
  }

  /// How the site computes a value that no iteration changes.
  const std::optional<Spelling> &spell(const Value *value) {
    const auto [known, isNew] = spellings.try_emplace(value);
    const Value *original = isa<Constant>(value) ? value : originals.lookup(value);
    if (!isNew || !isa_and_nonnull<Argument, LoadInst, GlobalVariable>(original) ||
        !isNumberOrPointer(value->getType()) || goal.carried.contains(original) ||
        made.isStart(value))
      return known->second;
    if (!value->getType()->isFloatingPointTy())
      return known->second = values.spell(values.of(original));
    const auto *parameter = dyn_cast<Argument>(original);
    const Input *input = parameter ? &iteration.body.inputs[parameter->getArgNo()] : nullptr;
    if (input && input->variable && !input->variable->address.empty())
      known->second = {spellPeek(input->variable->address, bitsOf(value), false)};
    return known->second;
  }

  /// What the loop may write can still be an index, as the runtime checks that it is left alone.
  /// That is not worth a try where the loop stores values of the same type.
  bool mayBeIndex(const LoadInst &load) const {
    if (iteration.isReadOnly(load))
      return true;
    const auto own = find_if(goal.inspected, [&](const Access *each) { return each->at == &load; });
    return own != goal.inspected.end() && !load.getType()->isFloatingPointTy() &&
           none_of(goal.inspected, [&](const Access *each) {
             return each->touch.isWrite && each->node == (*own)->node && isa<StoreInst>(each->at) &&
                    getLoadStoreType(each->at) == load.getType();
           });
  }

  bool isKnown(const Value *value) {
    if (made.isStart(value) || spell(value))
      return isNumberOrPointer(value->getType());
    if (const auto *step = dyn_cast<GEPOperator>(value); step && isa<Constant>(value))
      return isKnown(step->getPointerOperand());
    if (isa<Instruction, BasicBlock>(value))
      return !unknown.contains(value);
    return isa<ConstantInt, ConstantFP, ConstantPointerNull, UndefValue>(value) &&
           isNumberOrPointer(value->getType());
  }

  bool canRun(const Instruction &instruction) const {
    if (const auto *local = dyn_cast<AllocaInst>(&instruction))
      return local->isStaticAlloca() &&
             local->getAllocationSize(local->getDataLayout()).value() <= mostLocalBytes;
    if (made.windows.contains(&instruction))
      return isPlain(instruction);
    const Value *original = originals.lookup(&instruction);
    if (isa<LoadInst>(instruction))
      return isPlain(instruction) && !goal.carried.contains(original) &&
             mayBeIndex(*cast<LoadInst>(original));
    // Such a test is on the loop's data, as a rule, and making it would repeat the loop's work.
    if (isa<FCmpInst>(instruction) && goal.isInspector() && goal.recurrences.empty())
      return any_of(make_second_range(tests),
                    [&](Condition each) { return each.test == &instruction; });
    return isComputable(instruction);
  }

  /// What must be known for the slice to run an instruction, or to enter a block.
  std::vector<const Value *> needsOf(const Value *value) {
    if (const auto *block = dyn_cast<BasicBlock>(value)) {
      const SmallVector<const Instruction *> deciders = made.decidersOf(block);
      return {deciders.begin(), deciders.end()};
    }
    const auto *instruction = cast<Instruction>(value);
    const auto *call = dyn_cast<CallBase>(value);
    std::vector<const Value *> needs = {instruction->getParent()};
    for (const Value *operand : call ? call->args() : instruction->operands())
      if (!isa<BasicBlock>(operand))
        needs.push_back(operand);
    if (const auto *phi = dyn_cast<PHINode>(value))
      append_range(needs, phi->blocks());
    if (isa<LoadInst>(value) && made.windows.contains(value))
      append_range(needs, writers[made.windows.at(value)]);
    return needs;
  }

  void findUnknown() {
    DenseMap<const Value *, std::vector<const Value *>> dependents;
    for (const BasicBlock &block : *made.function) {
      for (const Value *need : needsOf(&block))
        dependents[need].push_back(&block);
      for (const Instruction &instruction : block) {
        if (made.isStart(&instruction) || spell(&instruction))
          continue;
        if (!canRun(instruction))
          unknown.insert(&instruction);
        for (const Value *need : needsOf(&instruction))
          if (isa<Instruction, BasicBlock>(need))
            dependents[need].push_back(&instruction);
          else if (!isKnown(need))
            unknown.insert(&instruction);
      }
    }
    for (std::vector<const Value *> pending(unknown.begin(), unknown.end()); !pending.empty();) {
      const Value *value = pending.back();
      pending.pop_back();
      for (const Value *dependent : dependents.lookup(value))
        if (unknown.insert(dependent).second)
          pending.push_back(dependent);
    }
  }

  /// Lists the calls that keep these values unknown.
  void blame(ArrayRef<const Value *> wanted) {
    SetVector<const Value *> causes(from_range, wanted);
    for (std::size_t done = 0; done < causes.size(); ++done) {
      const Value *value = causes[done];
      if (!unknown.contains(value))
        continue;
      if (isa<CallBase>(value) && originals.contains(value))
        callsInTheWay.push_back(cast<Instruction>(originals.at(value)));
      causes.insert_range(needsOf(value));
    }
  }

  /// Tasks run out of order, so none may stop or print.
  bool addGuards() {
    const SetVector<const BasicBlock *> returning = returningBlocks(iteration.function);
    bool areSeen = true;
    for (const auto &[at, effect] : iteration.summary->causes)
      if (effect != Effect::Allocates && returning.contains(at->getParent())) {
        callsInTheWay.push_back(at);
        areSeen = false;
      }
    erase_if(callsInTheWay, [](const Instruction *each) { return !isa<CallBase>(each); });
    made.guards = tests;
    for (const BasicBlock &block : *made.function)
      if (tests.contains(&block)) {
        made.values.insert(tests.at(&block).test);
        made.addBlock(&block);
      }
    return areSeen;
  }

  bool addFootprint() {
    const auto isKnownHere = [&](const Value *original) {
      return copyOf(original) && isKnown(copyOf(original));
    };
    const SliceView view{made, [&](const Value *original) { return copyOf(original); },
                         isKnownHere};
    const std::vector<const Access *> missed = addRanges(goal.inspected, iteration, values, view);
    for (const Access *access : missed)
      blame({copyOf(access->at->getParent()), copyOf(access->touch.address)});
    return missed.empty();
  }

  void follow(const Value *value) {
    if (made.isStart(value) || isa<ConstantData, AllocaInst>(value))
      return;
    if (const std::optional<Spelling> &input = spell(value))
      return made.addInput(value, value, *input);
    made.addSourcesOf(value);
    if (isa<LoadInst>(value) && made.windows.contains(value))
      made.values.insert_range(writers[made.windows.at(value)]);
  }
};

} // namespace

std::optional<Slice> sliceAhead(const SliceGoal &goal, const Iteration &iteration, Symbolic &values,
                                std::vector<const Instruction *> &callsInTheWay) {
  return Slicer(goal, iteration, values, callsInTheWay).run();
}

} // namespace parcc::effects
