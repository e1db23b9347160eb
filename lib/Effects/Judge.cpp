// Works on a copy of the body. A callee stays a summary unless it is in the way. It is then
// inlined, which shows its accesses one by one, and the tests under which its effects stand.
#include "Judge.h"
#include "Roles.h"
#include "Stops.h"
#include "Words.h"
#include "llvm/Analysis/ConstantFolding.h"

using namespace llvm;

namespace parcc::effects {
namespace {

constexpr unsigned mostRounds = 24, mostInstructions = 12'000;

struct Eraser {
  void operator()(Function *function) const { function->eraseFromParent(); }
};
using Scratch = std::unique_ptr<Function, Eraser>;

Scratch copyOf(Function &function) { return Scratch(cloneFunction(function)); }

Refusal pastLimit() {
  return {Reason::Limit, {}, "following the program's pointers takes more than its limit of steps"};
}

std::string describeUnknown(const Instruction &origin) {
  const auto *call = dyn_cast<CallBase>(&origin);
  if (!call)
    return origin.isVolatile() ? "it uses a volatile object" : "it has an effect that is not known";
  if (call->isInlineAsm())
    return "it has inline assembly";
  if (call->getIntrinsicID() == Intrinsic::threadlocal_address)
    return "it uses " + quoted(sourceName(*cast<GlobalValue>(call->getArgOperand(0)))) +
           ", of which each thread has its own";
  const auto *callee = dyn_cast<Function>(call->getCalledOperand());
  if (!callee)
    return "it calls through a pointer that may lead to a function that parcc cannot see";
  if (callee->getName() == "__cxa_throw" || callee->getName() == terminateMarker)
    return "it may end the program by way of 'std::terminate'";
  if (callee->getName() == opaqueMarker)
    return "it calls code under OpenMP, or under a pragma, attribute or flag that is not known";
  if (callee->getName() == "__errno_location")
    return "it uses 'errno'";
  if (callee->getName().starts_with("__cxa_guard"))
    return "it may initialize a static variable";
  return "it calls " + quoted(sourceName(*callee)) +
         (callee->hasFnAttribute(usersAttribute) ? ", whose body parcc cannot see"
                                                 : ", whose effects must keep their order");
}

class Judge {
public:
  Judge(const Body &body, const Context &context, Callers callers)
      : body(body), context(context), callers(callers), function(copyOf(*body.function)) {}

  bool leansOnOutside = false; ///< a refusal came from what unseen callers may pass

  Refusable<Forall> run() {
    for (unsigned round = 0;; ++round) {
      context.simplifier.refine(*function);
      if (!context.facts)
        return body.mark.isVouchedFor ? finish() : pastLimit();
      values.reset();
      if (!(iteration = Iteration::analyse(body, *function, *context.facts, callers)))
        return body.mark.isVouchedFor ? finish() : pastLimit();
      values.emplace(body, *function, counterIn(*function, body), context.symbolOf,
                     [&](const LoadInst &load) { return iteration->isReadOnly(load); });
      mayChange = round < mostRounds;
      if (PARCC_TRY(removeObstacle()))
        continue;
      stopsInTheWay = false;
      Refusable<Forall> result = finish();
      if (!stopsInTheWay || !removeStops())
        return result;
    }
  }

private:
  const Body &body;
  const Context &context;
  Callers callers;
  Scratch function;
  std::unique_ptr<Iteration> iteration;
  std::optional<Symbolic> values;
  std::vector<Check> hoisted; ///< the tests that have been taken out of the function
  std::set<unsigned> tried;   ///< the inputs that have been copied, or could not be
  bool mayChange = true;
  bool stopsInTheWay = false; ///< the refusal is for the sake of an exit, a throw or a search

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
    return !body.mark.isVouchedFor && any_of(iteration->accesses, [&](const Access &access) {
      return access.touch.isWrite && access.touch.address &&
             isa<GlobalVariable>(access.touch.address) && switchOff(*access.at);
    });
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
    for (const Instruction *at : calls)
      if (none_of(summary.sites, [&](const CallSite &site) { return site.call == at; }) ||
          context.calls.targetsOf(*cast<CallBase>(at)).isOpen)
        return iteration->refuse(isa<CallBase>(at) ? Reason::Call : Reason::SideEffect, *at, at,
                                 describeUnknown(*at));
    if (calls.empty() || inlineAll(calls))
      return !calls.empty();
    const Instruction *origin = summary.has(Effect::Unknown);
    return iteration->refuse(Reason::Call, *calls.front(), origin, describeUnknown(*origin));
  }

