#include "parcc/Transform/Schedule.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

namespace parcc {
namespace {

/// With more convex pieces of dependences, isl's scheduler takes seconds within its budget.
constexpr unsigned mostScheduledPieces = 48;

Edges edgesWhere(const Edges &edges, llvm::function_ref<isl::aff(StatementId)> valueOf,
                 poly::Order order) {
  Edges found;
  for (const Dependence &edge : edges) {
    const isl::map pairs = poly::ordered(edge.pairs, valueOf(edge.source.statement), order,
                                         valueOf(edge.sink.statement));
    if (!pairs.is_empty()) {
      found.push_back(edge);
      found.back().pairs = pairs;
    }
  }
  return found;
}

/// The scheduler's time grows fast with the constraints. The edges of a stencil are translations,
/// which need none of their bounds.
std::optional<isl::union_map> asTranslations(const Model &model, const Edges &edges,
                                             isl::union_map all) {
  for (const Dependence &edge : edges) {
    const isl::map pairs = nearestPairsOf(model, edge);
    const unsigned count = pairs.domain_tuple_dim();
    if (count != pairs.range_tuple_dim() || !poly::differences(pairs, count).is_singleton())
      return std::nullopt;
    all = all.unite(isl::manage(
        isl_map_from_basic_map(isl_map_affine_hull(pairs.project_out_all_params().release()))));
  }
  return all;
}

/// A wide stencil has many edges between two statements, of which only the corners matter. Those of
/// a routine for its boundary are no translations, but also need no bounds.
std::optional<isl::union_map> asHulls(const Model &model, const Edges &edges,
                                      const isl::union_map &none) {
  isl::union_map functions = none, hulls = none;
  for (const Dependence &edge : edges) {
    const isl::map hull = nearestPairsOf(model, edge).affine_hull();
    if (!hull.is_bijective())
      return std::nullopt;
    functions = functions.unite(hull);
  }
  functions.foreach_map([&](const isl::map &map) { hulls = hulls.unite(map.polyhedral_hull()); });
  return hulls;
}

unsigned piecesOf(const isl::union_map &pairs) {
  unsigned pieces = 0;
  pairs.foreach_map([&](const isl::map &map) { pieces += map.n_basic_map(); });
  return pieces;
}

/// One more than the innermost loop that the value moves with.
unsigned reachOf(const Model &model, const Hyperplane &hyperplane, StatementId id) {
  unsigned reach = model.statements[id].loops.size();
  while (reach > 0 && poly::coefficient(hyperplane.values.at(id), reach - 1) == 0)
    --reach;
  return reach;
}

/// isl may skew a loop against an outer one for no need, which spoils the shape of tiles.
Hyperplane withLessSkew(const Model &model, Hyperplane hyperplane, const Band &outer,
                        unsigned depth, const Edges &edges) {
  unsigned least = UINT_MAX;
  for (const StatementId id : llvm::make_first_range(hyperplane.values)) {
    least = std::min(least, reachOf(model, hyperplane, id));
    if (llvm::any_of(outer,
                     [&](const Hyperplane &other) { return reachOf(model, other, id) >= least; }))
      return hyperplane;
  }
  for (unsigned loop = depth; loop + 1 < least; ++loop) {
    Hyperplane simpler = hyperplane;
    for (isl::aff &value : llvm::make_second_range(simpler.values))
      value = value.sub(
          poly::coordinate(value.space().domain(), loop).scale(poly::coefficient(value, loop)));
    if (edgesWhere(edges, simpler, poly::Order::Greater).empty())
      hyperplane = simpler;
  }
  return hyperplane;
}

/// As in `2t+i`.
std::string spell(const Model &model, const Statement &statement, unsigned depth,
                  const isl::aff &value) {
  std::string text;
  for (unsigned dimension = depth; dimension < statement.loops.size(); ++dimension) {
    const AffineLoop &loop = model.loops[statement.loops[dimension]];
    const std::int64_t factor = poly::coefficient(value, dimension) * (loop.isReversed ? -1 : 1);
    if (factor != 0)
      text += (factor < 0     ? "-"
               : text.empty() ? ""
                              : "+") +
              (std::abs(factor) == 1 ? "" : std::to_string(std::abs(factor))) + loop.name;
  }
  return text.empty() ? "0" : text;
}

ScheduleForest nestFrom(const Model &model, const std::vector<StatementId> &statements,
                        unsigned depth, const Edges &edges, const Band &order, std::size_t next) {
  const bool distributes = next + 1 >= order.size();
  ScheduleForest forest;
  for (const std::vector<StatementId> &group :
       distributes ? componentsOf(statements, edges) : std::vector(1, statements)) {
    if (next < order.size()) {
      const Edges tied = edgesWhere(edgesAmong(edges, group), order[next], poly::Order::Equal);
      forest.push_back({.hyperplane = order[next],
                        .children = nestFrom(model, group, depth, tied, order, next + 1)});
      continue;
    }
    NullSpace nullSpace(model.statements[group.front()], depth);
    for (const Hyperplane &hyperplane : order)
      nullSpace.fix(hyperplane.values.at(group.front()));
    if (group.size() == 1 && nullSpace.isFixed())
      forest.push_back({group.front()});
    else
      llvm::append_range(forest, sourceForest(model, group, depth));
  }
  return forest;
}

/// isl's search is a heuristic, which can give up although the source order is a schedule.
std::optional<isl::schedule> scheduleFor(const isl::union_set &domain,
                                         const isl::union_map &pairs) {
  try {
    return isl::schedule_constraints::on_domain(domain)
        .set_validity(pairs)
        .set_coincidence(pairs)
        .set_proximity(pairs)
        .compute_schedule();
  } catch (const isl::exception_unknown &) {
    return std::nullopt;
  }
}

} // namespace

isl::aff counterOf(const ScheduleTree &tree, StatementId statement) {
  const isl::aff &value = tree.hyperplane.values.at(statement);
  return tree.tile ? value.scale_down(tree.tile).floor() : value;
}

std::vector<StatementId> statementsOf(const ScheduleForest &forest) {
  std::vector<StatementId> statements;
  for (const ScheduleTree &tree : forest)
    llvm::append_range(statements,
                       tree.statement ? std::vector{*tree.statement} : statementsOf(tree.children));
  llvm::sort(statements);
  return statements;
}

Hyperplane hyperplaneOf(const Model &model, LoopIndex loop,
                        const std::vector<StatementId> &statements) {
  Hyperplane hyperplane{model.loops[loop].dimension->name, {}};
  for (const StatementId id : statements)
    hyperplane.values.emplace(
        id, poly::coordinate(model.statements[id].domain.space(), model.loops[loop].depth));
  return hyperplane;
}

ScheduleForest sourceForest(const Model &model, const std::vector<StatementId> &statements,
                            unsigned depth) {
  ScheduleForest forest;
  for (auto first = statements.begin(); first != statements.end();) {
    const std::vector<LoopIndex> &loops = model.statements[*first].loops;
    if (loops.size() == depth) {
      forest.push_back({*first++});
      continue;
    }
    const std::vector<StatementId> inside(
        first, std::find_if(first, statements.end(), [&](StatementId id) {
          return commonDepth(model, *first, id) <= depth;
        }));
    forest.push_back({.hyperplane = hyperplaneOf(model, loops[depth], inside),
                      .children = sourceForest(model, inside, depth + 1)});
    first += std::ssize(inside);
  }
  return forest;
}

isl::set instancesAt(const Model &model, StatementId id, unsigned depth) {
  const Statement &statement = model.statements[id];
  isl::set instances = statement.domain;
  for (unsigned dimension = 0; dimension < depth; ++dimension)
    instances = instances.intersect(poly::coordinate(statement.domain.space(), dimension)
                                        .bind(model.loops[statement.loops[dimension]].id));
  return instances;
}

isl::set contextAt(const Model &model, StatementId id, unsigned depth) {
  const Statement &statement = model.statements[id];
  const isl::set known = model.context.value_or(poly::universe(statement.domain.ctx()));
  return depth == 0
             ? known
             : known.intersect(poly::hullOf(model.loops[statement.loops[depth - 1]].iterations));
}

poly::Bounds boundsOf(const AffineLoop &loop) {
  return poly::boundsOf(loop.iterations.unbind_params(poly::tuple(loop.id.ctx(), "L", {loop.id})));
}

Edges edgesAmong(const Edges &edges, const std::vector<StatementId> &statements, unsigned depth) {
  Edges found;
  for (const Dependence &edge : edges) {
    const bool isOneInstance = !edge.isCarried && edge.source.statement == edge.sink.statement;
    if (edge.level >= depth && !isOneInstance &&
        llvm::is_contained(statements, edge.source.statement) &&
        llvm::is_contained(statements, edge.sink.statement))
      found.push_back(edge);
  }
  return found;
}

Edges edgesWhere(const Edges &edges, const Hyperplane &hyperplane, poly::Order order) {
  return edgesWhere(edges, [&](StatementId id) { return hyperplane.values.at(id); }, order);
}

Edges edgesWhere(const Edges &edges, const ScheduleTree &loop, poly::Order order) {
  return edgesWhere(edges, [&](StatementId id) { return counterOf(loop, id); }, order);
}

bool isParallel(const Edges &edges, const Hyperplane &hyperplane) {
  return llvm::all_of(edges, [&](const Dependence &edge) {
    return edgesWhere({edge}, hyperplane, poly::Order::Less).empty() &&
           edgesWhere({edge}, hyperplane, poly::Order::Greater).empty();
  });
}

std::vector<std::vector<StatementId>> componentsOf(const std::vector<StatementId> &statements,
                                                   const Edges &edges) {
  const std::size_t count = statements.size();
  const auto indexOf = [&](StatementId id) {
    return llvm::find(statements, id) - statements.begin();
  };
  std::vector reaches(count, std::vector<bool>(count));
  for (const Dependence &edge : edgesAmong(edges, statements))
    reaches[indexOf(edge.source.statement)][indexOf(edge.sink.statement)] = true;
  for (std::size_t via = 0; via < count; ++via)
    for (std::size_t from = 0; from < count; ++from)
      for (std::size_t to = 0; reaches[from][via] && to < count; ++to)
        reaches[from][to] = reaches[from][to] || reaches[via][to];

  std::vector<std::vector<StatementId>> components;
  std::vector<std::size_t> left(count);
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    const std::size_t ready = *llvm::find_if(left, [&](std::size_t index) {
      return llvm::all_of(
          left, [&](std::size_t other) { return !reaches[other][index] || reaches[index][other]; });
    });
    components.emplace_back();
    std::erase_if(left, [&](std::size_t index) {
      const bool belongs = index == ready || (reaches[index][ready] && reaches[ready][index]);
      if (belongs)
        components.back().push_back(statements[index]);
      return belongs;
    });
  }
  return components;
}

