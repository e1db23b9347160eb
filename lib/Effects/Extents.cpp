#include "Extents.h"

using namespace llvm;

namespace parcc::effects {
namespace {

/// The bytes of what a pointer is the start of: a number, or `heap` for a block of the allocator's.
class Extents {
public:
  static constexpr std::int64_t heap = -1, any = -2;
  using Extent = std::optional<std::int64_t>;

  Extents(const Iteration &iteration, Among among)
      : iteration(iteration), among(among), facts(iteration.facts) {}

  /// For a value in the body.
  Extent of(const Value *base) {
    if (const auto *parameter = dyn_cast<Argument>(base))
      return inProgram(iteration.marker.getArgOperand(parameter->getArgNo()));
    const auto *load = dyn_cast<LoadInst>(base);
    if (!load)
      return isa<GlobalVariable>(base) ? inProgram(base) : std::nullopt;
    const Cell cell = iteration.summary->cellOf(load);
    return loadsVectorStart(*load) || (cell && !iteration.mayBe(cell.node, unsure)) ? Extent(heap)
                                                                                    : std::nullopt;
  }

private:
  static constexpr Flags unsure = flag::irregular | flag::external;
  const Iteration &iteration;
  Among among;
  const PointsTo &facts;
  DenseSet<const Value *> seen;

  Extent common(ArrayRef<const Value *> values) {
    std::int64_t all = any;
    for (const Value *value : values) {
      const Extent each = inProgram(value);
      if (!each || (*each != any && all != any && (*each == heap) != (all == heap)))
        return std::nullopt;
      all = all == any              ? *each
            : *each == any          ? all
            : among == Among::Least ? std::min(all, *each)
                                    : std::max(all, *each);
    }
    return all;
  }

  Extent inProgram(const Value *value) {
    if (isa<ConstantData>(value) || !seen.insert(value).second)
      return any;
    const DataLayout &layout = iteration.function.getDataLayout();
    if (const auto *global = dyn_cast<GlobalVariable>(value))
      return global->getValueType()->isSized()
                 ? Extent(layout.getTypeAllocSize(global->getValueType()))
                 : std::nullopt;
    if (const auto *slot = dyn_cast<AllocaInst>(value))
      return slot->isStaticAlloca() ? Extent(slot->getAllocationSize(layout).value())
                                    : std::nullopt;
    if (isAllocation(value))
      return heap;
    std::vector<const Value *> sources;
    if (const auto *load = dyn_cast<LoadInst>(value)) {
      const Summary &summary = *facts.summaries().at(load->getFunction());
      const Cell cell = summary.cellOf(load);
      return loadsVectorStart(*load) ||
                     (cell && !facts.mayBe({&summary, cell.node}, unsure, iteration.callers))
                 ? Extent(heap)
                 : std::nullopt;
    }
    if (isa<PHINode, SelectInst>(value))
      append_range(sources,
                   drop_begin(cast<User>(value)->operand_values(), isa<SelectInst>(value)));
    else if (!addArguments(dyn_cast<Argument>(value), sources) &&
             !addResults(dyn_cast<CallBase>(value), sources))
      return std::nullopt;
    return common(sources);
  }

  bool addArguments(const Argument *parameter, std::vector<const Value *> &sources) const {
    const Summary *summary = parameter ? facts.summaries().at(parameter->getParent()) : nullptr;
    if (!summary || summary->isRecursive)
      return false;
    return all_of(facts.sitesOf(*summary, iteration.callers), [&](const CallSite *site) {
      if (!site->call || site->call->getCalledFunction() != parameter->getParent())
        return false;
      sources.push_back(site->call->getArgOperand(parameter->getArgNo()));
      return true;
    });
  }

  static bool addResults(const CallBase *call, std::vector<const Value *> &sources) {
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || callee->isDeclaration())
      return false;
    for (const BasicBlock &block : *callee)
      if (const auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
        sources.push_back(exit->getReturnValue());
    return true;
  }
};

} // namespace

std::optional<Spelling> spellExtent(const Iteration &iteration, const Value *base, Symbolic &values,
                                    Among among) {
  const Polynomial start = values.of(base);
  const Extents::Extent extent =
      values.isInvariant(start) ? Extents(iteration, among).of(base) : std::nullopt;
  if (!extent || extent == Extents::any)
    return std::nullopt;
  if (extent != Extents::heap)
    return Spelling{std::to_string(*extent)};
  std::optional<Spelling> size = values.spell(start);
  if (size)
    size->text = "parcc_block_bytes((const void *)(" + size->text + "))";
  return size;
}

} // namespace parcc::effects
