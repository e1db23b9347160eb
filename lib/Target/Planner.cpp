// Offers the target several ways to run each loop, and keeps the cheapest. docs/architecture.md
// lists them. Distribution follows Allen and Kennedy (1987), and tiled bands come from isl's
// variant of Pluto (Bondhugula, Hartono, Ramanujam and Sadayappan, 2008).
#include "Barriers.h"
#include "Problem.h"

#include "parcc/Analysis/Uncounted.h"
#include "parcc/Transform/Unimodular.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

/// isl's scheduler is not asked about more than this.
constexpr std::size_t mostScheduledStatements = 12, mostScheduledEdges = 300,
                      mostScheduledLoops = 7;
/// A plan that departs further from the source must be cheaper by this factor.
constexpr double worthwhile = 0.9;

struct PricedSteps {
  Steps steps;
  double cost = 0;
};

bool isSerial(const Steps &steps) {
  return llvm::all_of(phasesOf(steps),
                      [](const Phase *phase) { return phase->kind == Phase::Kind::Single; });
}

bool isSkewed(const Phase &phase) {
  return phase.kind == Phase::Kind::Pipeline || phase.kind == Phase::Kind::Trapezoids;
}

/// Appends, joining two phases of one worker into one.
void extend(const Model &model, PricedSteps &sequence, const PricedSteps &more) {
  for (const Step &step : more.steps) {
    Phase *last = sequence.steps.empty() || !sequence.steps.back().phase
                      ? nullptr
                      : &*sequence.steps.back().phase;
    if (last && last->kind == Phase::Kind::Single && step.phase &&
        step.phase->kind == Phase::Kind::Single && !mayExitEarly(model, last->statements)) {
      llvm::append_range(last->body, step.phase->body);
      last->statements = statementsOf(last->body);
    } else {
      sequence.steps.push_back(step);
    }
  }
  sequence.cost += more.cost;
}

class Planner {
public:
  Planner(const poly::Context &context, const Dependences &dependences, const Target &target,
          const Settings &settings, Reordering reordering, unsigned sharedDepth)
      : context(context), dependences(dependences), model(dependences.model), settings(settings),
        reordering(reordering), sharedDepth(sharedDepth), problem(model, settings),
        sizes(problem.sizes), target(target) {}

  Refusable<PricedSteps> run() {
    PricedSteps plan;
    for (const Node node : model.top) {
      if (!node.isLoop) {
        extend(model, plan, single({node.index}, 0));
      } else if (const AffineLoop &loop = model.loops[node.index]; !loop.statements.empty()) {
        const PricedSteps best = planLoop({node.index, loop.statements});
        if (isSerial(best.steps))
          return whySerial(node.index);
        extend(model, plan, best);
      }
    }
    // Its wide footprint could fail a check that each loop passes alone.
    for (const Node node : model.top)
      for (const Access &access : node.isLoop
                                      ? llvm::ArrayRef<Access>()
                                      : llvm::ArrayRef(model.statements[node.index].accesses))
        if (!access.isAffine && !isSerial(plan.steps) &&
            llvm::count_if(model.top, [](Node each) { return each.isLoop; }) > 1)
          return Refusal{Reason::Aliasing, access.where.place,
                         "parcc cannot tell which element '" + access.where.message + "' is"};
    if (std::optional<Refusal> refusal = findUncountedLoop(model))
      return *refusal;
    if (isSerial(plan.steps))
      return Refusal{Reason::Unprofitable, model.region.place,
                     model.statements.empty()
                         ? "the loop has no effect"
                         : "the loop comes down to a few statements that run once"};
    classifyOrders(plan.steps);
    refine(plan.steps);
    return plan;
  }

private:
  const poly::Context &context;
  const Dependences &dependences;
  const Model &model;
  const Settings &settings;
  Reordering reordering;
  unsigned sharedDepth;
  const Problem problem;
  const Sizes &sizes;
  const Target &target;
  std::map<std::pair<LoopIndex, std::vector<StatementId>>, PricedSteps> planned;

  std::map<std::pair<unsigned, std::vector<StatementId>>, ScheduleForest> arranged;

  void refine(Steps &steps) const {
    for (Step &step : steps)
      step.phase ? target.refine(problem, *step.phase, edgesWithin(*step.phase))
                 : refine(step.steps);
  }

