// Privatization of scalars and arrays (Tu and Padua, 1993). If each iteration writes an element
// before it reads it, every worker can have a copy of its own:
//
//   for (i …) {            forall (i …) {
//     t = f(a[i]);           private t = f(a[i]);
//     b[i] = t * t;   to     b[i] = t * t;
//   }                      }
#include "Relaxations.h"
#include "parcc/Transform/Schedule.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

/// Then no iteration starts afresh, which is far cheaper to see than the flow of values.
bool readsAllItWrites(const Model &model, const LoopPart &part, ArrayId array) {
  return llvm::all_of(part.statements, [&](StatementId id) {
    const std::vector<Access> &accesses = model.statements[id].accesses;
    return llvm::all_of(accesses, [&](const Access &write) {
      return !write.isWrite || write.array != array ||
             llvm::any_of(accesses, [&](const Access &read) {
               return !read.isWrite && read.array == array &&
                      read.elements.is_equal(write.elements);
             });
    });
  });
}

std::optional<Relaxation> privatizeMemory(const Model &model, const LoopPart &part, ArrayId array) {
  const AffineLoop &loop = model.loops[part.loop];
  const isl::ctx ctx = loop.iterations.ctx();
  isl::union_map reads = isl::union_map::empty(ctx), writes = reads, certainWrites = reads;
  isl::union_set lastIteration = isl::union_set::empty(ctx);
  const isl::pw_aff last = boundsOf(loop).last;
  for (const StatementId id : part.statements) {
    const isl::set instances = instancesAt(model, id, loop.depth);
    lastIteration = lastIteration.unite(poly::coordinate(instances.space(), loop.depth)
                                            .eq_set(last.insert_domain(instances.space())));
    for (const Access &access : model.statements[id].accesses) {
      if (access.array != array)
        continue;
      const isl::map elements = access.elements.intersect_domain(instances);
      isl::union_map &all = access.isWrite ? writes : reads;
      all = all.unite(elements);
      if (access.isWrite && access.isCertain)
        certainWrites = certainWrites.unite(elements);
    }
  }
  // The worker with the last iteration uses the array itself, and must leave all of it right.
  if (!writes.range().is_subset(certainWrites.intersect_domain(lastIteration).range()))
    return std::nullopt;

  const isl::union_flow flow = isl::union_access_info(reads)
                                   .set_may_source(writes)
                                   .set_must_source(certainWrites)
                                   .set_schedule_map(sourceOrder(model, part.statements))
                                   .compute_flow();
  if (!flow.may_dependence().every_map(
          [&](const isl::map &pairs) { return poly::laterIn(pairs, loop.depth).is_empty(); }))
    return std::nullopt;
  const bool copiesIn = !flow.may_no_source().is_empty();
  if (copiesIn && !model.arrays[array].span->isWithinObject)
    return std::nullopt;
  return Relaxation{
      .array = array, .kind = Relaxation::Kind::Private, .copiesIn = copiesIn, .keepsLast = true};
}

/// Distribution can leave a statement of the first or the last iteration in another part. Values
/// then pass between the parts, and must not stay behind in a worker's copy.
bool isUsedByOtherParts(const Model &model, const LoopPart &part, ArrayId array) {
  return llvm::any_of(model.loops[part.loop].statements, [&](StatementId id) {
    return !llvm::is_contained(part.statements, id) &&
           llvm::any_of(model.statements[id].accesses,
                        [&](const Access &access) { return access.array == array; });
  });
}

} // namespace

std::optional<Relaxation> privatize(const Model &model, const LoopPart &part, ArrayId id) {
  const Array &array = model.arrays[id];
  const AffineLoop &loop = model.loops[part.loop];
  if (array.kind == Array::Kind::Scalar) {
    if (loop.exposed.contains(array.source) || isUsedByOtherParts(model, part, id))
      return std::nullopt;
    return Relaxation{.array = id,
                      .kind = Relaxation::Kind::Private,
                      .keepsLast = loop.liveAfter.contains(array.source)};
  }
  if (array.scope && model.loops[*array.scope].depth >= loop.depth)
    return isUsedByOtherParts(model, part, id)
               ? std::nullopt
               : std::optional(Relaxation{id, Relaxation::Kind::Private});
  if (array.rows || !array.span || readsAllItWrites(model, part, id))
    return std::nullopt;
  return privatizeMemory(model, part, id);
}

std::optional<Relaxation> privatizeInBoth(const Model &model, const LoopPart &outer,
                                          const LoopPart &inner, ArrayId array) {
  const std::optional<Relaxation> inRow = privatize(model, inner, array);
  std::optional<Relaxation> inAll =
      inRow && !inRow->copiesIn ? privatize(model, outer, array) : std::nullopt;
  if (!inAll || !inAll->keepsLast)
    return inAll;
  // In a rectangle, the last iteration is also the last of the last tile.
  const isl::set &points = model.loops[inner.loop].iterations;
  const bool isRectangle = points.project_out_param(model.loops[outer.loop].id)
                               .intersect(points.project_out_param(model.loops[inner.loop].id))
                               .is_subset(points);
  return isRectangle && !inAll->copiesIn && model.arrays[array].kind != Array::Kind::Scalar
             ? inAll
             : std::nullopt;
}

} // namespace parcc