bool respects(const ScheduleForest &forest, const Edges &edges) {
  std::vector<StatementId> earlier;
  for (const ScheduleTree &tree : forest) {
    const std::vector<StatementId> own = statementsOf({tree});
    if (llvm::any_of(edges, [&](const Dependence &edge) {
          return llvm::is_contained(own, edge.source.statement) &&
                 llvm::is_contained(earlier, edge.sink.statement);
        }))
      return false;
    llvm::append_range(earlier, own);
    const Edges inside = edgesAmong(edges, own);
    if (tree.statement ? !inside.empty()
                       : !edgesWhere(inside, tree, poly::Order::Greater).empty() ||
                             !respects(tree.children, edgesWhere(inside, tree, poly::Order::Equal)))
      return false;
  }
  return true;
}

Band findBand(const Model &model, const std::vector<StatementId> &statements, unsigned depth,
              const Edges &edges) {
  const isl::ctx ctx = model.statements[statements.front()].domain.ctx();
  isl::union_set domain = isl::union_set::empty(ctx);
  for (const StatementId id : statements)
    domain = domain.unite(instancesAt(model, id, depth));
  isl::union_map pairs = isl::union_map::empty(ctx);
  for (const Dependence &edge : edges)
    pairs = pairs.unite(edge.pairs);
  const std::optional<isl::union_map> translations =
      depth == 0 ? asTranslations(model, edges, isl::union_map::empty(ctx)) : std::nullopt;
  pairs = (translations ? *translations : pairs.intersect_domain(domain).intersect_range(domain))
              .coalesce();
  if (depth == 0 && piecesOf(pairs) > mostScheduledPieces)
    pairs = asHulls(model, edges, isl::union_map::empty(ctx)).value_or(pairs);
  if (piecesOf(pairs) > mostScheduledPieces)
    return {};
  const std::optional<isl::schedule> schedule = scheduleFor(domain, pairs);
  if (!schedule)
    return {};
  const isl::schedule_node root = schedule->root().child(0);
  if (!root.isa<isl::schedule_node_band>())
    return {};

  const isl::multi_union_pw_aff hyperplanes = root.as<isl::schedule_node_band>().partial_schedule();
  const StatementId deepest = *std::ranges::max_element(
      statements, {}, [&](StatementId id) { return model.statements[id].loops.size(); });
  Band band;
  for (int index = 0; index < static_cast<int>(hyperplanes.size()); ++index) {
    Hyperplane hyperplane;
    for (const StatementId id : statements) {
      const isl::space space = model.statements[id].domain.space();
      const isl::pw_aff value =
          hyperplanes.at(index).extract_pw_multi_aff(space.add_unnamed_tuple(1)).at(0);
      if (value.n_piece() != 1 || value.involves_locals())
        return band;
      value.foreach_piece([&](const isl::set &, const isl::multi_aff &piece) {
        hyperplane.values.emplace(id, piece.at(0));
      });
    }
    // The band is only isl's word; what is built on it must not depend on that.
    if (!edgesWhere(edges, hyperplane, poly::Order::Greater).empty())
      return band;
    hyperplane = withLessSkew(model, hyperplane, band, depth, edges);
    hyperplane.name = spell(model, model.statements[deepest], depth, hyperplane.values.at(deepest));
    band.push_back(hyperplane);
  }
  return band;
}

