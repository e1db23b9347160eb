#include "Roots.h"

using namespace llvm;

namespace parcc::effects {
namespace {

constexpr std::int64_t pointerBytes = 8;

bool hasName(const Value *base, const Body &body, bool mayBeThis) {
  if (const auto *global = dyn_cast<GlobalVariable>(base))
    return !global->isConstant();
  const auto *parameter = dyn_cast<Argument>(base);
  const Input *input = parameter ? &body.inputs[parameter->getArgNo()] : nullptr;
  return input && (input->variable ? !input->variable->name.empty() : input->isThis && mayBeThis);
}

/// Its users in the function. A global has others elsewhere.
std::vector<const Use *> usesIn(const Function &function, const Value *value) {
  std::vector<const Use *> uses;
  for (const Use &use : value->uses())
    if (const auto *user = dyn_cast<Instruction>(use.getUser());
        user ? user->getFunction() == &function : isa<GEPOperator>(use.getUser()))
      uses.push_back(&use);
  return uses;
}

class UseFinder {
public:
  UseFinder(ArrayRef<Root> roots, const Iteration &iteration)
      : roots(roots), body(iteration.body), function(iteration.function) {}

  RootUses run() {
    for (const Root &root : roots)
      if (root.offset)
        readHolder(root.base, root.base, 0);
      else
        result.leaves.insert(root.base);
    SetVector<const Value *> pointers = result.leaves;
    for (std::size_t done = 0; done < pointers.size(); ++done)
      for (const Use *use : usesIn(function, pointers[done]))
        if (isa<GEPOperator, PHINode, SelectInst>(use->getUser()) && isPrivate(use->getUser()))
          pointers.insert(use->getUser());
        else if (!isHarmless(*use))
          escape(use->getUser());
    return std::move(result);
  }

private:
  ArrayRef<Root> roots;
  const Body &body;
  const Function &function;
  RootUses result;

  void escape(const User *user) {
    if (const auto *instruction = dyn_cast<Instruction>(user))
      result.escapes.push_back(instruction);
  }

  bool isPrivate(const Value *pointer) const {
    const SmallVector<Root, 1> own = rootsOf(pointer, body);
    return !own.empty() && all_of(own, [&](const Root &root) { return is_contained(roots, root); });
  }

  bool shareOneRoot(const Value *first, const Value *second) const {
    return rootsOf(first, body).size() == 1 && rootsOf(first, body) == rootsOf(second, body);
  }

  bool isHarmless(const Use &use) const {
    const User *user = use.getUser();
    if (isa<StoreInst>(user))
      return use.getOperandNo() == StoreInst::getPointerOperandIndex();
    if (isa<ICmpInst>(user))
      return any_of(user->operand_values(), IsaPred<ConstantPointerNull>) ||
             shareOneRoot(user->getOperand(0), user->getOperand(1));
    if (isa<PtrToIntInst>(user))
      return all_of(user->users(), [&](const User *each) {
        return Operator::getOpcode(each) == Instruction::Sub &&
               all_of(each->operand_values(), IsaPred<PtrToIntOperator>) &&
               shareOneRoot(cast<User>(each->getOperand(0))->getOperand(0),
                            cast<User>(each->getOperand(1))->getOperand(0));
      });
    return isa<LoadInst, MemIntrinsic>(user) || isPassedOn(use) || isMarker(user, keepMarker);
  }

  /// As a variable that the body leaves as it is.
  static bool isPassedOn(const Use &use) {
    const auto *parameter = dyn_cast<Argument>(use.get());
    return parameter && isMarker(use.getUser(), outMarker) &&
           cast<ConstantInt>(use.getUser()->getOperand(0))->equalsInt(parameter->getArgNo());
  }

  /// The object that holds a root's pointer may only be read, and that pointer only as a whole.
  void readHolder(const Value *base, const Value *address, std::int64_t offset) {
    const DataLayout &layout = function.getDataLayout();
    for (const Use *use : usesIn(function, address)) {
      const auto *step = dyn_cast<GEPOperator>(use->getUser());
      const auto *load = dyn_cast<LoadInst>(use->getUser());
      if (APInt more(64, 0); step && step->accumulateConstantOffset(layout, more)) {
        readHolder(base, step, offset + more.getSExtValue());
      } else if (load && offset >= 0) {
        const std::int64_t end = offset + std::int64_t(layout.getTypeStoreSize(load->getType()));
        result.bytesRead[base] = std::max(result.bytesRead[base], end);
        if (load->getType()->isPointerTy() && isPrivate(load))
          result.leaves.insert(load);
        else if (any_of(roots, [&](const Root &root) {
                   return root.base == base && root.offset < end &&
                          offset < *root.offset + (root.isVector ? vectorBytes : pointerBytes);
                 }))
          escape(load);
      } else if (!isPassedOn(*use) && !isMarker(use->getUser(), keepMarker)) {
        escape(use->getUser());
      }
    }
  }
};

} // namespace

std::optional<Root> rootOfLeaf(const Value *leaf, const Body &body) {
  const auto *load = dyn_cast<LoadInst>(leaf);
  if (!load)
    return hasName(leaf, body, false) ? std::optional(Root{leaf}) : std::nullopt;
  APInt offset(64, 0);
  const Value *base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(
      load->getDataLayout(), offset, true);
  const std::optional<Owner> owner = ownerOf(*load);
  if (!hasName(base, body, true) || (owner && owner->bytes != vectorBytes))
    return std::nullopt;
  return Root{base, offset.getSExtValue() - (owner ? owner->offset : 0), owner.has_value()};
}

SmallVector<Root, 1> rootsOf(const Value *address, const Body &body) {
  SmallVector<const Value *> leaves;
  getUnderlyingObjects(address, leaves, nullptr, 0);
  SmallVector<Root, 1> roots;
  for (const Value *leaf : leaves) {
    const std::optional<Root> root = rootOfLeaf(leaf, body);
    if (!root)
      return {};
    if (!is_contained(roots, *root))
      roots.push_back(*root);
  }
  return roots;
}

RootUses findUses(ArrayRef<Root> roots, const Iteration &iteration) {
  return UseFinder(roots, iteration).run();
}

} // namespace parcc::effects
