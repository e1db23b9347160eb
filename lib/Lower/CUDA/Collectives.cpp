#include "Collectives.h"

namespace parcc::lowering {
namespace {

Expr widthOf(std::int64_t lanes) { return constant(Type::I32, std::min(lanes, warpSize)); }

/// Leaves the merge in the first lane of each warp, or of each part of one.
Block mergeDown(std::int64_t lanes, const std::vector<Var> &vars, Merge merge) {
  Block block, round;
  const Var apart = define(block, "apart", widthOf(lanes) / constant(Type::I32, 2));
  std::vector<Var> others;
  for (const Var &var : vars)
    round.push_back(Invoke{"parcc_shuffle_down",
                           {var, apart, widthOf(lanes)},
                           others.emplace_back(makeVar(var->name + "_other", var->type))});
  append(round, merge(others));
  round.push_back(Assign{apart, apart / constant(Type::I32, 2)});
  block.push_back(repeatWhile(less(constant(Type::I32, 0), apart), round));
  return block;
}

/// Gives every thread the merge of what the first lanes of the warps hold.
Block mergeFirstLanes(std::int64_t threads, const std::vector<Var> &vars, Merge merge) {
  Block block, stores, firsts, next;
  const Expr thread = builtIn("threadIdx");
  const Var warp = makeVar("warp", Type::I64);
  std::vector<Var> others;
  for (const Var &var : vars) {
    const Var ofWarps =
        allocate(block, var->name + "_of_warp", var->type, threads / warpSize, true);
    stores.push_back(setElement(ofWarps, thread / i64(warpSize), var));
    firsts.push_back(Assign{var, elementOf(ofWarps)});
    others.push_back(define(next, var->name + "_other", elementOf(ofWarps, warp)));
  }
  append(next, merge(others));
  append(block, {If{equal(thread % i64(warpSize), i64(0)), stores}, syncThreads()});
  append(block, firsts);
  append(block, {For{warp, i64(1), i64(threads / warpSize), 1, next}, syncThreads()});
  return block;
}

} // namespace

Stmt syncLanes(std::int64_t lanes) {
  if (lanes < warpSize)
    return Invoke{"parcc_sync_lanes", {widthOf(lanes)}};
  return lanes > warpSize ? syncThreads() : Invoke{"__syncwarp", {}};
}

Block acrossLanes(std::int64_t lanes, const std::vector<Var> &vars, Merge merge) {
  Block block = mergeDown(lanes, vars, merge);
  if (lanes > warpSize)
    append(block, mergeFirstLanes(lanes, vars, merge));
  else
    block.push_back(Invoke{"parcc_shuffle_first", {vars.front(), widthOf(lanes)}, vars.front()});
  return block;
}

Block mergeBlock(const Partials &partials, std::int64_t threads) {
  const std::vector<Var> &vars = partials.merged();
  const auto merge = [&](const std::vector<Var> &others) {
    return partials.merge(
        [&](const Var &var) { return Expr(others[std::ranges::find(vars, var) - vars.begin()]); });
  };
  Block block = mergeDown(threads, vars, merge);
  if (threads > warpSize)
    append(block, mergeFirstLanes(threads, vars, merge));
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
