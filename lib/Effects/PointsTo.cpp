#include "PointsTo.h"
#include "Markers.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// How many nodes may be copied: so many in any program, and so many for each instruction.
constexpr std::int64_t leastBudget = 1'000'000, budgetPerInstruction = 24;

/// Visits each global that the constant names, with its offset there and the offset into it.
void forEachGlobal(const Constant *constant, const DataLayout &layout, std::int64_t offset,
                   function_ref<void(const GlobalValue *, std::int64_t, std::int64_t)> visit) {
  APInt into(64, 0);
  if (constant->getType()->isPointerTy())
    constant = cast<Constant>(constant->stripAndAccumulateConstantOffsets(layout, into, true));
  if (const auto *global = dyn_cast<GlobalValue>(constant))
    return visit(global, offset, into.getSExtValue());
  if (!isa<ConstantAggregate, ConstantExpr>(constant))
    return;
  auto *record = dyn_cast<StructType>(constant->getType());
  for (const auto &[index, part] : enumerate(constant->operand_values())) {
    const std::int64_t start =
        record ? layout.getStructLayout(record)->getElementOffset(index).getFixedValue()
        : isa<ConstantExpr>(constant)
            ? 0
            : index * layout.getTypeAllocSize(part->getType()).getFixedValue();
    forEachGlobal(cast<Constant>(part), layout, offset + start, visit);
  }
}

SetVector<const GlobalValue *> globalsIn(const GlobalVariable *variable) {
  SetVector<const GlobalValue *> globals;
  if (variable && variable->hasInitializer())
    forEachGlobal(
        variable->getInitializer(), variable->getDataLayout(), 0,
        [&](const GlobalValue *global, std::int64_t, std::int64_t) { globals.insert(global); });
  return globals;
}

/// What code outside the program can name, or find in a constant that it can name.
SetVector<const GlobalValue *> findExported(const Module &module, const Outside &outside) {
  SetVector<const GlobalValue *> exported = globalsIn(module.getNamedGlobal("llvm.used"));
  exported.insert_range(globalsIn(module.getNamedGlobal("llvm.compiler.used")));
  for (const GlobalValue &global : module.global_values()) {
    // Another file has its own copy of a library's template, which can reach no more than it can.
    const auto *function = dyn_cast<Function>(&global);
    const bool isLibrarys =
        function && function->isDiscardableIfUnused() && !function->hasFnAttribute(usersAttribute);
    if (!global.getName().starts_with("llvm.") && !isMarkerName(global.getName()) &&
        global.getName() != "main" && !isLibrarys &&
        (global.isDeclaration() || isVisible(global, outside) || global.hasSection() ||
         StringRef(module.getModuleInlineAsm()).contains(global.getName())))
      exported.insert(&global);
  }
  for (std::size_t done = 0; done < exported.size(); ++done)
    if (const auto *table = dyn_cast<GlobalVariable>(exported[done]); table && table->isConstant())
      exported.insert_range(globalsIn(table));
  return exported;
}

} // namespace

/// Makes the summaries, and joins those of the entry points in the root's graph.
class PointsTo::RootBuilder {
public:
  explicit RootBuilder(PointsTo &facts)
      : facts(facts), root(facts.root), graph(root.graph), module(facts.module),
        budget(leastBudget + budgetPerInstruction * instructionCount()) {
    root.outside = graph.add(flag::external);
  }

  /// The signatures of the indirect calls that may leave the program. Nothing if past the limit.
  std::optional<std::uint64_t> run() {
    const Function *main = module.getFunction("main");
    facts.isMainAlone = facts.isOpen() && main && !main->isDeclaration() && callsOnlyLibraries();
    enter(main, Kind::Start);
    for (const GlobalValue *function : globalsIn(module.getNamedGlobal("llvm.global_ctors")))
      enter(function, Kind::Start);
    for (const GlobalValue *function : globalsIn(module.getNamedGlobal("llvm.global_dtors")))
      enter(function, Kind::End);
    const SetVector<const GlobalValue *> exported = findExported(module, facts.outside);
    for (const GlobalValue *global : exported)
      enter(global, Kind::Foreign);
    for (std::size_t known = 0; known != root.sites.size() && budget >= 0;) {
      known = root.sites.size();
      initializeGlobals(exported);
      graph.close();
      for (const auto &[global, cell] : to_vector(graph.globals))
        if (graph.nodeAt(cell).flags & flag::external)
          enter(global, Kind::Callback);
      enterEscapedMethods();
    }
    if (budget < 0)
      return std::nullopt;
    listSites();
    return open;
  }

private:
  enum class Kind : std::uint8_t { Start, End, Foreign, Callback };
  PointsTo &facts;
  Summary &root;
  Graph &graph;
  const Module &module;
  std::int64_t budget;
  std::uint64_t open = 0, escapedTables = 0;
  std::vector<Kind> kinds; ///< of the root's sites
  DenseSet<const Function *> callbacks;
  /// Cells of the root's, with the signatures by which they are called, and the tables among them.
  std::vector<std::tuple<Cell, std::uint64_t, std::uint64_t>> watched;
  std::size_t initialized = 0;

