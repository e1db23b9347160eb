// The local and bottom-up phases of Data Structure Analysis. Each call gets a copy of its callee's
// graph, so two calls of a wrapper of `malloc` give two nodes.
#include "Summary.h"
#include "Markers.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;

namespace parcc::effects {
namespace {

constexpr std::int64_t pointerBytes = 8;

/// A copy of a struct or a union may pass its pointers through integers.
bool mayHoldPointer(const Type *type) {
  return type->isPointerTy() || type->isIntegerTy(64) || type->isIntegerTy(128) ||
         any_of(type->subtypes(), mayHoldPointer);
}

/// Whether the value may be a piece of a pointer, from a copy that knows no types.
bool isRawCopy(const Value *value, unsigned depth = 0) {
  constexpr unsigned deepest = 6;
  if (const auto *load = dyn_cast<LoadInst>(value)) {
    const MDNode *tag = load->getMetadata(LLVMContext::MD_tbaa);
    return !tag || cast<MDString>(cast<MDNode>(tag->getOperand(1))->getOperand(0))->getString() ==
                       "omnipotent char";
  }
  const auto *step = dyn_cast<Instruction>(value);
  if (!step || isa<PtrToIntInst>(step))
    return step != nullptr;
  // The passes take a struct apart, and put it together, by shifts and masks with these names.
  const bool movesBits =
      isa<PHINode, SelectInst, BitCastInst, ZExtInst, SExtInst, TruncInst>(step) ||
      step->getOpcode() == Instruction::Xor || step->getName().contains(".insert") ||
      step->getName().contains(".extract");
  return movesBits && depth < deepest &&
         any_of(
             drop_begin(step->operands(), isa<SelectInst>(step)),
             [&](const Value *operand) { return isRawCopy(operand, depth + 1); });
}

/// Whether the pointer is null, the start of a block, or what memory held already.
bool isRegular(const Value *pointer, unsigned depth = 0) {
  constexpr unsigned deepest = 4;
  if (isa<ConstantData, LoadInst>(pointer) || isAllocation(pointer))
    return true;
  const auto isAlso = [&](const Value *other) { return isRegular(other, depth + 1); };
  if (const auto *phi = dyn_cast<PHINode>(pointer))
    return depth < deepest && all_of(phi->incoming_values(), isAlso);
  const auto *call = dyn_cast<CallBase>(pointer);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && depth < deepest &&
         all_of(
             *callee,
             [&](const BasicBlock &block) {
               const auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
               return !exit || isAlso(exit->getReturnValue());
             });
}

/// The length of the array, if the step picks one word of a short member array, as in
/// `this->buffers[turn]`, and only for a load or a store. Else 0.
std::int64_t wordsChosenBy(const GEPOperator &step, const DataLayout &layout) {
  constexpr std::int64_t mostWords = 16;
  const auto *array = dyn_cast<ArrayType>(step.getSourceElementType());
  const auto *member = dyn_cast<GEPOperator>(step.getPointerOperand());
  const auto isAccess = [&](const User *user) {
    return getLoadStorePointerOperand(user) == &step && count(user->operand_values(), &step) == 1;
  };
  return array && member && member->getSourceElementType()->isStructTy() &&
                 step.getNumIndices() == 2 && !step.hasAllConstantIndices() &&
                 isa<Constant>(step.getOperand(1)) &&
                 cast<Constant>(step.getOperand(1))->isNullValue() &&
                 array->getNumElements() <= mostWords &&
                 array->getElementType()->isSingleValueType() &&
                 layout.getTypeAllocSize(array->getElementType()) == pointerBytes &&
                 !mayBeFlexible(step) && all_of(step.users(), isAccess)
             ? std::int64_t(array->getNumElements())
             : 0;
}

bool terminates(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && is_contained({"_ZSt9terminatev", "__clang_call_terminate"},
                              call->getCalledOperand()->getName());
}

/// Whether the value is a new block, perhaps read back from where it has just been stored.
bool isNewBlock(const Value *value) {
  const auto *load = dyn_cast<LoadInst>(value);
  if (!load)
    return isAllocation(value);
  const Instruction *last = load->getPrevNode();
  while (last && !last->mayWriteToMemory())
    last = last->getPrevNode();
  const auto *store = dyn_cast_or_null<StoreInst>(last);
  if (!store || !isAllocation(store->getValueOperand()))
    return false;
  const auto *to = dyn_cast<GetElementPtrInst>(store->getPointerOperand());
  const auto *from = dyn_cast<GetElementPtrInst>(load->getPointerOperand());
  return store->getPointerOperand() == load->getPointerOperand() ||
         (to && from && to->isIdenticalTo(from));
}

bool followsFailedAllocation(const BasicBlock &block) {
  const BasicBlock *before = block.getSinglePredecessor();
  const auto *branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
  const auto *test =
      branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  return test && test->isEquality() && isa<ConstantPointerNull>(test->getOperand(1)) &&
         isNewBlock(test->getOperand(0)) &&
         branch->getSuccessor(test->getPredicate() == CmpInst::ICMP_EQ ? 0 : 1) == &block;
}

class Builder {
public:
  Builder(ArrayRef<const Function *> functions, const Calls &calls, const Summaries &callees,
          std::int64_t &budget)
      : functions(from_range, functions), calls(calls), callees(callees), budget(budget),
        layout(functions.front()->getDataLayout()) {
    summary->functions = functions;
    summary->outside = graph.add(flag::external);
  }