  void classifyOrders(Steps &steps) const {
    for (Step &step : steps) {
      classifyOrders(step.steps);
      // A wavefront of whole iterations keeps the order of its loops.
      if (!step.phase || step.phase->contracted ||
          (isSkewed(*step.phase) && step.phase->relaxedLoops))
        continue;
      Phase &phase = *step.phase;

      ScheduleForest order = phase.body;
      for (const Axis &axis : llvm::reverse(phase.axes))
        if (isSkewed(phase) || !target.ordersInnerLoops())
          order = {ScheduleTree{.hyperplane = axis.hyperplane, .children = order}};
      if (isSkewed(phase) || target.ordersInnerLoops())
        llvm::append_range(phase.transforms,
                           classifyOrder(model, order, phase.depth,
                                         edgesAmong(dependences.all, phase.statements, phase.depth),
                                         phase.kind == Phase::Kind::Pipeline));
    }
  }

  /// The statements for one worker: each loop stays where it is, or becomes the innermost.
  ScheduleForest arrange(const std::vector<StatementId> &statements, unsigned depth) {
    ScheduleForest forest = sourceForest(model, statements, depth);
    if (!target.ordersInnerLoops() || reordering != Reordering::Full ||
        statements.size() > mostScheduledStatements)
      return forest;
    const auto key = std::pair(depth, statements);
    if (const auto known = arranged.find(key); known != arranged.end())
      return known->second;
    ScheduleForest result;
    for (ScheduleTree &tree : forest) {
      if (llvm::all_of(tree.children,
                       [](const ScheduleTree &child) { return child.statement.has_value(); })) {
        result.push_back(tree);
        continue;
      }
      const std::vector<StatementId> inside = statementsOf(tree.children);
      const ScheduleForest sunk = sinkInto(tree.children, {tree.hyperplane});
      tree.children = arrange(inside, depth + 1);
      const auto costOf = [&](const ScheduleForest &body) {
        return priced({Phase::Kind::Single, depth, inside, body}).cost;
      };
      const bool sinks = respects(sunk, edgesAmong(dependences.all, inside, depth)) &&
                         costOf(sunk) < worthwhile * worthwhile * costOf({tree});
      llvm::append_range(result, sinks ? sunk : ScheduleForest{tree});
    }
    return arranged[key] = result;
  }

  Refusal whySerial(LoopIndex index) const {
    const AffineLoop &loop = model.loops[index];
    const Refusable<Relaxations> relaxations =
        relax(dependences, {index, loop.statements}, settings.floatMode);
    if (!relaxations)
      return relaxations.refusal();
    return {Reason::Target, loop.source.place,
            "its iterations would each need a copy of a whole array"};
  }

  /// Says of each innermost loop what stands between it and vector code.
  void markInnermost(const Phase &phase, ScheduleForest &forest, const Edges &edges) const {
    for (ScheduleTree &tree : forest) {
      if (tree.statement)
        continue;
      const Edges inside = edgesAmong(edges, statementsOf(tree.children));
      if (llvm::any_of(tree.children, [](const ScheduleTree &child) { return !child.statement; })) {
        markInnermost(phase, tree.children, edgesWhere(inside, tree, poly::Order::Equal));
        continue;
      }
      const Edges carried = edgesWhere(inside, tree, poly::Order::Less);
      const auto inMemory = [&](const Dependence &edge) {
        return model.arrays[edge.array].kind != Array::Kind::Scalar ||
               llvm::is_contained(phase.expanded, edge.array);
      };
      // The tiles of a pipeline depend on the number of threads, so a sum must not span them.
      const bool hasFixedShape =
          (!isSkewed(phase) && (!phase.contracted || phase.contracted->violations.empty())) ||
          llvm::all_of(phase.axes,
                       [&](const Axis &axis) { return isParallel(carried, axis.hyperplane); });
      tree.carriesMemory = llvm::any_of(carried, inMemory);
      tree.mayRegroup = settings.floatMode != FloatMode::Strict && hasFixedShape &&
                        llvm::all_of(carried, [&](const Dependence &edge) {
                          return edge.fold || !inMemory(edge);
                        });
      tree.carriesValue = llvm::any_of(carried, [&](const Dependence &edge) {
        const ir::Type type = accessAt(model, edge.sink).type;
        return edge.kind == DependenceKind::True &&
               !(edge.fold && isRegroupable(*edge.fold, type, settings.floatMode) &&
                 (tree.mayRegroup || !isFloat(type)));
      });
    }
  }

