#include "Stops.h"
#include "Words.h"

using namespace llvm;

namespace parcc::effects {
namespace {

bool catches(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->getCalledOperand()->getName() == "__cxa_begin_catch";
}

/// Follows an exception from the loop up through its callers, and on after each handler.
class Unwinding {
public:
  Unwinding(const PointsTo &facts, Callers callers) : facts(facts), callers(callers) {}

  /// Whether a handler in some caller may take it. If none does, the program ends with no
  /// destructor run.
  bool mayBeCaughtAbove(const Summary &summary) {
    if (!climbed.insert(&summary).second)
      return false;
    return (summary.isRecursive && anyInComponent(summary, catches)) ||
           any_of(facts.sitesOf(summary, callers), [&](const CallSite *site) {
             if (!site->call)
               return !facts.isStart(*site);
             return any_of(handlersAfter(*site->call),
                           [](const BasicBlock *block) { return any_of(*block, catches); }) ||
                    mayBeCaughtAbove(*site->caller);
           });
  }

  /// Whether anything may read the node once `from` has thrown, or else returned.
  bool isRead(const Instruction &from, NodeId node, bool hasThrown) {
    if (!visited.insert({&from, node, hasThrown}).second)
      return false;
    const Summary &summary = *facts.summaries().at(from.getFunction());
    SetVector<const BasicBlock *> blocks = hasThrown ? handlersAfter(from) : blocksAfter(from);
    const auto readsIt = [&](const Instruction &each) { return reads(summary, each, node); };
    bool returns = summary.isRecursive;
    for (const BasicBlock *block : blocks) {
      if (any_of(*block, readsIt))
        return true;
      returns |= isa<ReturnInst>(block->getTerminator());
    }
    if (summary.isRecursive && anyInComponent(summary, readsIt))
      return true;
    return any_of(facts.sitesOf(summary, callers), [&](const CallSite *site) {
      if (!site->call)
        return !facts.isStart(*site) &&
               facts.mayBe({&summary, node}, flag::external | flag::fromGlobal, callers);
      SmallVector<NodeId, 1> images = facts.imagesAt(*site).lookup(node);
      if (summary.graph[node].flags & flag::external)
        images.push_back(site->caller->graph.find(site->caller->outside).node);
      return any_of(images, [&](NodeId image) {
        return isRead(*site->call, image, true) || (returns && isRead(*site->call, image, false));
      });
    });
  }

  /// From a call, its own handler. From a loop's marker, every one that may follow.
  static SetVector<const BasicBlock *> handlersAfter(const Instruction &from) {
    SetVector<const BasicBlock *> blocks;
    if (const auto *call = dyn_cast<InvokeInst>(&from))
      blocks.insert(call->getUnwindDest());
    else if (isMarker(&from, loopMarker))
      blocks.insert_range(make_filter_range(blocksAfter(from), std::mem_fn(&BasicBlock::isEHPad)));
    return closed(std::move(blocks));
  }

private:
  const PointsTo &facts;
  Callers callers;
  DenseSet<const Summary *> climbed;
  std::set<std::tuple<const Instruction *, NodeId, bool>> visited;

  static SetVector<const BasicBlock *> closed(SetVector<const BasicBlock *> blocks) {
    for (std::size_t done = 0; done < blocks.size(); ++done)
      blocks.insert_range(successors(blocks[done]));
    return blocks;
  }

  static SetVector<const BasicBlock *> blocksAfter(const Instruction &from) {
    const auto *call = dyn_cast<InvokeInst>(&from);
    return closed({from_range, ArrayRef{call ? call->getNormalDest() : from.getParent()}});
  }

  static bool anyInComponent(const Summary &summary, function_ref<bool(const Instruction &)> test) {
    return any_of(summary.functions,
                  [&](const Function *function) { return any_of(instructions(function), test); });
  }