  std::unique_ptr<Summary> run() {
    for (const Function *function : functions)
      for (const Instruction &instruction : instructions(function)) {
        if (budget < 0)
          return nullptr;
        visit(*(current = &instruction));
      }
    while (!choices.empty()) {
      const Instruction *choice = choices.pop_back_val();
      for (const Value *operand : choice->operands())
        if (!operand->getType()->isIntegerTy(1))
          graph.unify(cellOf(choice), cellOf(operand));
    }
    finish();
    return std::move(summary);
  }

private:
  const SetVector<const Function *> functions;
  const Calls &calls;
  const Summaries &callees;
  std::int64_t &budget;
  const DataLayout &layout;
  std::unique_ptr<Summary> summary = std::make_unique<Summary>();
  Graph &graph = summary->graph;
  const Instruction *current = nullptr;
  SmallVector<const Instruction *> choices; ///< whose cells are yet to be joined with the operands'

  /// Cells are made on demand, so that a counter or a subscript of plain data costs no precision.
  Cell cellOf(const Value *value) {
    if (!mayHoldPointer(value->getType()) && !isRawCopy(value))
      return {};
    if (const auto *global = dyn_cast<GlobalValue>(value))
      return needsNode(*global) ? graph.cellOf(global) : Cell();
    if (const auto known = summary->cells.find(value); known != summary->cells.end())
      return known->second;
    const Cell cell = makeCell(value);
    return summary->cells[value] = cell;
  }

  Cell makeCell(const Value *value) {
    if (const auto *step = dyn_cast<GEPOperator>(value))
      return offsetCell(*step);
    if (isa<AllocaInst>(value))
      return graph.add(flag::irregular);
    if (const auto *load = dyn_cast<LoadInst>(value)) {
      const Cell cell = graph.add();
      forEachSlot(load->getPointerOperand(), load->getType(), load->getAlign(),
                  [&](Cell slot) { graph.unify(cell, graph.load(slot)); });
      return cell;
    }
    if (isa<Argument, CallBase>(value))
      return mayHoldPointer(value->getType()) ? graph.add() : Cell();
    if (isa<LandingPadInst, VAArgInst, AtomicRMWInst, AtomicCmpXchgInst>(value))
      return graph.add(flag::external);
    if (isa<PHINode, SelectInst, FreezeInst, InsertValueInst, ExtractValueInst, InsertElementInst,
            ExtractElementInst, ShuffleVectorInst, BitCastInst, IntToPtrInst, PtrToIntInst>(
            value) ||
        (isa<Instruction>(value) &&
         (isPartOfPair(*cast<Instruction>(value)) || isRawCopy(value)))) {
      choices.push_back(cast<Instruction>(value));
      return graph.add();
    }
    if (!isa<ConstantExpr, ConstantAggregate>(value))
      return {};
    const Cell cell = graph.add();
    for (const Value *operand : cast<User>(value)->operands())
      graph.unify(cell, cellOf(operand));
    return cell;
  }

