// Footprints are exact. The loops over which an access's instances make a box, and in which its
// address is linear, become the dimensions of one call. Code steps through the others:
//
//   for (i …) for (j = 0; j <= i; …) for (k …)      for (i …)
//     … a[(i * n + j) * m + k] …               to     touch(a, i * n * m, i + 1 by m, count by 1);
#include "Footprints.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// How much the value grows with the counter; null unless that is the same everywhere.
Expr slopeOf(const Expr &value, const Var &counter, llvm::ArrayRef<Var> counters) {
  const auto varies = [&](const Expr &part) {
    return llvm::any_of(counters, [&](const Var &each) { return reads(part, each); });
  };
  if (!reads(value, counter) || value.is(Op::Read))
    return i64(value.var() == counter);
  if (value.type() != Type::I64 ||
      !(value.is(Op::Add) || value.is(Op::Sub) || value.is(Op::Mul) || value.is(Op::Neg)))
    return {};
  const Expr left = slopeOf(value[0], counter, counters);
  if (value.is(Op::Neg))
    return left ? unary(Op::Neg, left) : left;
  const Expr right = slopeOf(value[1], counter, counters);
  if (!left || !right || (value.is(Op::Mul) && varies(value[0]) && varies(value[1])))
    return {};
  return !value.is(Op::Mul) ? binary(value.op(), left, right)
         : varies(value[0]) ? left * value[1]
                            : value[0] * right;
}

Expr useOf(bool reads, bool writes) {
  return symbol(Type::I32, reads && writes ? "(PARCC_LOADS | PARCC_STORES)"
                           : reads         ? "PARCC_LOADS"
                                           : "PARCC_STORES");
}

/// The accesses of a statement whose addresses move with the same loops, in the same instances.
struct Group {
  isl::set instances;
  std::vector<LoopIndex> loops;
  std::vector<Touch> touches = {};
};

class FootprintWriter {
public:
  FootprintWriter(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows)
      : lowering(lowering), model(lowering.model), phase(phase), limits(limitsOf(phase, windows)),
        context(contextOf(lowering, phase, windows)) {}

  Footprint run(const std::set<ArrayId> &inspected, bool onlyReads) {
    for (const StatementId id : phase.statements) {
      std::vector<Group> groups;
      for (const auto &[index, access] : llvm::enumerate(model.statements[id].accesses))
        if (needsData(access) &&
            !(onlyReads ? access.isWrite : isOverwrittenFirst({id, unsigned(index)}))) {
          if (isPredictable(model, model.statements[id], access) &&
              !relaxationOf(phase, access.array))
            addTo(groups, id, access);
          else if (isShared() && relaxationOf(phase, access.array))
            leaveWorkArray(access.array);
          else if (!inspected.contains(access.array))
            touchAll(access);
        }
      for (const Group &group : groups)
        write(id, group);
    }
    return result;
  }

private:
  Lowering &lowering;
  const Model &model;
  const Phase &phase;
  std::vector<Limit> limits;
  isl::set context;
  Footprint result;
  std::set<std::pair<ArrayId, bool>> wholeArrays;

  bool isShared() const { return !limits.empty(); }
  /// In a pipeline, the ranks do not all run at once.
  bool runsTogether() const { return isShared() && phase.kind == Phase::Kind::Forall; }

  /// Each thread of a rank has its own copy of a work array, and each chunk one of a sum.
  bool needsData(const Access &access) const {
    const Relaxation *relaxation = relaxationOf(phase, access.array);
    const bool isWorkArray = relaxation && relaxation->kind == Relaxation::Kind::Private &&
                             !relaxation->copiesIn && !relaxation->keepsLast;
    const bool isSum = relaxation && relaxation->fold && isShared();
    return model.arrays[access.array].kind != Array::Kind::Scalar && !isWorkArray && !isSum &&
           !isTableOfRows(model, access.array);
  }

  /// Whether it reads only what its own iteration has stored, as in `c = 0; for (…) c += …`.
  bool isOverwrittenFirst(AccessId id) const {
    const Access &read = accessAt(model, id);
    if (read.isWrite || phase.kind != Phase::Kind::Forall || relaxationOf(phase, read.array) ||
        !hasExactAccesses(model, read.array))
      return false;
    isl::set first = read.elements.domain();
    for (const Dependence &flow : lowering.dependences.all)
      if (flow.kind == DependenceKind::True && flow.sink == id && flow.level >= phase.depth &&
          flow.source.statement != id.statement && accessAt(model, flow.source).isCertain &&
          llvm::is_contained(phase.statements, flow.source.statement))
        first = first.subtract(flow.pairs.range());
    return first.is_empty();
  }

