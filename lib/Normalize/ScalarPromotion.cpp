// Scalar promotion: memory at a fixed address is kept in a variable while the region runs. Checks
// before the nest show that no array overlaps it.
//
//   for (i …)                t = *total;
//     *total += a[i];   to   for (i …) t += a[i];
//                            *total = t;
#include "Passes.h"

namespace parcc::normal {
namespace {

/// All the accesses at one fixed address.
struct Spot {
  Expr address;
  Type type;
  AccessRef access;
  bool isWritten = false;
  bool isMixed = false; ///< reached as several types, or in part
};

/// Visits each load, and each store as the load of what it overwrites.
void forEachAccess(const Block &body, llvm::function_ref<void(const Expr &, bool)> visit) {
  forEachStmt(body, [&](const Stmt &stmt) {
    for (const Expr &expr : exprsOf(stmt))
      forEachExpr(expr, [&](const Expr &part) {
        if (part.is(Op::Load))
          visit(part, false);
      });
    if (const auto *store = stmt.as<Store>())
      visit(load(store->value.type(), store->address, store->access), true);
  });
}

/// The variables and loads that addresses, bounds and checks are computed from.
std::unordered_set<Expr> structuralValues(const Block &body) {
  std::unordered_set<Expr> values;
  const auto add = [&](const Expr &expr) {
    forEachExpr(expr, [&](const Expr &part) {
      if (part.is(Op::Read) || part.is(Op::Load))
        values.insert(part);
    });
  };
  forEachAccess(body, [&](const Expr &access, bool) { add(access[0]); });
  for (std::size_t before = SIZE_MAX; before != values.size();) {
    before = values.size();
    forEachStmt(body, [&](const Stmt &stmt) {
      const auto *branch = stmt.as<If>();
      if (stmt.is<Assign>() ? values.contains(targetOf(stmt))
          : branch          ? endsInExit(branch->then)
                            : !stmt.is<Store>())
        llvm::for_each(exprsOf(stmt), add);
    });
  }
  return values;
}

Expr firstValueOf(const PromotedScalar &promoted) {
  return promoted.first ? promoted.first : promoted.var;
}

const PromotedScalar *cellAt(const Region &region, const Expr &address) {
  const auto found = llvm::find_if(region.promotedScalars, [&](const PromotedScalar &promoted) {
    return promoted.address == address;
  });
  return found == region.promotedScalars.end() ? nullptr : &*found;
}

class ScalarPromoter {
public:
  explicit ScalarPromoter(const Region &region)
      : region(region), changing(assignedVars(region.body)),
        structural(structuralValues(region.body)) {
    forEachStmt(region.body, [&](const Stmt &stmt) {
      if (const auto *assign = stmt.as<Assign>(); assign && assign->var->type == Type::Ptr)
        sources.emplace(assign->var, assign->value);
    });
    forEachAccess(region.body, [&](const Expr &access, bool isWrite) { note(access, isWrite); });
  }

  std::vector<Spot> spots;

  /// Null if the spot should stay in memory.
  Expr guardFor(const Spot &spot, llvm::ArrayRef<PromotedScalar> promotedScalars) const {
    if (spot.isMixed || (spot.access && spot.access->unaligned))
      return {};
    const Address address = splitAddress(spot.address);
    const bool isNeeded = llvm::any_of(structural, [&](const Expr &value) {
      return value.is(Op::Load) && splitAddress(value[0]).canonical() == spot.address;
    });
    const Expr readable = readableIf(address, spot, promotedScalars);
    if (const auto array = arrays.find(address.root.var()); array != arrays.end()) {
      // As a promoted scalar it would overlap the array, and a check would fail where analysis can
      // succeed.
      const ArrayUse &use = array->second;
      const bool isMember = readable && !use.types.contains(spot.type);
      const bool isConstant = !spot.isWritten && (!use.isWritten || address.indices.empty()) &&
                              !(spot.type == Type::Ptr && use.types.contains(Type::Ptr));
      if (!isNeeded || !(isMember || isConstant))
        return {};
    }
    if (readable || !(isNeeded || spot.isWritten))
      return readable;
    return guardOf(region.body, spot.address);
  }

private:
  /// The accesses through one base whose addresses change.
  struct ArrayUse {
    std::unordered_set<Type> types;
    bool isWritten = false;
  };

  const Region &region;
  VarSet changing;
  std::unordered_set<Expr> structural;
  std::unordered_multimap<Var, Expr> sources; ///< what each pointer variable is assigned
  std::unordered_map<Var, ArrayUse> arrays;

  void collectBases(const Expr &pointer, VarSet &bases) const {
    const Expr root = splitAddress(pointer).root;
    if (root.is(Op::Select))
      collectBases(root[1], bases), collectBases(root[2], bases);
    else if (root.var() && bases.insert(root.var()))
      for (const auto &source : llvm::make_range(sources.equal_range(root.var())))
        collectBases(source.second, bases);
  }

  void note(const Expr &access, bool isWrite) {
    const Address parts = splitAddress(access[0]);
    if (!parts.root.is(Op::Read) || hasLoad(access[0]) || readsAny(access[0], changing)) {
      VarSet bases;
      collectBases(access[0], bases);
      for (const Var &base : bases) {
        arrays[base].types.insert(access.type());
        arrays[base].isWritten |= isWrite;
      }
      return;
    }
    Spot added{parts.canonical(), access.type(), access.access(), isWrite};
    bool isKnown = false;
    for (Spot &spot : spots) {
      const Address other = splitAddress(spot.address);
      if (other.root != parts.root || other.indices != parts.indices ||
          other.bytes >= parts.bytes + sizeOf(added.type) ||
          parts.bytes >= other.bytes + sizeOf(spot.type))
        continue;
      const bool isSame = other.bytes == parts.bytes && spot.type == added.type;
      isKnown |= isSame;
      spot.isWritten |= isWrite;
      if (!isSame)
        spot.isMixed = added.isMixed = true;
      else if (added.access && added.access->sizeField)
        spot.access = added.access;
    }
    if (!isKnown)
      spots.push_back(added);
  }