ScheduleForest nest(const Model &model, const std::vector<StatementId> &statements, unsigned depth,
                    const Edges &edges, const Band &order) {
  return nestFrom(model, statements, depth, edges, order, 0);
}

ScheduleForest sinkInto(const ScheduleForest &forest, const Band &loops) {
  ScheduleForest result;
  for (auto next = forest.begin(); next != forest.end();) {
    if (!next->statement) {
      result.push_back(*next++);
      result.back().children = sinkInto(result.back().children, loops);
      continue;
    }
    const auto end =
        std::find_if(next, forest.end(), [](const ScheduleTree &tree) { return !tree.statement; });
    ScheduleForest wrapped(next, end);
    for (const Hyperplane &loop : llvm::reverse(loops))
      wrapped = {ScheduleTree{.hyperplane = loop, .children = wrapped}};
    result.push_back(wrapped.front());
    next = end;
  }
  return result;
}

NullSpace::NullSpace(const Statement &statement, unsigned depth) {
  for (std::size_t dimension = depth; dimension < statement.loops.size(); ++dimension) {
    basis.emplace_back(statement.loops.size());
    basis.back()[dimension] = 1;
  }
}

std::int64_t NullSpace::change(const isl::aff &value, const Direction &direction) {
  std::int64_t sum = 0;
  for (unsigned dimension = 0; dimension < direction.size(); ++dimension)
    sum += poly::coefficient(value, dimension) * direction[dimension];
  return sum;
}

