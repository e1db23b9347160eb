#include "Simplifier.h"
#include "Markers.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// In instructions. Accessors and arithmetic on small structs fit.
constexpr unsigned mostSmallSize = 48, mostCallerSize = 50'000;

bool isSmall(const Function &function) {
  unsigned size = 0;
  for (const BasicBlock &block : function)
    if ((size += block.size()) > mostSmallSize)
      return false;
  return size != 0 && !function.hasFnAttribute(loopsAttribute);
}

/// Returns whether there was one.
bool inlineSmallCallees(Function &function) {
  std::vector<CallBase *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction);
        call && call->getCalledFunction() && isSmall(*call->getCalledFunction()))
      calls.push_back(call);
  return function.getInstructionCount() < mostCallerSize &&
         count_if(calls, [](CallBase *call) { return inlineCall(*call); }) != 0;
}

/// A status that is always "no error" then leaves no test behind. Returns whether there was one.
bool foldConstantResults(Function &function) {
  bool hasFolded = false;
  for (Instruction &instruction : instructions(function)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || call->use_empty() || !call->getType()->isIntegerTy())
      continue;
    SmallPtrSet<Value *, 2> results;
    for (const BasicBlock &block : *callee)
      if (const auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
        results.insert(exit->getReturnValue());
    if (results.size() == 1 && isa<ConstantInt>(*results.begin())) {
      instruction.replaceAllUsesWith(*results.begin());
      hasFolded = true;
    }
  }
  return hasFolded;
}

} // namespace

struct Simplifier::Passes {
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  FunctionPassManager basic, further;

  void run(FunctionPassManager &manager, Function &function) {
    manager.run(function, functions);
    functions.clear();
  }
};

Simplifier::Simplifier() : passes(std::make_unique<Passes>()) {
  Passes &own = *passes;
  own.functions.registerPass([] { return AAManager(); });
  own.builder.registerModuleAnalyses(own.modules);
  own.builder.registerFunctionAnalyses(own.functions);
  own.builder.crossRegisterProxies(own.loops, own.functions, own.components, own.modules);
  own.basic.addPass(SROAPass(SROAOptions::ModifyCFG));
  own.basic.addPass(InstSimplifyPass());
  own.basic.addPass(SimplifyCFGPass());
  own.further.addPass(EarlyCSEPass());
  own.further.addPass(JumpThreadingPass());
  own.further.addPass(SROAPass(SROAOptions::ModifyCFG));
  own.further.addPass(InstSimplifyPass());
  own.further.addPass(SimplifyCFGPass());
  own.further.addPass(LowerSwitchPass());
}

Simplifier::~Simplifier() = default;

void Simplifier::simplify(Function &function) {
  // A callee that is passed as an argument is known only after the first round.
  constexpr unsigned mostRounds = 2;
  passes->run(passes->basic, function);
  if (foldConstantResults(function))
    passes->run(passes->basic, function);
  for (unsigned round = 0; round < mostRounds && inlineSmallCallees(function); ++round)
    passes->run(passes->basic, function);
}

void Simplifier::refine(Function &function) {
  simplify(function);
  passes->run(passes->further, function);
}

DenseMap<const BasicBlock *, unsigned> Simplifier::tripsIn(const Function &function) {
  auto &own = const_cast<Function &>(function);
  DenseMap<const BasicBlock *, unsigned> trips;
  for (const Loop *loop : passes->functions.getResult<LoopAnalysis>(own).getLoopsInPreorder())
    if (const unsigned count =
            passes->functions.getResult<ScalarEvolutionAnalysis>(own).getSmallConstantTripCount(
                loop))
      trips[loop->getHeader()] = count;
  passes->functions.clear();
  return trips;
}

bool inlineCall(CallBase &call) {
  Function *callee = call.getCalledFunction(), *caller = call.getFunction();
  if (!callee || callee->isDeclaration() || callee == caller ||
      !isInlineViable(*callee).isSuccess())
    return false;
  InlineFunctionInfo info;
  if (!InlineFunction(call, info, false, nullptr, false).isSuccess())
    return false;
  if (callee->hasFnAttribute(loopsAttribute))
    for (Instruction &instruction : make_early_inc_range(instructions(caller)))
      if (isMarker(&instruction, loopMarker))
        instruction.eraseFromParent();
  return true;
}

} // namespace parcc::effects
