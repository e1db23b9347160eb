#include "Footprint.h"
#include "llvm/IR/NoFolder.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// With more bytes between those of two trips, another iteration may be at work there.
constexpr std::int64_t mostGap = 56;

/// The addresses from `low` to `high`, as they are at the end of a block.
struct Span {
  const BasicBlock *block;
  Polynomial low, high;
  std::int64_t denseBytes; ///< that it is known to have at least
  std::optional<bool> side =
      {}; ///< if set, the result of the block's test that leads to the access
};

class Coverer {
public:
  Coverer(const Iteration &iteration, Symbolic &values, const SliceView &view)
      : values(values), view(view), slice(view.slice) {
    for (const Argument &parameter : iteration.function.args())
      addCarrier(parameter);
    for (const Instruction &instruction : instructions(iteration.function))
      addCarrier(instruction);
  }

  bool add(const Access &access) {
    const Touch &touch = access.touch;
    if (!view.copyOf(access.at->getParent()))
      return true;
    if (!touch.bytes || touch.isOwned)
      return false;
    if (const std::optional<Span> span = bestSpanOf(access)) {
      spans[{span->block, span->low, span->high, sideTowards(access, span->block)}] |=
          touch.isWrite;
      return true;
    }
    if (!view.isKnown(access.at->getParent()) || !view.isKnown(touch.address) ||
        !view.isKnown(touch.bytes))
      return false;
    addRange(access.at->getParent(),
             {touch.isWrite, view.copyOf(touch.address), view.copyOf(touch.bytes)});
    return true;
  }

  /// Ranges at constant distances that touch each other become one.
  void finish() {
    std::vector<std::pair<Span, bool>> merged;
    for (const auto &[key, isWrite] : spans) {
      const auto &[block, low, high, side] = key;
      const auto bytes = (high - low).asConstant();
      const auto joins = [&](const auto &known) {
        const auto gap = (low - known.first.low).asConstant();
        const auto knownBytes = (known.first.high - known.first.low).asConstant();
        return known.first.block == block && known.first.side == side && known.second == isWrite &&
               bytes && knownBytes && gap && *gap <= *knownBytes && -*gap <= *bytes;
      };
      if (const auto known = find_if(merged, joins); known == merged.end()) {
        merged.push_back({{block, low, high, 0, side}, isWrite});
      } else {
        Span &span = known->first;
        span.low = (low - span.low).constantTerm() < 0 ? low : span.low;
        span.high = (high - span.high).constantTerm() > 0 ? high : span.high;
      }
    }
    for (const auto &[span, isWrite] : merged) {
      Value *low = compute(span.low, span.block),
            *bytes = compute(span.high - span.low, span.block);
      if (span.side) {
        IRBuilder<NoFolder> builder(copyOf(span.block)->getTerminator());
        Value *test = const_cast<Value *>(view.copyOf(testOf(span.block))),
              *none = builder.getInt64(0);
        bytes = builder.CreateSelect(test, *span.side ? bytes : none, *span.side ? none : bytes);
      }
      addRange(span.block, {isWrite, low, bytes});
    }
  }

private:
  struct Carrier {
    const Value *value;
    bool isSigned;
  };

  Symbolic &values;
  const SliceView &view;
  Slice &slice;
  std::map<Symbol, std::vector<Carrier>> carriers; ///< the known values that are a symbol
  DenseMap<const Loop *, Value *> tripNumbers;
  /// In the order of the accesses, and with whether any writes.
  using Key = std::tuple<const BasicBlock *, Polynomial, Polynomial, std::optional<bool>>;
  MapVector<Key, bool, std::map<Key, unsigned>, std::vector<std::pair<Key, bool>>> spans;

  void addCarrier(const Value &value) {
    const Type *type = value.getType();
    if ((type->isPointerTy() || (type->isIntegerTy() && bitsOf(&value) <= 64)) &&
        view.isKnown(&value))
      for (const bool isSigned : {true, false})
        if (const Polynomial own = values.of(&value, isSigned);
            own.symbols().size() == 1 && own == Polynomial::of(*own.symbols().begin()))
          carriers[*own.symbols().begin()].push_back({&value, isSigned});
  }

  static const Value *testOf(const BasicBlock *block) {
    const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    return branch && branch->isConditional() ? branch->getCondition() : nullptr;
  }

  /// The header of a loop runs once more than its body.
  std::optional<bool> sideTowards(const Access &access, const BasicBlock *block) const {
    const Value *test = testOf(block);
    for (const unsigned side : {0, 1})
      if (test && view.isKnown(test) &&
          values.dominators().dominates(
              BasicBlockEdge(block, block->getTerminator()->getSuccessor(side)),
              access.at->getParent()))
        return side == 0;
    return std::nullopt;
  }

