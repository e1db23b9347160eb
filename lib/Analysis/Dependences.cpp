#include "parcc/Analysis/Dependences.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

void addDependences(const Model &model, AccessId from, AccessId to,
                    std::vector<Dependence> &found) {
  const Access &source = accessAt(model, from), &sink = accessAt(model, to);
  const DependenceKind kind = !source.isWrite ? DependenceKind::Anti
                              : sink.isWrite  ? DependenceKind::Output
                                              : DependenceKind::True;
  const std::optional<Fold> fold =
      source.update == sink.update && source.type == sink.type ? source.update : std::nullopt;
  isl::map sharing = source.flat && sink.flat
                         ? source.flat->apply_range(sink.flat->reverse())
                         : source.elements.apply_range(sink.elements.reverse());
  if (model.context)
    sharing = sharing.intersect_params(*model.context);
  const auto add = [&](const isl::map &pairs, unsigned level, bool isCarried) {
    if (!pairs.is_empty())
      found.push_back({from, to, source.array, kind, level, isCarried, fold, pairs.coalesce()});
  };
  const unsigned depth = commonDepth(model, from.statement, to.statement);
  for (unsigned level = 0; level < depth; ++level) {
    add(poly::laterIn(sharing, level), level, true);
    sharing = poly::equalOn(sharing, level + 1);
  }
  if (from.statement < to.statement || (from.statement == to.statement && from.index < to.index))
    add(sharing, depth, false);
}

Distance summarize(const isl::set &differences, unsigned dimension) {
  const isl::val least = differences.dim_min_val(static_cast<int>(dimension));
  const isl::val greatest = differences.dim_max_val(static_cast<int>(dimension));
  if (const std::optional<std::int64_t> value = poly::integerOf(least); value && least.eq(greatest))
    return {Distance::Sign::Constant, *value};
  if (least.is_nonneg())
    return {least.is_pos() ? Distance::Sign::Positive : Distance::Sign::NonNegative};
  if (greatest.is_nonpos())
    return {greatest.is_neg() ? Distance::Sign::Negative : Distance::Sign::NonPositive};
  return {Distance::Sign::Any};
}

} // namespace

unsigned commonDepth(const Model &model, StatementId first, StatementId second) {
  const std::vector<LoopIndex> &loops = model.statements[first].loops;
  return std::ranges::mismatch(loops, model.statements[second].loops).in1 - loops.begin();
}

Dependences computeDependences(const Model &model) {
  std::vector<std::vector<AccessId>> byArray(model.arrays.size());
  for (const auto &[id, statement] : llvm::enumerate(model.statements))
    for (const auto &[index, access] : llvm::enumerate(statement.accesses))
      byArray[access.array].push_back({static_cast<StatementId>(id), static_cast<unsigned>(index)});
  Dependences dependences{model, {}};
  for (const std::vector<AccessId> &accesses : byArray)
    for (const AccessId source : accesses)
      for (const AccessId sink : accesses)
        if (accessAt(model, source).isWrite || accessAt(model, sink).isWrite)
          addDependences(model, source, sink, dependences.all);
  std::erase_if(dependences.all, [&](const Dependence &dependence) {
    const isl::set when = dependence.pairs.domain().params();
    if (!dependence.isCarried || !poly::withoutNegatives(when).is_empty() ||
        model.arrays[dependence.array].kind == Array::Kind::Scalar ||
        poly::withoutNegatives(model.statements[dependence.source.statement].domain.params())
            .is_empty())
      return false;
    dependences.assumptions.push_back({ir::negation(model.symbols.toExpr(when)),
                                       "no negative offset makes iterations share an element of '" +
                                           model.arrays[dependence.array].name + "'"});
    return true;
  });
  return dependences;
}

isl::map nearestPairsOf(const Model &model, const Dependence &dependence) {
  if (!dependence.isCarried || !accessAt(model, dependence.source).isAffine ||
      !accessAt(model, dependence.sink).isAffine)
    return dependence.pairs;
  return dependence.kind == DependenceKind::True ? dependence.pairs.reverse().lexmax().reverse()
                                                 : dependence.pairs.lexmin();
}

DistanceVector distancesOf(const Model &model, const Dependence &dependence) {
  const unsigned depth = commonDepth(model, dependence.source.statement, dependence.sink.statement);
  DistanceVector distances(depth);
  if (!dependence.isCarried)
    return distances;
  const isl::set differences = poly::differences(dependence.pairs, depth);
  for (unsigned dimension = dependence.level; dimension < depth; ++dimension)
    distances[dimension] = summarize(differences, dimension);
  return distances;
}

isl::union_map sourceOrder(const Model &model, const std::vector<StatementId> &statements) {
  std::size_t deepest = 0;
  for (const StatementId id : statements)
    deepest = std::max(deepest, model.statements[id].loops.size());
  const isl::ctx ctx = model.statements[statements.front()].domain.ctx();
  isl::union_map order = isl::union_map::empty(ctx);
  for (const StatementId id : statements) {
    const Statement &statement = model.statements[id];
    const isl::space space = statement.domain.space();
    // A loop stands where its first statement does.
    isl::multi_aff time = space.add_unnamed_tuple((2 * deepest) + 1).zero_multi_aff();
    for (unsigned depth = 0; depth <= statement.loops.size(); ++depth) {
      const bool inLoop = depth < statement.loops.size();
      const StatementId position =
          inLoop ? model.loops[statement.loops[depth]].statements.front() : id;
      time = time.set_at(static_cast<int>(2 * depth),
                         space.zero_aff_on_domain().add_constant(position));
      if (inLoop)
        time = time.set_at(static_cast<int>((2 * depth) + 1), poly::coordinate(space, depth));
    }
    order = order.unite(time.as_map());
  }
  return order;
}

void print(llvm::raw_ostream &out, const Dependences &dependences) {
  static constexpr std::array kinds = {"true", "anti", "output"};
  const Model &model = dependences.model;
  for (const Dependence &dependence : dependences.all) {
    out << kinds.at(static_cast<std::size_t>(dependence.kind)) << ' '
        << toString(distancesOf(model, dependence)) << " from "
        << accessAt(model, dependence.source).where.message << " to "
        << accessAt(model, dependence.sink).where.message;
    if (dependence.isCarried)
      out << ", carried by "
          << model.loops[model.statements[dependence.sink.statement].loops[dependence.level]].name;
    out << '\n';
  }
}

} // namespace parcc