  /// A pair of pointers may be packed into one wide integer.
  static bool isPartOfPair(const Instruction &instruction) {
    return isa<BinaryOperator, TruncInst, ZExtInst>(instruction) &&
           (instruction.getType()->isIntegerTy(128) ||
            instruction.getOperand(0)->getType()->isIntegerTy(128));
  }

  Cell offsetCell(const GEPOperator &step) {
    const Cell base = cellOf(step.getPointerOperand());
    // Folding by the stride would also merge the members around the array.
    if (const std::int64_t words = wordsChosenBy(step, layout)) {
      for (std::int64_t word = 1; word < words; ++word)
        graph.unify(graph.load(base), graph.load(base + word * pointerBytes));
      return base;
    }
    SmallMapVector<Value *, APInt, 4> scales;
    APInt offset(64, 0);
    if (!step.collectOffset(layout, 64, scales, offset) || offset.getSignificantBits() > 48) {
      graph.fold(base, 1);
      return base;
    }
    for (const APInt &scale : make_second_range(scales))
      graph.fold(base, scale.getSExtValue());
    return base + offset.getSExtValue();
  }

  void forEachSlot(const Value *address, Type *type, Align alignment,
                   function_ref<void(Cell)> visit) {
    const Cell cell = cellOf(address);
    // A copy by slots would miss a pointer that lies across two of them.
    if (type->isPointerTy() && alignment.value() < pointerBytes)
      graph.fold(cell, 1);
    const std::int64_t bytes = layout.getTypeStoreSize(type);
    for (std::int64_t offset = 0; offset < bytes; offset += pointerBytes)
      visit(cell + offset);
  }

  const Value *constant(std::int64_t value) const {
    return ConstantInt::get(Type::getInt64Ty(current->getContext()), value);
  }

  void touch(const Touch &touch) {
    if (!touch.cell)
      return;
    summary->touches[current].push_back(touch);
    Graph::Node &node = graph.nodeAt(touch.cell);
    node.flags |= touch.isWrite ? flag::written : flag::read;
    if (touch.isWrite && !node.writer)
      node.writer = current;
  }

  void touch(const Value *address, const Value *bytes, bool isWrite) {
    const Value *base = address;
    while (const auto *step = dyn_cast<GEPOperator>(base))
      base = step->getPointerOperand();
    if (!isOwnMemory(base))
      touch({cellOf(base), isWrite, address, bytes});
  }

  void update(const Value *address, const Value *bytes) {
    touch(address, bytes, false);
    touch(address, bytes, true);
  }

  void addEffect(Effect effect, const Instruction *origin) {
    // The library then prints a message, which cannot be put in order.
    if (const auto *call = dyn_cast<InvokeInst>(current);
        call && effect == Effect::Throws && any_of(*call->getUnwindDest(), terminates))
      addEffect(Effect::Unknown, origin);
    if (effect == Effect::Quits && followsFailedAllocation(*current->getParent()))
      return;
    summary->causes.emplace_back(current, effect);
    if (!summary->has(effect))
      summary->effects[std::size_t(effect)] = origin;
  }

  void visit(const Instruction &instruction) {
    if (instruction.isVolatile() || isa<VAArgInst, IndirectBrInst>(instruction))
      addEffect(Effect::Unknown, current);
    if (const auto *load = dyn_cast<LoadInst>(&instruction)) {
      const Value *bytes = constant(layout.getTypeStoreSize(load->getType()));
      touch(load->getPointerOperand(), bytes, false);
      // It may be waiting for another thread.
      if (load->isAtomic())
        touch(load->getPointerOperand(), bytes, true);
      if (load->getType()->isPointerTy())
        cellOf(load);
    } else if (const auto *store = dyn_cast<StoreInst>(&instruction)) {
      visitStore(store->getPointerOperand(), store->getValueOperand(), store->getAlign());
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      const Value *address = instruction.getOperand(0);
      const Value *value = instruction.getOperand(instruction.getNumOperands() - 1);
      touch(address, nullptr, false);
      visitStore(address, value, Align(pointerBytes));
      if (mayHoldPointer(value->getType()))
        graph.unify(cellOf(&instruction), graph.load(cellOf(address)));
    } else if (const auto *exit = dyn_cast<ReturnInst>(&instruction)) {
      if (exit->getReturnValue())
        graph.unify(resultOf(*exit->getFunction()), cellOf(exit->getReturnValue()));
    } else if (const auto *call = dyn_cast<CallBase>(&instruction)) {
      visitCall(*call);
    }
  }

