#include "Overruns.h"
#include "Words.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace parcc::effects {
namespace {

/// The operations of the standard library that stay within its buffers for all arguments.
bool isSafeOperation(StringRef name) {
  static const Regex safe(
      "^std::(__cxx11::)?("
      "(vector|deque|list|basic_string|queue|stack|priority_queue|function|(unique|shared)_ptr)<.*"
      ">::(~?(vector|deque|list|basic_string|queue|stack|priority_queue|function|"
      "(unique|shared)_ptr)|operator\\+?=|(push|emplace)_(back|front)|push|resize|reserve|assign|"
      "append|clear|swap|substr)|"
      "((unordered_)?(multi)?(map|set)|mersenne_twister_engine)<.*>::.*|"
      "to_string|operator\\+|make_(unique|shared))(<.*>)?$");
  return safe.match(name);
}

/// Those that leave a container broken if it is too short.
bool removesUnchecked(StringRef name) {
  static const Regex removes(
      "^std::(__cxx11::)?(vector|deque|list|basic_string)<.*>::(pop_(back|front)|erase)$");
  return removes.match(name);
}

/// The object that an address lies in, if that is made in the same function. Null stands in for an
/// allocation of no bytes.
const Value *objectOf(const Value *base, const Symbolic &values) {
  const auto *choice = dyn_cast<PHINode>(base);
  if (!choice || values.loopInfo().isLoopHeader(choice->getParent()))
    return base;
  SetVector<const Value *> objects(from_range, choice->incoming_values());
  objects.remove_if(IsaPred<ConstantPointerNull>);
  return objects.size() == 1 ? objects.front() : base;
}

/// The numbers whose product is the size of the object in bytes. Empty if it has none.
SmallVector<const Value *, 2> sizeOf(const Value *object, const DataLayout &layout) {
  const auto bytesOf = [&](Type *type) {
    return ConstantInt::get(Type::getInt64Ty(type->getContext()), layout.getTypeAllocSize(type));
  };
  if (const auto *slot = dyn_cast<AllocaInst>(object))
    return {slot->getArraySize(), bytesOf(slot->getAllocatedType())};
  if (const auto *parameter = dyn_cast<Argument>(object); parameter && parameter->hasByValAttr())
    return {bytesOf(parameter->getParamByValType())};
  if (!isAllocation(object))
    return {};
  const auto &call = cast<CallBase>(*object);
  const StringRef name = call.getCalledOperand()->getName();
  if (name == "calloc")
    return {call.getArgOperand(0), call.getArgOperand(1)};
  if (name != "malloc" && name != "__cxa_allocate_exception" && !name.starts_with("_Zn"))
    return {};
  // An array `new` asks for all bytes there are if the product overflows.
  Value *count = nullptr, *each = nullptr;
  if (match(call.getArgOperand(0),
            m_Select(m_Value(), m_AllOnes(),
                     m_ExtractValue<0>(m_Intrinsic<Intrinsic::umul_with_overflow>(m_Value(count),
                                                                                  m_Value(each))))))
    return {count, each};
  return {call.getArgOperand(0)};
}

bool isWithinObject(const Value *address, const Value *bytes, const Instruction &at,
                    Symbolic &values) try {
  const Value *base = getUnderlyingObject(address, 0);
  const auto factors = sizeOf(objectOf(base, values), at.getDataLayout());
  if (!bytes || factors.empty())
    return isa<ConstantPointerNull>(base);
  Polynomial size = 1;
  for (const Value *factor : factors)
    size = size * values.of(factor);
  const Polynomial offset = values.of(address) - values.of(base), length = values.of(bytes);
  const Facts facts = values.factsAt(at.getParent(), {offset, length, size});
  return isNonNegative(offset, facts) && isNonNegative(size - offset - length, facts) &&
         (length == size || isNonNegative(length, facts));
} catch (const Polynomial::TooLarge &) {
  return false;
}

/// What the language promises of a reference, of `this`, and of the place for a result.
std::int64_t promisedBytes(const Argument &parameter) {
  Type *result = parameter.getParamStructRetType();
  return std::int64_t(result ? parameter.getParent()->getDataLayout().getTypeAllocSize(result)
                             : parameter.getDereferenceableBytes());
}

} // namespace

Overruns::Overruns(Module &module) {
  for (Function &function : module) {
    if (!function.getSubprogram() || isMarkerName(function.getName()))
      continue;
    const std::string name = function.hasFnAttribute(usersAttribute) ? "" : sourceName(function);
    authors[function.getSubprogram()] = name.empty()            ? Author::User
                                        : isSafeOperation(name) ? Author::Container
                                                                : Author::Library;
    if (removesUnchecked(name) && !function.isDeclaration()) {
      IRBuilder<> builder(function.getEntryBlock().getTerminator());
      addMarker(builder, removeMarker);
    }
  }
}

