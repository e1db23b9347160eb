#include "Cursors.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace parcc::effects {
namespace {

bool picksAddress(const Value *value) {
  return any_of(value->users(), [&](const User *user) {
    return isa<GEPOperator>(user) || (isa<CastInst, BinaryOperator>(user) && picksAddress(user));
  });
}

/// Each array holds one element for each value of the cursor.
bool staysInElements(ArrayRef<const Access *> accesses, const StoreInst &step,
                     const Iteration &iteration, Symbolic &values) {
  struct Element {
    Polynomial base;
    std::int64_t stride, low, high;
  };
  const auto *next = cast<Instruction>(step.getValueOperand());
  // An unsigned cursor is another symbol after its step.
  std::set<Symbol> readings;
  for (const Value *value : {next->getOperand(0), step.getOperand(0)})
    for (const bool isSigned : {false, true})
      readings.merge(values.of(value, isSigned).symbols());
  std::map<NodeId, Element> elements;
  std::set<Symbol> used;
  for (const Access *access : accesses) {
    const Touch &touch = access->touch;
    // An access after the loop around the step would use the cursor of only its last trip.
    if (!touch.address || !touch.bytes || touch.isOwned ||
        !values.dominators().dominates(cast<Instruction>(next->getOperand(0)), access->at))
      return false;
    const Polynomial start = values.of(touch.address);
    const std::set<Symbol> symbols = start.symbols();
    const auto cursor = find_if(symbols, [&](Symbol each) { return readings.contains(each); });
    const auto bytes = values.of(touch.bytes).asConstant();
    const auto stride =
        cursor == symbols.end() ? std::nullopt : start.factorOf(*cursor).asConstant();
    if (!bytes || !stride)
      return false;
    used.insert(*cursor);
    const std::int64_t low = start.constantTerm();
    const Element own{start - Polynomial::of(*cursor) * *stride - low, *stride, low, low + *bytes};
    Element &all = elements.try_emplace(access->node, own).first->second;
    all.low = std::min(all.low, own.low);
    all.high = std::max(all.high, own.high);
    if (!values.isInvariant(own.base) || own.base != all.base || own.stride != all.stride ||
        all.high - all.low > std::abs(all.stride))
      return false;
  }
  return used.size() == 1 && all_of(make_first_range(elements), [&](NodeId one) {
           return none_of(make_first_range(elements), [&](NodeId other) {
             return one != other && iteration.mayAlias(one, other);
           });
         });
}

} // namespace

const StoreInst *findStep(ArrayRef<const Instruction *> accesses, Symbolic &values) {
  if (accesses.size() != 2)
    return nullptr;
  const auto *store = dyn_cast<StoreInst>(accesses[isa<StoreInst>(accesses[1])]);
  const auto *load = dyn_cast<LoadInst>(accesses[!isa<StoreInst>(accesses[1])]);
  const bool isStep =
      store && load && store->getParent() == load->getParent() &&
      (load->getType()->isIntegerTy(32) || load->getType()->isIntegerTy(64)) &&
      values.of(store->getPointerOperand()) == values.of(load->getPointerOperand()) &&
      (match(store->getValueOperand(),
             m_Add(m_Specific(load), m_CombineOr(m_One(), m_AllOnes()))) ||
       match(store->getValueOperand(), m_Sub(m_Specific(load), m_One())));
  return isStep && picksAddress(load) ? store : nullptr;
}

std::optional<std::int64_t> findCursors(const SliceGoal &goal, const Iteration &iteration,
                                        Symbolic &values) {
  std::vector<const Instruction *> accesses;
  for (const Value *access : make_first_range(goal.state))
    accesses.push_back(cast<Instruction>(access));
  const StoreInst *step =
      goal.recurrences.empty() && goal.partlyCarried.empty() ? findStep(accesses, values) : nullptr;
  if (!step || goal.inspected.empty() || !staysInElements(goal.inspected, *step, iteration, values))
    return std::nullopt;
  // The runtime finds the cursors a whole number of them from the array's start.
  const std::int64_t bytes = bitsOf(step->getValueOperand()) / 8;
  const Value *address = step->getPointerOperand();
  const Polynomial offset = values.of(address) - values.of(getUnderlyingObject(address, 0));
  return offset.dividedBy(bytes) ? std::optional(bytes) : std::nullopt;
}

bool onlyCounts(const Slice &slice) {
  const auto isOnlyUsedBy = [&](const Value *value, auto test) {
    return all_of(value->users(),
                  [&](const User *user) { return !slice.values.contains(user) || test(user); });
  };
  return all_of(slice.values, [&](const Value *value) {
    if (!isa<LoadInst>(value) || !slice.windows.contains(value) || slice.windows.at(value).local)
      return true;
    return isOnlyUsedBy(value, [&](const User *step) {
      return isa<BinaryOperator>(step) && isOnlyUsedBy(step, [&](const User *store) {
               return isa<StoreInst>(store) && !slice.windows.at(store).local;
             });
    });
  });
}

} // namespace parcc::effects