  void touchAll(const Access &access) {
    if (!wholeArrays.emplace(access.array, access.isWrite).second)
      return;
    invariant(!isShared() || !access.isWrite, "ranks share a store that they cannot predict");
    if (isShared())
      result.overread.insert(access.array);
    (runsTogether() ? result.common : result.own)
        .push_back(writeTouchOfAll(model, access.array, access.isWrite));
  }

  /// The last iteration works on the array itself, and all others on copies.
  void leaveWorkArray(ArrayId array) {
    if (!wholeArrays.emplace(array, true).second)
      return;
    result.overread.insert(array);
    result.overwritten.insert(array);
    const Range whole = rangesOf(lowering, phase, result.own).front();
    append(result.own, when(equal(limits.front().window.last, whole.last()),
                            {writeTouchOfAll(model, array, true)}));
  }

  void addTo(std::vector<Group> &groups, StatementId id, const Access &access) {
    const Displacement first = displacementOf(model, access.array, access.address).value();
    Group own{access.flat.value_or(access.elements).domain(), {}};
    for (const LoopIndex loop : llvm::drop_begin(model.statements[id].loops, phase.depth))
      if (const Var &counter = model.loops[loop].dimension;
          reads(first.bytes, counter) || (first.entry && reads(first.entry, counter)))
        own.loops.push_back(loop);
    const auto known = llvm::find_if(groups, [&](const Group &group) {
      return group.loops == own.loops && poly::isPlainlyEqual(group.instances, own.instances);
    });
    // A store that may not happen leaves the old value, which its rank must then have.
    (known == groups.end() ? groups.emplace_back(own) : *known)
        .touches.push_back({access.array, !access.isWrite || !access.isCertain, access.isWrite,
                            first, i64(sizeOf(access.type))});
    if (isShared() && !isCovered(model, phase, id, access)) {
      result.overread.insert(access.array);
      if (access.isWrite)
        result.overwritten.insert(access.array);
    }
  }

  /// In parameters: the values that the group's loops take in those instances.
  isl::set valuesOf(StatementId id, const Group &group, const std::vector<Limit> &within) const {
    const std::vector<LoopIndex> &loops = model.statements[id].loops;
    std::vector<isl::id> all, others;
    for (const auto &[depth, loop] : llvm::enumerate(loops)) {
      all.push_back(model.loops[loop].id);
      if (depth >= phase.depth && !llvm::is_contained(group.loops, loop))
        others.push_back(all.back());
    }
    const isl::set instances =
        instancesWithin(lowering, phase, id, within).intersect(group.instances);
    const isl::multi_id names(instances.space(), poly::tuple(context.ctx(), "S", all).list());
    return poly::projectOut(instances.bind(names), others).coalesce();
  }

  isl::set without(const isl::set &values, llvm::ArrayRef<LoopIndex> loops) const {
    std::vector<isl::id> ids;
    for (const LoopIndex loop : loops)
      ids.push_back(model.loops[loop].id);
    return poly::projectOut(values, ids).coalesce();
  }

  void write(StatementId id, const Group &group) {
    const isl::set values = valuesOf(id, group, limits);
    if (runsTogether() && llvm::none_of(group.touches, std::mem_fn(&Touch::writes)))
      if (const isl::set all = valuesOf(id, group, {});
          all.intersect(without(values, group.loops)).intersect(context).is_subset(values)) {
        append(result.common, scanEach(group, all, contextOf(lowering, phase, {})));
        return;
      }
    append(result.own, scanEach(group, values, context));
  }

  Block scanEach(const Group &group, const isl::set &values, const isl::set &known) const {
    Block block;
    values.foreach_basic_set([&](const isl::basic_set &convex) {
      append(block, scan(group.touches, convex, group.loops, known));
    });
    return block;
  }

  poly::Bounds boundsOf(const isl::set &values, llvm::ArrayRef<LoopIndex> loops,
                        LoopIndex loop) const {
    std::vector<LoopIndex> others(loops);
    std::erase(others, loop);
    return poly::boundsOf(
        without(values, others)
            .unbind_params(poly::tuple(context.ctx(), "L", {model.loops[loop].id})));
  }

