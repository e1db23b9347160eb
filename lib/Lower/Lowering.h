#pragma once
#include "parcc/IR/Build.h"
#include "parcc/Lower/Lower.h"

namespace parcc::lowering {
using namespace ir;

/// The program so far, and what its functions share.
struct Lowering {
  Lowering(const Dependences &dependences, const Plan &plan, const AliasChecks &aliasing,
           const Settings &settings);

  /// Adds a function whose parameters are the variables that its body needs, and returns a call of
  /// it. Each argument is the variable itself, unless `arguments` has another value for it.
  Invoke outline(FunctionKind kind, const std::string &role, const std::string &comment, Block body,
                 Substitution arguments = {});
  /// The same for a function that the runtime calls, with `first` as its first argument.
  Invoke outlineForRuntime(FunctionKind kind, const std::string &role, const std::string &comment,
                           const Var &first, Block body, Substitution arguments = {});
  /// Counts a fallback and leaves the function, unless the condition holds.
  Block demand(const Expr &condition, const std::string &failure) const;
  /// Whether the runtime runs generated code for so many cycles of work, as it does when forced.
  static Expr paysFor(const Expr &cycles);
  /// One element that holds the scalar between phases. The entry allocates it.
  Var homeOf(ArrayId scalar);
  void note(const Transform &transform) { nest.remark.transforms.push_back(transform); }
  void noteRegrouped(const std::string &accumulator);

  const Dependences &dependences;
  const Model &model;
  const AliasChecks &aliasing;
  const std::vector<StatementCost> &costs;
  const Settings &settings;
  Symbols symbols;
  Nest nest;
  std::map<ArrayId, Var> homes;
  /// The pointers that may equal another, though not on a GPU.
  VarSet inPlace;
  /// The cycles of the whole nest, as an `F64`.
  Var work = makeVar("work", Type::F64);
  /// A sum is regrouped however small the work is, so the original loop is never the same.
  bool alwaysRegroups = false;
  /// An innermost loop is faster than the original, even on one thread.
  bool hasFasterLoop = false;
  /// The most trips of any loop that sums in lanes.
  Expr laneTrips = i64(0);
  /// After a run on a device, it keeps the measured spans for the next.
  Block remembering;

private:
  std::map<std::string, unsigned> roles;
};

/// Steps through the plan's own loops, around the code of each phase. `readFlag` sets a variable to
/// a `Bool` scalar that the last phase may have written.
Block lowerSteps(Lowering &lowering, const Steps &steps,
                 llvm::function_ref<Block(const Step &)> lowerPhase,
                 llvm::function_ref<Block(const Var &, ArrayId)> readFlag);

/// As in "the loop at line 12".
std::string describe(const Model &model, const Phase &phase);

/// Writes the plans of one target. Its code runs the `checks` before the nest, and then returns
/// whether the nest has run. If the target has a fallback, the code may instead go on to that.
using Backend = Refusable<Block> (*)(Lowering &lowering, const Plan &plan, const Block &checks);
Refusable<Block> runOnThreads(Lowering &lowering, const Plan &plan, const Block &checks);
Refusable<Block> runOnGpu(Lowering &lowering, const Plan &plan, const Block &checks);
Refusable<Block> runOnRanks(Lowering &lowering, const Plan &plan, const Block &checks);

} // namespace parcc::lowering