  void visitStore(const Value *address, const Value *value, Align alignment) {
    touch(address, constant(layout.getTypeStoreSize(value->getType())), true);
    // One node for each table would make all objects of a class look as if one of them had escaped.
    if (const std::uint64_t table = Calls::bitOfTable(*value); table && cellOf(address)) {
      graph.nodeAt(graph.load(cellOf(address))).tables |= table;
      return;
    }
    const Cell stored = cellOf(value);
    if (!stored)
      return;
    forEachSlot(address, value->getType(), alignment,
                [&](Cell slot) { graph.store(slot, stored); });
    if (!isRegular(value))
      graph.mark(stored, flag::irregular);
  }

  Cell resultOf(const Function &function) {
    if (mayHoldPointer(function.getReturnType()) && !summary->cells.contains(&function))
      summary->cells[&function] = graph.add();
    return summary->cells.lookup(&function);
  }

  void copyBytes(Cell to, Cell from, const Value *bytes) {
    constexpr std::int64_t mostSlotBytes = 1024;
    const auto *known = dyn_cast_or_null<ConstantInt>(bytes);
    std::int64_t length = known ? known->getSExtValue() : -1;
    if (length < 0 || length > mostSlotBytes) {
      graph.fold(to, pointerBytes);
      graph.fold(from, pointerBytes);
      length = pointerBytes;
    }
    // A copy may start at a member that lies before the first aligned slot.
    const std::int64_t start = -graph.find(from).offset & (pointerBytes - 1);
    for (const std::int64_t first : std::set<std::int64_t>{0, start, length % pointerBytes})
      for (std::int64_t offset = first; offset == 0 || offset + pointerBytes <= length;
           offset += pointerBytes)
        graph.store(to + offset, graph.load(from + offset));
  }

  void visitCall(const CallBase &call) {
    const StringRef name = call.getCalledOperand()->getName();
    const bool isCopy =
        isa<AnyMemTransferInst>(call) ||
        (isa<Function>(call.getCalledOperand()) && call.arg_size() > 2 &&
         is_contained({"memcpy", "memmove", "__memcpy_chk", "__memmove_chk"}, name));
    if (isCopy || isa<AnyMemSetInst>(call)) {
      const Value *to = call.getArgOperand(0), *from = call.getArgOperand(1);
      touch(to, call.getArgOperand(2), true);
      if (!isCopy)
        return;
      touch(from, call.getArgOperand(2), false);
      copyBytes(cellOf(to), cellOf(from), call.getArgOperand(2));
      graph.unify(cellOf(&call), cellOf(to));
      return;
    }
    if (const std::uint64_t signature = Calls::signatureOf(call))
      if (const Cell pointer = cellOf(call.getCalledOperand()))
        graph.nodeAt(pointer).calledAs |= signature;
    const SmallVector<const Value *> arguments(call.args());
    const Targets targets = calls.targetsOf(call);
    for (const Function *callee : targets.functions)
      if (callee->isDeclaration())
        callLibrary(call, behaviourOf(call, callee));
      else
        callFunction(*callee, arguments, cellOf(&call));
    if (targets.isOpen)
      callLibrary(call, {});
    if (const auto callback = callbackOf(call); callback && !callback->function->isDeclaration()) {
      for (const Value *argument : callback->arguments)
        if (!callback->isAtExit)
          graph.fold(cellOf(argument), pointerBytes);
      callFunction(*callback->function, callback->arguments, {}, callback->isAtExit);
    }
  }