  const Loop *loopCountedBy(Symbol symbol) const {
    for (const Loop *loop : values.loopInfo().getLoopsInPreorder())
      if (values.iterationOf(*loop) == symbol)
        return loop;
    return nullptr;
  }

  std::optional<Carrier> carrierAt(Symbol symbol, const BasicBlock *block) {
    const Value *own = values.valueOf(symbol);
    if (isa_and_nonnull<GlobalVariable>(own) && view.isKnown(own))
      return Carrier{own, true};
    const bool isSpelled = values.spell(Polynomial::of(symbol)).has_value();
    for (const Carrier &carrier : carriers[symbol])
      if (const auto *at = dyn_cast<Instruction>(carrier.value);
          !at || (isSpelled && isa<LoadInst>(at)) ||
          values.dominators().dominates(at->getParent(), block))
        return carrier;
    return std::nullopt;
  }

  bool isComputable(const Span &span) {
    const auto isAtHand = [&](Symbol symbol) {
      const Loop *loop = loopCountedBy(symbol);
      if (!loop)
        return carrierAt(symbol, span.block).has_value();
      const BasicBlock *header = loop->getHeader();
      return loop->contains(span.block) && view.isKnown(header) &&
             all_of(predecessors(header), view.isKnown);
    };
    return view.isKnown(span.block) && all_of(span.low.symbols(), isAtHand) &&
           all_of(span.high.symbols(), isAtHand);
  }

  /// The nearest dominator that lies directly in the loop, or in none if that is null.
  const BasicBlock *blockAbove(const BasicBlock *block, const Loop *loop) const {
    const DomTreeNode *node = values.dominators()[block]->getIDom();
    while (node && values.loopInfo().getLoopFor(node->getBlock()) != loop)
      node = node->getIDom();
    return node ? node->getBlock() : nullptr;
  }

  /// The span of all trips, before the loop.
  std::optional<Span> lift(const Span &span, const Loop &loop, const BasicBlock *access,
                           bool mustBeDense) {
    const auto changes = [&](Symbol each) { return values.changesIn(loop, each); };
    const std::optional<Symbol> trip = values.iterationOf(loop);
    const auto stride = trip ? span.low.factorOf(*trip).asConstant() : 0;
    const auto isSteady = [&](const Polynomial &end) {
      return none_of(end.symbols(), [&](Symbol each) { return each != trip && changes(each); });
    };
    if (mustBeDense && (!stride || std::abs(*stride) > span.denseBytes + mostGap ||
                        !isSteady(span.low) || !isSteady(span.high)))
      return std::nullopt;
    const Facts facts = values.factsAt(access, {span.low, span.high});
    const auto low = upperBound(span.low * -1, facts, changes),
               high = upperBound(span.high, facts, changes);
    if (!low || !high)
      return std::nullopt;
    return Span{blockAbove(loop.getHeader(), loop.getParentLoop()), *low * -1, *high,
                (*high + *low).asConstant().value_or(span.denseBytes)};
  }

  /// Goes up the dominators. A test that the slice can make is passed only to leave a loop.
  std::optional<Span> bestSpanOf(const Access &access) {
    const BasicBlock *home = access.at->getParent();
    std::optional<Span> best;
    try {
      const Polynomial start = values.of(access.touch.address),
                       bytes = values.of(access.touch.bytes, false);
      std::optional<Span> span = Span{home, start, start + bytes, bytes.asConstant().value_or(0)};
      for (bool isBetter = true; span;) {
        if (isBetter && isComputable(*span)) {
          best = span;
          isBetter = false;
        }
        const Loop *loop = values.loopInfo().getLoopFor(span->block);
        if (loop && loop->getHeader() == span->block) {
          span = lift(*span, *loop, home, best.has_value());
          isBetter = true;
        } else if (const BasicBlock *above = blockAbove(span->block, loop)) {
          span->block = above;
        } else {
          break;
        }
      }
    } catch (const Polynomial::TooLarge &) { // NOLINT(bugprone-empty-catch): the best so far holds
    }
    return best;
  }

  void addRange(const BasicBlock *original, const Range &range) {
    const auto *block = cast<BasicBlock>(view.copyOf(original));
    slice.addBlock(block);
    slice.touches[block].push_back(range);
    slice.values.insert_range(ArrayRef{range.address, range.bytes});
  }

  BasicBlock *copyOf(const BasicBlock *block) const {
    return const_cast<BasicBlock *>(cast<BasicBlock>(view.copyOf(block)));
  }

