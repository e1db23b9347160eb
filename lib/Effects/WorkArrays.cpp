#include "WorkArrays.h"
#include "Extents.h"
#include "Liveness.h"
#include "Sections.h"
#include "SlicePrinter.h"
#include "Trial.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace llvm;

namespace parcc::effects {
namespace {

using Accesses = std::vector<const Access *>;

constexpr const char *isNotFilled = "an iteration does not fill it before reading it",
                     *isNotUniform = "the iterations may use different parts of it";

bool isWrite(const Access *access) { return access->touch.isWrite; }

/// The load of an update such as `bins[k] += x`, whose values go nowhere else. Null for any other
/// store.
const LoadInst *loadOfUpdate(const Instruction &instruction) {
  const auto *store = dyn_cast<StoreInst>(&instruction);
  const Value *value = store ? store->getValueOperand() : nullptr;
  while (isa_and_nonnull<Instruction>(value) && value->hasOneUse()) {
    const auto &step = cast<Instruction>(*value);
    const auto isOwnLoad = [&](const Value *operand) {
      const auto *load = dyn_cast<LoadInst>(operand);
      return load && load->getPointerOperand() == store->getPointerOperand();
    };
    if (isOwnLoad(value)) {
      const bool isUndisturbed = step.getParent() == store->getParent() &&
                                 std::none_of(step.getIterator(), store->getIterator(),
                                              std::mem_fn(&Instruction::mayWriteToMemory));
      return isUndisturbed ? cast<LoadInst>(value) : nullptr;
    }
    const auto *call = dyn_cast<IntrinsicInst>(value);
    if (call && call->getIntrinsicID() == Intrinsic::fmuladd)
      value = call->getArgOperand(2);
    else if (is_contained({Instruction::Add, Instruction::FAdd}, step.getOpcode()))
      value = step.getOperand(isOwnLoad(step.getOperand(1)));
    else if (is_contained({Instruction::Sub, Instruction::FSub}, step.getOpcode()))
      value = step.getOperand(0);
    else
      break;
  }
  return nullptr;
}

/// The type of the elements, if the accesses only add to them.
const Type *typeOfSums(const Accesses &accesses) {
  SmallPtrSet<const Instruction *, 8> loads;
  SmallPtrSet<const Type *, 1> types;
  for (const Access *write : make_filter_range(accesses, isWrite)) {
    const LoadInst *load = loadOfUpdate(*write->at);
    if (!load)
      return nullptr;
    loads.insert(load);
    types.insert(load->getType());
  }
  const Type *type = types.size() == 1 ? *types.begin() : nullptr;
  const bool isKnown = type && (type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(32) ||
                                type->isIntegerTy(64));
  return isKnown && all_of(accesses,
                           [&](const Access *each) {
                             return isWrite(each) || loads.contains(each->at);
                           })
             ? type
             : nullptr;
}

/// Whether the write, or the loop that it fills a range in, has covered the read by then.
bool covers(const Section &write, const Section &read, Symbolic &values) try {
  const auto holds = [&](const Polynomial &low, const Polynomial &high) {
    const Facts facts = values.factsAt(read.block, {low, high, read.start, read.bytes});
    return isNonNegative(read.start - low, facts) &&
           isNonNegative(high - read.start - read.bytes, facts);
  };
  const DominatorTree &tree = values.dominators();
  if (tree.dominates(write.access->at, read.access->at) &&
      holds(write.start, write.start + write.bytes))
    return true;
  const Loop *loop = values.loopInfo().getLoopFor(write.block);
  const std::optional<Symbol> trips = loop ? values.iterationOf(*loop) : std::nullopt;
  if (!trips || !loop->getLoopLatch() || !tree.dominates(write.block, loop->getLoopLatch()) ||
      !tree.dominates(loop->getHeader(), read.block) || !write.bytes.asConstant() ||
      write.start.factorOf(*trips) != write.bytes)
    return false;
  // Each trip before the present one, or before the one that left the loop, has written its part.
  const Polynomial first = write.start - write.bytes * Polynomial::of(*trips);
  return none_of(first.symbols(), [&](Symbol each) { return values.changesIn(*loop, each); }) &&
         holds(first, write.start);
} catch (const Polynomial::TooLarge &) {
  return false;
}

class Privatizer {
public:
  Privatizer(ArrayRef<Root> roots, const RootUses &uses, const Iteration &iteration,
             Symbolic &values, const Allowed &allowed, Forall &forall)
      : roots(roots), uses(uses), iteration(iteration), values(values), allowed(allowed),
        forall(forall) {
    for (const BasicBlock *block : ReversePostOrderTraversal(&iteration.function))
      for (const Instruction &instruction : *block)
        order.try_emplace(&instruction, order.size());
  }