  void callFunction(const Function &callee, ArrayRef<const Value *> arguments, Cell result,
                    bool isAtExit = false) {
    const bool isOwn = functions.contains(&callee);
    std::vector<Cell> cells;
    for (const auto &[index, argument] : enumerate(arguments)) {
      const Argument *parameter = index < callee.arg_size() ? callee.getArg(index) : nullptr;
      if (!parameter && argument->getType()->isPointerTy()) {
        touch(argument, nullptr, false);
        graph.mark(cellOf(argument), flag::external);
      } else if (parameter && parameter->hasByValAttr()) {
        const Value *bytes = constant(layout.getTypeAllocSize(parameter->getParamByValType()));
        touch(argument, bytes, false);
        copyBytes(cells.emplace_back(graph.add(flag::irregular)), cellOf(argument), bytes);
      } else if (parameter) {
        const bool isUsed = isOwn || callees.at(&callee)->cells.lookup(parameter);
        cells.push_back(isUsed ? cellOf(argument) : Cell());
      }
    }
    if (isOwn) {
      summary->isRecursive = true;
      for (const auto &[parameter, cell] : zip(callee.args(), cells))
        graph.unify(cellOf(&parameter), cell);
      graph.unify(resultOf(callee), result);
      return;
    }
    const Summary &other = *callees.at(&callee);
    budget -= std::int64_t(other.visible.size() + other.graph.globals.size());
    CallSite &site = instantiate(*summary, other, callee, cells, result);
    site.call = cast<CallBase>(current);
    site.isAtExit = isAtExit;
    for (const auto &[effect, origin] : enumerate(other.effects))
      if (origin)
        addEffect(Effect(effect), origin);
  }

  /// The nodes of a tree or a list have their links at these offsets.
  void link(const CallBase &call, const Value *node, std::initializer_list<std::int64_t> offsets,
            bool isWrite) {
    const Cell cell = cellOf(node);
    for (const Value *other : call.args())
      if (other->getType()->isPointerTy())
        graph.unify(cell, cellOf(other));
    for (const std::int64_t offset : offsets)
      graph.unify(graph.load(cell + offset), cell);
    touch({cell, false});
    if (isWrite)
      touch({cell, true});
  }

  void useString(const CallBase &call, const Value *string, bool isWrite) {
    const Cell buffer = graph.load(cellOf(string));
    graph.mark(buffer, flag::irregular);
    for (const bool writes : std::set{false, isWrite}) {
      touch(string, constant(stringBytes), writes);
      touch({buffer, writes, string, constant(stringBytes), true});
    }
    if (isWrite)
      graph.unify(buffer, graph.load(cellOf(call.getArgOperand(0))));
  }

  void useArgument(const CallBase &call, const Value *argument, char letter) {
    switch (letter) {
    case 'r':
      return touch(argument, nullptr, false);
    case 'w':
    case 'u':
      return update(argument, nullptr);
    case 'f':
      return touch(argument, nullptr, true);
    case 's':
    case 'S':
      return useString(call, argument, letter == 'S');
    case 't':
    case 'T':
      return link(call, argument, {pointerBytes, 2 * pointerBytes, 3 * pointerBytes},
                  letter == 'T');
    case 'L':
      return link(call, argument, {0, pointerBytes}, true);
    case 'p':
      touch(argument, constant(pointerBytes), true);
      return graph.store(cellOf(argument), graph.add());
    case 'e':
      touch(argument, constant(pointerBytes), true);
      return graph.store(cellOf(argument), somewhereIn(call.getArgOperand(0)));
    case 'x':
    case 'k':
      return graph.mark(cellOf(argument), flag::external);
    default:
      return;
    }
  }

  Cell somewhereIn(const Value *pointer) {
    const Cell cell = cellOf(pointer);
    graph.fold(cell, 1);
    graph.mark(cell, flag::irregular);
    return cell;
  }

  void callLibrary(const CallBase &call, const Behaviour &behaviour) {
    const Value *first = nullptr;
    for (const auto &[index, argument] : enumerate(call.args())) {
      const char letter = behaviour.letterOf(index);
      if (argument->getType()->isPointerTy() && !first)
        first = argument;
      if (isMarker(&call, loopMarker) && argument->getType()->isPointerTy())
        cellOf(argument);
      else if (letter == 'x' || argument->getType()->isPointerTy())
        useArgument(call, argument, letter);
    }
    if (behaviour.result == 'x')
      graph.mark(cellOf(&call), flag::external);
    else if (behaviour.result == '+' && call.getType()->isPointerTy() && !call.use_empty())
      graph.unify(cellOf(&call), somewhereIn(first));
    else if (behaviour.result == '0' && first)
      graph.unify(cellOf(&call), cellOf(first));
    for (const Effect effect : behaviour.effects)
      addEffect(effect, current);
  }

