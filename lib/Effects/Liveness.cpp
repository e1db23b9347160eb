#include "Liveness.h"

using namespace llvm;

namespace parcc::effects {
namespace {

bool catches(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->getCalledOperand()->getName() == "__cxa_begin_catch";
}

/// Follows control, or an exception, from the loop up through its callers.
class Future {
public:
  /// Reads of the `ownNodes` within the `ignored` blocks do not count.
  Future(const PointsTo &facts, Callers callers, ArrayRef<BasicBlock *> ignored = {},
         ArrayRef<NodeId> ownNodes = {})
      : facts(facts), callers(callers), ignored(from_range, ignored), ownNodes(ownNodes) {}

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
        return (!facts.isStart(*site) || (returns && site->callee->getName() != "main")) &&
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
  DenseSet<const BasicBlock *> ignored;
  SmallVector<NodeId, 1> ownNodes;
  DenseSet<const Summary *> climbed;
  DenseSet<std::pair<const Summary *, NodeId>> entered;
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

  /// For a node that the summary says is read, which may be by the ignored blocks alone.
  bool isReadIn(const Summary &summary, NodeId node) {
    return ignored.empty() || summary.graph[node].flags & flag::external ||
           (entered.insert({&summary, node}).second &&
            anyInComponent(summary,
                           [&](const Instruction &each) { return reads(summary, each, node); }));
  }

  bool reads(const Summary &summary, const Instruction &instruction, NodeId node) {
    if (ignored.contains(instruction.getParent()) && is_contained(ownNodes, node))
      return false;
    const bool isExternal = facts.mayBe({&summary, node}, flag::external, callers);
    const auto isIt = [&](NodeId other) {
      return facts.mayCoincide(summary, node, other, callers) ||
             (isExternal && facts.mayBe({&summary, other}, flag::external, callers));
    };
    // The summary leaves out what the function does to its own memory.
    const auto isOwn = [&](const Value *pointer) {
      SmallVector<const Value *> objects;
      if (pointer->getType()->isPointerTy())
        getUnderlyingObjects(pointer, objects, nullptr, 0);
      return any_of(objects, [&](const Value *object) {
        const Cell cell = summary.cellOf(object);
        return isOwnMemory(object) && cell && isIt(cell.node);
      });
    };
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) &&
        isOwn(instruction.getOperand(0)))
      return true;
    if (call && !isMarkerName(call->getCalledOperand()->getName()) &&
        any_of(call->args(), [&](const Use &argument) {
          return (call->isByValArgument(argument.getOperandNo()) ||
                  argument.getOperandNo() >= call->getFunctionType()->getNumParams()) &&
                 isOwn(argument);
        }))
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
    for (const CallSite &site : summary.sites) {
      if (site.call != call)
        continue;
      const Summary &callee = *facts.summaries().at(site.callee);
      for (const NodeId own : callee.visible)
        found = found || (callee.graph[own].flags & flag::read &&
                          any_of(facts.imagesAt(site).lookup(own), isIt) && isReadIn(callee, own));
    }
    const bool isUnknown = is_contained(summary.causes, std::pair(&instruction, Effect::Unknown));
    return found || (isUnknown && isExternal);
  }
};

} // namespace

bool mayBeCaught(const Iteration &iteration) {
  return iteration.body.mark.isInTry ||
         Future(iteration.facts, iteration.callers).mayBeCaughtAbove(iteration.owner);
}

bool isReadAfterThrow(const Iteration &iteration, NodeId image) {
  return Future(iteration.facts, iteration.callers).isRead(iteration.marker, image, true);
}

bool isReadAfterLoop(const Iteration &iteration, NodeId node) {
  const DominatorTree tree(*const_cast<Function *>(iteration.marker.getFunction()));
  const LoopInfo loops(tree);
  const Loop *loop = loops.getLoopFor(iteration.marker.getParent());
  const bool mayJumpBack = any_of(*iteration.function.getParent(), [](const Function &each) {
    return each.hasFnAttribute(Attribute::ReturnsTwice);
  });
  if (!loop || mayJumpBack || iteration.mayBe(node, flag::external))
    return true;
  Future future(iteration.facts, iteration.callers, loop->getBlocks(),
                iteration.images.lookup(node));
  return any_of(iteration.imagesOf(node), [&](Located image) {
    return iteration.facts.isReadAtEnd(image, false) ||
           future.isRead(iteration.marker, image.node, false);
  });
}

} // namespace parcc::effects
