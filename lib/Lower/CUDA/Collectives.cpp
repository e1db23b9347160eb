#include "Collectives.h"

namespace parcc::lowering {

Block mergeWarp(const Partials &partials) {
  Block block, round;
  const Var apart = define(block, "apart", constant(Type::I32, warpSize / 2));
  std::unordered_map<Var, Var> others;
  for (const Var &var : partials.merged())
    round.push_back(Invoke{"parcc_shuffle_down",
                           {var, apart},
                           others[var] = makeVar(var->name + "_other", var->type)});
  append(round, partials.merge([&](const Var &var) { return Expr(others[var]); }));
  round.push_back(Assign{apart, apart / constant(Type::I32, 2)});
  block.push_back(repeatWhile(less(constant(Type::I32, 0), apart), round));
  return block;
}

Block mergeBlock(const Partials &partials, std::int64_t threads) {
  Block block = mergeWarp(partials), stores;
  if (threads == warpSize)
    return block;
  const Expr thread = builtIn("threadIdx");
  std::unordered_map<Var, Var> ofWarps;
  for (const Var &var : partials.merged()) {
    ofWarps[var] = allocate(block, var->name + "_of_warp", var->type, threads / warpSize, true);
    stores.push_back(setElement(ofWarps[var], thread / i64(warpSize), var));
  }
  append(block, when(equal(thread % i64(warpSize), i64(0)), stores));
  block.push_back(syncThreads());
  append(block, when(equal(thread, i64(0)),
                     {repeat("warp", i64(1), i64(threads / warpSize), [&](const Var &warp) {
                       return partials.merge(
                           [&](const Var &var) { return elementOf(ofWarps[var], warp); });
                     })}));
  return block;
}

/// One thread scans each run of values, and one the totals of the runs. The padding
/// keeps the runs in different banks.
BlockScan scanBlock(const Partials &partials, const Var &var, std::int64_t threads,
                    Block &declarations, Block &code) {
  constexpr std::int64_t run = 16;
  const std::int64_t runs = threads / run;
  const Var values =
      allocate(declarations, var->name + "_values", var->type, runs * (run + 1), true);
  const Var totals = allocate(declarations, var->name + "_totals", var->type, runs + 1, true);
  const Expr thread = builtIn("threadIdx"), own = thread + thread / i64(run);
  // Replaces values by the fold of those before them, and returns the fold of all.
  const auto scanInPlace = [&](Block &block, const Var &array, const Expr &first,
                               std::int64_t count) {
    const Var running = define(block, "running", partials.startOf(var, boolean(false)));
    block.push_back(repeat("step", first, first + i64(count), [&](const Var &index) {
      Block each;
      const Var next = define(each, "next", partials.fold(var, running, elementOf(array, index)));
      append(each, {setElement(array, index, running), Assign{running, next}});
      return each;
    }));
    return running;
  };
  Block ofRun, ofRuns;
  ofRun.push_back(
      setElement(totals, thread, scanInPlace(ofRun, values, thread * i64(run + 1), run)));
  ofRuns.push_back(setElement(totals, i64(runs), scanInPlace(ofRuns, totals, i64(0), runs)));
  append(code, {setElement(values, own, var), syncThreads(), If{less(thread, i64(runs)), ofRun},
                syncThreads(), If{equal(thread, i64(0)), ofRuns}, syncThreads()});
  const Expr before =
      define(code, var->name + "_before",
             partials.fold(var, elementOf(totals, thread / i64(run)), elementOf(values, own)));
  return {before, define(code, var->name + "_total", elementOf(totals, i64(runs)))};
}

} // namespace parcc::lowering
