#include "Wavefront.h"
#include "../Problem.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

constexpr std::int64_t tileRows = 32, tileColumns = 256, mostSkew = 2;

/// The scalars that the loops assign, and the arrays that every iteration overwrites. Nothing
/// unless each can be private.
std::optional<Relaxations> privatesOf(const Model &model, const LoopPart &outer,
                                      const LoopPart &inner, const Edges &edges) {
  Relaxations privates;
  for (const auto &[id, array] : llvm::enumerate(model.arrays)) {
    const auto isRewritten = [&](const Dependence &edge) {
      return edge.array == id && edge.kind == DependenceKind::Output && edge.isCarried &&
             edge.level == model.loops[inner.loop].depth;
    };
    const auto assigns = [&](StatementId statement) {
      return assignedVars(model.statements[statement].body).contains(array.source);
    };
    const bool isScalar = array.kind == Array::Kind::Scalar;
    if (isScalar ? llvm::none_of(outer.statements, assigns) : llvm::none_of(edges, isRewritten))
      continue;
    if (const std::optional<Relaxation> own = privatizeInBoth(model, outer, inner, id))
      privates.push_back(*own);
    else if (isScalar)
      return std::nullopt;
  }
  return privates;
}

} // namespace

std::vector<Phase> wavefrontsOf(const Dependences &dependences, const LoopPart &part) {
  const Model &model = dependences.model;
  const std::vector<StatementId> &statements = part.statements;
  const unsigned depth = model.loops[part.loop].depth;
  if (commonDepth(model, statements.front(), statements.back()) < depth + 2)
    return {};
  const LoopPart inner{model.statements[statements.front()].loops[depth + 1], statements};
  Edges edges = edgesAmong(dependences.all, statements, depth);
  const std::optional<Relaxations> privates = privatesOf(model, part, inner, edges);
  if (!privates)
    return {};
  Phase phase{.kind = Phase::Kind::Pipeline,
              .depth = depth,
              .statements = statements,
              .body = sourceForest(model, statements, depth),
              .sharedAxes = 2,
              .relaxations = *privates,
              .relaxedLoops = 2};
  std::erase_if(edges, [&](const Dependence &edge) { return isRelaxed(phase, edge); });
  for (const unsigned level : {depth, depth + 1})
    if (llvm::none_of(edges, [&](const Dependence &edge) {
          return edge.isCarried && edge.level == level && !edge.fold;
        }))
      return {};

  const Hyperplane down = hyperplaneOf(model, part.loop, statements);
  Hyperplane across = hyperplaneOf(model, inner.loop, statements);
  const std::string column = across.name;
  for (std::int64_t skew = 1; !edgesWhere(edges, across, poly::Order::Greater).empty(); ++skew) {
    if (skew > mostSkew)
      return {};
    across.name = (skew > 1 ? std::to_string(skew) : "") + down.name + '+' + column;
    for (auto &[id, value] : across.values)
      value = value.add(down.values.at(id));
  }
  phase.axes = {{down, tileRows}, {across, tileColumns}};
  phase.transforms.emplace_back(
      applied::Wavefront{namesOf({down, across}), applied::Wavefront::Means::PipelineOfIterations});
  for (const Relaxation &relaxation : *privates)
    if (model.arrays[relaxation.array].kind != Array::Kind::Scalar)
      phase.transforms.emplace_back(
          applied::ArrayPrivatization{model.arrays[relaxation.array].name});
  return {phase};
}

} // namespace parcc