  std::int64_t instructionCount() const {
    std::int64_t count = 0;
    for (const Function &function : facts.module)
      count += function.getInstructionCount();
    return count;
  }

  bool callsOnlyLibraries() const {
    return none_of(module, [](const Function &function) {
      return function.isDeclaration() && !function.use_empty() &&
             function.hasFnAttribute(usersAttribute);
    });
  }

  const Summary *summaryOf(const Function &function) {
    for (const std::vector<const Function *> &component :
         bottomUp(facts.callGraph, {&function},
                  [&](const Function *each) { return facts.byFunction.contains(each); })) {
      std::unique_ptr<Summary> made =
          summarize(component, facts.callGraph, facts.byFunction, budget);
      if (!made || budget < 0)
        return nullptr;
      open |= made->openSignatures;
      escapedTables |= made->escapedTables;
      for (const Function *member : component)
        facts.byFunction[member] = made.get();
      facts.owned.push_back(std::move(made));
    }
    return facts.byFunction.at(&function);
  }

  void enter(const GlobalValue *global, Kind kind) {
    const auto *function = dyn_cast_or_null<Function>(global);
    if (!function || function->isDeclaration() || budget < 0 ||
        (kind == Kind::Callback && !callbacks.insert(function).second))
      return;
    const Summary *summary = summaryOf(*function);
    if (!summary)
      return;
    budget -= std::int64_t(summary->visible.size() + summary->graph.globals.size());
    std::vector<Cell> arguments(function->arg_size());
    std::ranges::generate(arguments, [&] { return graph.add(flag::external); });
    CallSite &site = instantiate(root, *summary, *function, arguments, graph.add(flag::external));
    site.isAtExit = kind == Kind::End;
    kinds.push_back(kind);
    if (kind == Kind::Foreign && facts.isMainAlone) {
      if (any_of(summary->visible, [&](NodeId node) { return summary->graph[node].calledAs; }))
        exposeGlobalsOf(*summary);
      return;
    }
    for (const auto &[node, copies] : project(summary->graph, graph, site.bindings))
      for (const NodeId copy : copies)
        if (const Graph::Node &own = summary->graph[node]; own.calledAs || own.tables)
          watched.emplace_back(Cell{copy}, own.calledAs, own.tables);
  }

  void enterEscapedMethods() {
    for (const auto &[cell, signatures, tables] : watched)
      if (graph.nodeAt(cell).flags & flag::external) {
        open |= signatures;
        escapedTables |= tables;
      }
    for (const GlobalVariable &table : module.globals())
      if (Calls::bitOfTable(table) & escapedTables)
        for (const GlobalValue *method : globalsIn(&table))
          enter(method, Kind::Callback);
  }

  /// A foreign caller may pass a function of its own, which then gets to see any of these.
  void exposeGlobalsOf(const Summary &summary) {
    for (const GlobalValue *global : make_first_range(summary.graph.globals))
      if (const auto *variable = dyn_cast<GlobalVariable>(global);
          variable && !variable->isConstant())
        graph.mark(graph.cellOf(global), flag::external);
  }

  void initializeGlobals(const SetVector<const GlobalValue *> &exported) {
    for (const GlobalValue *global : exported)
      if (const auto *variable = dyn_cast<GlobalVariable>(global);
          variable && needsNode(*variable) && !(variable->isConstant() && !global->isDeclaration()))
        graph.mark(graph.cellOf(global), flag::external);
    for (; initialized < graph.globals.size(); ++initialized) {
      const auto [global, cell] = graph.globals.begin()[std::ptrdiff_t(initialized)];
      if (const auto *variable = dyn_cast<GlobalVariable>(global);
          variable && variable->hasInitializer())
        forEachGlobal(variable->getInitializer(), module.getDataLayout(), 0,
                      [&](const GlobalValue *target, std::int64_t at, std::int64_t into) {
                        if (const std::uint64_t table = Calls::bitOfTable(*target))
                          watched.emplace_back(graph.load(cell + at), 0, table);
                        else if (needsNode(*target))
                          graph.store(cell + at, graph.cellOf(target) + into);
                      });
    }
  }

