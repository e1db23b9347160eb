#include "Checks.h"
#include "HostUses.h"
#include "Watch.h"
#include "Work.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <set>

namespace parcc {
using namespace lowering;
namespace {

/// A nest that is known to do less than this is not worth the code.
constexpr double leastCycles = 16;

/// The work if every loop whose length is not known has so many trips.
long double workAt(const Expr &work, std::int64_t trips) {
  if (work.is(Op::Add))
    return workAt(work[0], trips) + workAt(work[1], trips);
  if (work.is(Op::Mul))
    return workAt(work[0], trips) * workAt(work[1], trips);
  return work.is(Op::Constant) ? work.real() : static_cast<long double>(trips);
}

/// A test in integers, as converting the sizes takes a tenth as long as a loop of eight elements.
Expr isTiny(const Expr &work) {
  std::int64_t most = 0;
  for (std::int64_t trips = 1; trips <= leastWork && workAt(work, trips) < leastWork - 1;
       trips *= 2)
    most = trips;
  Expr longest;
  std::vector<Expr> seen;
  const std::function<void(const Expr &)> collect = [&](const Expr &part) {
    if (part.is(Op::Add) || part.is(Op::Mul))
      return collect(part[0]), collect(part[1]);
    if (part.is(Op::Constant) || llvm::is_contained(seen, part))
      return;
    const Expr trips = cast(Type::I64, seen.emplace_back(part)[0]);
    const Expr plain = trips.is(Op::Max) && trips[1].asInteger() == 0 ? trips[0] : trips;
    longest = longest ? max(longest, plain) : plain;
  };
  collect(work);
  if (most == 0 || !longest)
    return boolean(false);
  const auto cycles = static_cast<std::int64_t>(workAt(work, most));
  return unequal(call(Type::I32, "parcc_is_tiny", {longest, i64(most), i64(cycles)}),
                 constant(Type::I32, 0));
}

/// A `bool` that the loop assigns before it reads it may hold any byte. Only if that is 0 or 1 does
/// a comparison tell afterwards whether the loop has changed it.
Block loadPromoted(const Lowering &lowering, const PromotedScalar &promoted) {
  const Region &region = lowering.model.region;
  if (promoted.var->type != Type::Bool)
    return {Assign{promoted.var, load(promoted.var->type, promoted.address, promoted.access)}};
  const Expr byte = load(Type::U8, promoted.address);
  Block block;
  if (assignedVars(region.body).contains(promoted.var) && !isPrivateToFunction(region, promoted))
    block = lowering.demand(atMost(byte, constant(Type::U8, 1)),
                            "'" + promoted.var->name + "' has no value yet");
  block.push_back(Assign{promoted.var, cast(Type::Bool, byte)});
  return block;
}

Block loadPromoted(const Lowering &lowering, llvm::ArrayRef<PromotedScalar> scalars) {
  Block block;
  for (const PromotedScalar &promoted : scalars) {
    append(block, lowering.demand(promoted.guard ? promoted.guard : boolean(true),
                                  "the loop may not reach '" + promoted.var->name + "'"));
    append(block, usePromoted(lowering, promoted));
    append(block, loadPromoted(lowering, promoted));
    if (promoted.first)
      block.push_back(Assign{promoted.first, promoted.var});
  }
  return block;
}

/// Loads the promoted scalars, and goes on only if the sizes are sane and the nest is not tiny. A
/// tiny nest pays only for what its own test needs.
Block testSizes(const Lowering &lowering, const Expr &tiny) {
  Expr sane = boolean(true), othersSane = sane;
  for (const Assumption &magnitude : lowering.model.magnitudes) {
    const bool isNeeded = anyOf(
        magnitude.holds, [&](const Expr &part) { return part.var() && reads(tiny, part.var()); });
    if (Expr &all = isNeeded ? sane : othersSane; !contains(all, magnitude.holds))
      all = both(all, magnitude.holds);
  }
  const llvm::ArrayRef scalars = lowering.model.region.promotedScalars;
  const auto lastNeeded = llvm::find_if(llvm::reverse(scalars), [&](const PromotedScalar &each) {
    const auto isRead = [&](const Var &var) {
      return var && (reads(tiny, var) || reads(sane, var));
    };
    return isRead(each.var) || isRead(each.first);
  });
  const std::size_t needed = lastNeeded.base() - scalars.begin();
  constexpr const char *tooLarge = "a size or an offset is beyond 2^40";
  Block block = loadPromoted(lowering, scalars.take_front(needed));
  append(block, lowering.demand(sane, tooLarge));
  append(block, when(tiny, {Return{constant(Type::I32, 0)}}));
  append(block, loadPromoted(lowering, scalars.drop_front(needed)));
  append(block, lowering.demand(othersSane, tooLarge));
  return block;
}

/// Goes on only if the work may pay.
Block writeGate(const Lowering &lowering, const Expr &work) {
  // However small a nest is, it may be cheaper to run it where its data is.
  const Expr isOnHost = negation(gpuHoldsData(lowering));
  Block block =
      testSizes(lowering, lowering.alwaysRegroups ? boolean(false) : both(isTiny(work), isOnHost));
  block.push_back(Assign{lowering.work, work});
  Expr isTooSmall =
      unequal(call(Type::I32, "parcc_too_small", {lowering.work}), constant(Type::I32, 0));
  if (!lowering.nest.remark.regrouped.empty())
    isTooSmall =
        both(less(lowering.work, constant(Type::F64, lowering.alwaysRegroups ? 0 : leastWork)),
             isTooSmall);
  append(block, when(both(isTooSmall, isOnHost), {Return{constant(Type::I32, 0)}}));
  if (const std::string &tuner = lowering.nest.program.tunerVariable; !tuner.empty())
    append(block, when(both(negation(isInDataScope(lowering)),
                            unequal(call(Type::I32, "parcc_stays_original",
                                         {symbol(Type::Ptr, '&' + tuner), lowering.work}),
                                    constant(Type::I32, 0))),
                       {Return{constant(Type::I32, 0)}}));
  // Such a nest cannot decline for want of threads. Its better code pays sooner than chunks do.
  constexpr double advantage = 10;
  if (!lowering.nest.remark.regrouped.empty())
    append(block,
           when(both(isOnHost, unequal(call(Type::I32, "parcc_is_minor",
                                            {lowering.work * constant(Type::F64, advantage)}),
                                       constant(Type::I32, 0))),
                {Return{constant(Type::I32, 0)}}));
  return block;
}

/// The scalars travel in copies, so that the addresses of the user's variables never escape.
Function writeEntry(Lowering &lowering, const Expr &work, Invoke run) {
  const Region &region = lowering.model.region;
  Function entry{FunctionKind::Entry,
                 region.name,
                 "Returns 0, having changed nothing, if the original loop must run.",
                 {},
                 writeGate(lowering, work)};
  for (const Input &input : region.inputs)
    entry.parameters.push_back({input.var});
  Block results;
  std::vector<ScalarResult> scalars;
  for (const auto &[id, home] : lowering.homes) {
    const Array &scalar = lowering.model.arrays[id];
    const auto promoted = llvm::find_if(region.promotedScalars, [&](const PromotedScalar &each) {
      return each.var == scalar.source;
    });
    const bool isPromoted = promoted != region.promotedScalars.end();
    entry.body.push_back(Allocate{home, i64(sizeOf(scalar.source->type))});
    entry.body.push_back(setElement(
        home, i64(0), isPromoted ? Expr(scalar.source) : constant(scalar.source->type, 0)));
    if (!isPromoted || !scalar.isLiveOut)
      continue;
    scalars.push_back({*promoted, home, isPrivateToFunction(region, *promoted)});
    // Memory that the loop did not write may be read-only, or another thread's.
    append(results, usePromoted(lowering, *promoted));
    append(results,
           when(scalars.back().isPrivate ? boolean(true) : differs(elementOf(home), scalar.source),
                {Store{promoted->address, elementOf(home), promoted->access}}));
  }
  run.result = makeVar("ran", Type::I32);
  entry.body.push_back(run);
  append(entry.body, rewind(lowering, scalars, run.result));
  append(entry.body, when(unequal(run.result, constant(Type::I32, 0)), results));
  entry.body.push_back(Return{run.result});
  return entry;
}

/// For `--profile`, which plans the nest again for these sizes.
Block noteTrips(const Lowering &lowering) {
  Block block;
  std::set<std::string> places;
  for (const auto &[index, loop] : llvm::enumerate(lowering.model.loops))
    if (loop.source.place && !loop.statements.empty() &&
        places.insert(loop.source.place.str()).second)
      if (const Expr trips = tripsOf(lowering, index, 0); !trips.asInteger())
        block.push_back(
            Invoke{"parcc_note_trips",
                   {symbol(Type::Ptr, '&' + lowering.nest.program.nestVariable), lowering.work,
                    stringLiteral(lowering.settings.mapped(loop.source.place.str())), trips}});
  return block.empty() ? block : when(symbol(Type::Bool, "parcc_profiling"), block);
}

Backend backendOf(const Target &target) {
  const std::map<const Target *, Backend> backends = {{&cudaTarget(), runOnGpu},
                                                      {&mpiTarget(), runOnRanks}};
  return target.runsOnHost() ? runOnThreads : backends.at(&target);
}

/// The code of each plan, in turn, until one has run the nest.
Refusable<Block> runPlans(Lowering &lowering, llvm::ArrayRef<Plan> plans, const Block &checks,
                          Successor successor) {
  Block block = PARCC_TRY(backendOf(*plans.front().target)(lowering, plans.front(), checks));
  const Transforms ofFirst = lowering.nest.remark.transforms;
  for (const Plan &plan : plans.drop_front())
    append(block, PARCC_TRY(backendOf(*plan.target)(lowering, plan, {})));
  lowering.nest.remark.transforms = ofFirst;
  if (successor == Successor::Threads)
    block.push_back(Return{constant(Type::I32, 0)});
  else if (const Target &last = *plans.back().target; last.fallback())
    append(block, lowering.demand(boolean(false), std::string(last.name()) + " did not run it"));
  return block;
}

} // namespace

Refusable<Nest> lower(const Dependences &dependences, llvm::ArrayRef<Plan> plans,
                      const AliasChecks &checks, const Settings &settings, Successor successor) {
  const Model &model = dependences.model;
  Lowering lowering(dependences, plans.front(), checks, settings);
  const auto all = llvm::seq<StatementId>(model.statements.size());
  const Expr work = workOf(lowering, {all.begin(), all.end()}, 0);
  if (work.is(Op::Constant) && work.real() < leastCycles)
    return Refusal{Reason::Unprofitable, model.region.place,
                   "the loop does too little work to share"};
  for (const SharedBase *pair : checks.inPlace)
    for (const ArrayId array : {pair->read, pair->written})
      lowering.inPlace.insert(model.arrays[array].pointer);
  Block checking = withReadsFetched(lowering, writeChecks(lowering, checks, plans));
  if (successor == Successor::Threads && model.measurement)
    checking.insert(checking.begin(), If{equal(call(Type::I32,
                                                    lowering.settings.target == TargetKind::Mpi
                                                        ? "parcc_ranks_may_pay"
                                                        : "parcc_pays_to_measure",
                                                    {lowering.work}),
                                               constant(Type::I32, 0)),
                                         {Return{constant(Type::I32, 0)}}});
  if (plans.front().target->runsOnHost())
    append(checking, useArraysOnHost(lowering));
  append(checking, noteTrips(lowering));
  append(checking, watchWrites(model));
  const Block body = PARCC_TRY(runPlans(lowering, plans, checking, successor));
  const Invoke run = lowering.outline(FunctionKind::Host, "run",
                                      "Checks what could not be proved, and runs the nest.", body);
  lowering.nest.program.functions.push_back(writeEntry(lowering, work, run));
  lowering.nest.remark.runsElsewhere = !plans.front().target->runsOnHost();
  return lowering.nest;
}

Program lowerFootprint(const Model &model, AliasChecks checks, const Settings &settings) {
  const Dependences none{model, {}};
  const Plan serial{
      &threadsTarget(), model, {}, 0, std::vector<StatementCost>(model.statements.size())};
  // Arrays may overlap one another, but not the scalars from which their bounds come.
  std::erase_if(checks.pairs, [&](const auto &pair) {
    return checks.areas[pair.first].array && checks.areas[pair.second].array;
  });
  Lowering lowering(none, serial, checks, settings);
  const Stmt leave = Return{constant(Type::I32, 0)};
  Block body = when(negation(gpuHoldsData(lowering)), {leave});
  append(body, testSizes(lowering, boolean(false)));
  append(body, withReadsFetched(lowering, writeChecks(lowering, checks, {})));
  append(body, useArraysOnHost(lowering));
  body.push_back(leave);
  // A failed check is no fallback for a profile to count.
  body =
      rewriteStmts(body, [&](const Stmt &stmt) { return Block{stmt.is<Return>() ? leave : stmt}; });
  Function entry{FunctionKind::Entry,
                 model.region.name,
                 "Fetches from the GPU what the original loop may touch, and returns 0.",
                 {},
                 body};
  for (const Input &input : model.region.inputs)
    entry.parameters.push_back({input.var});
  lowering.nest.program.functions.push_back(entry);
  return lowering.nest.program;
}

} // namespace parcc