  bool reads(const Summary &summary, const Instruction &instruction, NodeId node) const {
    const bool isExternal = facts.mayBe({&summary, node}, flag::external, callers);
    const auto isIt = [&](NodeId other) {
      return facts.mayCoincide(summary, node, other, callers) ||
             (isExternal && facts.mayBe({&summary, other}, flag::external, callers));
    };
    // The summary leaves out what the function does to its own memory.
    const auto isOwn = [&](const Value *pointer) {
      const Cell cell = summary.cellOf(getUnderlyingObject(pointer, 0));
      return pointer->getType()->isPointerTy() && isOwnMemory(pointer) && cell && isIt(cell.node);
    };
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (const auto *load = dyn_cast<LoadInst>(&instruction); load && isOwn(load->getOperand(0)))
      return true;
    if (call && call->getCalledFunction() && call->getCalledFunction()->isDeclaration()) {
      const Behaviour behaviour = behaviourOf(*call, call->getCalledFunction());
      for (const auto &[index, argument] : enumerate(call->args()))
        if (!is_contained({'-', 'f'}, behaviour.letterOf(index)) && isOwn(argument))
          return true;
    }
    bool found = any_of(summary.touches.lookup(&instruction), [&](const Touch &touch) {
      return !touch.isWrite && isIt(summary.graph.find(touch.cell).node);
    });
    if (!call)
      return found;
    for (const CallSite &site : summary.sites)
      if (site.call == call)
        forEachTouch(*facts.summaries().at(site.callee), facts.imagesAt(site),
                     [&](NodeId image, const Graph::Node &own) {
                       found |= own.flags & flag::read && isIt(image);
                     });
    const bool isUnknown = is_contained(summary.causes, std::pair(&instruction, Effect::Unknown));
    return found || (isUnknown && isExternal);
  }
};

/// The bytes of what a pointer is the start of: a number, or `heap` for a block of the allocator's.
class Extents {
public:
  static constexpr std::int64_t heap = -1, any = -2;
  using Extent = std::optional<std::int64_t>;

  explicit Extents(const Iteration &iteration) : iteration(iteration), facts(iteration.facts) {}

  /// For a value in the body.
  Extent of(const Value *base) {
    if (const auto *parameter = dyn_cast<Argument>(base))
      return inProgram(iteration.marker.getArgOperand(parameter->getArgNo()));
    const auto *load = dyn_cast<LoadInst>(base);
    if (!load)
      return isa<GlobalVariable>(base) ? inProgram(base) : std::nullopt;
    const Cell cell = iteration.summary->cellOf(load);
    return loadsVectorStart(*load) || (cell && !iteration.mayBe(cell.node, unsure)) ? Extent(heap)
                                                                                    : std::nullopt;
  }

private:
  static constexpr Flags unsure = flag::irregular | flag::external;
  const Iteration &iteration;
  const PointsTo &facts;
  DenseSet<const Value *> seen;

  Extent common(ArrayRef<const Value *> values) {
    std::int64_t all = any;
    for (const Value *value : values) {
      const Extent each = inProgram(value);
      if (!each || (*each != any && all != any && (*each == heap) != (all == heap)))
        return std::nullopt;
      all = all == any ? *each : *each == any ? all : std::min(all, *each);
    }
    return all;
  }

  Extent inProgram(const Value *value) {
    if (isa<ConstantData>(value) || !seen.insert(value).second)
      return any;
    const DataLayout &layout = iteration.function.getDataLayout();
    if (const auto *global = dyn_cast<GlobalVariable>(value))
      return global->getValueType()->isSized()
                 ? Extent(layout.getTypeAllocSize(global->getValueType()))
                 : std::nullopt;
    if (const auto *slot = dyn_cast<AllocaInst>(value))
      return slot->isStaticAlloca() ? Extent(slot->getAllocationSize(layout).value())
                                    : std::nullopt;
    if (isAllocation(value))
      return heap;
    std::vector<const Value *> sources;
    if (const auto *load = dyn_cast<LoadInst>(value)) {
      const Summary &summary = *facts.summaries().at(load->getFunction());
      const Cell cell = summary.cellOf(load);
      return loadsVectorStart(*load) ||
                     (cell && !facts.mayBe({&summary, cell.node}, unsure, iteration.callers))
                 ? Extent(heap)
                 : std::nullopt;
    }
    if (isa<PHINode, SelectInst>(value))
      append_range(sources,
                   drop_begin(cast<User>(value)->operand_values(), isa<SelectInst>(value)));
    else if (!addArguments(dyn_cast<Argument>(value), sources) &&
             !addResults(dyn_cast<CallBase>(value), sources))
      return std::nullopt;
    return common(sources);
  }

  bool addArguments(const Argument *parameter, std::vector<const Value *> &sources) const {
    const Summary *summary = parameter ? facts.summaries().at(parameter->getParent()) : nullptr;
    if (!summary || summary->isRecursive)
      return false;
    return all_of(facts.sitesOf(*summary, iteration.callers), [&](const CallSite *site) {
      if (!site->call || site->call->getCalledFunction() != parameter->getParent())
        return false;
      sources.push_back(site->call->getArgOperand(parameter->getArgNo()));
      return true;
    });
  }

