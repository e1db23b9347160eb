// What is known of an access before its loop runs.
#include "parcc/Target/Plan.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// The pointer that an address starts from, and the bytes that are added to it.
std::pair<Expr, Expr> peelOffsets(Expr address) {
  Expr bytes = i64(0);
  for (; address.is(Op::Offset); address = Expr(address[0]))
    bytes = address[1] * i64(address.scale()) + bytes;
  return {address, bytes};
}

} // namespace

std::optional<Displacement> displacementOf(const Model &model, ArrayId id, const Expr &address) {
  const Array &array = model.arrays[id];
  const auto [base, bytes] = peelOffsets(address);
  if (!array.rows)
    return base.var() == array.pointer ? std::optional(Displacement{bytes}) : std::nullopt;
  const std::optional<Displacement> entry =
      base.is(Op::Load) ? displacementOf(model, array.rows->table, base[0]) : std::nullopt;
  return entry && !entry->entry ? std::optional(Displacement{bytes, entry->bytes}) : std::nullopt;
}

bool isPredictable(const Model &model, const Statement &statement, const Access &access) {
  const std::optional<Displacement> displacement =
      access.isAffine && access.address ? displacementOf(model, access.array, access.address)
                                        : std::nullopt;
  if (!displacement)
    return false;
  const VarSet own = assignedVars(statement.body);
  const auto varies = [&](const Expr &part) {
    return part.is(Op::Load) ||
           (part.var() &&
            (own.contains(part.var()) || llvm::any_of(model.arrays, [&](const Array &array) {
               return array.pointer == part.var() ||
                      (array.kind == Array::Kind::Scalar && array.source == part.var());
             })));
  };
  return !anyOf(displacement->bytes, varies) &&
         !(displacement->entry && anyOf(displacement->entry, varies));
}

bool isCovered(const Model &model, const Phase &phase, StatementId statement,
               const Access &access) {
  if (access.isCertain)
    return true;
  if (!access.isAffine || access.flat)
    return false;
  isl::set rest = instancesAt(model, statement, phase.depth).apply(access.elements);
  for (const StatementId id : phase.statements)
    for (const Access &other : model.statements[id].accesses)
      if (other.array == access.array && other.isCertain && !rest.is_empty())
        rest = rest.subtract(instancesAt(model, id, phase.depth).apply(other.elements));
  return rest.is_empty();
}

std::vector<ArrayId> rowsOfTable(const Model &model, ArrayId table) {
  std::vector<ArrayId> rows;
  for (const auto &[id, array] : llvm::enumerate(model.arrays))
    if (array.rows && array.rows->table == table && firstUseOf(model, id))
      rows.push_back(id);
  return rows;
}

} // namespace parcc