  std::optional<SharedRoot> run() {
    std::vector<Root> inspected;
    for (const Root &root : roots) {
      const Accesses accesses = accessesThrough(root);
      if (!describe(root, forall.workArrays.emplace_back()) ||
          !all_of(accesses,
                  [](const Access *each) { return each->touch.bytes && !each->touch.isOwned; }))
        return SharedRoot{root, "its place or its size is not known before the loop"};
      WorkArray &array = forall.workArrays.back();
      if (is_contained(allowed.state, root)) {
        if (!asState(root, accesses, array))
          return SharedRoot{root, "its size is not known before the loop"};
      } else if (!asSums(root, accesses, array) && !asScratch(root, accesses, array)) {
        if (!seemsFilledFirst(accesses))
          return SharedRoot{root, isNotFilled};
        inspected.push_back(root);
      }
    }
    if (const char *why = inspected.empty() ? nullptr : inspect(inspected))
      return SharedRoot{inspected.front(), why};
    return std::nullopt;
  }

private:
  ArrayRef<Root> roots;
  const RootUses &uses;
  const Iteration &iteration;
  Symbolic &values;
  const Allowed &allowed;
  Forall &forall;
  DenseMap<const Instruction *, std::size_t> order;

  Accesses accessesThrough(const Root &root) const {
    Accesses found;
    for (const Access &access : iteration.accesses)
      if (access.touch.address && is_contained(rootsOf(access.touch.address, iteration.body), root))
        found.push_back(&access);
    return found;
  }

  /// The pointer to the array's first element, as the body has it. Null if it uses only others.
  const Value *startOf(const Root &root) const {
    const auto found = find_if(uses.leaves, [&](const Value *leaf) {
      return rootOfLeaf(leaf, iteration.body) == root &&
             (!root.isVector || ownerOf(cast<LoadInst>(*leaf))->offset == 0);
    });
    return found == uses.leaves.end() ? nullptr : *found;
  }

  bool describe(const Root &root, WorkArray &array) {
    const Value *start = startOf(root);
    const std::optional<Spelling> base = values.spell(values.of(root.base)),
                                  first = start ? values.spell(values.of(start)) : std::nullopt;
    if (!base || !first ||
        (root.offset && iteration.findWriteTo(iteration.summary->cellOf(root.base).node)))
      return false;
    addGuards(forall.checks, {*base, *first});
    array.start = first->text;
    array.offset = root.offset;
    array.isVector = root.isVector;
    array.bytesRead = uses.bytesRead.lookup(root.base);
    return true;
  }

  /// Nothing if an access may go through another root as well.
  std::optional<std::vector<Section>> sectionsIn(const Accesses &accesses) {
    std::vector<Section> sections;
    for (const Access *access : accesses) {
      const auto own = sectionsOf(*access, values);
      if (!own || rootsOf(access->touch.address, iteration.body).size() != 1 ||
          any_of(*own, std::mem_fn(&Section::isOwned)))
        return std::nullopt;
      append_range(sections, *own);
    }
    return sections;
  }

  bool measure(const Root &root, ArrayRef<Section> sections, WorkArray &array) {
    const Value *start = startOf(root);
    std::optional<Hull> hull = hullOf(sections, values, values.of(start));
    if (const auto extent =
            hull ? std::nullopt : spellExtent(iteration, start, values, Among::Greatest))
      hull = {{"0"}, *extent};
    if (!hull)
      return false;
    addGuards(forall.checks, {hull->low, hull->high});
    array.low = hull->low.text;
    array.high = hull->high.text;
    return true;
  }

  /// The elements must not overlap, so all lie whole elements apart.
  bool asSums(const Root &root, const Accesses &accesses, WorkArray &array) {
    const Type *type = allowed.sums ? typeOfSums(accesses) : nullptr;
    const auto sections = type ? sectionsIn(accesses) : std::nullopt;
    if (!sections || (type->isFloatingPointTy() && allowed.floatMode == FloatMode::Strict))
      return false;
    const std::int64_t bytes = type->getScalarSizeInBits() / 8;
    // An array that the counter walks along is too large for a copy in each chunk.
    const auto followsCounter = [&](const Section &section) {
      const std::set<Symbol> symbols = section.start.symbols();
      return symbols.contains(Symbolic::counter) && none_of(symbols, [&](Symbol each) {
               return values.kindOf(each) == Symbolic::Kind::Variant && values.valueOf(each);
             });
    };
    const auto isOnGrid = [&](const Section &section) {
      return (section.start - values.of(startOf(root))).dividedBy(bytes).has_value();
    };
    if (!all_of(*sections, isOnGrid) || any_of(*sections, followsCounter) ||
        !measure(root, *sections, array))
      return false;
    array.use = type->isFloatingPointTy() ? WorkArray::Use::FloatSums : WorkArray::Use::IntegerSums;
    array.elementBytes = bytes;
    return true;
  }

  bool asState(const Root &root, const Accesses &accesses, WorkArray &array) {
    const auto sections = sectionsIn(accesses);
    array.use = WorkArray::Use::State;
    return sections && measure(root, *sections, array);
  }

