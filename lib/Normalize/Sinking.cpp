// Undoes the hoisting of a load, so that a product of matrices is one statement again:
//
//   left = a[i][k];
//   for (j …)                      to   for (j …)
//     c[i][j] += left * b[k][j];          c[i][j] += a[i][k] * b[k][j];
#include "Passes.h"

namespace parcc::normal {
namespace {

class Sinker {
public:
  explicit Sinker(const Block &body) : assignments(countAssignments(body)) {
    forEachStmt(body, [&](const Stmt &stmt) {
      if (const auto *store = stmt.as<Store>())
        written.insert(originOf(store->address));
      else if (stmt.is<Assign>())
        changing.insert(targetOf(stmt));
      else if (stmt.is<Allocate>())
        written.insert(targetOf(stmt));
    });
  }

  bool knowsEveryStore() const {
    return llvm::all_of(written, [&](const Var &var) { return var && !changing.contains(var); });
  }

  Block run(const Block &block) {
    Block result;
    Substitution sunk;
    for (const auto &[position, stmt] : llvm::enumerate(block)) {
      const auto *assign = stmt.as<Assign>();
      const auto isReader = [&](const Stmt &later) {
        return later.is<For>() && readVars({later}).contains(assign->var);
      };
      if (assign && canSink(*assign) &&
          llvm::any_of(llvm::drop_begin(block, position + 1), isReader))
        sunk[assign->var] = assign->value;
      const Stmt inner = mapBlocks(stmt, [&](const Block &part) { return run(part); });
      append(result, stmt.is<For>() && !sunk.empty() ? substitute({inner}, sunk) : Block{inner});
    }
    return result;
  }

private:
  Counts assignments;
  VarSet written, changing;

  /// An element, perhaps times a fixed factor, of an array that the region never writes.
  bool canSink(const Assign &assign) {
    const Expr &value = assign.value;
    const Expr element = value.is(Op::Mul) ? value[value[0].is(Op::Load) ? 0 : 1] : value;
    const auto isRowOrElement = [&](const Expr &part) {
      return !part.is(Op::Load) || ((part == element || part.type() == Type::Ptr) &&
                                    originOf(part) && !written.contains(originOf(part)));
    };
    return isFloat(value.type()) && element.is(Op::Load) && assignments[assign.var] == 1 &&
           !readsAny(value, changing) && !anyOf(value, std::not_fn(isRowOrElement)) &&
           !anyOf(value, [](const Expr &part) { return part.is(Op::Call); });
  }
};

} // namespace

Block sinkLoads(const Block &body) {
  Sinker sinker(body);
  return sinker.knowsEveryStore() ? sinker.run(body) : body;
}

} // namespace parcc::normal
