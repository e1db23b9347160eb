#include "Iteration.h"
#include "Words.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// The nodes whose objects may exist before the function is called.
DenseSet<NodeId> findOld(const Summary &summary, const Function &function) {
  std::vector<Cell> roots;
  append_range(roots, make_second_range(summary.graph.globals));
  for (const Argument &parameter : function.args())
    roots.push_back(summary.cellOf(&parameter));
  for (NodeId node = 0; node < summary.graph.size(); ++node)
    if (summary.graph[node].flags & flag::external)
      roots.push_back({node});
  return {from_range, summary.graph.reach(roots, true)};
}

/// The shortest chain of calls from one instruction to the function that holds another.
std::vector<const Instruction *> findChain(const Instruction &from, const Instruction &to,
                                           const Calls &calls) {
  MapVector<const Function *, const Instruction *> enteredBy;
  const auto enter = [&](const Instruction &instruction) {
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      for (const Function *callee : calls.targetsOf(*call).functions)
        enteredBy.insert({callee, call});
  };
  enter(from);
  for (std::size_t done = 0; done < enteredBy.size() && !enteredBy.contains(to.getFunction());
       ++done)
    for (const Instruction &instruction :
         instructions(enteredBy.begin()[std::ptrdiff_t(done)].first))
      enter(instruction);
  std::vector<const Instruction *> chain;
  for (const Instruction *at = &to; at && at != &from; at = enteredBy.lookup(at->getFunction()))
    chain.insert(chain.begin(), at);
  return chain;
}

} // namespace

void forEachTouch(const Summary &callee, const Images &images,
                  function_ref<void(NodeId, const Graph::Node &)> visit) {
  for (const NodeId node : callee.visible)
    if (callee.graph[node].flags & (flag::read | flag::written))
      for (const NodeId image : images.lookup(node))
        visit(image, callee.graph[node]);
}

std::unique_ptr<Iteration> Iteration::analyse(const Body &body, const Function &function,
                                              const PointsTo &facts, Callers callers) {
  const auto &marker = *cast<CallInst>(body.marker);
  auto made = std::make_unique<Iteration>(Iteration{body, function, facts, callers, marker,
                                                    *facts.summaries().at(marker.getFunction())});
  if (!all_of(facts.calls().calleesOf(function),
              [&](const Function *callee) { return facts.summaries().contains(callee); }))
    return nullptr;
  std::int64_t budget = 2'000'000;
  made->summary = summarize({&function}, facts.calls(), facts.summaries(), budget);
  if (!made->summary)
    return nullptr;
  const Summary &own = *made->summary;
  std::vector<std::pair<Cell, Cell>> bindings = {{own.outside, made->owner.outside}};
  for (const auto &[parameter, argument] : zip(function.args(), marker.args())) {
    const auto *global = dyn_cast<GlobalValue>(argument);
    bindings.emplace_back(own.cellOf(&parameter), global ? made->owner.graph.globals.lookup(global)
                                                         : made->owner.cellOf(argument));
  }
  made->images = project(own.graph, made->owner.graph, bindings);

  const DenseSet<NodeId> old = findOld(own, function);
  for (const auto &[at, touches] : own.touches)
    for (const Touch &touch : touches)
      if (const NodeId node = own.graph.find(touch.cell).node; old.contains(node))
        made->accesses.push_back({at, node, touch});
  for (const CallSite &site : own.sites) {
    const Summary &callee = *facts.summaries().at(site.callee);
    forEachTouch(
        callee, project(callee.graph, own.graph, site.bindings),
        [&](NodeId node, const Graph::Node &theirs) {
          for (const Flags kind : {flag::read, flag::written})
            if (old.contains(node) && theirs.flags & kind)
              made->accesses.push_back(
                  {site.call, node, {{node}, kind == flag::written}, site.callee, theirs.writer});
        });
  }
  for (const Access &access : made->accesses) {
    if (access.touch.isWrite)
      made->firstWrites.try_emplace(access.node, &access);
    const auto *global = access.touch.address && !access.touch.isOwned
                             ? dyn_cast<GlobalVariable>(getUnderlyingObject(access.touch.address))
                             : nullptr;
    const GlobalVariable *&sole = made->soleGlobals.try_emplace(access.node, global).first->second;
    sole = sole == global && global && global->hasExactDefinition() ? sole : nullptr;
  }
  return made;
}

