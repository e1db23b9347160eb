#include "Effects.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::frontend {

using namespace ir;

Effects::Effects(const Block &region) : assigned(assignedVars(region)) {
  forEachStmt(region, [&](const Stmt &stmt) {
    if (const auto *allocation = stmt.as<Allocate>()) {
      allocated.insert(allocation->pointer);
      ofVariable[allocation->pointer] = {{allocation->pointer, false, 0}};
    }
  });
  for (bool grows = true; grows;) {
    grows = false;
    forEachStmt(region, [&](const Stmt &stmt) {
      if (const auto *assign = stmt.as<Assign>(); assign && assign->var->type == Type::Ptr)
        grows |= merge(ofVariable[assign->var], pointeesOf(assign->value));
      else if (const auto *store = stmt.as<Store>(); store && store->value.type() == Type::Ptr)
        for (const Pointee &place : pointeesOf(store->address))
          grows |= merge(storedIn[place.root], pointeesOf(store->value));
    });
  }
}

bool Effects::merge(Pointees &into, const Pointees &more) {
  bool grows = false;
  for (const Pointee &added : more) {
    const auto known = llvm::find_if(into, [&](const Pointee &other) {
      return other.root == added.root && other.isIndirect == added.isIndirect;
    });
    if (known == into.end())
      into.push_back(added), grows = true;
    else if (known->offset && known->offset != added.offset)
      known->offset.reset(), grows = true;
  }
  return grows;
}

Effects::Pointees Effects::pointeesOf(const Expr &pointer) const {
  if (pointer.is(Op::Read)) {
    if (const auto known = ofVariable.find(pointer.var()); known != ofVariable.end())
      return known->second;
    return assigned.contains(pointer.var()) ? Pointees() : Pointees{{pointer.var(), false, 0}};
  }
  Pointees result;
  if (pointer.is(Op::Load)) {
    for (const Pointee &place : pointeesOf(pointer[0])) {
      if (!allocated.contains(place.root))
        merge(result, {{place.root, true, {}}});
      if (const auto stored = storedIn.find(place.root); stored != storedIn.end())
        merge(result, stored->second);
    }
    return result;
  }
  for (const Expr &operand : pointer.operands())
    if (operand.type() == Type::Ptr)
      merge(result, pointeesOf(operand));
  if (pointer.is(Op::Offset))
    for (Pointee &place : result)
      place.offset = place.offset && pointer[1].asInteger()
                         ? std::optional(*place.offset + *pointer[1].asInteger() * pointer.scale())
                         : std::nullopt;
  return result;
}

std::vector<Effects::Access> Effects::accessesOf(const Block &block) const {
  std::vector<Access> accesses;
  forEachExpr(block, [&](const Expr &expr) {
    if (expr.is(Op::Load))
      accesses.push_back({pointeesOf(expr[0]), expr, false});
  });
  forEachStmt(block, [&](const Stmt &stmt) {
    if (const auto *store = stmt.as<Store>())
      accesses.push_back({pointeesOf(store->address),
                          load(store->value.type(), store->address, store->access), true});
  });
  return accesses;
}

bool Effects::mayOverlap(const Access &a, const Access &b) {
  const Type first = a.load.type(), second = b.load.type();
  const bool mayShareType =
      first == second || a.load.access()->anyType || b.load.access()->anyType ||
      (isInteger(first) && isInteger(second) && sizeOf(first) == sizeOf(second));
  for (const Pointee &x : a.places)
    for (const Pointee &y : b.places)
      if (x.root == y.root && x.isIndirect == y.isIndirect &&
          (x.offset && y.offset
               ? *x.offset < *y.offset + sizeOf(second) && *y.offset < *x.offset + sizeOf(first)
               : mayShareType))
        return true;
  return false;
}

bool Effects::conflict(const Block &first, const Block &second) const {
  const auto changesVariableOf = [](const Block &writer, const Block &user) {
    const VarSet read = readVars(user), written = assignedVars(user);
    return llvm::any_of(assignedVars(writer), [&](const Var &var) {
      return read.contains(var) || written.contains(var);
    });
  };
  if (changesVariableOf(first, second) || changesVariableOf(second, first))
    return true;
  const std::vector<Access> theirs = accessesOf(second);
  return llvm::any_of(accessesOf(first), [&](const Access &own) {
    return llvm::any_of(theirs, [&](const Access &other) {
      return (own.isWrite || other.isWrite) && mayOverlap(own, other);
    });
  });
}

bool Effects::mayPointInto(const Expr &pointer, const Var &object) const {
  return llvm::any_of(pointeesOf(pointer), [&](const Pointee &place) {
    return place.root == object && !place.isIndirect;
  });
}

VarSet Effects::writtenBy(const Block &block) const {
  VarSet roots;
  for (const Access &access : accessesOf(block))
    for (const Pointee &place : access.isWrite ? access.places : Pointees())
      roots.insert(place.root);
  return roots;
}

Var Effects::findCompared(const Block &region, const VarSet &objects) const {
  Var found;
  forEachExpr(region, [&](const Expr &expr) {
    if (!(isComparison(expr.op()) || expr.is(Op::Distance)) || expr[0].type() != Type::Ptr)
      return;
    const Pointees sides[] = {pointeesOf(expr[0]), pointeesOf(expr[1])};
    for (const Pointee &x : sides[0])
      for (const Pointee &y : sides[1])
        if (x.root != y.root && (objects.contains(x.root) || objects.contains(y.root)))
          found = objects.contains(x.root) ? x.root : y.root;
  });
  return found;
}

Var Effects::findTestedForNull(const Block &region, const VarSet &objects) const {
  Var found;
  forEachExpr(region, [&](const Expr &expr) {
    if (!isComparison(expr.op()) || expr[0].type() != Type::Ptr)
      return;
    for (const int side : {0, 1})
      for (const Pointee &place : expr[1 - side].asInteger() ? pointeesOf(expr[side]) : Pointees())
        if (objects.contains(place.root) && !place.isIndirect)
          found = place.root;
  });
  return found;
}

} // namespace parcc::frontend