  /// Takes out a stop whose test is the same in all iterations, or else inlines the callees that
  /// hide such a test or the bounds of a buffer. Returns whether it has changed the function.
  bool removeStops() {
    std::vector<const Instruction *> calls = context.overruns.findIn(*iteration, *values);
    const bool mayOverrun = !calls.empty();
    for (const auto &[at, effect] : iteration->summary->causes)
      if (effect == Effect::Quits || effect == Effect::Throws) {
        if (hoistTestOf(*at))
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

  /// If the innermost test above the instruction compares what the loop does not change, makes that
  /// test once, before the loop.
  bool hoistTestOf(const Instruction &instruction) {
    const std::vector<Condition> conditions = values->conditionsAt(instruction.getParent());
    auto *test = const_cast<ICmpInst *>(
        conditions.empty() ? nullptr : dyn_cast<ICmpInst>(conditions.front().test));
    const std::optional<Spelling> passes =
        test && mayChange &&
                none_of(test->operand_values(),
                        [&](const Value *each) { return readsVariables(each); })
            ? values->spell({test, !conditions.front().holds})
            : std::nullopt;
    if (!passes)
      return false;
    addCheck(hoisted, {passes->text, "a test that would stop every iteration passes"}, {*passes});
    IRBuilder<> builder(test);
    addMarker(builder, keepMarker, {test->getOperand(0), test->getOperand(1)});
    test->replaceAllUsesWith(builder.getInt1(!conditions.front().holds));
    return true;
  }

  /// Whether the value comes from a variable that the loop assigns.
  bool readsVariables(const Value *value) const {
    if (const auto *parameter = dyn_cast<Argument>(value))
      return body.inputs[parameter->getArgNo()].isByValue && !isConstantInput(*parameter);
    const auto *step = dyn_cast<Instruction>(value);
    return step && (isa<PHINode>(step) || isIncoming(*step) ||
                    any_of(step->operand_values(),
                           [&](const Value *operand) { return readsVariables(operand); }));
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
    return mayChange && size <= mostInstructions &&
           count_if(chosen, [](CallBase *call) { return inlineCall(*call); }) != 0;
  }

  /// A variable whose address is taken can be private if only its name leads the loop to it.
  bool copyVariables() {
    for (const auto &[index, input] : enumerate(body.inputs)) {
      const Cell cell = iteration->summary->cellOf(function->getArg(index));
      if (input.isByValue || !input.variable || !cell || !mayChange ||
          none_of(
              iteration->accesses,
              [&](const Access &each) { return each.node == cell.node && each.touch.isWrite; }) ||
          !tried.insert(index).second)
        continue;
      Scratch trial = copyOf(*function);
      const WeakVH copy = copyInput(*trial, body, index);
      if (!copy)
        continue;
      context.simplifier.refine(*trial);
      if (any_of(trial->getEntryBlock(),
                 [](const Instruction &each) {
                   return isa<AllocaInst>(each) && each.getName().starts_with(copyName);
                 }) ||
          (!body.mark.isVouchedFor && isReachedOtherwise(*trial, index)))
        continue;
      values.reset();
      iteration.reset();
      function = std::move(trial);
      return true;
    }
    return false;
  }

  bool isReachedOtherwise(const Function &trial, unsigned input) const {
    const auto after = Iteration::analyse(body, trial, *context.facts, callers);
    const Value *original = iteration->marker.getArgOperand(input);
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

  /// If the instruction stands under a test of a flag that the loop does not change, makes that
  /// test once, before the loop.
  bool switchOff(const Instruction &instruction) {
    const std::vector<Condition> conditions = values->conditionsAt(instruction.getParent());
    for (const Condition &condition : reverse(conditions)) {
      auto *test = const_cast<Instruction *>(dyn_cast<Instruction>(condition.test));
      const auto *comparison = dyn_cast_or_null<ICmpInst>(test);
      const auto *limit = comparison ? dyn_cast<Constant>(test->getOperand(1)) : nullptr;
      if (!mayChange || !(limit || isa_and_nonnull<TruncInst>(test)) ||
          (limit && !isa<ConstantInt, ConstantPointerNull>(limit)))
        continue;
      Value *flag = test->getOperand(0);
      const std::optional<bool> known = evaluate(*test);
      if (known == condition.holds || (!known && !addFlagCheck(*test, limit, condition.holds)))
        continue;
      IRBuilder<> builder(test);
      addMarker(builder, keepMarker, {flag});
      test->replaceAllUsesWith(builder.getInt1(!condition.holds));
      return true;
    }
    return false;
  }

  /// The test's result, if the program never gives the flag another value.
  std::optional<bool> evaluate(Instruction &test) const {
    const Value *flag = test.getOperand(0);
    if (const auto *parameter = dyn_cast<Argument>(flag); parameter && isConstantInput(*parameter))
      flag = iteration->marker.getArgOperand(parameter->getArgNo());
    if (const auto *load = dyn_cast<LoadInst>(flag); load && load->getFunction() == function.get())
      if (const auto *global = dyn_cast<GlobalVariable>(load->getPointerOperand());
          global && global->getValueType() == load->getType() &&
          context.facts->isNeverWritten(*global))
        flag = global->getInitializer();
    if (!isa<ConstantInt, ConstantPointerNull>(flag))
      return std::nullopt;
    SmallVector<Constant *> operands = {const_cast<Constant *>(cast<Constant>(flag))};
    if (isa<ICmpInst>(test))
      operands.push_back(cast<Constant>(test.getOperand(1)));
    const Constant *folded = ConstantFoldInstOperands(&test, operands, function->getDataLayout());
    return folded ? std::optional(folded->isOneValue()) : std::nullopt;
  }

  /// Whether no iteration assigns the variable.
  bool isConstantInput(const Argument &parameter) const {
    return body.inputs[parameter.getArgNo()].isByValue &&
           any_of(parameter.users(), [&](const User *user) {
             return isMarker(user, outMarker) &&
                    cast<ConstantInt>(user->getOperand(0))->equalsInt(parameter.getArgNo());
           });
  }

  bool addFlagCheck(const Instruction &test, const Constant *limit, bool isOn) {
    const Value *flag = test.getOperand(0);
    const auto *comparison = dyn_cast<ICmpInst>(&test);
    CmpInst::Predicate off = comparison ? comparison->getPredicate() : CmpInst::ICMP_NE;
    off = isOn ? CmpInst::getInversePredicate(off) : off;
    const auto *parameter = dyn_cast<Argument>(flag);
    const Polynomial value = values->of(flag), bound = limit ? values->of(limit) : 0;
    const std::optional<Spelling> spelling = values->spell(value);
    // A test of a bound, as in `0 < n`, is no switch: the loop's work would be under it.
    const bool isBound = any_of(flag->users(), [](const User *user) {
      return isa<ICmpInst>(user) && none_of(user->operand_values(), IsaPred<Constant>);
    });
    if (!spelling || !bound.asConstant() || CmpInst::isUnsigned(off) || isBound ||
        !(isa<LoadInst>(flag) || (parameter && isConstantInput(*parameter))))
      return false;
    const std::string rest = spellRelation(off) + std::to_string(bound.constantTerm());
    const Value *home = parameter ? flag : cast<LoadInst>(flag)->getPointerOperand();
    addCheck(hoisted,
             {spelling->text + rest, iteration->describe({&test, 0, {{}, false, home}}) + rest +
                                         ", which switches an effect off"},
             {*spelling});
    return true;
  }

  Refusal explain(const Conflict &conflict) {
    const Access &write = *conflict.write, &other = *conflict.other;
    const std::string name = iteration->describe(write);
    if (write.node == other.node)
      return iteration->refuse(Reason::Dependence, *write.at, write.writer,
                               name + (conflict.isCertain
                                           ? " is read after another iteration has written it"
                                           : " is written where other iterations may use it"));
    leansOnOutside = true;
    return iteration->refuse(Reason::Aliasing, *write.at, write.writer,
                             name + " is written, and may overlap " + iteration->describe(other));
  }

  std::optional<Refusal> checkMemory(const Roles &roles, std::vector<Check> &checks) {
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
        return explain({&access, &access});
    }
    if (const auto conflict = findConflict(*iteration, *values, roles.step, checks))
      return explain(*conflict);
    std::optional<Refusal> refusal = checkStops(*iteration, *values, roles.ofVariables, checks);
    leansOnOutside |= refusal.has_value();
    refusal = refusal ? refusal : findOverrun();
    stopsInTheWay = refusal.has_value();
    return refusal;
  }

  std::optional<Refusal> findOverrun() {
    const Summary &summary = *iteration->summary;
    if (!body.mark.isSearch && !summary.has(Effect::Quits) && !summary.has(Effect::Throws))
      return std::nullopt;
    const std::vector<const Instruction *> found = context.overruns.findIn(*iteration, *values);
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
    const Roles roles = PARCC_TRY(findRoles(*function, body, context.floatMode));
    if (!body.mark.isCall && !counterIn(*function, body))
      return Refusal{Reason::ControlFlow, {}, "something else may use its counter"};
    Forall forall{.roles = roles.ofVariables, .checks = hoisted, .callees = {}};
    append_range(forall.checks, roles.checks);
    if (!body.mark.isVouchedFor) {
      if (!body.mark.isCall && !isBoundFixed())
        return Refusal{Reason::ControlFlow, {}, "its bound may change while it runs"};
      if (std::optional<Refusal> refusal = checkMemory(roles, forall.checks))
        return *refusal;
    } else if (const auto conflict = iteration
                                         ? findCertainConflict(*iteration, *values, roles.step)
                                         : std::nullopt) {
      return explain(*conflict);
    }
    const auto has = [&](Effect effect) { return iteration && iteration->summary->has(effect); };
    forall.prints = has(Effect::Prints) || has(Effect::Streams);
    forall.usesStreams = has(Effect::Streams);
    forall.mayEnd = has(Effect::Exits) || has(Effect::Aborts);
    forall.mayThrow = has(Effect::Throws) || has(Effect::RunsShort);
    forall.needsMain = callers == Callers::FromMain;
    const Estimate estimate = context.estimator.of(*function, context.calls);
    forall.cycles = body.mark.isCall ? estimate.cycles / usualTrips : estimate.cycles;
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
      const Polynomial gap = values->of(test->getOperand(0)) - values->of(test->getOperand(1));
      const Polynomial other =
          values->of(test->getOperand(0), false) - values->of(test->getOperand(1), false);
      return any_of(ArrayRef{gap, other}, [&](const Polynomial &each) {
        const Polynomial factor = each.factorOf(Symbolic::counter);
        return (factor == 1 || factor == -1) &&
               values->isInvariant(each - factor * Polynomial::of(Symbolic::counter));
      });
    };
    const Value *condition = branch->getCondition();
    while (isa<SelectInst>(condition) || (isa<BinaryOperator>(condition) && !isTest(condition)))
      condition = cast<User>(condition)->getOperand(0);
    return isTest(condition);
  }
};

} // namespace

Refusable<Forall> judge(const Body &body, const Context &context) {
  if (!body.marker || (context.facts && !context.facts->summaries().contains(
                                            cast<Instruction>(body.marker)->getFunction())))
    return Refusal{Reason::Unprofitable, {}, "the program never runs it"};
  Judge first(body, context, Callers::All);
  Refusable<Forall> judgement = first.run();
  if (judgement || !context.facts || !context.facts->canAssumeMain() || !first.leansOnOutside)
    return judgement;
  return Judge(body, context, Callers::FromMain).run();
}

} // namespace parcc::effects
