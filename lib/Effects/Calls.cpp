#include "Calls.h"
#include "parcc/Effects/Marks.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/TypeMetadataUtils.h"
#include "llvm/Support/xxhash.h"
#include <deque>

using namespace llvm;

namespace parcc::effects {
namespace {

/// On a virtual call: the class, and the offset in its table.
constexpr const char *slotKind = "parcc.slot";
/// On a call through a plain pointer to a function. Any other may take its target from a table, and
/// so may a call whose mark a pass has dropped.
constexpr const char *plainKind = "parcc.plain";

/// As Clang has generated it, with its names.
bool mayComeFromTable(const CallBase &call) {
  const Value *target = call.getCalledOperand();
  if (const auto *choice = dyn_cast<PHINode>(target))
    return choice->getParent()->getName().starts_with("memptr.");
  const auto *entry = dyn_cast<LoadInst>(target);
  return entry && getUnderlyingObject(entry->getPointerOperand())->getName().starts_with("vtable");
}

struct Vertex {
  const Function *function;
  std::vector<Vertex *> callees = {};
};

bool isOnlyInTables(const Value *value) {
  return all_of(value->uses(), [](const Use &use) {
    const User *user = use.getUser();
    if (const auto *global = dyn_cast<GlobalVariable>(user))
      return global->hasMetadata(LLVMContext::MD_type) || global->getName().starts_with("llvm.");
    const auto *call = dyn_cast<CallBase>(user);
    return call ? call->isCallee(&use) : isa<Constant>(user) && isOnlyInTables(user);
  });
}

} // namespace
} // namespace parcc::effects