  /// The condition under which the address lies in an object that is known to exist; or null.
  Expr readableIf(const Address &address, const Spot &spot,
                  llvm::ArrayRef<PromotedScalar> promotedScalars) const {
    const std::int64_t size = sizeOf(spot.type);
    const auto liesWithin = [&](std::int64_t bytes) {
      return address.indices.empty() && address.bytes >= 0 && address.bytes + size <= bytes;
    };
    for (const Input &input : region.inputs)
      if (input.var == address.root.var() && liesWithin(input.readableBytes))
        return boolean(true);
    for (const PromotedScalar &promoted : promotedScalars) {
      if (!promoted.access)
        continue;
      const Address other = splitAddress(promoted.address);
      const std::int64_t inRecord = address.bytes - other.bytes + promoted.access->recordOffset;
      const bool isSibling = !spot.isWritten && other.root == address.root &&
                             other.indices == address.indices && inRecord >= 0 &&
                             inRecord + size <= promoted.access->recordBytes;
      if (isSibling ||
          (firstValueOf(promoted) == address.root && liesWithin(promoted.access->referentBytes)))
        return promoted.guard;
    }
    return {};
  }
};

std::string nameFor(const Spot &spot) {
  if (spot.access && !spot.access->name.empty())
    return spot.access->name;
  return splitAddress(spot.address).root.var()->name;
}

Expr extentOf(const Expr &data, const Expr &size, const SizeField &field) {
  if (field.elementBytes == 0)
    return binary(Op::Distance, size, data);
  return cast(Type::I64, size) * i64(field.elementBytes) + i64(field.spareBytes);
}

Type typeOf(const SizeField &field) { return field.elementBytes == 0 ? Type::Ptr : Type::U64; }

} // namespace

Region promoteScalars(Region region) {
  const ScalarPromoter finder(region);
  std::unordered_map<Expr, Var> variables;
  std::vector<PromotedScalar> promotedScalars = region.promotedScalars;
  Block prologue;
  for (const Spot &spot : finder.spots) {
    // Code has moved past the accesses of an earlier promoted scalar, so only two that read can
    // share one.
    if (const PromotedScalar *earlier = cellAt(region, spot.address)) {
      if (!earlier->first && !spot.isWritten && !spot.isMixed && earlier->var->type == spot.type)
        variables[spot.address] = earlier->var;
      continue;
    }
    const Expr guard = finder.guardFor(spot, promotedScalars);
    if (!guard)
      continue;
    PromotedScalar promoted{makeVar(nameFor(spot), spot.type), spot.address, guard, spot.access};
    if (spot.isWritten) {
      promoted.first = makeVar(promoted.var->name + "_first", spot.type);
      prologue.push_back(Assign{promoted.var, promoted.first});
    }
    variables[spot.address] = promoted.var;
    promotedScalars.push_back(promoted);
  }
  if (variables.empty())
    return region;
  region.promotedScalars = std::move(promotedScalars);

  const auto variableAt = [&](const Expr &address) {
    const auto found = variables.find(splitAddress(address).canonical());
    return found == variables.end() ? nullptr : found->second;
  };
  const Block withAssignments = rewriteStmts(region.body, [&](const Stmt &stmt) -> Block {
    const auto *store = stmt.as<Store>();
    if (const Var var = store ? variableAt(store->address) : nullptr)
      return {Assign{var, store->value, store->access ? store->access->place : Place()}};
    return {stmt};
  });
  append(prologue, rewriteExprs(withAssignments, [&](const Expr &expr) {
           const Var var = expr.is(Op::Load) ? variableAt(expr[0]) : nullptr;
           return var ? var : expr;
         }));
  region.body = std::move(prologue);
  return region;
}

Region addExtents(Region region) {
  for (const PromotedScalar &promoted : std::vector(region.promotedScalars)) {
    if (!promoted.access || !promoted.access->sizeField || promoted.var->type != Type::Ptr)
      continue;
    const SizeField &field = *promoted.access->sizeField;
    const Expr address = splitAddress(offset(promoted.address, i64(field.distance), 1)).canonical();
    if (!cellAt(region, address))
      region.promotedScalars.push_back(
          {makeVar(promoted.var->name + (field.elementBytes ? "#size" : "#end"), typeOf(field)),
           address, promoted.guard,
           std::make_shared<const AccessInfo>(
               AccessInfo{promoted.access->place, promoted.access->spelling})});
    const Expr data = firstValueOf(promoted), size = firstValueOf(*cellAt(region, address));
    if (size.type() == typeOf(field))
      region.extents.push_back({data, extentOf(data, size, field)});
  }
  std::unordered_set<Expr> rows;
  forEachExpr(region.body, [&](const Expr &row) {
    if (!row.is(Op::Load) || !row.access() || !row.access()->sizeField || row.type() != Type::Ptr ||
        !rows.insert(row).second)
      return;
    const SizeField &field = *row.access()->sizeField;
    const Expr size = load(typeOf(field), offset(row[0], i64(field.distance), 1));
    region.extents.push_back({row, extentOf(row, size, field)});
  });
  return region;
}

} // namespace parcc::normal
