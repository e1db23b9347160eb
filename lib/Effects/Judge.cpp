// Works on a copy of the body. A callee stays a summary unless it is in the way. It is then
// inlined, which shows its accesses one by one, and the tests under which its effects stand.
#include "Judge.h"
#include "Dependences.h"
#include "Hoisting.h"
#include "RangeTest.h"
#include "Stops.h"
#include "Unknowns.h"
#include "Words.h"

using namespace llvm;

namespace parcc::effects {
namespace {

constexpr unsigned mostRounds = 24, mostInstructions = 40'000, mostSlicedInstructions = 6000,
                   mostSurveyedInstructions = 4000;

ScratchFunction copyOf(Function &function) {
  ValueToValueMapTy copies;
  return ScratchFunction(cloneFunction(function, copies));
}

Refusal changingBound() { return {Reason::ControlFlow, {}, "its bound may change while it runs"}; }

Refusal pastLimit() {
  return {Reason::Limit, {}, "following the program's pointers takes more than its limit of steps"};
}

class Judge {
public:
  Judge(const Body &body, const Context &context, Callers callers)
      : body(body), context(context), callers(callers), function(copyOf(*body.function)) {}

  bool leansOnOutside = false; ///< a refusal came from what unseen callers may pass

  /// After `run` has given this refusal.
  Refusable<Forall> sliceOrExplain(const Refusal &refusal) {
    if (std::optional<Forall> sliced = runWithSlice())
      return std::move(*sliced);
    return withOthers(refusal);
  }

  /// After a refusal for a dependence, tries again with a slice that runs ahead of the loop.
  std::optional<Forall> runWithSlice() {
    if (!isDependent || body.mark.isVouchedFor || body.mark.isSearch ||
        function->getInstructionCount() > mostSlicedInstructions)
      return std::nullopt;
    carrying = Carrying::Precomputed;
    Refusable<Forall> result = run();
    if (!result && mayBePartlyCarried) {
      carrying = Carrying::Inspected;
      result = run();
    }
    return result ? std::optional(*result) : std::nullopt;
  }

  /// Adds to the refusal, which `run` gave, all else that is in the way.
  Refusal withOthers(Refusal first) {
    if (body.mark.isVouchedFor || !iteration)
      return first;
    carrying = Carrying::Refused;
    if (iteration->summary->has(Effect::Unknown)) {
      obstacles = &first;
      const Refusable<Forall> rest = run();
      if (rest || runWithSlice())
        return first;
      first.add(rest.refusal());
      if (!iteration)
        return first;
    }
    const Refusable<Roles> roles = findRoles(*function, body, context.floatMode, Carrying::Listed);
    std::vector<Refusal> found = roles ? roles->listed : std::vector{roles.refusal()};
    if (roles && !body.mark.isSearch && !iteration->findOpenCall()) {
      dependences.emplace(*iteration, context).setCarried(roles->carried);
      append_range(found, dependences->listConflicts(*roles));
    }
    for (const Refusal &each : found)
      first.add(each);
    return first;
  }

  bool seesOutside() const {
    return iteration && any_of(iteration->accesses, [&](const Access &access) {
             return access.touch.isWrite && iteration->mayBe(access.node, flag::external);
           });
  }

  Refusable<Forall> run() {
    for (unsigned round = 0;; ++round) {
      context.simplifier.refine(*function);
      if (!context.facts)
        return body.mark.isVouchedFor ? finish() : pastLimit();
      dependences.reset();
      if (!(iteration = Iteration::analyse(body, *function, *context.facts, callers)))
        return body.mark.isVouchedFor ? finish() : pastLimit();
      dependences.emplace(*iteration, context);
      mayChange = round < mostRounds;
      if (PARCC_TRY(removeObstacle()))
        continue;
      stopsInTheWay = false;
      Refusable<Forall> result = finish();
      leansOnOutside |= dependences->leansOnOutside;
      if (result || !(inlineAll(dependences->callsInTheWay) || (stopsInTheWay && removeStops())))
        return result;
    }
  }

private:
  Body body; ///< with an input for each global that is treated as a variable
  const Context &context;
  Callers callers;
  ScratchFunction function;
  std::unique_ptr<Iteration> iteration;
  std::optional<Dependences> dependences;
  std::vector<Check> hoisted; ///< the tests that have been taken out of the function
  std::set<unsigned> tried;   ///< the inputs that have been copied, or could not be
  std::set<const GlobalVariable *> triedGlobals;
  std::map<std::string, unsigned> globals; ///< by their symbols
  bool mayChange = true;
  bool stopsInTheWay = false; ///< the refusal is for the sake of an exit, a throw or a search
  bool isDependent = false, mayBePartlyCarried = false;
  Carrying carrying = Carrying::Refused; ///< any other allows a slice
  Refusal *obstacles = nullptr; ///< if set, unknown effects are added to it and passed over