  void listSites() {
    for (const auto &[site, kind] : zip(root.sites, kinds)) {
      facts.sites[facts.byFunction.at(site.callee)].push_back(&site);
      if (kind == Kind::Start)
        facts.startSites.insert(&site);
      if (kind == Kind::Foreign)
        facts.foreignSites.insert(&site);
      if (kind == Kind::Callback)
        facts.callbackSites.insert(&site);
    }
    for (const std::unique_ptr<Summary> &summary : facts.owned)
      for (const CallSite &site : summary->sites)
        facts.sites[facts.byFunction.at(site.callee)].push_back(&site);
  }
};

bool isVisible(const GlobalValue &global, const Outside &outside) {
  return !global.hasLocalLinkage() &&
         (outside.seesAll || outside.symbols.contains(global.getName().str()));
}

std::unique_ptr<PointsTo> PointsTo::compute(const Module &module, const Outside &outside) {
  // Indirect calls are taken to stay in the program until the graphs show otherwise.
  constexpr unsigned mostRounds = 3;
  std::uint64_t open = 0;
  for (unsigned round = 1;; ++round) {
    std::unique_ptr<PointsTo> facts(new PointsTo(module, outside, open));
    const std::optional<std::uint64_t> found = RootBuilder(*facts).run();
    if (!found || (*found & ~open) == 0)
      return found ? std::move(facts) : nullptr;
    open |= round < mostRounds ? *found : ~std::uint64_t(0);
  }
}

std::vector<const CallSite *> PointsTo::sitesOf(const Summary &summary, Callers callers) const {
  std::vector<const CallSite *> found = sites.lookup(&summary);
  std::erase_if(found, [&](const CallSite *site) {
    return callers == Callers::FromMain && isForeign(*site);
  });
  return found;
}

const Images &PointsTo::imagesAt(const CallSite &site) const {
  const auto [known, isNew] = images.try_emplace(&site);
  if (isNew)
    known->second = project(byFunction.at(site.callee)->graph, site.caller->graph, site.bindings);
  return known->second;
}

bool PointsTo::mayCoincide(const Summary &summary, NodeId first, NodeId second,
                           Callers callers) const {
  if (first == second || !summary.visible.contains(first) || !summary.visible.contains(second))
    return first == second;
  const auto [known, isNew] = coincidences.try_emplace(
      {&summary, std::min(first, second), std::max(first, second), callers});
  if (isNew)
    known->second = any_of(sitesOf(summary, callers), [&](const CallSite *site) {
      return any_of(imagesAt(*site).lookup(first), [&](NodeId one) {
        return any_of(imagesAt(*site).lookup(second), [&](NodeId other) {
          return mayCoincide(*site->caller, one, other, callers);
        });
      });
    });
  return known->second;
}

Flags PointsTo::flagsOf(Located node, Callers callers) const {
  const auto [known, isNew] = allFlags.try_emplace({node.summary, node.node, callers},
                                                   node.summary->graph[node.node].flags);
  if (isNew && node.summary->visible.contains(node.node))
    for (const CallSite *site : sitesOf(*node.summary, callers))
      for (const NodeId image : imagesAt(*site).lookup(node.node))
        known->second |= flagsOf({site->caller, image}, callers);
  return known->second;
}

bool PointsTo::mayBe(Located node, Flags flags, Callers callers) const {
  return (flagsOf(node, callers) & flags) != 0;
}

void PointsTo::liftToRoot(std::vector<Located> nodes, std::set<NodeId> &found) const {
  DenseSet<std::pair<const Summary *, NodeId>> seen;
  while (!nodes.empty()) {
    const auto [summary, node] = nodes.back();
    nodes.pop_back();
    if (summary == &root)
      found.insert(node);
    else if (seen.insert({summary, node}).second)
      for (const CallSite *site : sitesOf(*summary, Callers::All))
        for (const NodeId image : imagesAt(*site).lookup(node))
          nodes.push_back({site->caller, image});
  }
}

bool PointsTo::isReadAtEnd(Located node, bool onlySignals) const {
  std::optional<std::set<NodeId>> &read = readAtEnd[onlySignals];
  if (!read) {
    std::vector<Located> nodes;
    for (const auto &[summary, list] : sites)
      for (const CallSite *site : list)
        if (callbackSites.contains(site) || (site->isAtExit && !onlySignals))
          for (const auto &[own, copies] : imagesAt(*site))
            for (const NodeId image : copies)
              if (summary->graph[own].flags & (flag::read | flag::external))
                nodes.push_back({site->caller, image});
    liftToRoot(nodes, read.emplace());
  }
  std::set<NodeId> own;
  liftToRoot({node}, own);
  return any_of(own, [&](NodeId each) { return read->contains(each); });
}

bool PointsTo::isNeverWritten(const GlobalVariable &variable) const {
  const Cell cell = root.graph.find(root.graph.globals.lookup(&variable));
  return variable.hasDefinitiveInitializer() && cell &&
         !(root.graph[cell.node].flags & (flag::written | flag::external));
}

} // namespace parcc::effects