  /// Uneven if the bounds of an inner loop move with an outer one, or data decides the work.
  Phase::Load loadOf(const Phase &phase) const {
    Phase::Load load = Phase::Load::Even;
    for (const StatementId id : phase.statements) {
      const Statement &statement = model.statements[id];
      if (hasLoop(statement.body))
        return Phase::Load::Uneven;
      const auto loops = llvm::drop_begin(statement.loops, phase.depth);
      for (const LoopIndex inner : loops) {
        const poly::Bounds bounds = boundsOf(model.loops[inner]);
        const isl::pw_aff trips =
            bounds.last.sub(bounds.first)
                .gist(model.loops[inner].iterations.project_out_param(model.loops[inner].id));
        for (const auto &[level, outer] : llvm::enumerate(loops)) {
          const std::optional<std::int64_t> slope = poly::slopeOf(trips, model.loops[outer].id);
          const std::int64_t along =
              poly::coefficient(phase.axes.front().hyperplane.values.at(id), phase.depth + level);
          if (slope != 0)
            load = slope.value_or(0) * along > 0 ? Phase::Load::Rising
                                                 : std::max(load, Phase::Load::Uneven);
        }
      }
    }
    return load;
  }

  /// Those that the order within one worker must respect.
  Edges edgesWithin(const Phase &phase) const {
    Edges edges = edgesAmong(dependences.all, phase.statements, phase.depth);
    std::erase_if(edges, [&](const Dependence &edge) {
      return isRelaxed(phase, edge) && llvm::is_contained(phase.expanded, edge.array);
    });
    return edges;
  }

  PricedSteps priced(Phase phase) const {
    const Edges edges = edgesWithin(phase);
    markInnermost(phase, phase.body, edges);
    if (phase.contracted)
      markInnermost(phase, phase.contracted->body, edges);
    const double cost = target.costOf(problem, phase);
    return {{Step{std::move(phase)}}, cost};
  }

  PricedSteps single(const std::vector<StatementId> &statements, unsigned depth) {
    return priced({Phase::Kind::Single, depth, statements, arrange(statements, depth)});
  }

  bool isUsable(const LoopPart &part, const Relaxation &relaxation) const {
    const bool isRead = llvm::any_of(part.statements, [&](StatementId id) {
      return llvm::any_of(model.statements[id].accesses, [&](const Access &access) {
        return access.array == relaxation.array && !access.isWrite;
      });
    });
    const bool isWorkArray = relaxation.kind == Relaxation::Kind::Private &&
                             model.arrays[relaxation.array].kind == Array::Kind::Memory;
    // An array that is only overwritten is the result of a loop that repeats its work.
    return !relaxation.isAmongOthers && (!isWorkArray || isRead);
  }

  std::optional<Chain> chainFrom(const LoopPart &part) {
    const Refusable<Relaxations> outer = relax(dependences, part, settings.floatMode);
    if (!outer || !llvm::all_of(*outer, [&](const Relaxation &relaxation) {
          return isUsable(part, relaxation);
        }))
      return std::nullopt;
    Chain chain{part.statements,
                model.loops[part.loop].depth,
                {hyperplaneOf(model, part.loop, part.statements)},
                *outer};
    const bool needsWholeIterations =
        reordering == Reordering::WholeIterations ||
        llvm::any_of(*outer, [&](const Relaxation &relaxation) {
          return relaxation.kind == Relaxation::Kind::Scan ||
                 (relaxation.kind == Relaxation::Kind::Private &&
                  model.arrays[relaxation.array].kind != Array::Kind::Scalar &&
                  relaxation.keepsLast);
        });
    const unsigned common = commonDepth(model, part.statements.front(), part.statements.back());
    for (unsigned depth = chain.depth + 1; depth < common && !needsWholeIterations; ++depth) {
      const LoopIndex loop = model.statements[part.statements.front()].loops[depth];
      const Refusable<Relaxations> inner =
          relax(dependences, {loop, part.statements}, settings.floatMode);
      const auto isIn = [](const Relaxations &all) {
        return [&all](const Relaxation &one) {
          return llvm::any_of(all, [&](const Relaxation &other) {
            return other.array == one.array && other.kind == one.kind && other.fold == one.fold;
          });
        };
      };
      if (!inner || !llvm::all_of(*inner, isIn(*outer)) ||
          !llvm::all_of(*outer, [&](const Relaxation &one) {
            return one.kind == Relaxation::Kind::Reduction || isIn(*inner)(one);
          }))
        break;
      chain.hyperplanes.push_back(hyperplaneOf(model, loop, part.statements));
    }
    chain.inner = arrange(part.statements, chain.depth + chain.hyperplanes.size());
    chain.edges = edgesAmong(dependences.all, part.statements, chain.depth);
    for (const Relaxation &each : chain.relaxations)
      if (settings.floatMode != FloatMode::Fast && each.fold &&
          rounds(*each.fold, elementTypeOf(model, each.array)) &&
          (model.arrays[each.array].kind != Array::Kind::Scalar ||
           overwritesTerms(model, part.statements, each.array)))
        llvm::copy_if(chain.edges, std::back_inserter(chain.keptInOrder),
                      [&](const Dependence &edge) { return edge.array == each.array; });
    std::erase_if(chain.edges, [&, phase = plainPhase(chain)](const Dependence &edge) {
      return isRelaxed(phase, edge);
    });
    return chain;
  }