  Block scan(const std::vector<Touch> &touches, const isl::set &values,
             llvm::ArrayRef<LoopIndex> loops, const isl::set &known) const {
    const isl::set isAny = without(values, loops), within = known.intersect(isAny);
    if (within.is_empty())
      return {};
    std::optional<Block> code = asBox(touches, values, loops, within);
    if (!code) {
      const poly::Bounds bounds = boundsOf(values, loops, loops.front());
      const AffineLoop &loop = model.loops[loops.front()];
      const isl::pw_aff counter = poly::parameter(loop.id);
      const isl::set inside = poly::hullOf(
          within.intersect(bounds.first.le_set(counter)).intersect(counter.le_set(bounds.last)));
      code = Block{For{loop.dimension, lowering.symbols.toExpr(bounds.first),
                       lowering.symbols.toExpr(bounds.last) + i64(1), 1,
                       scan(touches, values, loops.drop_front(), inside)}};
    }
    return when(lowering.symbols.toExpr(isAny, known), *code);
  }

  std::optional<Block> asBox(std::vector<Touch> touches, const isl::set &values,
                             llvm::ArrayRef<LoopIndex> loops, const isl::set &known) const {
    if (loops.size() > Touch::mostDimensions)
      return std::nullopt;
    std::vector<Var> counters;
    for (const LoopIndex loop : loops)
      counters.push_back(model.loops[loop].dimension);
    Block block;
    Substitution corner;
    isl::set box = known;
    for (const auto &[loop, counter] : llvm::zip(loops, counters)) {
      const poly::Bounds bounds = boundsOf(values, loops, loop);
      const isl::pw_aff any = poly::parameter(model.loops[loop].id);
      box = box.intersect(bounds.first.le_set(any)).intersect(any.le_set(bounds.last));
      const Expr first = corner[counter] =
          let(block, counter->name + "_from", lowering.symbols.toExpr(bounds.first.gist(known)));
      const Expr count = let(block, counter->name + "_count",
                             lowering.symbols.toExpr(bounds.last.gist(known)) - first + i64(1));
      for (Touch &touch : touches) {
        const Expr stride = slopeOf(touch.first.bytes, counter, counters);
        if (!stride || (touch.first.entry && reads(touch.first.entry, counter)))
          return std::nullopt;
        touch.dimensions.push_back({count, stride});
      }
    }
    if (!box.is_subset(values))
      return std::nullopt;
    for (Touch &touch : touches) {
      touch.first.bytes = substitute(touch.first.bytes, corner);
      block.push_back(writeTouch(numberOf(model, touch.array), touch));
    }
    return block;
  }
};

} // namespace

std::vector<ArrayId> sharedArraysOf(const Model &model) {
  std::vector<ArrayId> arrays;
  for (const bool rows : {false, true})
    for (const auto &[id, array] : llvm::enumerate(model.arrays))
      if (array.rows.has_value() == rows &&
          (array.kind == Array::Kind::Local || firstUseOf(model, id)))
        arrays.push_back(id);
  return arrays;
}

Expr numberOf(const Model &model, ArrayId array) {
  const std::vector<ArrayId> arrays = sharedArraysOf(model);
  invariant(llvm::is_contained(arrays, array), "the ranks lack an array");
  return i64(llvm::find(arrays, array) - arrays.begin());
}

Stmt writeTouchOfAll(const Model &model, ArrayId array, bool alsoWrites) {
  return Invoke{"parcc_ranks_touch_all", {numberOf(model, array), useOf(true, alsoWrites)}};
}

Stmt writeTouch(const Expr &number, const Touch &touch) {
  std::vector<Expr> arguments = {number, useOf(touch.reads, touch.writes),
                                 touch.first.entry ? touch.first.entry : i64(0), touch.first.bytes,
                                 touch.bytes};
  std::vector<Touch::Dimension> dimensions = touch.dimensions;
  dimensions.resize(Touch::mostDimensions, {i64(1), i64(0)});
  for (const auto &[count, stride] : dimensions)
    arguments.insert(arguments.end(), {count, stride});
  return Invoke{"parcc_ranks_touch", arguments};
}

Footprint writeFootprint(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows,
                         const std::set<ArrayId> &inspected) {
  return FootprintWriter(lowering, phase, windows).run(inspected, false);
}

Block writeReads(Lowering &lowering, const Phase &phase) {
  return FootprintWriter(lowering, phase, {}).run({}, true).own;
}

} // namespace parcc::lowering
