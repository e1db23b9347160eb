#include "IndexFlow.h"
#include "Cursors.h"
#include "Roles.h"
#include "WorkArrays.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// The values that one is computed from, itself and the addresses of loads included.
SetVector<const Value *> ancestorsOf(const Value *value,
                                     function_ref<bool(const Instruction &)> isFollowed = nullptr) {
  SetVector<const Value *> ancestors;
  ancestors.insert(value);
  for (std::size_t done = 0; done < ancestors.size(); ++done)
    if (const auto *instruction = dyn_cast<Instruction>(ancestors[done]);
        instruction && (!isFollowed || isFollowed(*instruction)))
      ancestors.insert_range(instruction->operand_values());
  return ancestors;
}

/// An array of the iteration's own may hold anything.
bool mayFollowCounter(const SetVector<const Value *> &ancestors, const Value *counter) {
  return ancestors.contains(counter) || any_of(ancestors, IsaPred<AllocaInst>);
}

/// Not just as in `rows[i % 2]`.
bool movesOn(const Value *address, const Iteration &iteration) {
  constexpr unsigned fewRows = 16;
  const SetVector<const Value *> ancestors = ancestorsOf(address, [](const Instruction &step) {
    const auto *limit =
        is_contained({Instruction::SRem, Instruction::URem, Instruction::And}, step.getOpcode())
            ? dyn_cast<ConstantInt>(step.getOperand(1))
            : nullptr;
    return !limit || limit->getValue().uge(fewRows);
  });
  return mayFollowCounter(ancestors, counterIn(iteration.function, iteration.body));
}

/// As in `out[count++]`, and not as in `rows[current][j]` or after a swap of two pointers.
bool isPacked(const Value *address, Symbolic &values) {
  constexpr std::int64_t mostStride = 8192;
  const Polynomial start = values.of(address);
  return all_of(start.symbols(), [&](Symbol each) {
    const Value *value = values.valueOf(each);
    if (values.kindOf(each) != Symbolic::Kind::Variant || !value)
      return true;
    if (!value->getType()->isPointerTy())
      return std::abs(start.factorOf(each).asConstant().value_or(mostStride)) < mostStride;
    // A pointer that is moved on is passed on as an offset from itself.
    return any_of(value->users(), [](const User *user) {
      return isa<GEPOperator>(user) && any_of(user->users(), [](const User *next) {
               return isa<PHINode>(next) || isMarker(next, outMarker);
             });
    });
  });
}

} // namespace

bool mayBeState(const Root &root, const Iteration &iteration, Symbolic &values) {
  std::vector<const Instruction *> accesses;
  bool isFixed = true;
  const Value *counter = counterIn(iteration.function, iteration.body);
  for (const Access &access : iteration.accesses)
    if (isThroughRoots(access, root, iteration.body)) {
      accesses.push_back(access.at);
      isFixed = isFixed && !mayFollowCounter(ancestorsOf(access.touch.address), counter);
    }
  return isFixed || findStep(accesses, values);
}

bool isWorthSlicing(const SliceGoal &goal, const Iteration &iteration, Symbolic &values) {
  const auto isState = [&](const Value *value) {
    return goal.carried.contains(value) || goal.state.contains(value);
  };
  const auto isIndex = [&](const Value *value) {
    const auto *load = dyn_cast<LoadInst>(value);
    return isState(value) || isa<CallBase>(value) ||
           (load && !values.isInvariant(values.of(load->getPointerOperand())));
  };
  bool hasIndex = goal.inspected.empty() || !goal.partlyCarried.empty();
  for (const Access *access : goal.inspected) {
    const Value *address = access->touch.address;
    if (!address)
      return false;
    const SetVector<const Value *> ancestors = ancestorsOf(address);
    hasIndex |= any_of(ancestors, isIndex);
    if (access->touch.isWrite && !movesOn(address, iteration) &&
        !(any_of(ancestors, isState) && isPacked(address, values)))
      return false;
  }
  return hasIndex;
}

} // namespace parcc::effects