  /// The loop stays a loop, and what it holds is planned.
  PricedSteps stepThrough(const LoopPart &part) {
    const AffineLoop &loop = model.loops[part.loop];
    PricedSteps inside;
    for (const Node child : loop.children) {
      std::vector<StatementId> own;
      std::ranges::set_intersection(part.statements,
                                    child.isLoop ? model.loops[child.index].statements
                                                 : std::vector{child.index},
                                    std::back_inserter(own));
      if (!own.empty())
        extend(model, inside,
               child.isLoop ? planLoop({child.index, own}) : single(own, loop.depth + 1));
    }
    return {{Step{.loop = part.loop, .steps = inside.steps}},
            inside.cost * sizes.tripsOf(part.loop)};
  }

  std::vector<Phase> reschedule(const LoopPart &part, const Edges &edges) const {
    const unsigned depth = model.loops[part.loop].depth;
    const bool isNest = llvm::any_of(part.statements, [&](StatementId id) {
      return model.statements[id].loops.size() > depth + 1;
    });
    // Only the relaxations of a chain give workers variables of their own.
    const bool isHopeless = llvm::any_of(part.statements, [&](StatementId id) {
      return llvm::any_of(model.statements[id].accesses, [&](const Access &access) {
        return access.isWrite && model.arrays[access.array].kind == Array::Kind::Scalar;
      });
    });
    const bool isTooDeep = llvm::any_of(part.statements, [&](StatementId id) {
      return model.statements[id].loops.size() > mostScheduledLoops;
    });
    if (!isNest || isHopeless || isTooDeep || part.statements.size() > mostScheduledStatements ||
        edges.size() > mostScheduledEdges)
      return {};
    const auto schedule = [&] {
      const Band band = findBand(model, part.statements, depth, edges);
      return band.empty() ? std::vector<Phase>()
                          : target.mapBand(model, part.statements, depth, edges, band);
    };
    return context.withinBudget(schedule, 3).value_or(std::vector<Phase>());
  }