  static bool addResults(const CallBase *call, std::vector<const Value *> &sources) {
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || callee->isDeclaration())
      return false;
    for (const BasicBlock &block : *callee)
      if (const auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
        sources.push_back(exit->getReturnValue());
    return true;
  }
};

bool checkBounds(const Iteration &iteration, const Section &section, Symbolic &values,
                 std::vector<Check> &checks) {
  const Value *base = getUnderlyingObject(section.access->touch.address, 0);
  const Polynomial start = values.of(base);
  const Extents::Extent extent =
      values.isInvariant(start) ? Extents(iteration).of(base) : std::nullopt;
  const std::optional<Hull> hull = extent ? hullOf(section, values, start) : std::nullopt;
  std::optional<Spelling> size = Spelling{std::to_string(extent.value_or(0))};
  if (extent == Extents::heap && (size = values.spell(start)))
    size->text = "parcc_block_bytes((const void *)(" + size->text + "))";
  if (!hull || !size || extent == Extents::any)
    return false;
  addCheck(checks,
           {"parcc_is_within(" + hull->low.text + ", " + hull->high.text + ", " + size->text + ')',
            "all stores to " + iteration.describe(*section.access) + " are within its bounds"},
           {hull->low, hull->high, *size});
  return true;
}

} // namespace

std::optional<Refusal> checkStops(const Iteration &iteration, Symbolic &values,
                                  const std::map<unsigned, Role> &roles,
                                  std::vector<Check> &checks) {
  const Summary &summary = *iteration.summary;
  const PointsTo &facts = iteration.facts;
  const auto refuse = [&](std::initializer_list<Effect> effects, const std::string &why) {
    const auto &[at, effect] = *find_if(
        summary.causes, [&](const auto &cause) { return is_contained(effects, cause.second); });
    const bool ends = effect != Effect::Throws && effect != Effect::RunsShort;
    return iteration.refuse(Reason::SideEffect, *at, summary.has(effect),
                            why + ", when an iteration " + (ends ? "ends the program" : "throws"));
  };
  const bool throws = summary.has(Effect::Throws) || summary.has(Effect::RunsShort);
  Unwinding unwinding(facts, iteration.callers);
  const bool isCaught =
      throws && (iteration.body.mark.isInTry || unwinding.mayBeCaughtAbove(iteration.owner));
  const bool setsVariables =
      iteration.body.mark.isCounterOuter ||
      any_of(make_second_range(roles), [](Role role) { return role != Role::Constant; });
  if (throws && iteration.body.mark.isInTry && setsVariables)
    return refuse({Effect::Throws, Effect::RunsShort},
                  "a handler may read a variable that the loop sets");

  const auto findObserver = [&](ArrayRef<Located> nodes,
                                const std::string &name) -> std::optional<Refusal> {
    const std::string seen = " may see what other iterations store to " + name;
    const auto isAny = [&](auto test) { return any_of(nodes, test); };
    if ((summary.has(Effect::Exits) || isCaught) &&
        isAny([&](Located each) { return facts.isReadAtEnd(each, false); }))
      return refuse({Effect::Exits, Effect::Throws, Effect::RunsShort}, "an exit handler" + seen);
    if (summary.has(Effect::Exits) && facts.isOpen() &&
        isAny([&](Located each) { return facts.mayBe(each, flag::external, iteration.callers); }))
      return refuse({Effect::Exits}, "an exit handler in another file" + seen);
    if ((summary.has(Effect::Aborts) || throws) &&
        isAny([&](Located each) { return facts.isReadAtEnd(each, true); }))
      return refuse({Effect::Aborts, Effect::Throws, Effect::RunsShort}, "a signal handler" + seen);
    if (isCaught &&
        isAny([&](Located each) { return unwinding.isRead(iteration.marker, each.node, true); }))
      return refuse({Effect::Throws, Effect::RunsShort}, "a handler or a destructor" + seen);
    return std::nullopt;
  };
  for (const auto &[input, argument] : zip(iteration.body.inputs, iteration.marker.args()))
    if (input.variable && !input.isByValue &&
        (roles.contains(input.variable->number) ||
         (input.variable->number == iteration.body.mark.counter &&
          iteration.body.mark.isCounterOuter)))
      if (std::optional<Refusal> refusal =
              findObserver(Located{&iteration.owner, iteration.owner.cellOf(argument).node},
                           quoted(input.variable->name)))
        return refusal;
  for (const Access &access : iteration.accesses) {
    if (!access.touch.isWrite)
      continue;
    if (auto refusal = findObserver(iteration.imagesOf(access.node), iteration.describe(access)))
      return refusal;
    // A program may count on these to end a loop before the end of an array.
    if (summary.has(Effect::Quits) || summary.has(Effect::Throws))
      for (const auto sections = sectionsOf(access, values);
           const Section &section : sections.value())
        if (!checkBounds(iteration, section, values, checks))
          return refuse({Effect::Quits, Effect::Throws},
                        "later iterations may store past the end of " + iteration.describe(access));
  }
  return std::nullopt;
}

} // namespace parcc::effects
