// Scalar replacement of aggregates, for local objects that are only reached at fixed offsets:
//
//   Point p = {x[i], y[i]};        p_x = x[i], p_y = y[i];
//   out[i] = p.x * p.y;       to   out[i] = p_x * p_y;
#include "Passes.h"

namespace parcc::normal {
namespace {

constexpr std::size_t mostFields = 64;

struct Object {
  std::map<std::int64_t, Var> fields; ///< by offset
  unsigned accesses = 0;
  bool isRegular = true; ///< no two fields overlap

  void note(const Var &pointer, std::int64_t offset, Type type, const AccessRef &access) {
    ++accesses;
    for (const auto &[start, field] : fields)
      if (start < offset + sizeOf(type) && offset < start + sizeOf(field->type))
        isRegular &= start == offset && sizeOf(field->type) == sizeOf(type) &&
                     (field->type == Type::Bool) == (type == Type::Bool);
    if (fields.contains(offset) || fields.size() > mostFields)
      return;
    const bool isNamed =
        access && !pointer->name.empty() && access->name.starts_with(pointer->name);
    fields[offset] = makeVar(isNamed ? access->name : pointer->name, type);
  }
};

} // namespace

Block splitObjects(const Block &body) {
  std::unordered_map<Var, Object> objects;
  forEachStmt(body, [&](const Stmt &stmt) {
    if (stmt.is<Allocate>())
      objects[targetOf(stmt)];
  });
  if (objects.empty())
    return body;
  const auto note = [&](const Expr &pointer, Type type, const AccessRef &access) {
    const Address address = splitAddress(pointer);
    if (const auto object = objects.find(address.root.var());
        object != objects.end() && address.indices.empty())
      object->second.note(object->first, address.bytes, type, access);
  };
  forEachStmt(body, [&](const Stmt &stmt) {
    if (const auto *store = stmt.as<Store>())
      note(store->address, store->value.type(), store->access);
  });
  forEachExpr(body, [&](const Expr &expr) {
    if (expr.is(Op::Load))
      note(expr[0], expr.type(), expr.access());
  });
  Counts reads = countReads(body);
  std::erase_if(objects, [&](const auto &entry) {
    const auto &[pointer, object] = entry;
    return object.accesses != reads[pointer] || !object.isRegular ||
           object.fields.size() > mostFields;
  });
  if (objects.empty())
    return body;

  const auto fieldAt = [&](const Expr &pointer) -> Var {
    const Address address = splitAddress(pointer);
    const auto object = objects.find(address.root.var());
    return object == objects.end() ? nullptr : object->second.fields.at(address.bytes);
  };
  const Block withReads = rewriteExprs(body, [&](const Expr &expr) {
    const Var field = expr.is(Op::Load) ? fieldAt(expr[0]) : nullptr;
    return field ? bitcast(expr.type(), field) : expr;
  });
  return rewriteStmts(withReads, [&](const Stmt &stmt) -> Block {
    const auto *store = stmt.as<Store>();
    if (const Var field = store ? fieldAt(store->address) : nullptr)
      return {Assign{field, bitcast(field->type, store->value),
                     store->access ? store->access->place : Place()}};
    if (!stmt.is<Allocate>() || !objects.contains(targetOf(stmt)))
      return {stmt};
    Block cleared;
    for (const auto &[offset, field] : objects[targetOf(stmt)].fields)
      cleared.push_back(Assign{field, constant(field->type, 0)});
    return cleared;
  });
}

} // namespace parcc::normal