  /// In an outermost loop any parallel plan beats a serial one: the launch weighs the real work.
  PricedSteps planLoop(const LoopPart &part) {
    const auto key = std::pair(part.loop, part.statements);
    if (const auto known = planned.find(key); known != planned.end())
      return known->second;
    if (mayExitEarly(model, part.statements))
      return planned[key] = stepThrough(part);
    const unsigned depth = model.loops[part.loop].depth;
    PricedSteps best = single(part.statements, depth);
    const auto consider = [&](PricedSteps candidate) {
      const bool beatsSerial = depth <= sharedDepth && isSerial(best.steps);
      if (!isSerial(candidate.steps) && (beatsSerial || candidate.cost < worthwhile * best.cost))
        best = std::move(candidate);
    };
    const auto considerAll = [&](const std::vector<Phase> &phases) {
      std::optional<PricedSteps> cheapest;
      for (const Phase &phase : phases)
        if (PricedSteps candidate = priced(phase);
            !cheapest || candidate.cost < worthwhile * cheapest->cost)
          cheapest = candidate;
      if (!cheapest)
        return;
      Phase &phase = *cheapest->steps.front().phase;
      if (phase.kind == Phase::Kind::Forall)
        phase.load = loadOf(phase);
      consider(*cheapest);
    };

    const std::optional<Chain> chain = chainFrom(part);
    if (chain)
      considerAll(target.mapChain(model, *chain));
    if (reordering == Reordering::WholeIterations)
      return planned[key] = best;
    const Edges edges = edgesAmong(dependences.all, part.statements, depth);
    const std::vector<std::vector<StatementId>> components = componentsOf(part.statements, edges);
    if (components.size() > 1 && components.size() <= mostScheduledStatements) {
      PricedSteps distributed;
      for (const std::vector<StatementId> &component : components)
        extend(model, distributed, planLoop({part.loop, component}));
      if (distributed.steps.front().phase)
        distributed.steps.front().phase->transforms.emplace_back(
            applied::Distribution{model.loops[part.loop].name});
      consider(distributed);
    }
    const bool hasFewTrips = sizes.tripsOf(part.loop) < 16;
    if (!chain || !chain->relaxations.empty() || hasFewTrips) {
      // Real grids are far narrower than they are guessed to be. A barrier for each of their rows
      // would keep the nest off threads, which a private copy does not.
      const PricedSteps stepped = stepThrough(part);
      const bool stepsThroughRows =
          llvm::any_of(stepped.steps.front().steps, [](const Step &step) { return !step.phase; });
      const bool onlyCopies = chain && llvm::all_of(chain->relaxations, [](const Relaxation &each) {
                                return each.kind == Relaxation::Kind::Private;
                              });
      if (hasFewTrips || !onlyCopies || !stepsThroughRows || !target.runsOnCpus())
        consider(stepped);
    }
    // A band would take the reuse of a work array for a dependence, and skew the loops around it.
    const bool hasWorkArray =
        chain && llvm::any_of(chain->relaxations, [&](const Relaxation &each) {
          return each.kind == Relaxation::Kind::Private &&
                 model.arrays[each.array].kind != Array::Kind::Scalar;
        });
    const std::vector<Phase> bands =
        components.size() == 1 && reordering == Reordering::Full && !hasWorkArray
            ? reschedule(part, edges)
            : std::vector<Phase>();
    considerAll(bands);
    if (bands.empty() && !chain)
      considerAll(context.withinBudget([&] { return target.mapRecurrence(dependences, part); }, 2)
                      .value_or(std::vector<Phase>()));
    return planned[key] = best;
  }
};

} // namespace

bool hasRoundedSum(const Model &model, const Phase &phase) {
  return llvm::any_of(phase.relaxations, [&](const Relaxation &each) {
    return each.fold && rounds(*each.fold, elementTypeOf(model, each.array));
  });
}

bool overwritesTerms(const Model &model, const std::vector<StatementId> &statements, ArrayId sum) {
  ir::Block bodies;
  for (const StatementId id : statements)
    ir::append(bodies, model.statements[id].body);
  ir::VarSet stored, wanted;
  // Under the pragma, nothing may have checked that two pointers differ.
  const bool isVouched =
      llvm::any_of(model.loops, [](const AffineLoop &loop) { return loop.source.vouchedFor; });
  bool overwrites = false;
  ir::forEachStmt(bodies, [&](const ir::Stmt &stmt) {
    if (const auto *store = stmt.as<ir::Store>()) {
      stored.insert(rootOf(store->address).var());
      overwrites |= isVouched;
    }
  });
  wanted.insert(model.arrays[sum].source);
  ir::forEachExpr(sliceFor(bodies, wanted), [&](const ir::Expr &expr) {
    overwrites |= expr.is(ir::Op::Load) && stored.contains(rootOf(expr).var());
  });
  return overwrites;
}

Phase plainPhase(const Chain &chain) {
  ScheduleForest body = chain.inner;
  for (const Hyperplane &hyperplane : llvm::reverse(chain.hyperplanes))
    body = {ScheduleTree{.hyperplane = hyperplane, .children = body}};
  return {.kind = Phase::Kind::Forall,
          .depth = chain.depth,
          .statements = chain.statements,
          .body = body,
          .relaxations = chain.relaxations,
          .relaxedLoops = static_cast<unsigned>(chain.hyperplanes.size())};
}

applied::Names namesOf(const Band &hyperplanes) {
  applied::Names names;
  for (const Hyperplane &hyperplane : hyperplanes)
    names.push_back(hyperplane.name);
  return names;
}

Refusable<Plan> makePlan(const poly::Context &context, const Dependences &dependences,
                         const Target &target, const Settings &settings, Reordering reordering,
                         unsigned sharedDepth) {
  const PricedSteps best =
      PARCC_TRY(Planner(context, dependences, target, settings, reordering, sharedDepth).run());
  Steps steps = placeBarriers(dependences, best.steps);
  target.joinPhases(dependences, steps);
  return Plan{&target, dependences.model, steps, best.cost,
              statementCostsOf(dependences, settings.machine)};
}

} // namespace parcc