  Value *tripNumberOf(const Loop &loop) {
    Value *&number = tripNumbers[&loop];
    if (number)
      return number;
    BasicBlock *header = copyOf(loop.getHeader());
    IRBuilder<> builder(header, header->begin());
    PHINode *phi = builder.CreatePHI(builder.getInt64Ty(), 2);
    builder.SetInsertPoint(header, header->getFirstNonPHIIt());
    Value *next = builder.CreateAdd(phi, builder.getInt64(1));
    for (const BasicBlock *from : predecessors(loop.getHeader()))
      phi->addIncoming(loop.contains(from) ? next : builder.getInt64(0), copyOf(from));
    return number = phi;
  }

  Value *compute(const Polynomial &polynomial, const BasicBlock *block) {
    IRBuilder<NoFolder> builder(copyOf(block)->getTerminator());
    Type *wide = builder.getInt64Ty();
    Value *sum = nullptr;
    for (const auto &[monomial, coefficient] : polynomial.terms) {
      Value *product =
          coefficient == 1 && !monomial.empty() ? nullptr : builder.getInt64(coefficient);
      for (const Symbol symbol : monomial) {
        Value *factor = nullptr;
        if (const Loop *loop = loopCountedBy(symbol)) {
          factor = tripNumberOf(*loop);
        } else {
          const Carrier carrier = carrierAt(symbol, block).value();
          factor = const_cast<Value *>(view.copyOf(carrier.value));
          factor = factor->getType()->isPointerTy()
                       ? builder.CreatePtrToInt(factor, wide)
                       : builder.CreateIntCast(factor, wide, carrier.isSigned);
        }
        product = product ? builder.CreateMul(product, factor) : factor;
      }
      sum = sum ? builder.CreateAdd(sum, product) : product;
    }
    return sum ? sum : builder.getInt64(0);
  }
};

} // namespace

std::vector<const Access *> addRanges(ArrayRef<const Access *> accesses, const Iteration &iteration,
                                      Symbolic &values, const SliceView &view) {
  Coverer coverer(iteration, values, view);
  std::vector<const Access *> missed;
  copy_if(accesses, std::back_inserter(missed),
          [&](const Access *each) { return !coverer.add(*each); });
  if (missed.empty())
    coverer.finish();
  return missed;
}

/// Each choice that may pass on the earlier value gets a twin, which is 1 if it does.
void addCarriedRanges(const Value *before, const Value *after, std::size_t number, Slice &slice) {
  IRBuilder<NoFolder> builder(before->getContext());
  MapVector<const Value *, Value *> twins;
  twins[before] = builder.getInt64(1);
  const auto twinOf = [&](const Value *value) {
    return twins.contains(value) ? twins.lookup(value) : builder.getInt64(0);
  };
  const auto addRange = [&](const BasicBlock *block, bool isWrite, const Value *bytes) {
    const Value *address = builder.getInt64(number);
    slice.addBlock(block);
    slice.touches[block].push_back({isWrite, address, bytes, 0, 0, true});
    slice.values.insert_range(ArrayRef{address, bytes});
  };
  // Any other variable that ends with the value counts as a use.
  unsigned ownEnds = 0;
  for (std::size_t done = 0; done < twins.size(); ++done)
    for (const auto [value, twin] = twins.begin()[std::ptrdiff_t(done)];
         const Use &use : value->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      builder.SetInsertPoint(user);
      if (!isChoiceOf(use) && !(value == after && isMarker(user, outMarker) && ++ownEnds == 1))
        addRange(user->getParent(), false, twin);
      else if (isChoiceOf(use) && !twins.contains(user))
        twins[user] = isa<PHINode>(user) ? builder.CreatePHI(builder.getInt64Ty(), 0)
                                         : builder.CreateSelect(user->getOperand(0), twin, twin);
    }
  for (const auto &[choice, twin] : drop_begin(twins))
    if (const auto *phi = dyn_cast<PHINode>(choice))
      for (const auto &[value, from] : zip(phi->incoming_values(), phi->blocks()))
        cast<PHINode>(twin)->addIncoming(twinOf(value), from);
    else
      for (const unsigned side : {1, 2})
        cast<User>(twin)->setOperand(side, twinOf(cast<User>(choice)->getOperand(side)));
  for (BasicBlock &block : *slice.function)
    if (isa<ReturnInst>(block.getTerminator())) {
      builder.SetInsertPoint(block.getTerminator());
      addRange(&block, true, builder.CreateSub(builder.getInt64(1), twinOf(after)));
    }
}

} // namespace parcc::effects
