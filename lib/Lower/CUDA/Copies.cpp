#include "../Checks.h"
#include "Session.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

Expr flag(const char *name) { return symbol(Type::I32, name); }
Expr joined(const Expr &flags, const Expr &more) { return binary(Op::BitOr, flags, more); }

const Access *findAccess(const Model &model, ArrayId array,
                         llvm::function_ref<bool(const Access &)> test) {
  for (const Statement &statement : model.statements)
    for (const Access &access : statement.accesses)
      if (access.array == array && test(access))
        return &access;
  return nullptr;
}

Expr flagsOf(const Model &model, ArrayId id) {
  const Array &array = model.arrays[id];
  const Span &span = array.span.value();
  Expr flags = !array.isWritten ||
                       findAccess(model, id, [](const Access &access) { return !access.isWrite; })
                   ? flag("PARCC_COPY_IN")
                   : constant(Type::I32, 0);
  if (array.isWritten)
    flags = joined(joined(flags, flag("PARCC_COPY_OUT")),
                   select(span.isDense, constant(Type::I32, 0), flag("PARCC_HAS_GAPS")));
  return span.isWithinObject ? flags : joined(flags, flag("PARCC_IS_ESTIMATE"));
}

} // namespace

Refusable<Block> mapArrays(Session &session) {
  const Model &model = session.lowering.model;
  Block block;
  for (const auto &[id, array] : llvm::enumerate(model.arrays)) {
    const Access *access = findAccess(model, id, [](const Access &) { return true; });
    if (array.kind == Array::Kind::Local) {
      block.push_back(
          Invoke{"parcc_cuda_allocate", {session.handle, array.span.value().high}, array.pointer});
    } else if (array.kind == Array::Kind::Scalar || !access) {
      continue;
    } else if (array.rows) {
      return Refusal{Reason::Target, access->where.place,
                     "the rows of '" + array.name +
                         "' are separate allocations, which are not copied to a GPU"};
    } else if (!array.span) {
      return Refusal{Reason::Target, access->where.place,
                     "how much of '" + array.name +
                         "' to copy to the GPU is not known before the loop runs"};
    } else {
      block.push_back(Invoke{
          "parcc_cuda_map",
          {session.handle, array.source, array.span->low, array.span->high, flagsOf(model, id)},
          array.pointer});
    }
  }
  for (const auto &[id, mirror] : session.mirrors) {
    const Expr flags =
        joined(flag("PARCC_COPY_IN"),
               model.arrays[id].isLiveOut ? flag("PARCC_COPY_OUT") : constant(Type::I32, 0));
    block.push_back(Invoke{"parcc_cuda_map",
                           {session.handle, session.lowering.homeOf(id), i64(0),
                            i64(sizeOf(mirror->pointee.value())), flags},
                           mirror});
  }
  return block;
}

} // namespace parcc::lowering