  void finish() {
    graph.close();
    std::vector<Cell> roots = {summary->outside};
    append_range(roots, make_second_range(graph.globals));
    for (const Function *function : functions) {
      roots.push_back(summary->cells.lookup(function));
      for (const Argument &parameter : function->args())
        roots.push_back(summary->cells.lookup(&parameter));
    }
    summary->visible = graph.reach(roots);
    Graph::Node &outside = graph.nodeAt(summary->outside);
    for (NodeId id = 0; id < graph.size(); ++id) {
      const Graph::Node &node = graph[id];
      if (!(node.flags & flag::external))
        continue;
      summary->openSignatures |= node.calledAs;
      summary->escapedTables |= node.tables;
      if (summary->visible.contains(id))
        continue;
      outside.flags |= node.flags;
      outside.writer = outside.writer ? outside.writer : node.writer;
    }
  }
};

} // namespace

bool isOwnMemory(const Value *pointer) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return all_of(objects, [](const Value *object) {
    const auto *parameter = dyn_cast<Argument>(object);
    return isa<AllocaInst, ConstantPointerNull>(object) || isAllocation(object) ||
           (parameter && parameter->hasByValAttr());
  });
}

bool mayBeFlexible(const GEPOperator &step) {
  for (auto index = gep_type_begin(step), next = std::next(index); next != gep_type_end(step);
       index = next++)
    if (const auto *array = dyn_cast<ArrayType>(index.getIndexedType());
        array && array->getNumElements() <= 1)
      return true;
  const auto *member = dyn_cast<GEPOperator>(step.getPointerOperand());
  const auto *record = member ? dyn_cast<StructType>(member->getSourceElementType()) : nullptr;
  if (!record || !step.getSourceElementType()->isArrayTy() || member->getNumIndices() != 2)
    return false;
  const auto *element = dyn_cast<GEPOperator>(member->getPointerOperand());
  return none_of(record->elements().drop_front(
                     cast<ConstantInt>(member->getOperand(2))->getZExtValue() + 1),
                 [](const Type *after) {
                   return !after->isArrayTy() || !after->getArrayElementType()->isIntegerTy(8);
                 }) &&
         !isa<GlobalVariable>(member->getPointerOperand()) &&
         !(element && !element->hasAllConstantIndices());
}

bool needsNode(const GlobalValue &global) {
  const auto *variable = dyn_cast<GlobalVariable>(&global);
  return !variable || !variable->isConstant() ||
         (!variable->getName().starts_with("_ZTI") &&
          (variable->hasInitializer() ? variable->getInitializer()->needsRelocation()
                                      : mayHoldPointer(variable->getValueType())));
}

CallSite &instantiate(Summary &caller, const Summary &summary, const Function &callee,
                      ArrayRef<Cell> arguments, Cell result) {
  const DenseMap<NodeId, Cell> copies = caller.graph.copy(summary.graph, summary.visible);
  CallSite site{&caller, nullptr, &callee, {}};
  const auto bind = [&](Cell own, Cell actual) {
    if (!own)
      return;
    const Cell copy = copies.at(own.node) + own.offset;
    caller.graph.unify(copy, actual);
    // Without an argument, the copy stands for constants, which no call writes.
    if (actual)
      site.bindings.emplace_back(own, copy);
  };
  bind(summary.graph.find(summary.outside), caller.outside);
  bind(summary.cellOf(&callee), result);
  for (const auto &[parameter, cell] : zip(callee.args(), arguments))
    bind(summary.cellOf(&parameter), cell);
  return caller.sites.emplace_back(std::move(site));
}

std::unique_ptr<Summary> summarize(ArrayRef<const Function *> functions, const Calls &calls,
                                   const Summaries &callees, std::int64_t &budget) {
  return Builder(functions, calls, callees, budget).run();
}

} // namespace parcc::effects
