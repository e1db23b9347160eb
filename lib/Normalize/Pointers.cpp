#include "Passes.h"
#include <numeric>

namespace parcc::normal {
namespace {

/// What a loop assigns to one pointer, as offsets from itself or from one base.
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
      isIndexable &= address.root.var() && !changing.contains(address.root.var()) &&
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

/// What `pointer` is an offset from at the end of `block`; or null.
Expr baseAfter(const Block &block, const Var &pointer, std::int64_t &unit) {
  VarSet later;
  for (const Stmt &stmt : llvm::reverse(block)) {
    if (const auto *assign = stmt.as<Assign>(); assign && assign->var == pointer) {
      const Address address = splitAddress(assign->value);
      unit = std::gcd(unit, address.unit);
      return readsAny(address.root, later) ? Expr() : address.root;
    }
    for (const Var &var : assignedVars({stmt}))
      later.insert(var);
    if (later.contains(pointer))
      break;
  }
  return {};
}

/// Appends the loop to `out`, with an index in place of the pointer if it can.
bool tryIndexing(const Stmt &loop, const Var &pointer, const VarSet &changing, Block &out) {
  Moves moves;
  forEachStmt({loop}, [&](const Stmt &stmt) {
    if (targetOf(stmt) == pointer && stmt.is<Assign>())
      moves.add(pointer, stmt.as<Assign>()->value, changing);
    else if (targetOf(stmt) == pointer)
      moves.isIndexable = false;
  });
  if (!moves.isIndexable || (moves.base && baseAfter(out, pointer, moves.unit) != moves.base) ||
      moves.unit == 0)
    return false;
  const Var base = makeVar(pointer->name, Type::Ptr);
  const Var index = makeVar(pointer->name + "_index", Type::I64);
  out.push_back(Assign{base, moves.base ? moves.base : pointer});
  out.push_back(Assign{
      index, binary(Op::FloorDiv, binary(Op::Distance, pointer, moves.base ? moves.base : pointer),
                    i64(moves.unit))});
  // The pointer is still assigned, for whoever reads it after a jump out of the loop.
  const Expr current = offset(base, index, moves.unit);
  const bool isLeft = mayLeave({loop});
  append(out,
         rewriteStmts(substitute({loop}, {{pointer, current}}), [&](const Stmt &stmt) -> Block {
           if (targetOf(stmt) != pointer)
             return {stmt};
           const Assign &assign = *stmt.as<Assign>();
           Block moved{Assign{index, simplify(indexOf(assign.value, moves.unit)), assign.place}};
           if (isLeft)
             moved.push_back(Assign{pointer, current, assign.place});
           return moved;
         }));
  out.push_back(Assign{pointer, current});
  return true;
}

/// A loop, with the scope that its `break`s leave.
bool isLoop(const Stmt &stmt) {
  const auto *scope = stmt.as<Scope>();
  return scope ? llvm::any_of(scope->body, isLoop) : stmt.is<For>() || stmt.is<Loop>();
}

} // namespace

Block indexPointers(const Block &body) {
  Block result;
  for (const Stmt &stmt : body) {
    if (isLoop(stmt)) {
      const VarSet changing = assignedVars({stmt});
      if (llvm::any_of(flowOf({stmt}).exposed, [&](const Var &var) {
            return var->type == Type::Ptr && changing.contains(var) &&
                   tryIndexing(stmt, var, changing, result);
          }))
        continue;
    }
    result.push_back(mapBlocks(stmt, indexPointers));
  }
  return result;
}

} // namespace parcc::normal
