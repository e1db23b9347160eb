#include "Copies.h"
#include "../Checks.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

Expr flag(const char *name) { return symbol(Type::I32, name); }
Expr joined(const Expr &flags, const Expr &more) { return binary(Op::BitOr, flags, more); }

/// Holds if an element may be read before the region has written it.
Expr needsOldValues(Lowering &lowering, const Dependences &dependences, ArrayId id) {
  const Model &model = lowering.model;
  const Array &array = model.arrays[id];
  if (llvm::all_of(accessesOf(model, id), std::mem_fn(&Access::isWrite)))
    return boolean(false);
  if (!array.isWritten || array.span.value().isDense.asInteger() == 0 ||
      !hasExactAccesses(model, id))
    return boolean(true);
  isl::set needed = poly::nothing(model.statements.front().domain.ctx());
  for (const auto &[number, statement] : llvm::enumerate(model.statements))
    for (const auto &[index, access] : llvm::enumerate(statement.accesses)) {
      if (access.array != id || access.isWrite)
        continue;
      isl::set first = access.elements.domain();
      for (const Dependence &flow : dependences.all)
        if (flow.kind == DependenceKind::True && flow.sink.statement == number &&
            flow.sink.index == index && accessAt(model, flow.source).isCertain)
          first = first.subtract(flow.pairs.range());
      needed = needed.unite(first.params()).coalesce();
    }
  return lowering.symbols.toExpr(needed);
}

Expr flagsOf(const Session &session, const Dependences &dependences, ArrayId id) {
  const Array &array = session.lowering.model.arrays[id];
  const Span &span = array.span.value();
  const Expr copiesIn = session.cloned.contains(id)
                            ? boolean(true)
                            : needsOldValues(session.lowering, dependences, id);
  Expr flags = select(copiesIn, flag("PARCC_COPY_IN"), constant(Type::I32, 0));
  if (array.isWritten)
    flags = joined(flags, flag("PARCC_COPY_OUT"));
  const Expr ownsAll = array.isWritten ? storesToAll(session.lowering.model, id) : span.isDense;
  flags = joined(flags, select(ownsAll, constant(Type::I32, 0), flag("PARCC_HAS_GAPS")));
  return span.isWithinObject ? flags : joined(flags, flag("PARCC_IS_ESTIMATE"));
}

} // namespace

Expr bytesCopied(const Model &model) {
  Expr total = constant(Type::F64, 0);
  for (const auto &[id, array] : llvm::enumerate(model.arrays)) {
    if (!firstUseOf(model, id))
      continue;
    const Span &span = array.span.value();
    const Expr bytes = span.low.asInteger() == 0
                           ? cast(Type::F64, span.high)
                           : cast(Type::F64, span.high) - cast(Type::F64, span.low);
    const Expr bothWays = array.isWritten ? constant(Type::F64, 2) * bytes : bytes;
    total = total.is(Op::Constant) && total.real() == 0 ? bothWays : total + bothWays;
  }
  return total;
}

Block mapArrays(Session &session, const Dependences &dependences) {
  const Model &model = session.lowering.model;
  Block block;
  for (const auto &[id, array] : llvm::enumerate(model.arrays))
    if (array.kind == Array::Kind::Local) {
      block.push_back(
          Invoke{"parcc_cuda_allocate", {session.handle, array.span.value().high}, array.pointer});
    } else if (firstUseOf(model, id)) {
      const Expr low = let(block, array.name + "_low", array.span.value().low);
      const Expr high = let(block, array.name + "_high", array.span.value().high);
      const Expr flags = let(block, array.name + "_copy", flagsOf(session, dependences, id));
      block.push_back(Invoke{
          "parcc_cuda_map", {session.handle, array.source, low, high, flags}, array.pointer});
    }
  for (const auto &[id, deviceCopy] : session.deviceCopies) {
    const Expr flags =
        joined(flag("PARCC_COPY_IN"),
               model.arrays[id].isLiveOut ? flag("PARCC_COPY_OUT") : constant(Type::I32, 0));
    block.push_back(Invoke{"parcc_cuda_map",
                           {session.handle, session.lowering.homeOf(id), i64(0),
                            i64(sizeOf(deviceCopy->pointee.value())), flags},
                           deviceCopy});
  }
  return block;
}

} // namespace parcc::lowering