  bool asScratch(const Root &root, const Accesses &accesses, WorkArray &array) {
    constexpr std::size_t mostSections = 64;
    const auto sections = accesses.size() <= mostSections ? sectionsIn(accesses) : std::nullopt;
    const auto isCovered = [&](const Section &read) {
      return isWrite(read.access) || any_of(*sections, [&](const Section &write) {
               return isWrite(write.access) && covers(write, read, values);
             });
    };
    if (!sections || !all_of(*sections, isCovered) ||
        any_of(accesses,
               [&](const Access *each) { return each->node != accesses.front()->node; }) ||
        count_if(iteration.accesses,
                 [&](const Access &each) {
                   return iteration.mayAlias(each.node, accesses.front()->node);
                 }) != std::ssize(accesses) ||
        isReadAfterLoop(iteration, accesses.front()->node) || !measure(root, *sections, array))
      return false;
    array.use = WorkArray::Use::Scratch;
    return true;
  }

  /// Keeps a loop over time steps, whose inspection would always fail, from counting as parallel.
  bool seemsFilledFirst(const Accesses &accesses) {
    // Such a loop may first fill the edge of a grid, but seldom has a place for each step's result.
    const bool storesResults = any_of(iteration.accesses, [&](const Access &each) {
      return each.touch.isWrite && each.touch.address &&
             values.of(each.touch.address).symbols().contains(Symbolic::counter);
    });
    const std::size_t mostDimensions = storesResults ? 1 : 2;
    const auto dimensionsOf = [&](const Access *access) {
      const std::size_t count =
          count_if(values.of(access->touch.address).symbols(),
                   [&](Symbol each) { return values.kindOf(each) != Symbolic::Kind::Invariant; });
      return isa<MemIntrinsic>(access->at) && !isa<Constant>(access->touch.bytes)
                 ? mostDimensions
                 : std::min(count, mostDimensions);
    };
    return all_of(accesses, [&](const Access *read) {
      return isWrite(read) || any_of(accesses, [&](const Access *write) {
               return isWrite(write) && precedes(*write->at, *read->at) &&
                      (isa<MemSetInst>(write->at) || dimensionsOf(write) >= dimensionsOf(read));
             });
    });
  }

  /// In the first trip of the loops around both.
  bool precedes(const Instruction &first, const Instruction &second) const {
    const auto placeOf = [&](const Instruction *own, const Instruction &other) {
      for (const Loop *loop = values.loopInfo().getLoopFor(own->getParent());
           loop && !loop->contains(&other); loop = loop->getParentLoop())
        own = &loop->getHeader()->front();
      return order.lookup(own);
    };
    return placeOf(&first, second) < placeOf(&second, first);
  }

  /// The inspector sees each array at an address of its own, which tells it the array's number.
  /// Returns what is in the way, or null.
  const char *inspect(ArrayRef<Root> inspected) {
    DenseMap<const Value *, Spelling> leaves;
    for (const Value *leaf : uses.leaves) {
      const Root root = rootOfLeaf(leaf, iteration.body).value();
      std::optional<Spelling> offset = values.spell(values.of(leaf) - values.of(startOf(root)));
      if (!offset)
        return isNotUniform;
      offset->text +=
          " + PARCC_INSPECTED(" + std::to_string(find(roots, root) - roots.begin()) + ')';
      leaves[leaf] = *offset;
    }
    Accesses accesses;
    for (const Access &access : iteration.accesses)
      if (isThroughRoots(access, inspected, iteration.body))
        accesses.push_back(&access);
    const std::optional<Slice> own = slice(iteration, accesses, leaves, values);
    if (!own)
      return isNotUniform;
    const auto placeOf = [&](const Value *leaf, std::uint64_t length) {
      constexpr std::uint64_t apart = 1UL << 40, elementBytes = 8;
      const Root root = rootOfLeaf(leaf, iteration.body).value();
      return (find(roots, root) - roots.begin() + 1) * apart +
             (values.of(leaf) == values.of(startOf(root)) ? 0 : length * elementBytes);
    };
    if (!mayPassInspection(*own, placeOf))
      return isNotFilled;
    addGuards(forall.checks, own->inputs);
    forall.inspector = printSlice(*own);
    return nullptr;
  }
};

} // namespace

bool isThroughRoots(const Access &access, ArrayRef<Root> roots, const Body &body) {
  const auto own = access.touch.address && !roots.empty() ? rootsOf(access.touch.address, body)
                                                          : SmallVector<Root, 1>();
  return !own.empty() && all_of(own, [&](const Root &root) { return is_contained(roots, root); });
}

std::optional<SharedRoot> privatize(ArrayRef<Root> roots, const RootUses &uses,
                                    const Iteration &iteration, Symbolic &values,
                                    const Allowed &allowed, Forall &forall) {
  return Privatizer(roots, uses, iteration, values, allowed, forall).run();
}

} // namespace parcc::effects