  Symbolic &values() { return dependences->values(); }

  bool switchOff(const Instruction &instruction) {
    return mayChange && hoistFlag(instruction, *iteration, values(), hoisted);
  }

  /// Returns whether it has changed the function.
  Refusable<bool> removeObstacle() {
    if (!body.mark.isVouchedFor && PARCC_TRY(removeUnknownEffects()))
      return true;
    std::vector<const Access *> inCallees;
    for (const Access &access : iteration->accesses)
      if (access.callee && iteration->findWriteTo(access.node) &&
          (!body.mark.isVouchedFor || isVariable(access.node)))
        inCallees.push_back(&access);
    if (inlineAll(to_vector(map_range(inCallees, std::mem_fn(&Access::at)))) || copyVariables())
      return true;
    SetVector<GlobalVariable *> assigned;
    for (const Access &access : iteration->accesses)
      if (const auto *global = dyn_cast_or_null<GlobalVariable>(access.touch.address);
          global && access.touch.isWrite && !body.mark.isVouchedFor) {
        if (switchOff(*access.at))
          return true;
        assigned.insert(const_cast<GlobalVariable *>(global));
      }
    return any_of(assigned, [&](GlobalVariable *global) { return copyGlobal(*global); });
  }

  /// A scalar that only the loop's own text names can be shadowed there.
  bool copyGlobal(GlobalVariable &global) {
    const std::string symbol = context.symbolOf(global);
    if (!mayChange || symbol.empty() || !global.getValueType()->isSingleValueType() ||
        context.namersOf(global) != Namers::None || !all_of(global.users(), IsaPred<Instruction>) ||
        !triedGlobals.insert(&global).second)
      return false;
    body.inputs.push_back({.variable = VariableMark{numberOf(symbol), sourceName(global), "",
                                                    "PARCC_AT(@" + symbol + "@)"},
                           .type = global.getValueType(),
                           .global = &global});
    if (tryCopy(body.inputs.size() - 1))
      return true;
    body.inputs.pop_back();
    return false;
  }

  unsigned numberOf(const std::string &symbol) {
    return firstGlobalNumber + globals.insert({symbol, globals.size()}).first->second;
  }

  bool isVariable(NodeId node) const {
    return any_of(function->args(), [&](const Argument &parameter) {
      return !body.inputs[parameter.getArgNo()].isByValue &&
             iteration->summary->cellOf(&parameter).node == node;
    });
  }

  Refusable<bool> removeUnknownEffects() {
    const Summary &summary = *iteration->summary;
    std::vector<const Instruction *> calls;
    for (const auto &[at, effect] : summary.causes)
      if (effect == Effect::Unknown) {
        if (switchOff(*at))
          return true;
        calls.push_back(at);
      }
    // One that is in the body's own code by now will stay.
    const auto stays = [&](const Instruction *at) {
      return none_of(summary.sites, [&](const CallSite &site) { return site.call == at; }) ||
             context.calls.targetsOf(*cast<CallBase>(at)).isOpen;
    };
    const auto explain = [&](const Instruction *at) {
      const Instruction *origin = stays(at) ? at : nullptr;
      for (const CallSite &site : summary.sites)
        if (site.call == at && !origin)
          origin = context.facts->summaries().at(site.callee)->has(Effect::Unknown);
      return refuseUnknown(*iteration, *at, origin ? *origin : *at);
    };
    std::vector<const Instruction *> deeper;
    for (const Instruction *at : calls)
      if (!stays(at))
        deeper.push_back(at);
      else if (!obstacles)
        return explain(at);
    if (inlineAll(deeper))
      return true;
    for (const Instruction *at : calls) {
      if (!obstacles)
        return explain(at);
      // A function that is called in many places is one obstacle.
      const Refusal next = explain(at);
      const auto headOf = [](const Refusal &each) {
        return StringRef(each.message).split(", in ").first;
      };
      if (none_of(obstacles->all(),
                  [&](const Refusal &known) { return headOf(known) == headOf(next); }))
        obstacles->add(next);
    }
    return false;
  }

