#include "Bodies.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include <deque>

using namespace llvm;

namespace parcc::effects {
namespace {

using Variables = DenseMap<const Value *, std::pair<VariableMark, const BasicBlock *>>;

/// With the block that declares each.
Variables takeAnnotations(Function &function) {
  Variables variables;
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (const auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::var_annotation) {
      if (StringRef text; getConstantStringInfo(call->getArgOperand(1), text) &&
                          text.starts_with(variablePrefix.str() + '{'))
        variables[call->getArgOperand(0)] = {parseVariableMark(text), call->getParent()};
      instruction.eraseFromParent();
    }
  return variables;
}

/// Clang shares these among all the statements of a function.
bool isScratchSlot(const Value &value) {
  return is_contained({"exn.slot", "ehselector.slot", "cleanup.dest.slot"}, value.getName());
}

class Cutter {
public:
  Cutter(Function &owner, const DominatorTree &tree, const Variables &variables,
         const LoopMark &mark)
      : owner(owner), tree(tree), variables(variables), mark(mark) {}

  Refusable<Body> cut() {
    if (!findRegion())
      return Refusal{Reason::ControlFlow, {}, "its body never runs to its end"};
    for (const unsigned number : mark.variables)
      if (none_of(make_second_range(variables),
                  [&](const auto &known) { return known.first.number == number; }))
        return Refusal{Reason::ControlFlow, {}, "a jump passes the declaration of a variable"};
    findInputs();
    Body body{mark, nullptr, {}, {}};
    std::vector<Type *> types;
    for (Value *value : outer) {
      Input &input = body.inputs.emplace_back();
      const auto *slot = dyn_cast<AllocaInst>(value);
      if (const auto known = variables.find(value); known != variables.end())
        input.variable = known->second.first;
      if (slot && slot->isStaticAlloca() && !slot->isArrayAllocation())
        input.type = slot->getAllocatedType();
      input.isByValue = input.type && input.type->isSingleValueType() && isAllocaPromotable(slot);
      input.isThis = mark.hasThis && value->getName() == "this1";
      types.push_back(input.isByValue ? input.type : value->getType());
    }
    body.function =
        Function::Create(FunctionType::get(Type::getVoidTy(owner.getContext()), types, false),
                         GlobalValue::InternalLinkage, "parcc.body", owner.getParent());
    copyRegion(body);
    return body;
  }

  /// Comes after all bodies are cut, so that none holds another's marker.
  void addLoopMarker(Body &body) const {
    IRBuilder<> builder(header, header->getFirstInsertionPt());
    std::vector<Value *> arguments;
    for (const auto &[value, input] : zip(outer, body.inputs))
      arguments.push_back(input.isByValue ? builder.CreateLoad(input.type, value) : value);
    body.marker = addMarker(builder, loopMarker, arguments);
  }

private:
  Function &owner;
  const DominatorTree &tree;
  const Variables &variables;
  const LoopMark &mark;
  BasicBlock *header = nullptr;
  SetVector<BasicBlock *> region;
  SetVector<Value *> outer;
  SetVector<AllocaInst *> locals;

  bool findRegion() {
    const auto start = find_if(owner, [&](const BasicBlock &block) {
      return block.getName().starts_with(bodyLabel(mark.ordinal));
    });
    if (start == owner.end() || !tree.isReachableFromEntry(&*start))
      return false;
    for (const DomTreeNode *node = tree[&*start]; node && !header; node = node->getIDom())
      if (const StringRef name = node->getBlock()->getName();
          name.starts_with("for.cond") && !name.starts_with("for.cond.cleanup"))
        header = node->getBlock();
    if (!header)
      return false;
    // The condition may take several blocks, which this walk leaves in `leading`.
    df_iterator_default_set<BasicBlock *> leading;
    leading.insert(header);
    range_size(inverse_depth_first_ext(&*start, leading));
    bool repeats = false;
    region.insert(header);
    for (std::size_t done = 0; done < region.size(); ++done)
      for (BasicBlock *next : successors(region[done])) {
        repeats |= next == header;
        if ((leading.contains(next) || tree.dominates(&*start, next)) &&
            !next->getName().starts_with(leaveLabel(mark.ordinal)))
          region.insert(next);
      }
    return repeats;
  }