std::optional<NullSpace::Direction> NullSpace::fix(const isl::aff &value) {
  const auto moving = llvm::find_if(
      basis, [&](const Direction &direction) { return change(value, direction) != 0; });
  if (moving == basis.end())
    return std::nullopt;
  const Direction pivot = *moving;
  basis.erase(moving);
  for (Direction &direction : basis) {
    const std::int64_t own = change(value, direction), pivots = change(value, pivot),
                       common = std::gcd(own, pivots);
    for (const auto &[component, other] : llvm::zip(direction, pivot))
      component = (component * pivots - other * own) / common;
  }
  return pivot;
}

const ScheduleTree *innermostUnder(const ScheduleTree &outer) {
  if (outer.children.size() != 1 || outer.children.front().statement)
    return nullptr;
  const ScheduleTree &inner = outer.children.front();
  const auto isStatement = [](const ScheduleTree &each) { return each.statement.has_value(); };
  return llvm::all_of(inner.children, isStatement) ? &inner : innermostUnder(inner);
}

bool canUnrollAndJam(const Model &model, const ScheduleTree &inner, const Edges &edges) {
  Edges inMemory;
  llvm::copy_if(edges, std::back_inserter(inMemory), [&](const Dependence &edge) {
    return model.arrays[edge.array].kind != Array::Kind::Scalar;
  });
  return isParallel(inMemory, inner.hyperplane);
}

} // namespace parcc