  /// Takes out a stop whose test is the same in all iterations, or else inlines the callees that
  /// hide such a test or the bounds of a buffer. Returns whether it has changed the function.
  bool removeStops() {
    std::vector<const Instruction *> calls = context.overruns.findIn(*iteration, values());
    const bool mayOverrun = !calls.empty();
    for (const auto &[at, effect] : iteration->summary->causes)
      if (effect == Effect::Quits || effect == Effect::Throws) {
        if (mayChange && hoistTest(*at, *iteration, values(), hoisted))
          return true;
        calls.push_back(at);
      }
    for (const CallSite &site : iteration->summary->sites)
      if (mayOverrun && any_of(site.call->args(), [](const Value *argument) {
            return isa<AllocaInst>(getUnderlyingObject(argument));
          }))
        calls.push_back(site.call);
    erase_if(calls, [](const Instruction *at) { return !isa<CallBase>(at); });
    return inlineAll(calls);
  }

  bool inlineAll(ArrayRef<const Instruction *> calls) {
    SetVector<CallBase *> chosen;
    unsigned size = function->getInstructionCount();
    for (const Instruction *at : calls) {
      auto *call = const_cast<CallBase *>(cast<CallBase>(at));
      const Function *callee = call->getCalledFunction();
      if (callee && !callee->isDeclaration() &&
          !context.facts->summaries().at(callee)->isRecursive && chosen.insert(call))
        size += callee->getInstructionCount();
    }
    return mayChange && size <= (obstacles ? mostSurveyedInstructions : mostInstructions) &&
           count_if(chosen, [](CallBase *call) { return inlineCall(*call); }) != 0;
  }

  /// A variable whose address is taken can be private if only its name leads the loop to it.
  bool copyVariables() {
    return any_of(function->args(), [&](const Argument &parameter) {
      const unsigned index = parameter.getArgNo();
      const Cell cell = iteration->summary->cellOf(&parameter);
      return !body.inputs[index].isByValue && body.inputs[index].variable && cell && mayChange &&
             iteration->firstWrites.contains(cell.node) && tried.insert(index).second &&
             tryCopy(index);
    });
  }

  bool tryCopy(unsigned input) {
    ScratchFunction trial = copyOf(*function);
    if (!copyInput(*trial, body, input))
      return false;
    context.simplifier.refine(*trial);
    const auto isCopy = [](const Instruction &each) {
      return isa<AllocaInst>(each) && each.getName().starts_with(copyName);
    };
    if (any_of(trial->getEntryBlock(), isCopy) ||
        (!body.mark.isVouchedFor && isReachedOtherwise(*trial, input)))
      return false;
    dependences.reset();
    iteration.reset();
    function = std::move(trial);
    return true;
  }

  bool isReachedOtherwise(const Function &trial, unsigned input) const {
    const auto after = Iteration::analyse(body, trial, *context.facts, callers);
    const Value *original = body.inputs[input].global;
    original = original ? original : iteration->marker.getArgOperand(input);
    const Cell home = iteration->owner.cellOf(original);
    const bool isExternal =
        context.facts->mayBe({&iteration->owner, home.node}, flag::external, callers);
    return !after || any_of(after->accesses, [&](const Access &access) {
      // Another variable, or a global, is another object.
      const Value *base = access.touch.address && !access.touch.isOwned
                              ? getUnderlyingObject(access.touch.address)
                              : nullptr;
      const auto *parameter = dyn_cast_or_null<Argument>(base);
      if (isa_and_nonnull<GlobalVariable>(base) ||
          (parameter && !body.inputs[parameter->getArgNo()].isByValue &&
           body.inputs[parameter->getArgNo()].variable))
        return false;
      return (isExternal && after->mayBe(access.node, flag::external)) ||
             any_of(after->imagesOf(access.node), [&](Located image) {
               return context.facts->mayCoincide(iteration->owner, image.node, home.node, callers);
             });
    });
  }

