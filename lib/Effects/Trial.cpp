#include "Trial.h"
#include "llvm/IR/ConstantFold.h"
#include <random>

using namespace llvm;

namespace parcc::effects {
namespace {

/// In instructions and bytes.
constexpr std::int64_t stepsOfOneTrial = 2'000'000, stepsOfAll = 20'000'000;
constexpr unsigned mostTrials = 4000;
/// Below three, a loop may pass only because its first element is also its last.
constexpr std::array<std::uint64_t, 12> sizes = {3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32};

class Trial {
public:
  Trial(const Slice &slice, ArrayRef<std::uint64_t> inputs) : slice(slice) {
    for (const auto &[value, input] : slice.inputOf)
      known[value] = APInt(64, inputs[input]).trunc(bitsOf(value));
  }

  std::int64_t steps = 0;

  bool passes() {
    const BasicBlock *from = nullptr;
    for (const BasicBlock *block = slice.firstFrom(&slice.function->getEntryBlock()); block;) {
      if (steps > stepsOfOneTrial)
        return true;
      run(*block, from);
      if (!all_of(slice.touches.lookup(block), [&](const Range &range) { return touch(range); }))
        return false;
      const Instruction *exit = block->getTerminator();
      const bool holds =
          slice.values.contains(exit) && of(cast<BranchInst>(exit)->getCondition()) != 0;
      from = std::exchange(block, slice.after(*block, holds ? 0 : 1));
    }
    return readsOwnWrite || all_of(make_second_range(slice.touches), [](ArrayRef<Range> ranges) {
             return all_of(ranges, std::mem_fn(&Range::isWrite));
           });
  }

private:
  const Slice &slice;
  DenseMap<const Value *, APInt> known;
  DenseMap<std::uint64_t, bool> isWritten; ///< by the addresses that have been touched
  bool readsOwnWrite = false;

  APInt of(const Value *value) const {
    if (const auto found = known.find(value); found != known.end())
      return found->second;
    return isa<ConstantInt>(value)   ? cast<ConstantInt>(value)->getValue()
           : isa<GEPOperator>(value) ? compute(cast<Operator>(*value))
                                     : APInt(bitsOf(value), 0);
  }

  void run(const BasicBlock &block, const BasicBlock *from) {
    SmallVector<std::pair<const Value *, APInt>> chosen;
    for (const PHINode &phi : block.phis())
      if (slice.values.contains(&phi))
        chosen.emplace_back(&phi, of(phi.getIncomingValueForBlock(from)));
    for (const auto &[phi, value] : chosen)
      known[phi] = value;
    for (const Instruction &instruction : block) {
      ++steps;
      if (isa<PHINode, LoadInst, BranchInst>(instruction) || !slice.values.contains(&instruction))
        continue;
      const APInt result = compute(cast<Operator>(instruction));
      known[&instruction] = result;
    }
  }

  APInt compute(const Operator &operation) const {
    APInt first = of(operation.getOperand(0));
    if (const auto *step = dyn_cast<GEPOperator>(&operation)) {
      step->accumulateConstantOffset(
          slice.function->getDataLayout(), first,
          [&](Value &index, APInt &value) { return value = of(&index), true; });
      return first;
    }
    if (operation.getNumOperands() == 1)
      return isa<SExtInst>(operation) ? first.sext(bitsOf(&operation))
                                      : first.zextOrTrunc(bitsOf(&operation));
    if (isa<SelectInst>(operation))
      return of(operation.getOperand(first != 0 ? 1 : 2));
    const APInt second = of(operation.getOperand(1));
    if (const auto *test = dyn_cast<ICmpInst>(&operation))
      return {1, ICmpInst::compare(first, second, test->getPredicate())};
    LLVMContext &context = operation.getContext();
    const auto *result = dyn_cast_or_null<ConstantInt>(
        ConstantFoldBinaryInstruction(operation.getOpcode(), ConstantInt::get(context, first),
                                      ConstantInt::get(context, second)));
    return result ? result->getValue() : APInt(bitsOf(&operation), 0);
  }

  bool touch(const Range &range) {
    const std::uint64_t start = of(range.address).getZExtValue() + range.low;
    const std::uint64_t bytes =
        range.bytes ? of(range.bytes).getLimitedValue(stepsOfOneTrial) : range.high - range.low;
    steps += std::int64_t(bytes);
    for (std::uint64_t offset = 0; offset < bytes; ++offset) {
      // The map keeps the highest keys for itself.
      const bool wasWritten =
          isWritten.try_emplace((start + offset) & INT64_MAX, range.isWrite).first->second;
      if (range.isWrite && !wasWritten)
        return false;
      readsOwnWrite |= wasWritten && !range.isWrite;
    }
    return true;
  }
};

} // namespace

bool mayPassInspection(const Slice &slice,
                       function_ref<std::uint64_t(const Value *, std::uint64_t)> placeOf) {
  std::minstd_rand random; // NOLINT(bugprone-random-generator-seed, cert-*): builds must repeat
  std::set<std::vector<std::uint64_t>> tried;
  std::int64_t steps = 0;
  for (unsigned count = 0; count < mostTrials && steps < stepsOfAll; ++count) {
    std::vector<std::uint64_t> inputs;
    for (const Value *input : slice.originals) {
      const std::uint64_t size = sizes.at(random() % sizes.size());
      inputs.push_back(input->getType()->isPointerTy() ? placeOf(input, size)
                       : bitsOf(input) <= 8            ? size % 2
                                                       : size);
    }
    if (!tried.insert(inputs).second)
      continue;
    Trial trial(slice, inputs);
    if (trial.passes())
      return true;
    steps += trial.steps;
  }
  return steps >= stepsOfAll;
}

} // namespace parcc::effects
