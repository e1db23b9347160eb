// Saves the launch for a few statements between loops:
//
//   merge<<<1, 32>>>(): dot = the sum of the parts;         merge<<<1, 32>>>():
//   serial<<<1, 1>>>(): alpha = norm / dot;            to     dot = …;  alpha = norm / dot;
#include "Kernels.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

/// A loop would claim registers in all threads, and hold up the kernel's end.
bool isBrief(const Model &model, const Phase &phase) {
  return phase.kind == Phase::Kind::Single && llvm::all_of(phase.statements, [&](StatementId id) {
           const Statement &statement = model.statements[id];
           return statement.loops.size() == phase.depth && !ir::hasLoop(statement.body);
         });
}

} // namespace

void joinEpilogues(const Model &model, Steps &steps) {
  Phase *previous = nullptr;
  for (Step &step : steps) {
    joinEpilogues(model, step.steps);
    Phase *own = step.phase ? &*step.phase : nullptr;
    if (previous && own && isBrief(model, *own)) {
      const Kernel &kernel = previous->kernel.value();
      const bool hasFreeRegisters = std::holds_alternative<MapKernel>(kernel) ||
                                    std::holds_alternative<WarpKernel>(kernel) ||
                                    std::holds_alternative<StagedKernel>(kernel);
      // The thread that merges a reduction runs after all others. Any other runs beside them.
      if (mergesScalars(model, *previous) || (hasFreeRegisters && !step.barrierBefore)) {
        previous->epilogue = own->body;
        own->kernel = SerialKernel{previous->statements};
      }
    }
    previous = own;
  }
}

} // namespace parcc