Overruns::Author Overruns::authorOf(const Instruction &instruction) const {
  for (const DILocation *at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
    if (const Author author = authors.lookup(at->getScope()->getSubprogram());
        author != Author::Library)
      return author;
  return Author::Library;
}

Overruns::Writes Overruns::collect(const Instruction &instruction, const PointsTo &facts,
                                   std::vector<Write> &writes) {
  const auto constant = [&](std::int64_t bytes) {
    return ConstantInt::get(Type::getInt64Ty(instruction.getContext()), bytes);
  };
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (const auto *store = dyn_cast<StoreInst>(&instruction))
    writes.push_back({store->getPointerOperand(), constant(store->getDataLayout().getTypeStoreSize(
                                                      store->getValueOperand()->getType()))});
  else if (const auto *bulk = dyn_cast<AnyMemIntrinsic>(&instruction))
    writes.push_back({bulk->getRawDest(), bulk->getLength()});
  else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    writes.push_back({instruction.getOperand(0), nullptr});
  Writes deeper{.areUnbounded = isMarker(&instruction, removeMarker)};
  if (!call || isa<AnyMemIntrinsic>(call))
    return deeper;
  for (const Function *callee : facts.calls().targetsOf(*call).functions) {
    if (callee->isDeclaration()) {
      const Behaviour behaviour = behaviourOf(*call, callee);
      const bool isCounted = callee->getName() == "snprintf" || callee->getName() == "vsnprintf";
      for (const auto &[index, argument] : enumerate(call->args()))
        if (const char letter = behaviour.letterOf(index);
            argument->getType()->isPointerTy() && StringRef("wupe").contains(letter))
          writes.push_back({argument, letter != 'u' ? constant(1)
                                      : isCounted   ? call->getArgOperand(1)
                                                    : nullptr});
      continue;
    }
    const Writes theirs = writesOf(*callee, facts);
    deeper.areUnbounded |= theirs.areUnbounded;
    deeper.areUnboundedInUserCode |= theirs.areUnboundedInUserCode;
    for (const auto &[argument, bytes] : zip(call->args(), theirs.bytesBehind))
      if (bytes != 0)
        writes.push_back({argument, constant(bytes)});
  }
  return deeper;
}

/// Functions that call each other are taken to write what their parameters promise, and must not
/// write more.
Overruns::Writes Overruns::writesOf(const Function &function, const PointsTo &facts) {
  if (known.contains(&function))
    return known.at(&function);
  const Summary &summary = *facts.summaries().at(&function);
  for (const Function *member : summary.functions)
    for (Writes &own = known[member]; const Argument &parameter : member->args())
      own.bytesBehind.push_back(summary.isRecursive ? promisedBytes(parameter) : 0);
  const auto isBounded = [&](const Write &write, const Function &member) {
    APInt offset(64, 0);
    const DataLayout &layout = member.getDataLayout();
    const Value *base = write.address->stripAndAccumulateConstantOffsets(layout, offset, true);
    const auto *bytes = dyn_cast_or_null<ConstantInt>(write.bytes);
    if (!bytes || offset.isNegative())
      return false;
    const std::int64_t end = offset.getSExtValue() + bytes->getSExtValue();
    if (const auto *parameter = dyn_cast<Argument>(base); parameter && !parameter->hasByValAttr()) {
      std::int64_t &most = known[&member].bytesBehind[parameter->getArgNo()];
      return end <= (summary.isRecursive ? most : most = std::max(most, end));
    }
    const auto factors = sizeOf(base, layout);
    std::int64_t size = !factors.empty();
    for (const Value *factor : factors)
      size *= isa<ConstantInt>(factor) ? cast<ConstantInt>(factor)->getSExtValue() : 0;
    return end <= size;
  };
  Writes all;
  for (const Function *member : summary.functions)
    for (const Instruction &instruction : instructions(member)) {
      std::vector<Write> writes;
      const Writes deeper = collect(instruction, facts, writes);
      const Author author = authorOf(instruction);
      const bool isUnbounded = author != Author::Container &&
                               (deeper.areUnbounded || !all_of(writes, [&](const Write &write) {
                                  return isBounded(write, *member);
                                }));
      all.areUnboundedInUserCode |=
          deeper.areUnboundedInUserCode || (isUnbounded && author == Author::User);
      all.areUnbounded |= isUnbounded || all.areUnboundedInUserCode;
    }
  for (const Function *member : summary.functions) {
    known[member].areUnbounded = all.areUnbounded;
    known[member].areUnboundedInUserCode = all.areUnboundedInUserCode;
  }
  return known.at(&function);
}

std::vector<const Instruction *> Overruns::findIn(const Iteration &iteration, Symbolic &values) {
  // The bounds of these are checked before the loop.
  DenseSet<std::pair<const Instruction *, const Value *>> shared;
  for (const Access &access : iteration.accesses)
    if (access.touch.isWrite)
      shared.insert({access.at, access.touch.address});
  std::vector<const Instruction *> found;
  for (const Instruction &instruction : instructions(iteration.function)) {
    std::vector<Write> writes;
    const Writes deeper = collect(instruction, iteration.facts, writes);
    const Author author = authorOf(instruction);
    const auto isSafe = [&](const Write &write) {
      return shared.contains({&instruction, write.address}) ||
             isWithinObject(write.address, write.bytes, instruction, values);
    };
    if (deeper.areUnboundedInUserCode ||
        (author != Author::Container && (deeper.areUnbounded || !all_of(writes, isSafe))))
      found.push_back(&instruction);
  }
  return found;
}

} // namespace parcc::effects