  bool isLocal(const AllocaInst &slot) const {
    if (const auto known = variables.find(&slot); known != variables.end())
      return !is_contained(mark.variables, known->second.first.number) &&
             region.contains(const_cast<BasicBlock *>(known->second.second));
    return isScratchSlot(slot) || all_of(slot.users(), [&](const User *user) {
             const BasicBlock *block = cast<Instruction>(user)->getParent();
             return region.contains(const_cast<BasicBlock *>(block)) ||
                    !tree.isReachableFromEntry(block);
           });
  }

  void findInputs() {
    for (BasicBlock *block : region)
      for (Instruction &instruction : *block)
        for (Value *operand : instruction.operands()) {
          auto *made = dyn_cast<Instruction>(operand);
          auto *slot = dyn_cast<AllocaInst>(operand);
          if (made ? region.contains(made->getParent()) : !isa<Argument>(operand))
            continue;
          if (slot && slot->isStaticAlloca() && isLocal(*slot))
            locals.insert(slot);
          else
            outer.insert(operand);
        }
  }

  void copyRegion(const Body &body) const {
    Function &function = *body.function;
    LLVMContext &context = owner.getContext();
    function.setSubprogram(owner.getSubprogram());
    if (owner.hasPersonalityFn())
      function.setPersonalityFn(owner.getPersonalityFn());
    BasicBlock *entry = BasicBlock::Create(context, "entry", &function);
    IRBuilder<> start(entry), end(BasicBlock::Create(context, "next", &function));
    ValueToValueMapTy copies;
    for (AllocaInst *slot : locals)
      copies[slot] = start.Insert(slot->clone());
    for (const auto &[index, input] : enumerate(body.inputs)) {
      copies[outer[index]] = function.getArg(index);
      if (!input.isByValue)
        continue;
      Value *slot = copies[outer[index]] = start.CreateAlloca(input.type);
      start.CreateStore(function.getArg(index), slot);
      addMarker(end, outMarker,
                {end.getInt64(index), end.getInt64(0), end.CreateLoad(input.type, slot)});
    }
    end.CreateRetVoid();

    SmallVector<BasicBlock *> blocks;
    for (BasicBlock *block : region)
      copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", &function));
    start.CreateBr(blocks.front());
    for (BasicBlock *block : region)
      for (BasicBlock *next : successors(block))
        if (!copies.count(next))
          copies[next] = makeExit(function, *next);
    copies[header] = end.GetInsertBlock();
    for (BasicBlock *block : blocks)
      for (PHINode &phi : block->phis())
        phi.removeIncomingValueIf(
            [&](unsigned index) { return !region.contains(phi.getIncomingBlock(index)); }, false);
    remapInstructionsInBlocks(blocks, copies);
    // A choice after the header names it as a source, and not as the next iteration.
    for (BasicBlock *block : blocks)
      block->replacePhiUsesWith(end.GetInsertBlock(), blocks.front());
  }

  static BasicBlock *makeExit(Function &function, const BasicBlock &target) {
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "leave", &function));
    if (const LandingPadInst *pad = target.getLandingPadInst())
      builder.Insert(pad->clone());
    addMarker(builder, leaveMarker);
    builder.CreateUnreachable();
    return builder.GetInsertBlock();
  }
};

/// What any number of iterations do, the function does in one call.
Body copyWhole(Function &function, const LoopMark &mark) {
  ValueToValueMapTy copies;
  Body body{mark, cloneFunction(function, copies), std::vector<Input>(function.arg_size()), {}};
  body.function->setName("parcc.body");
  body.function->setLinkage(GlobalValue::InternalLinkage);
  body.function->setComdat(nullptr);
  body.function->removeFnAttr(loopsAttribute);
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  body.marker =
      addMarker(builder, loopMarker, to_vector_of<Value *>(make_pointer_range(function.args())));
  return body;
}

/// The frontend has put each body into `try { ... } catch (...) { throw; }`, which catches nothing.
void forgetHandlers(Function &function) {
  for (BasicBlock &block : function)
    if (BasicBlock *before = block.getSinglePredecessor();
        before && block.getName().starts_with("parcc.leave.") && block.getName().contains(".throw"))
      for (Instruction &instruction : make_early_inc_range(*before))
        if (const auto *call = dyn_cast<CallInst>(&instruction);
            call && call->use_empty() && call->getCalledOperand()->getName() == "__cxa_begin_catch")
          instruction.eraseFromParent();
}