std::vector<Located> Iteration::imagesOf(NodeId node) const {
  std::vector<Located> found;
  for (const NodeId image : images.lookup(node))
    found.push_back({&owner, image});
  return found;
}

bool Iteration::mayBe(NodeId node, Flags flags) const {
  return (summary->graph[node].flags & flags) != 0 ||
         any_of(imagesOf(node), [&](Located image) { return facts.mayBe(image, flags, callers); });
}

bool Iteration::mayAlias(NodeId first, NodeId second) const {
  if (const GlobalVariable *one = soleGlobals.lookup(first), *other = soleGlobals.lookup(second);
      one && other && one != other)
    return false;
  return first == second || (mayBe(first, flag::external) && mayBe(second, flag::external)) ||
         any_of(images.lookup(first), [&](NodeId one) {
           return any_of(images.lookup(second), [&](NodeId other) {
             return facts.mayCoincide(owner, one, other, callers);
           });
         });
}

const Access *Iteration::findWriteTo(NodeId node) const {
  for (const auto &[written, write] : firstWrites)
    if (mayAlias(written, node))
      return write;
  return nullptr;
}

bool Iteration::isReadOnly(const LoadInst &load) const {
  const auto touches = summary->touches.lookup(&load);
  if (touches.empty())
    return false;
  const NodeId node = summary->graph.find(touches.front().cell).node;
  return !(summary->graph[node].flags & flag::written) && !images.lookup(node).empty() &&
         !findWriteTo(node);
}

const Instruction *Iteration::findOpenCall() const {
  const Graph &graph = summary->graph;
  const auto isOpen = [&](NodeId node) {
    return graph[node].calledAs && mayBe(node, flag::external);
  };
  for (const CallSite &site : summary->sites) {
    if (const Cell target = summary->cellOf(site.call->getCalledOperand());
        target && isOpen(target.node))
      return site.call;
    const Summary &callee = *facts.summaries().at(site.callee);
    for (const auto &[node, own] : project(callee.graph, graph, site.bindings))
      if (callee.graph[node].calledAs && any_of(own, isOpen))
        return site.call;
  }
  return nullptr;
}

std::string Iteration::describe(const Access &access) const {
  const Value *base = access.touch.address;
  bool isIndirect = false;
  while (base && isa<LoadInst>(base = getUnderlyingObject(base))) {
    base = cast<LoadInst>(base)->getPointerOperand();
    isIndirect = true;
  }
  const GlobalValue *global =
      base ? dyn_cast<GlobalValue>(base) : summary->graph[access.node].global;
  if (global)
    return (isIndirect ? "memory behind " : "") + quoted(sourceName(*global));
  for (const auto &[parameter, input] : zip(function.args(), body.inputs)) {
    const Cell cell = summary->cellOf(&parameter);
    if (base ? base != &parameter : !summary->graph.reach({cell}).contains(access.node))
      continue;
    if (input.variable && input.variable->name.empty())
      return "the range";
    if (!input.variable)
      return parameter.getType()->isPointerTy() ? "a member or a captured variable" : "memory";
    isIndirect |= !base && cell.node != access.node;
    return (isIndirect ? "memory behind " : "") + quoted(input.variable->name);
  }
  return "memory";
}

Refusal Iteration::refuse(Reason reason, const Instruction &at, const Instruction *origin,
                          std::string message) const {
  return effects::refuse(reason, at,
                         origin && origin->getFunction() != &function
                             ? findChain(at, *origin, facts.calls())
                             : std::vector<const Instruction *>(),
                         std::move(message));
}

} // namespace parcc::effects