  void numberWorkArrays(Forall &forall) {
    for (const auto &[root, array] : zip(dependences->roots, forall.workArrays))
      if (const auto *global = dyn_cast<GlobalVariable>(root.base)) {
        array.variable = numberOf(context.symbolOf(*global));
      } else if (const Input &input = body.inputs[cast<Argument>(root.base)->getArgNo()];
                 input.variable) {
        array.variable = input.variable->number;
        array.isThroughValue = input.isByValue;
      }
  }

  /// A flag that has become private since is not the one that was tested before the loop.
  bool areHoistedTestsFixed() {
    return all_of(instructions(*function), [&](const Instruction &each) {
      return !isMarker(&each, keepMarker) ||
             all_of(cast<CallInst>(each).args(),
                    [&](const Value *flag) { return values().isInvariant(values().of(flag)); });
    });
  }

  std::optional<Refusal> checkMemory(const Roles &roles, Forall &forall) {
    const Summary &summary = *iteration->summary;
    const auto refuse = [&](Effect effect, Reason reason, const std::string &why) {
      const auto cause =
          std::ranges::find(summary.causes, effect, [](auto &each) { return each.second; });
      return iteration->refuse(reason, *cause->first, summary.has(effect), why);
    };
    if (const Instruction *call = iteration->findOpenCall()) {
      leansOnOutside = true;
      return iteration->refuse(Reason::Call, *call, nullptr,
                               "it calls through a pointer that another file may have set");
    }
    if (summary.has(Effect::Allocates) && context.replacesAllocator)
      return refuse(Effect::Allocates, Reason::SideEffect,
                    "it allocates, and the program has an allocator of its own");
    // The chunk that leaves the loop would leak it.
    if (body.mark.isSearch && summary.has(Effect::Allocates))
      return refuse(Effect::Allocates, Reason::ControlFlow, "it may end early, and allocates");
    for (const Access &access : iteration->accesses) {
      if (!access.touch.isWrite)
        continue;
      if (body.mark.isSearch)
        return iteration->refuse(Reason::ControlFlow, *access.at, access.writer,
                                 "it may end early, and writes " + iteration->describe(access));
      if (summary.has(Effect::ReadsAnything) &&
          iteration->mayBe(access.node, flag::external | flag::fromGlobal))
        return refuse(Effect::ReadsAnything, Reason::Aliasing,
                      "a pure function may read " + iteration->describe(access));
      if (iteration->imagesOf(access.node).empty())
        return dependences->explain({&access, &access});
    }
    if (std::optional<Refusal> refusal =
            dependences->resolve(roles, carrying != Carrying::Refused, forall)) {
      isDependent = true;
      return refusal;
    }
    numberWorkArrays(forall);
    if (!body.mark.isCall && !isBoundFixed())
      return changingBound();
    if (!areHoistedTestsFixed())
      return Refusal{Reason::SideEffect, {}, "it changes the flag that switches an effect on"};
    std::optional<Refusal> refusal = checkStops(
        *iteration, values(), roles.ofVariables,
        [&](const Access &access) { return dependences->isKnownInBounds(access, forall); },
        forall.checks);
    leansOnOutside |= refusal.has_value();
    refusal = refusal || dependences->seesAllStops ? refusal : findOverrun();
    stopsInTheWay = refusal.has_value();
    return refusal;
  }

  std::optional<Refusal> findOverrun() {
    const Summary &summary = *iteration->summary;
    if (!body.mark.isSearch && !summary.has(Effect::Quits) && !summary.has(Effect::Throws))
      return std::nullopt;
    const std::vector<const Instruction *> found = context.overruns.findIn(*iteration, values());
    if (found.empty())
      return std::nullopt;
    return iteration->refuse(
        body.mark.isSearch ? Reason::ControlFlow : Reason::SideEffect, *found.front(), nullptr,
        std::string("later iterations may overrun a buffer of their own, when an iteration ") +
            (body.mark.isSearch            ? "leaves the loop"
             : summary.has(Effect::Throws) ? "throws"
                                           : "ends the program"));
  }

