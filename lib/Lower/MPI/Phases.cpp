#include "PhaseWriter.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

using Kind = Distribution::Kind;

Block runOnEachRank(Lowering &lowering, const Phase &phase) {
  const Model &model = lowering.model;
  const Block code =
      Loops(lowering, phase, {}).write([&](StatementId id) { return model.statements[id].body; });
  return {lowering.outline(FunctionKind::Task, "scalars",
                           "Each rank runs " + describe(model, phase) + '.',
                           Partials(lowering, phase, true).withScalars(code))};
}

bool writesScalar(const Model &model, const Phase &phase) {
  return llvm::any_of(phase.statements, [&](StatementId id) {
    return llvm::any_of(model.statements[id].accesses, [&](const Access &access) {
      return access.isWrite && model.arrays[access.array].kind == Array::Kind::Scalar;
    });
  });
}

void runOnRoot(PhaseWriter &writer) {
  const Phase &phase = writer.phase;
  Block code =
      when(boolean(phase.kind == Phase::Kind::Single), {Assign{writer.team.threads, i64(1)}});
  append(code, writer.fork());
  append(writer.block, writer.onRoot(writeFootprint(writer.lowering, phase, {}).own, code));
  if (writesScalar(writer.model, phase))
    writer.block.push_back(Invoke{"parcc_ranks_share_scalars", {}});
}

void runInBoxes(PhaseWriter &writer) {
  const Phase &phase = writer.phase;
  const Distribution &distribution = phase.distribution.value();
  Block &block = writer.block;
  const std::vector<Range> ranges = rangesOf(writer.lowering, phase, block);
  std::vector<Window> windows;
  Block unpacking;
  for (std::int64_t index = 0; index < distribution.axes; ++index) {
    const Range &now = ranges[index];
    // Blocks stay in place while the steps move the ends of the axis.
    const Range ever = distribution.kind == Kind::Cyclic
                           ? rangeInNestOf(writer.lowering, phase, phase.axes[index])
                           : now;
    block.push_back(Invoke{"parcc_ranks_axis", {now.first, now.count, ever.first, ever.count}});
    const Window &window = windows.emplace_back(makeWindow(phase.axes[index]));
    append(unpacking, {Assign{window.first, elementOf(writer.asked, i64(2 * index))},
                       Assign{window.last, elementOf(writer.asked, i64((2 * index) + 1))}});
  }
  if (distribution.radius)
    block.push_back(Invoke{"parcc_ranks_stencil", {i64(*distribution.radius)}});
  writer.startShared(
      windows, [&](const Block &code) { return withNeeded(unpacking, code); },
      symbol(Type::I32, writer.nameOfDistribution()));
  append(block, writer.forEachOwnBox([&](const Var &box) {
    Block code;
    writer.team.share.emplace().box = rangesIn(box, distribution.axes, code);
    append(code, writer.fork());
    return code;
  }));
}

} // namespace

Block Ranks::withPointers(const Block &code) const {
  const Model &model = lowering.model;
  Block pointers;
  for (const ArrayId id : sharedArraysOf(model))
    if (!model.arrays[id].rows)
      pointers.push_back(
          Invoke{"parcc_ranks_pointer", {numberOf(model, id)}, model.arrays[id].pointer});
  return withNeeded(pointers, code);
}

Block lowerOnRanks(Ranks &ranks, const Phase &phase) {
  Lowering &lowering = ranks.lowering;
  const Model &model = lowering.model;
  const Kind kind = phase.distribution.value().kind;
  if (kind == Kind::Replicated)
    return runOnEachRank(lowering, phase);
  PhaseWriter writer(ranks, phase);
  if (kind == Kind::Root)
    runOnRoot(writer);
  else if (mergesScalars(model, phase) || reducesArray(model, phase) ||
           std::ranges::count(phase.relaxations, Relaxation::Kind::Scan, &Relaxation::kind))
    runInChunks(writer);
  else
    runInBoxes(writer);
  if (phase.kind != Phase::Kind::Single)
    lowering.note(describeSharing(model, phase, writer.inspected));
  return when(hasInstances(lowering, phase), writer.block);
}

} // namespace parcc::lowering