/// Later passes make such casts too, but only to copy a pointer.
void exposeCasts(Function &function) {
  const auto isHarmless = [](const User *user) {
    const auto *binary = dyn_cast<BinaryOperator>(user);
    return isa<ICmpInst>(user) ||
           (binary && (binary->getOpcode() == Instruction::URem ||
                       (binary->getOpcode() == Instruction::Sub &&
                        all_of(binary->operands(), IsaPred<PtrToIntOperator>))));
  };
  for (Instruction &instruction : instructions(function)) {
    if (!isa<IntToPtrInst, PtrToIntInst>(instruction) ||
        instruction.getName().starts_with("coerce.") ||
        instruction.getName().starts_with("memptr.") ||
        (isa<PtrToIntInst>(instruction) && all_of(instruction.users(), isHarmless)))
      continue;
    IRBuilder<> builder(instruction.getNextNode());
    addMarker(builder, exposeMarker,
              {isa<IntToPtrInst>(instruction) ? &instruction : instruction.getOperand(0)});
  }
}

/// The library's own calls of these two only pass on an exception, and so have no effect.
void markTerminations(Function &function) {
  std::vector<Instruction *> handlers, suspects;
  for (Instruction &instruction : instructions(function))
    if (const auto *call = dyn_cast<CallBase>(&instruction)) {
      const StringRef name = call->getCalledOperand()->getName();
      if (name == "__cxa_begin_catch")
        handlers.push_back(&instruction);
      else if (name == "__cxa_rethrow" || name == "_ZSt9terminatev")
        suspects.push_back(&instruction);
    }
  if (suspects.empty() || function.getName() == "__clang_call_terminate")
    return;
  const DominatorTree tree(function);
  for (Instruction *suspect : suspects)
    if (cast<CallBase>(suspect)->getCalledOperand()->getName() != "__cxa_rethrow" ||
        none_of(handlers, [&](const Instruction *each) { return tree.dominates(each, suspect); })) {
      IRBuilder<> builder(suspect);
      addMarker(builder, terminateMarker);
    }
}

} // namespace

SetVector<const BasicBlock *> returningBlocks(const Function &function) {
  SetVector<const BasicBlock *> returning;
  for (const BasicBlock &block : function)
    if (isa<ReturnInst>(block.getTerminator()))
      returning.insert(&block);
  for (std::size_t done = 0; done < returning.size(); ++done)
    returning.insert_range(predecessors(returning[done]));
  return returning;
}

Function *cloneFunction(Function &function, ValueToValueMapTy &copies) {
  // Without it the places in the copy would be cloned too.
  DISubprogram *places = function.getSubprogram();
  function.setSubprogram(nullptr);
  Function *copy = CloneFunction(&function, copies);
  function.setSubprogram(places);
  return copy;
}

std::map<unsigned, Refusable<Body>> cutBodies(Function &function) {
  exposeCasts(function);
  markTerminations(function);
  if (function.hasFnAttribute(opaqueAttribute)) {
    IRBuilder<> builder(function.getEntryBlock().getTerminator());
    addMarker(builder, opaqueMarker);
  }
  const Variables variables = takeAnnotations(function);
  std::map<unsigned, Refusable<Body>> bodies;
  if (!function.hasFnAttribute(loopsAttribute))
    return bodies;
  forgetHandlers(function);
  const std::vector<LoopMark> marks =
      parseLoopMarks(function.getFnAttribute(loopsAttribute).getValueAsString());
  if (marks.front().isCall)
    return {{0, copyWhole(function, marks.front())}};
  const DominatorTree tree(function);
  std::deque<Cutter> cutters;
  for (const LoopMark &mark : marks)
    bodies.emplace(mark.ordinal, cutters.emplace_back(function, tree, variables, mark).cut());
  for (const auto &[mark, cutter] : zip(marks, cutters))
    if (Refusable<Body> &body = bodies.at(mark.ordinal))
      cutter.addLoopMarker(*body);
  return bodies;
}

} // namespace parcc::effects