  Refusable<Forall> finish() {
    const Refusable<Roles> found = findRoles(*function, body, context.floatMode, carrying);
    isDependent = !found && found.refusal().reason == Reason::Dependence;
    const Roles roles = PARCC_TRY(found);
    mayBePartlyCarried = roles.mayBePartlyCarried;
    if (!body.mark.isCall && !counterIn(*function, body))
      return Refusal{Reason::ControlFlow, {}, "something else may use its counter"};
    Forall forall{.roles = roles.ofVariables, .generators = roles.generators, .checks = hoisted};
    if (iteration)
      dependences->setCarried(roles.carried);
    append_range(forall.checks, roles.checks);
    if (!body.mark.isVouchedFor) {
      if (!body.mark.isCall && !isBoundFixed())
        return changingBound();
      if (std::optional<Refusal> refusal = checkMemory(roles, forall))
        return *refusal;
    } else if (const auto conflict = iteration
                                         ? findCertainConflict(*iteration, values(), roles.step)
                                         : std::nullopt) {
      return dependences->explain(*conflict);
    }
    for (const auto &[symbol, number] : globals)
      forall.globals[firstGlobalNumber + number] = symbol;
    if (iteration)
      for (const Spelling &count : values().assumedCounts)
        addCheck(forall.checks, {count.text + " >= 0", "a count is not 'npos'"}, count);
    const auto has = [&](Effect effect) { return iteration && iteration->summary->has(effect); };
    forall.prints = has(Effect::Prints) || has(Effect::Streams);
    forall.usesStreams = has(Effect::Streams);
    forall.mayEnd = has(Effect::Exits) || has(Effect::Aborts);
    forall.mayThrow = has(Effect::Throws) || has(Effect::RunsShort);
    forall.needsMain = callers == Callers::FromMain;
    const Estimate estimate = context.estimator.of(*function, context.calls);
    // The estimate decides how many copies of an array the loop can afford.
    const double cycles = any_of(forall.workArrays, std::mem_fn(&WorkArray::isSums))
                              ? estimate.leastCycles
                              : estimate.cycles;
    forall.cycles = body.mark.isCall ? cycles / usualTrips : cycles;
    forall.isGuess = estimate.isGuess;
    return forall;
  }

  /// The condition is the first branch that every iteration passes. The code up to it runs only
  /// once when the loop is shared.
  bool isBoundFixed() {
    const BasicBlock *block = &function->getEntryBlock();
    if (any_of(*block, [](const Instruction &each) {
          return each.mayHaveSideEffects() && !isa<IntrinsicInst>(each) &&
                 !isMarker(&each, keepMarker) &&
                 !(isa<StoreInst>(each) && isOwnMemory(each.getOperand(1)));
        }))
      return false;
    const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || !branch->isConditional())
      return false;
    const auto isTest = [&](const Value *value) {
      const auto *test = dyn_cast<ICmpInst>(value);
      if (!test)
        return false;
      const Polynomial gap = values().of(test->getOperand(0)) - values().of(test->getOperand(1));
      const Polynomial other =
          values().of(test->getOperand(0), false) - values().of(test->getOperand(1), false);
      return any_of(ArrayRef{gap, other}, [&](const Polynomial &each) {
        const Polynomial factor = each.factorOf(Symbolic::counter);
        return (factor == 1 || factor == -1) &&
               values().isInvariant(each - factor * Polynomial::of(Symbolic::counter));
      });
    };
    const Value *condition = branch->getCondition();
    while (isa<SelectInst>(condition) || (isa<BinaryOperator>(condition) && !isTest(condition)))
      condition = cast<User>(condition)->getOperand(0);
    return isTest(condition);
  }
};

} // namespace

Refusable<Forall> judge(const Body &body, const Context &context) try {
  if (!body.marker || (context.facts && !context.facts->summaries().contains(
                                            cast<Instruction>(body.marker)->getFunction())))
    return Refusal{Reason::Unprofitable, {}, "the program never runs it"};
  Judge first(body, context, Callers::All);
  Refusable<Forall> judgement = first.run();
  if (judgement || !context.facts)
    return judgement;
  if (!context.facts->canAssumeMain() || !(first.leansOnOutside || first.seesOutside())) {
    return first.sliceOrExplain(judgement.refusal());
  }
  Judge second(body, context, Callers::FromMain);
  judgement = second.run();
  return judgement ? judgement : second.sliceOrExplain(judgement.refusal());
} catch (const Polynomial::TooLarge &) {
  return Refusal{Reason::Limit, {}, "a bound or a subscript is too large to reason about"};
}

} // namespace parcc::effects
