#include "Estimate.h"
#include "Bodies.h"
#include "parcc/Support/Machine.h"

using namespace llvm;

namespace parcc::effects {
namespace {

constexpr OperationCosts costs = typicalMachine.operations;
constexpr double mostCycles = 1e12, fewTrips = 3;

} // namespace

Estimate Estimator::ofCall(const CallBase &call, const Calls &calls) {
  Estimate most;
  const Targets targets = calls.targetsOf(call);
  for (const Function *callee : targets.functions) {
    Estimate each{costs.arithmetic};
    if (!callee->isDeclaration()) {
      // A call that comes back to this function finds the guess.
      if (callees.try_emplace(callee, Estimate{costs.unknownCall, true}).second) {
        const Estimate whole = of(*callee, calls);
        callees[callee] = whole;
      }
      each = callees.at(callee);
    } else if (const auto *bulk = dyn_cast<MemIntrinsic>(&call)) {
      each = {costs.libraryCall, !isa<Constant>(bulk->getLength())};
    } else if (!callee->isIntrinsic() && !isMarkerName(callee->getName())) {
      const Behaviour behaviour = behaviourOf(call, callee);
      const bool prints = is_contained(behaviour.effects, Effect::Prints) ||
                          is_contained(behaviour.effects, Effect::Streams);
      each = {prints ? 0 : costs.libraryCall, !isKnown(*callee) || callbackOf(call).has_value()};
    }
    most = {std::max(most.cycles, each.cycles), most.isGuess || each.isGuess,
            std::max(most.leastCycles, each.leastCycles)};
  }
  return targets.isOpen ? Estimate{std::max(most.cycles, costs.unknownCall), true} : most;
}

Estimate Estimator::of(const Function &function, const Calls &calls,
                       function_ref<bool(const Instruction &)> counts) {
  const DenseMap<const BasicBlock *, unsigned> trips = simplifier.tripsIn(function);
  const DominatorTree tree(const_cast<Function &>(function));
  const LoopInfo loops(tree);
  Estimate whole;
  for (const BasicBlock *block : returningBlocks(function)) {
    double cycles = 0, least = 0;
    for (const Instruction &instruction : *block) {
      if (counts && !counts(instruction))
        continue;
      const auto *call = dyn_cast<CallBase>(&instruction);
      const bool divides =
          instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv;
      const Estimate own = call ? ofCall(*call, calls)
                                : Estimate{divides ? costs.integerDivision : costs.arithmetic};
      cycles += own.cycles;
      least += own.leastCycles;
      whole.isGuess |= own.isGuess;
    }
    for (const Loop *loop = loops.getLoopFor(block); loop; loop = loop->getParentLoop()) {
      const unsigned known = trips.lookup(loop->getHeader());
      cycles *= known ? std::max(known - 1, 1U) : usualTrips;
      least *= known ? std::max(known - 1, 1U) : fewTrips;
      whole.isGuess |= !known;
    }
    whole.cycles = std::min(whole.cycles + cycles, mostCycles);
    whole.leastCycles = std::min(whole.leastCycles + least, mostCycles);
  }
  return whole;
}

} // namespace parcc::effects
