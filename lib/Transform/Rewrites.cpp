#include "parcc/Transform/Rewrites.h"
#include "parcc/Transform/Schedule.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

namespace parcc {
using namespace ir;
namespace {

/// Each split triples the statements inside.
constexpr std::size_t mostSplitStatements = 3, mostSplits = 2;
constexpr std::size_t mostFusedStatements = 12;

/// Children first.
Block rewriteLoop(const Block &body, const AffineLoop &loop,
                  llvm::function_ref<Block(const For &)> change) {
  return rewriteStmts(body, [&](const Stmt &stmt) {
    const auto *found = stmt.as<For>();
    return found && found->counter == loop.counter ? change(*found) : Block{stmt};
  });
}

/// The region's loop, unless unrolling has made several with one counter.
std::optional<For> findLoop(const Block &body, const AffineLoop &loop) {
  std::vector<For> found;
  forEachStmt(body, [&](const Stmt &stmt) {
    if (stmt.is<For>() && targetOf(stmt) == loop.counter)
      found.push_back(*stmt.as<For>());
  });
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

bool mayBeSkipped(const Block &body) {
  return llvm::any_of(body, [](const Stmt &stmt) {
    return !stmt.is<Assign>() && !stmt.is<Store>() && !stmt.is<For>() && !stmt.is<Require>();
  });
}

/// Whether the address is the same throughout an iteration of the loop.
bool isSteady(const Expr &address, const For &loop) {
  const VarSet assigned = assignedVars(loop.body);
  return !anyOf(address, [&](const Expr &part) {
    return assigned.contains(part.var()) || (part.is(Op::Load) && part.type() != Type::Ptr);
  });
}

std::optional<Block> withRunningValue(const Model &model, const Dependence &flow, const For &loop,
                                      FloatMode mode) {
  const Access &write = accessAt(model, flow.source), &read = accessAt(model, flow.sink);
  const auto isWrite = [&](const Stmt &stmt) {
    return stmt.is<Store>() && stmt.as<Store>()->access == write.info;
  };
  if (mayBeSkipped(loop.body) || llvm::count_if(loop.body, isWrite) != 1)
    return std::nullopt;
  const Store &store = *llvm::find_if(loop.body, isWrite)->as<Store>();
  std::vector<Expr> previous;
  bool addsData = false;
  forEachExpr(store.value, [&](const Expr &part) {
    if (part.is(Op::Load) && part.access() == read.info)
      previous.push_back(part);
    else
      addsData = addsData || (part.is(Op::Load) && part.type() != Type::Ptr);
  });
  const std::optional<Fold> fold = previous.size() == 1 && isSteady(previous[0][0], loop)
                                       ? matchUpdate(previous[0], store.value)
                                       : std::nullopt;
  if (!fold || !addsData || (mode == FloatMode::Strict && rounds(*fold, write.type)))
    return std::nullopt;

  const Var running = makeVar(model.arrays[flow.array].name, write.type);
  For result = loop;
  result.body.clear();
  for (const Stmt &stmt : loop.body)
    append(result.body, !isWrite(stmt) ? Block{stmt}
                                       : Block{Assign{running,
                                                      rewrite(store.value,
                                                              [&](const Expr &part) {
                                                                return part == previous[0]
                                                                           ? Expr(running)
                                                                           : part;
                                                              }),
                                                      write.where.place},
                                               Store{store.address, running, store.access}});
  const Expr begin = cast(loop.end.type(), loop.begin),
             runs = loop.step > 0 ? less(begin, loop.end) : less(loop.end, begin);
  return Block{Assign{running,
                      select(runs, substitute(previous[0], {{loop.counter, loop.begin}}),
                             constant(write.type, 0)),
                      read.where.place},
               result};
}

/// The one flow from each iteration to the next, if the array has no other carried dependence.
const Dependence *findRecurrence(const Dependences &dependences, ArrayId array) {
  const Model &model = dependences.model;
  std::vector<const Dependence *> carried;
  for (const Dependence &dependence : dependences.all)
    if (dependence.array == array && dependence.isCarried)
      carried.push_back(&dependence);
  if (carried.size() != 1 || carried[0]->kind != DependenceKind::True ||
      carried[0]->source.statement != carried[0]->sink.statement)
    return nullptr;
  const Dependence &flow = *carried[0];
  const Statement &statement = model.statements[flow.sink.statement];
  const Access &write = accessAt(model, flow.source), &read = accessAt(model, flow.sink);
  if (flow.level + 1 != statement.loops.size() || !write.isCertain || !read.isCertain ||
      !write.info || !read.info || write.type != read.type)
    return nullptr;
  isl::multi_aff next = statement.domain.space().identity_multi_aff_on_domain();
  next = next.set_at(static_cast<int>(flow.level),
                     next.at(static_cast<int>(flow.level)).add_constant(1));
  const bool isWrittenOnce = llvm::none_of(dependences.all, [&](const Dependence &other) {
    return other.array == array && other.kind == DependenceKind::Output;
  });
  // The first value is loaded before the loop. So the first iteration must load it too, and none of
  // its stores may supply it.
  if (!statement.domain.is_subset(read.elements.domain()))
    return nullptr;
  const bool isFedWithinIteration = llvm::any_of(dependences.all, [&](const Dependence &other) {
    return other.sink == flow.sink && other.level > flow.level;
  });
  const isl::map neighbours = next.as_map()
                                  .intersect_domain(statement.domain)
                                  .intersect_range(statement.domain)
                                  .intersect_params(contextAt(model, flow.sink.statement, 0));
  // A load that only overlaps the last store has another value.
  const bool readsLastStore = neighbours.apply_range(read.elements)
                                  .is_equal(write.elements.intersect_domain(neighbours.domain()));
  return isWrittenOnce && !isFedWithinIteration && readsLastStore ? &flow : nullptr;
}

/// The value of the loop's dimension, in the outer ones, if the instances have only one.
std::optional<isl::pw_aff> onlyIterationOf(const Model &model, const isl::set &instances,
                                           StatementId id, unsigned depth) {
  const isl::set own = instances.intersect(instancesAt(model, id, depth));
  const poly::Bounds bounds = poly::boundsOf(own, depth);
  const isl::pw_aff value = bounds.first.gist(bounds.first.domain());
  return bounds.first.ne_set(bounds.last).is_empty() && value.isa_aff() ? std::optional(value)
                                                                        : std::nullopt;
}

std::optional<isl::pw_aff> findPivot(const Dependences &dependences, const AffineLoop &loop) {
  const Model &model = dependences.model;
  std::vector<isl::pw_aff> pivots;
  bool isFirst = true;
  for (const Dependence &edge : edgesAmong(dependences.all, loop.statements, loop.depth)) {
    const Array &array = model.arrays[edge.array];
    if (!edge.isCarried || edge.level != loop.depth ||
        (array.kind == Array::Kind::Scalar && !loop.exposed.contains(array.source)))
      continue;
    std::vector<isl::pw_aff> own;
    for (const auto &[instances, id] : {std::pair(edge.pairs.domain(), edge.source.statement),
                                        std::pair(edge.pairs.range(), edge.sink.statement)})
      if (const std::optional<isl::pw_aff> value =
              onlyIterationOf(model, instances, id, loop.depth))
        if (isFirst || llvm::any_of(pivots, [&](const isl::pw_aff &known) {
              return known.ne_set(*value).is_empty();
            }))
          own.push_back(*value);
    if (own.empty())
      return std::nullopt;
    pivots = own;
    isFirst = false;
  }
  return pivots.empty() ? std::nullopt : std::optional(pivots.front());
}

bool split(const Dependences &dependences, const AffineLoop &loop, Rewritten &result) {
  const Model &model = dependences.model;
  Substitution counters;
  for (const LoopIndex index :
       llvm::ArrayRef(model.statements[loop.statements.front()].loops).take_front(loop.depth + 1)) {
    const std::optional<For> source = findLoop(model.region.body, model.loops[index]);
    if (!source || std::abs(source->step) != 1)
      return false;
    const Expr counter = cast(Type::I64, source->counter);
    counters[model.loops[index].dimension] = source->step > 0 ? counter : unary(Op::Neg, counter);
  }
  const std::optional<isl::pw_aff> pivot = findPivot(dependences, loop);
  if (!pivot)
    return false;
  const Expr at = substitute(model.symbols.toExpr(*pivot), counters),
             &own = counters[loop.dimension];
  result.region.body = rewriteLoop(result.region.body, loop, [&](const For &whole) {
    Block parts;
    for (const Expr &test : {less(own, at), equal(own, at), less(at, own)}) {
      For part = whole;
      part.body = {If{test, whole.body}};
      parts.push_back(part);
    }
    return parts;
  });
  result.transforms.push_back("split the range of " + loop.name +
                              " around the one iteration that the others depend on");
  return true;
}

/// `w = …; for (…) w += …; x[i] = f(w);`, where nothing in between touches `x[i]`.
void accumulateInPlace(const Dependences &dependences, const AffineLoop &loop, Rewritten &result) {
  const Model &model = dependences.model;
  const std::optional<For> source = findLoop(model.region.body, loop);
  if (!source || source->body.size() != 3 || loop.children.size() != 3 || loop.children[0].isLoop ||
      !loop.children[1].isLoop || loop.children[2].isLoop)
    return;
  const auto *start = source->body[0].as<Assign>();
  const auto *finish = source->body[2].as<Store>();
  if (!start || !finish || start->var->type != finish->value.type() ||
      !reads(finish->value, start->var) || !isSteady(finish->address, *source) ||
      loop.exposed.contains(start->var) || loop.liveAfter.contains(start->var) ||
      llvm::none_of(model.statements[loop.children[2].index].accesses,
                    [](const Access &access) { return access.isWrite && access.isCertain; }))
    return;
  for (const Dependence &edge : edgesAmong(dependences.all, loop.statements, loop.depth + 1))
    if (edge.sink.statement == loop.children[2].index && accessAt(model, edge.sink).isWrite &&
        edge.source.statement != loop.children[0].index)
      return;
  if (llvm::any_of(dependences.all, [&](const Dependence &edge) {
        return !edge.isCarried && edge.source.statement == loop.children[2].index &&
               edge.sink.statement == edge.source.statement;
      }))
    return;
  const Expr element = targetValueOf(source->body[2]);
  result.region.body = rewriteLoop(result.region.body, loop, [&](For changed) -> Block {
    changed.body = rewriteStmts(
        substitute(changed.body, {{start->var, element}}), [&](const Stmt &stmt) -> Block {
          const Stmt moved = targetOf(stmt) == start->var
                                 ? Store{finish->address, storedValueOf(stmt), finish->access}
                                 : stmt;
          return moved.is<Store>() && storedValueOf(moved) == targetValueOf(moved) ? Block()
                                                                                   : Block{moved};
        });
    return {changed};
  });
  const std::string words =
      "accumulated " + start->var->name + " in the element that it is stored to";
  if (!llvm::is_contained(result.transforms, words))
    result.transforms.push_back(words);
}

/// Whether the loop and the one around it each leave one operand of an inner loop in place.
bool holdsProduct(const Model &model, const AffineLoop &loop) {
  const auto isOperandAlong = [&](const Statement &statement, unsigned moving, unsigned fixed) {
    return llvm::any_of(statement.accesses, [&](const Access &access) {
      return access.strides[moving] != 0 && access.strides[fixed] == 0 &&
             access.strides.back() != 0;
    });
  };
  return loop.depth > 0 && llvm::any_of(loop.statements, [&](StatementId id) {
           const Statement &statement = model.statements[id];
           return statement.loops.size() == loop.depth + 2 &&
                  isOperandAlong(statement, loop.depth, loop.depth - 1) &&
                  isOperandAlong(statement, loop.depth - 1, loop.depth);
         });
}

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

/// Joins neighbouring loops over one range.
Block fuse(const Dependences &dependences, const Block &block,
           std::vector<std::string> &transforms) {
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
    current.body = fuse(dependences, loop->body, transforms);
    const For *last = fused.empty() ? nullptr : result.back().as<For>();
    const LoopIndex index = own - model.loops.begin();
    if (last && last->begin == loop->begin && last->end == loop->end && last->step == loop->step &&
        gainFromFusion(dependences, fused, index)) {
      For joined = *last;
      append(joined.body, substitute(current.body, {{loop->counter, last->counter}}));
      result.back() = joined;
      transforms.push_back("fused the loop at line " + std::to_string(loop->source.place.line) +
                           " into the one before it");
    } else {
      result.push_back(current);
      fused.clear();
    }
    fused.push_back(index);
  }
  return result;
}

bool carriesMemory(const Dependences &dependences, const AffineLoop &loop) {
  return llvm::any_of(edgesAmong(dependences.all, loop.statements), [&](const Dependence &edge) {
    return edge.isCarried && edge.level == loop.depth &&
           dependences.model.arrays[edge.array].kind != Array::Kind::Scalar;
  });
}

} // namespace

std::optional<Rewritten> exposeScans(const Dependences &dependences, FloatMode mode) {
  const Model &model = dependences.model;
  std::optional<Rewritten> result;
  for (ArrayId array = 0; array < model.arrays.size(); ++array) {
    const Dependence *flow = findRecurrence(dependences, array);
    if (!flow)
      continue;
    const AffineLoop &loop = model.loops[model.statements[flow->sink.statement].loops.back()];
    if (mayExitEarly(model, loop.statements))
      continue;
    const Region &region = result ? result->region : model.region;
    const std::optional<For> source = findLoop(region.body, loop);
    if (const std::optional<Block> scanned =
            source ? withRunningValue(model, *flow, *source, mode) : std::nullopt) {
      result = Rewritten{region};
      result->region.body =
          rewriteLoop(result->region.body, loop, [&](const For &) { return *scanned; });
    }
  }
  return result;
}

std::optional<Rewritten> restructure(const Dependences &dependences) {
  const Model &model = dependences.model;
  if (model.region.earlyExit)
    return std::nullopt;
  Rewritten result{model.region};
  for (const AffineLoop &loop : model.loops)
    if (!loop.statements.empty() &&
        carriesMemory(dependences,
                      model.loops[model.statements[loop.statements.front()].loops.front()]))
      accumulateInPlace(dependences, loop, result);
  std::size_t splits = 0;
  for (const AffineLoop &loop : model.loops)
    if (!loop.statements.empty() && loop.statements.size() <= mostSplitStatements &&
        splits < mostSplits)
      splits += split(dependences, loop, result);
  if (result.transforms.empty())
    result.region.body = fuse(dependences, model.region.body, result.transforms);
  if (result.transforms.empty())
    for (const AffineLoop &loop : model.loops)
      if (holdsProduct(model, loop))
        accumulateInPlace(dependences, loop, result);
  return result.transforms.empty() ? std::nullopt : std::optional(result);
}

} // namespace parcc
