// Turns a pointer that moves irregularly into a fixed base and an index (array recovery; Franke and
// O'Boyle, 2003):
//
//   for (i …)                             for (i …)
//     if (a[i] > 0) *out++ = a[i];   to     if (a[i] > 0) out[k++] = a[i];
#include "Passes.h"
#include <numeric>

namespace parcc::normal {
namespace {

/// What a statement assigns to one pointer, as offsets from itself or from one base.
struct Moves {
  Expr base; ///< null if every move starts from the pointer itself
  std::int64_t unit = 0;
  bool isIndexable = true;

  void add(const Var &pointer, const Expr &value, const VarSet &changing) {
    const Address address = splitAddress(value);
    unit = std::gcd(unit, address.unit);
    if (address.root.is(Op::Select)) {
      add(pointer, address.root[1], changing), add(pointer, address.root[2], changing);
    } else if (address.root.var() != pointer) {
      isIndexable &= !address.root.asInteger() && !readsAny(address.root, changing) &&
                     (!base || base == address.root);
      base = address.root;
    }
  }
};

Expr indexOf(const Expr &pointer, std::int64_t unit) {
  const Address address = splitAddress(pointer);
  const Expr &root = address.root;
  const Expr start = root.is(Op::Select)
                         ? select(root[0], indexOf(root[1], unit), indexOf(root[2], unit))
                         : i64(0);
  return start + address.indexIn(unit);
}

/// Whether it is an offset from the base, as opposed to null.
Expr hasBase(const Expr &pointer) {
  const Expr root = splitAddress(pointer).root;
  return root.is(Op::Select) ? select(root[0], hasBase(root[1]), hasBase(root[2]))
                             : boolean(!root.asInteger());
}

/// What `pointer` is an offset from at the end of `block`; or null.
Expr baseAfter(const Block &block, const Var &pointer, std::int64_t &unit) {
  VarSet later;
  bool hasStored = false;
  for (const Stmt &stmt : llvm::reverse(block)) {
    if (const auto *assign = stmt.as<Assign>(); assign && assign->var == pointer) {
      const Address address = splitAddress(assign->value);
      unit = std::gcd(unit, address.unit);
      return readsAny(address.root, later) || (hasStored && hasLoad(address.root)) ? Expr()
                                                                                   : address.root;
    }
    for (const Var &var : assignedVars({stmt}))
      later.insert(var);
    hasStored |= containsAny<Store>({stmt});
    if (later.contains(pointer))
      break;
  }
  return {};
}

/// Appends the statement to `out`, with an index in place of the pointer if it can.
bool tryIndexing(const Stmt &whole, const Var &pointer, const VarSet &changing, Block &out) {
  Moves moves;
  forEachStmt({whole}, [&](const Stmt &stmt) {
    if (targetOf(stmt) == pointer && stmt.is<Assign>())
      moves.add(pointer, stmt.as<Assign>()->value, changing);
    else if (targetOf(stmt) == pointer)
      moves.isIndexable = false;
  });
  if (!moves.isIndexable)
    return false;
  const Expr start = moves.base ? moves.base : pointer;
  const Expr before = moves.base ? baseAfter(out, pointer, moves.unit) : start;
  const bool startsNull = before && before.asInteger() == 0;
  if ((before != start && !startsNull) || moves.unit == 0 ||
      (hasLoad(start) && (startsNull || containsAny<Store>({whole}))))
    return false;
  const Var base = makeVar(pointer->name, Type::Ptr);
  const Var index = makeVar(pointer->name + "_index", Type::I64);
  const Var isSet = makeVar("has_" + pointer->name, Type::Bool);
  const Expr first = binary(Op::FloorDiv, binary(Op::Distance, pointer, start), i64(moves.unit));
  append(out, {Assign{base, start}, Assign{index, startsNull ? i64(0) : first},
               Assign{isSet, boolean(false)}});
  const Expr current = select(startsNull ? isSet : boolean(true), offset(base, index, moves.unit),
                              constant(Type::Ptr, 0));
  std::unordered_set<Label> inside;
  forEachStmt({whole}, [&](const Stmt &stmt) {
    if (const auto *scope = stmt.as<Scope>())
      inside.insert(scope->label);
  });
  const auto moveIndex = [&](const Stmt &stmt) -> Block {
    if (stmt.is<Exit>() && !inside.contains(stmt.as<Exit>()->label))
      return {Assign{pointer, current}, stmt};
    if (targetOf(stmt) != pointer)
      return {stmt};
    const Assign &assign = *stmt.as<Assign>();
    const Var nextIsSet = makeVar("", Type::Bool);
    return {Assign{nextIsSet, hasBase(assign.value)},
            Assign{index, simplify(indexOf(assign.value, moves.unit)), assign.place},
            Assign{isSet, nextIsSet, assign.place}};
  };
  append(out, rewriteStmts(substitute({whole}, {{pointer, current}}), moveIndex));
  out.push_back(Assign{pointer, current});
  return true;
}

/// Whether the pointer has a value when the statement starts.
bool wasSet(const Block &before, const Var &pointer, const Stmt &whole) {
  return flowOf({whole}).exposed.contains(pointer) || flowOf(before).assigned.contains(pointer);
}

} // namespace

Block keepIndices(const Block &body, VarSet &done) {
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    const auto *assign = stmt.as<Assign>();
    if (!assign || !assign->value.is(Op::Offset) || !done.insert(assign->var))
      return {stmt};
    Block result;
    Address address = splitAddress(assign->value);
    for (Expr &index : llvm::make_first_range(address.indices)) {
      const Var kept = makeVar("", Type::I64);
      result.push_back(Assign{kept, std::exchange(index, kept)});
    }
    result.push_back(Assign{assign->var, address.canonical(), assign->place});
    return address.indices.empty() ? Block{stmt} : result;
  });
}

Block indexPointers(const Block &body) {
  Block result;
  for (const Stmt &stmt : body) {
    if (!blocksOf(stmt).empty()) {
      const VarSet changing = assignedVars({stmt});
      if (llvm::any_of(changing, [&](const Var &var) {
            return var->type == Type::Ptr && wasSet(result, var, stmt) &&
                   tryIndexing(stmt, var, changing, result);
          }))
        continue;
    }
    result.push_back(mapBlocks(stmt, indexPointers));
  }
  return result;
}

} // namespace parcc::normal
