// Turns a search into a reduction, which tests every element and keeps the least index:
//
//   for (i = 0; i < n; i++)          hit = n;
//     if (a[i] == key) {             for (i = 0; i < n; i++)
//       at = i;                 to     if (a[i] == key) hit = min(hit, i);
//       break;                       if (hit < n) at = hit;
//     }
#include "Algebra.h"
#include "parcc/IR/Saturating.h"
#include "parcc/Normalize/Normalize.h"

namespace parcc {
using namespace normal;
namespace {

class SearchRewriter {
public:
  SearchRewriter(const Region &region, const For &loop)
      : region(region), loop(loop), changing(assignedVars(region.body)),
        first(cast(Type::I64, loop.begin)), end(cast(Type::I64, loop.end)) {}

  struct Rewritten {
    Stmt check;
    Block reduction, lastIteration; ///< the last that the search would have run
  };

  std::optional<Rewritten> run() const {
    const Expr test = testOf(loop.body);
    if (!test || loop.step != 1 || !isFixed(first) || !isFixed(end))
      return std::nullopt;
    Expr isReadable = both(isEntered(loop), less(first, end));
    bool isCheap = true, walks = false;
    forEachExpr(test, [&](const Expr &part) {
      isCheap &= !mayDivideByZero(part) && (!part.is(Op::Call) || isSingleInstruction(part));
      walks |= part.is(Op::Load) && reads(part, loop.counter);
      if (part.is(Op::Load))
        isReadable = both(isReadable, isWithinExtent(part));
    });
    if (!isCheap || !walks || isReadable.asInteger() == 0)
      return std::nullopt;

    const Var hit = makeVar("hit", Type::I64), last = makeVar("last", loop.counter->type);
    const Place &place = loop.source.place;
    For reduction = loop;
    reduction.body = {If{test, {Assign{hit, min(hit, cast(Type::I64, loop.counter)), place}}}};
    Block iteration{Assign{last, cast(last->type, min(hit, end - i64(1))), place}};
    append(iteration, substitute(loop.body, {{loop.counter, last}}));
    iteration.back() = If{less(hit, end), iteration.back().as<If>()->then};
    return Rewritten{Require{isReadable, place, "the whole range of the search can be read"},
                     {Assign{hit, end, place}, reduction},
                     iteration};
  }

private:
  const Region &region;
  const For &loop;
  VarSet changing;
  Expr first, end;

  bool isFixed(const Expr &expr) const { return !hasLoad(expr) && !readsAny(expr, changing); }

  /// Null unless the body only sets variables afresh, and then leaves if this holds.
  Expr testOf(const Block &body) const {
    const auto *branch = body.empty() ? nullptr : body.back().as<If>();
    if (!branch || !branch->otherwise.empty() || !endsInExit(branch->then))
      return {};
    const VarSet assigned = assignedVars({body.begin(), body.end() - 1});
    if (llvm::any_of(flowOf(body).exposed, [&](const Var &var) { return assigned.contains(var); }))
      return {};
    Substitution values;
    for (const Stmt &stmt : llvm::drop_end(body)) {
      const auto *assign = stmt.as<Assign>();
      if (!assign)
        return {};
      const Expr value = substitute(assign->value, values);
      values[assign->var] = value;
    }
    return substitute(branch->condition, values);
  }

  /// Holds if the load stays within its container or declared array in every iteration.
  Expr isWithinExtent(const Expr &load) const {
    const Address address = splitAddress(load[0]);
    const auto extent = std::ranges::find(region.extents, address.root, &Extent::base);
    if (extent == region.extents.end() || !isFixed(extent->base))
      return boolean(false);
    const Sum bytes = exactSumOf(address.indexIn(1));
    Expr start = i64(bytes.constant);
    std::int64_t stride = 0;
    for (const auto &[term, factor] : bytes.terms)
      if (term == Expr(loop.counter) || term == cast(Type::I64, loop.counter))
        stride += factor;
      else if (isFixed(term))
        start = saturatingSum(start, saturatingProduct(cast(Type::I64, term), i64(factor)));
      else
        return boolean(false);
    const Expr last = end - i64(1);
    return both(atMost(i64(0), lowestOf(start, first, last, i64(stride))),
                atMost(highestOf(start, first, last, i64(stride)),
                       extent->bytes - i64(sizeOf(load.type()))));
  }
};

} // namespace

std::optional<Region> searchAsReduction(const Region &region) {
  unsigned loops = 0;
  forEachStmt(region.body, [&](const Stmt &stmt) { loops += stmt.is<For>() || stmt.is<Loop>(); });
  const auto around = llvm::find_if(region.body, [](const Stmt &stmt) { return hasLoop({stmt}); });
  const Scope *scope = loops == 1 ? around->as<Scope>() : nullptr;
  if (!scope)
    return std::nullopt;
  const auto loop = llvm::find_if(scope->body, std::mem_fn(&Stmt::is<For>));
  const Block before(scope->body.begin(), loop);
  if (loop == scope->body.end() || mayLeave(before))
    return std::nullopt;
  auto search = SearchRewriter(region, *loop->as<For>()).run();
  if (!search)
    return std::nullopt;

  // Analysis looks into no scope, so the reduction stands before it.
  Region result = region;
  result.inspection.push_back(search->check);
  result.body.assign(region.body.begin(), around);
  append(result.body, before);
  append(result.body, search->reduction);
  append(search->lastIteration, {loop + 1, scope->body.end()});
  result.body.push_back(Scope{scope->label, search->lastIteration});
  append(result.body, {around + 1, region.body.end()});
  return result;
}

} // namespace parcc
