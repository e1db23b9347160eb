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
  return sharesArray && statements.size() <= mostFusedStatements && isParallel(across, both);
}

} // namespace

Block fuseLoops(const Dependences &dependences, const Block &block, Transforms &transforms) {
  const Model &model = dependences.model;
  Block result;
  std::vector<LoopIndex> fused; // into the last statement of the result
  for (const Stmt &stmt : block) {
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
    if (last && last->begin == loop->begin && last->end == loop->end && last->step == loop->step &&
        gainFromFusion(dependences, fused, index)) {
      For joined = *last;
      append(joined.body, substitute(current.body, {{loop->counter, last->counter}}));
      result.back() = joined;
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