// NOLINTBEGIN(readability-identifier-naming): LLVM's names
template <> struct llvm::GraphTraits<parcc::effects::Vertex *> {
  using NodeRef = parcc::effects::Vertex *;
  using ChildIteratorType = std::vector<NodeRef>::iterator;
  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef vertex) { return vertex->callees.begin(); }
  static ChildIteratorType child_end(NodeRef vertex) { return vertex->callees.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace parcc::effects {

void Calls::noteVirtualCalls(Module &module) {
  for (Function &function : module)
    for (Instruction &each : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&each);
          call && call->isIndirectCall() && !mayComeFromTable(*call))
        call->setMetadata(plainKind, MDNode::get(module.getContext(), {}));
  for (const Intrinsic::ID id : {Intrinsic::type_test, Intrinsic::public_type_test}) {
    Function *test = Intrinsic::getDeclarationIfExists(&module, id);
    if (!test)
      continue;
    std::map<Function *, DominatorTree> trees;
    for (User *user : make_early_inc_range(test->users())) {
      auto *call = cast<CallInst>(user);
      SmallVector<DevirtCallSite> sites;
      SmallVector<CallInst *> assumptions;
      Function *function = call->getFunction();
      findDevirtualizableCallsForTypeTest(sites, assumptions, call,
                                          trees.try_emplace(function, *function).first->second);
      for (const DevirtCallSite &site : sites)
        site.CB.setMetadata(
            slotKind, MDNode::get(module.getContext(),
                                  {cast<MetadataAsValue>(call->getArgOperand(1))->getMetadata(),
                                   ConstantAsMetadata::get(ConstantInt::get(
                                       Type::getInt64Ty(module.getContext()), site.Offset))}));
      call->replaceAllUsesWith(ConstantInt::getTrue(module.getContext()));
      call->eraseFromParent();
    }
  }
}

void Calls::simplifyMemberCalls(Module &module) {
  if (module.getModuleFlag(movesThisFlag))
    return;
  for (Function &function : module)
    for (Instruction &step : instructions(function))
      if (isa<GetElementPtrInst>(step) && step.getNumOperands() == 2 &&
          step.getOperand(1)->getName().starts_with("memptr.adj"))
        step.replaceAllUsesWith(step.getOperand(0));
}

Calls::Calls(const Module &module, std::uint64_t openSignatures) : openSignatures(openSignatures) {
  for (const Function &function : module)
    if (function.hasAddressTaken())
      (isOnlyInTables(&function) ? virtualByType : byType)[function.getFunctionType()].push_back(
          &function);
  for (const GlobalVariable &table : module.globals()) {
    SmallVector<MDNode *> types;
    table.getMetadata(LLVMContext::MD_type, types);
    for (const MDNode *type : types)
      tables[type->getOperand(1)].emplace_back(
          &table, mdconst::extract<ConstantInt>(type->getOperand(0))->getZExtValue());
  }
}

Targets Calls::overridersOf(const MDNode &slot) const {
  Targets targets;
  const std::uint64_t offset = mdconst::extract<ConstantInt>(slot.getOperand(1))->getZExtValue();
  for (const auto &[table, start] : tables.lookup(slot.getOperand(0))) {
    auto &own = const_cast<GlobalVariable &>(*table);
    const auto *function = dyn_cast_or_null<Function>(
        table->hasInitializer()
            ? getPointerAtOffset(own.getInitializer(), start + offset, *own.getParent())
            : nullptr);
    if (!function)
      targets.isOpen = true;
    else if (function->getName() != "__cxa_pure_virtual" &&
             !is_contained(targets.functions, function))
      targets.functions.push_back(function);
  }
  return targets;
}

Targets Calls::targetsOf(const CallBase &call) const {
  if (const auto *function = dyn_cast<Function>(call.getCalledOperand()))
    return {{function}};
  if (call.isInlineAsm())
    return {{}, true};
  Targets targets;
  if (const MDNode *slot = call.getMetadata(slotKind)) {
    targets = overridersOf(*slot);
  } else {
    targets.functions = byType.lookup(call.getFunctionType());
    if (!call.hasMetadata(plainKind))
      append_range(targets.functions, virtualByType.lookup(call.getFunctionType()));
  }
  targets.isOpen |= targets.functions.empty() || (openSignatures & signatureOf(call)) != 0;
  return targets;
}

std::uint64_t Calls::signatureOf(const CallBase &call) {
  if (!call.isIndirectCall())
    return 0;
  std::string text;
  raw_string_ostream out(text);
  out << *call.getFunctionType();
  if (const MDNode *slot = call.getMetadata(slotKind))
    if (const auto *name = dyn_cast<MDString>(slot->getOperand(0)))
      text = name->getString();
  return std::uint64_t(1) << (xxh3_64bits(text) % 64);
}

std::uint64_t Calls::bitOfTable(const Value &value) {
  const auto *table = dyn_cast<GlobalVariable>(value.stripInBoundsConstantOffsets());
  return table && (table->getName().starts_with("_ZTV") || table->getName().starts_with("_ZTC"))
             ? std::uint64_t(1) << (xxh3_64bits(table->getName()) % 64)
             : 0;
}

SetVector<const Function *> Calls::calleesOf(const Function &function) const {
  SetVector<const Function *> callees;
  for (const Instruction &instruction : instructions(function))
    if (const auto *call = dyn_cast<CallBase>(&instruction)) {
      callees.insert_range(targetsOf(*call).functions);
      if (const std::optional<Callback> callback = callbackOf(*call))
        callees.insert(callback->function);
    }
  callees.remove_if([](const Function *callee) { return callee->isDeclaration(); });
  return callees;
}

std::vector<std::vector<const Function *>> bottomUp(const Calls &calls,
                                                    ArrayRef<const Function *> roots,
                                                    function_ref<bool(const Function *)> isDone) {
  std::deque<Vertex> vertices = {{nullptr}};
  DenseMap<const Function *, Vertex *> known;
  for (std::size_t done = 0; done < vertices.size(); ++done)
    for (const Function *callee : done == 0 ? SetVector<const Function *>(from_range, roots)
                                            : calls.calleesOf(*vertices[done].function)) {
      if (isDone(callee))
        continue;
      Vertex *&vertex = known[callee];
      if (!vertex)
        vertex = &vertices.emplace_back(callee);
      vertices[done].callees.push_back(vertex);
    }
  std::vector<std::vector<const Function *>> components;
  for (auto each = scc_begin(&vertices.front()); !each.isAtEnd(); ++each) {
    components.emplace_back();
    for (const Vertex *vertex : *each)
      components.back().push_back(vertex->function);
  }
  components.pop_back();
  return components;
}

} // namespace parcc::effects
