// Places a barrier only where a dependence leads from a phase that may still be running:
//
//   forall (i …) b[i] = a[i];            forall (i …) b[i] = a[i];
//   forall (i …) c[i] = a[i];       to   forall (i …) c[i] = a[i];
//   forall (i …) d[i] = b[i + 1];        barrier; forall (i …) d[i] = b[i + 1];
#include "Barriers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace parcc {
namespace {

using Running = llvm::SetVector<const Phase *>;

/// Scalars and relaxed arrays are copied whole, whichever instances exist.
bool sharesCopy(const Model &model, const Phase &writer, const Phase &other) {
  const auto touches = [&](const Phase &phase, ArrayId array, bool mustWrite) {
    const Relaxation *relaxation = relaxationOf(phase, array);
    if (relaxation && relaxation->kind == Relaxation::Kind::Private && !relaxation->keepsLast)
      return false;
    return llvm::any_of(phase.statements, [&](StatementId id) {
      return llvm::any_of(model.statements[id].accesses, [&](const Access &access) {
        return access.array == array && (access.isWrite || !mustWrite);
      });
    });
  };
  for (ArrayId id = 0; id < model.arrays.size(); ++id) {
    const bool isCopied = model.arrays[id].kind == Array::Kind::Scalar ||
                          relaxationOf(writer, id) || relaxationOf(other, id);
    if (isCopied && touches(writer, id, true) && touches(other, id, false))
      return true;
  }
  return false;
}

bool mustWait(const Dependences &dependences, const Phase &earlier, const Phase &later) {
  if (earlier.kind == Phase::Kind::Single && later.kind == Phase::Kind::Single)
    return false;
  if (sharesCopy(dependences.model, earlier, later) ||
      sharesCopy(dependences.model, later, earlier))
    return true;
  return llvm::any_of(dependences.all, [&](const Dependence &dependence) {
    return llvm::is_contained(earlier.statements, dependence.source.statement) &&
           llvm::is_contained(later.statements, dependence.sink.statement) &&
           (&earlier != &later || dependence.level < later.depth);
  });
}

void place(const Dependences &dependences, Steps &steps, Running &running) {
  for (Step &step : steps) {
    if (step.phase) {
      step.barrierBefore = step.barrierBefore || llvm::any_of(running, [&](const Phase *other) {
                             return mustWait(dependences, *other, *step.phase);
                           });
      if (step.barrierBefore)
        running.clear();
      running.insert(&*step.phase);
      continue;
    }
    // The loop may run once, many times or not at all.
    for (bool grew = true; grew;) {
      Running inside = running;
      place(dependences, step.steps, inside);
      grew = running.set_union(inside);
    }
  }
}

} // namespace

Steps placeBarriers(const Dependences &dependences, Steps steps) {
  Running running;
  place(dependences, steps, running);
  return steps;
}

} // namespace parcc
