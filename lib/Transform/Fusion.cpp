// Fuses neighbouring loops over one range that share an array, so that it is read once:
//
//   for (i …) b[i] = f(a[i]);          for (i …)
//   for (i …) c[i] = g(b[i]);    to      b[i] = f(a[i]), c[i] = g(b[i]);
#include "SourceLoops.h"
#include "parcc/Transform/Schedule.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

namespace parcc {
using namespace ir;
namespace {

constexpr std::size_t mostFusedStatements = 12;

/// Whether they share an array, and each iteration of one depends only on the same of the other.
bool gainFromFusion(const Dependences &dependences, const std::vector<LoopIndex> &fused,
                    LoopIndex next) {
  const Model &model = dependences.model;
  const AffineLoop &second = model.loops[next];
  Hyperplane both = hyperplaneOf(model, next, second.statements);
  std::set<ArrayId> arrays;
  for (const LoopIndex loop : fused)
    for (const auto &[id, value] : hyperplaneOf(model, loop, model.loops[loop].statements).values) {
      both.values.emplace(id, value);
      for (const Access &access : model.statements[id].accesses)
        if (access.strides[second.depth] != 0)
          arrays.insert(access.array);
    }
  const bool sharesArray = llvm::any_of(second.statements, [&](StatementId id) {
    return llvm::any_of(model.statements[id].accesses, [&](const Access &access) {
      return access.strides[second.depth] != 0 && arrays.contains(access.array);
    });
  });
  std::vector<StatementId> statements;
  llvm::append_range(statements, llvm::make_first_range(both.values));
  Edges across = edgesAmong(dependences.all, statements, second.depth);
  std::erase_if(across, [](const Dependence &edge) { return edge.isCarried; });
  // A sum would cut the uneven work of a sparse product into many small chunks.
  const auto isUneven = [&](StatementId id) { return hasLoop(model.statements[id].body); };
  const auto carriesSum = [&](const Dependence &edge) {
    return edge.fold && edge.isCarried && edge.level == second.depth;
  };
  if (llvm::any_of(statements, isUneven) &&
      llvm::any_of(edgesAmong(dependences.all, statements), carriesSum))
    return false;
  return sharesArray && statements.size() <= mostFusedStatements && isParallel(across, both);
}

bool isSizeOfContainer(const Expr &bound) {
  return anyOf(bound, [](const Expr &part) { return part.is(Op::Distance); });
}

/// What must hold for the loops to have one range; null if that is unlikely. Containers that a
/// solver goes through side by side have one size.
Expr whenAlike(const For &first, const For &second, const VarSet &assigned) {
  const auto wide = [](const Expr &bound) { return cast(Type::I64, bound); };
  if (wide(first.begin) != wide(second.begin) || first.step != second.step)
    return {};
  if (wide(first.end) == wide(second.end))
    return boolean(true);
  const Expr same = equal(wide(first.end), wide(second.end));
  const auto isPlainSize = [](const Expr &bound) {
    return !anyOf(bound, [](const Expr &part) {
      return part.is(Op::Add) || part.is(Op::Sub) || part.is(Op::Mul) || part.is(Op::Div);
    });
  };
  const bool isFixed = !anyOf(
      same, [&](const Expr &part) { return part.is(Op::Load) || assigned.contains(part.var()); });
  return isFixed && isSizeOfContainer(same) && isPlainSize(same) && !first.end.asInteger() &&
                 !second.end.asInteger()
             ? same
             : Expr();
}

/// Whether the assignment, as of 0 to the next loop's sum, may come before the loop.
bool canPass(const Stmt &stmt, const For &loop) {
  const auto *assign = stmt.as<Assign>();
  const VarSet assigned = assignedVars({loop});
  const auto isMoving = [&](const Expr &part) {
    return part.is(Op::Load) || assigned.contains(part.var());
  };
  return assign && !anyOf(assign->value, isMoving) && speculate(assign->value) == assign->value &&
         !readVars({loop}).contains(assign->var) && !assigned.contains(assign->var);
}

} // namespace

Block fuseLoops(const Dependences &dependences, const Block &block, Transforms &transforms) {
  const Model &model = dependences.model;
  Block result;
  std::vector<LoopIndex> fused; // into the last statement of the result
  for (const Stmt &stmt : block) {
    if (!fused.empty() && canPass(stmt, *result.back().as<For>())) {
      result.insert(result.end() - 1, stmt);
      continue;
    }
    const auto *loop = stmt.as<For>();
    const auto own = llvm::find_if(
        model.loops, [&](const AffineLoop &each) { return loop && each.counter == loop->counter; });
    if (own == model.loops.end() || own->statements.empty() || own->source.vouchedFor ||
        !findLoop(model.region.body, *own)) {
      result.push_back(stmt);
      fused.clear();
      continue;
    }
    For current = *loop;
    current.body = fuseLoops(dependences, loop->body, transforms);
    const For *last = fused.empty() ? nullptr : result.back().as<For>();
    const LoopIndex index = own - model.loops.begin();
    const Expr alike = last ? whenAlike(*last, *loop, assignedVars(model.region.body)) : Expr();
    if (alike && gainFromFusion(dependences, fused, index)) {
      For joined = *last;
      append(joined.body,
             substitute(current.body, {{loop->counter, cast(loop->counter->type, last->counter)}}));
      result.back() = joined;
      if (alike.asInteger() != 1)
        result.insert(result.end() - 1,
                      Require{alike, loop->source.place, "fused loops have one length"});
      transforms.emplace_back(applied::Fusion{loop->source.place.line});
    } else {
      result.push_back(current);
      fused.clear();
    }
    fused.push_back(index);
  }
  return result;
}

} // namespace parcc
