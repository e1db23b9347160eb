#include "parcc/Target/Plan.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

void printForest(llvm::raw_ostream &out, const ScheduleForest &forest, unsigned indent) {
  for (const ScheduleTree &tree : forest) {
    out.indent(indent);
    if (tree.statement) {
      out << 'S' << *tree.statement << '\n';
      continue;
    }
    out << "for " << tree.hyperplane.name;
    if (tree.tile)
      out << " in tiles of " << tree.tile;
    out << (!tree.carriesMemory ? ", independent" : tree.mayRegroup ? ", accumulating" : "");
    static constexpr std::array strategies = {"", ", in vector accumulators", ", screened",
                                              ", compacted without a branch", ", unrolled"};
    out << strategies.at(std::size_t(tree.strategy));
    out << (tree.peelsBorders ? ", with its borders peeled" : "")
        << (tree.hidesStrides ? ", gathering fields" : "");
    if (tree.unrollAndJam)
      out << ", unrolled and jammed by " << tree.unrollAndJam;
    if (tree.prefetchDistance)
      out << ", prefetched " << tree.prefetchDistance << " ahead";
    out << '\n';
    printForest(out, tree.children, indent + 2);
  }
}

void printKernel(llvm::raw_ostream &out, const Model &model, const Phase &phase) {
  const Kernel &kernel = phase.kernel.value();
  static constexpr std::array kinds = {"serial", "map",    "wavefront",  "reduction",
                                       "warp",   "staged", "contraction"};
  static_assert(kinds.size() == std::variant_size_v<Kernel>);
  out << kinds.at(kernel.index()) << " kernel";
  if (const auto *staged = std::get_if<StagedKernel>(&kernel))
    for (const StagedKernel::Tile &tile : staged->tiles)
      out << ", " << model.arrays[tile.access->array].name << ' ' << StagedKernel::heightOf(tile)
          << " x " << staged->widthOf(tile) << (tile.isTransposed ? " transposed" : "");
  if (const auto *contraction = std::get_if<ContractionKernel>(&kernel))
    out << ", " << contraction->each << " x " << contraction->each << " for each thread";
  if (const auto *wavefront = std::get_if<WavefrontKernel>(&kernel))
    for (const WavefrontKernel::Table &table : wavefront->tables)
      out << ", " << model.arrays[table.first().array].name << " staged";
  if (const auto *serial = std::get_if<SerialKernel>(&kernel); serial && !serial->follows.empty())
    out << ", as an epilogue";
  if (phase.split)
    out << ", or split along " << model.loops[phase.split->loop].name;
  out << '\n';
}

void printSteps(llvm::raw_ostream &out, const Model &model, const Steps &steps, unsigned indent) {
  static constexpr std::array kinds = {"single", "forall", "pipeline", "trapezoids"};
  for (const Step &step : steps) {
    if (step.barrierBefore)
      out.indent(indent) << "barrier\n";
    if (!step.phase) {
      out.indent(indent) << "all step through " << model.loops[step.loop].name << '\n';
      printSteps(out, model, step.steps, indent + 2);
      continue;
    }
    out.indent(indent) << kinds.at(static_cast<std::size_t>(step.phase->kind));
    for (const Axis &axis : step.phase->axes)
      out << ' ' << axis.hyperplane.name << (axis.strip ? '/' + std::to_string(axis.strip) : "");
    for (const Relaxation &relaxation : step.phase->relaxations)
      out << ", " << describe(model, relaxation);
    if (step.phase->tiledAxes)
      out << ", in a grid of chunks";
    if (step.phase->diagonals)
      out << ", with vectors along the diagonals";
    if (!step.phase->packed.empty())
      out << ", packed operands: " << step.phase->packed.size();
    out << (step.phase->load != Phase::Load::Even ? ", uneven\n" : "\n");
    if (const std::optional<Distribution> &distribution = step.phase->distribution)
      out.indent(indent + 2) << describe(*step.phase, *distribution) << '\n';
    if (step.phase->kernel)
      printKernel(out.indent(indent + 2), model, *step.phase);
    printForest(out, step.phase->body, indent + 2);
    if (const std::optional<ContractionSchedule> &contracted = step.phase->contracted) {
      out.indent(indent) << (contracted->violations.empty() ? "or, if large\n"
                                                            : "or, where nothing else depends\n");
      for (const ScheduleTree &tree : contracted->body)
        if (const Contraction *contraction = contractionOf(*contracted, tree))
          out.indent(indent + 2) << "contraction S" << contraction->statement << '\n';
        else
          printForest(out, {tree}, indent + 2);
    }
  }
}

} // namespace

std::vector<const Phase *> phasesOf(const Steps &steps) {
  std::vector<const Phase *> phases;
  for (const Step &step : steps)
    llvm::append_range(phases, step.phase ? std::vector{&*step.phase} : phasesOf(step.steps));
  return phases;
}

const Contraction *contractionOf(const ContractionSchedule &contracted, const ScheduleTree &tree) {
  const auto found = llvm::find_if(contracted.contractions, [&](const Contraction &each) {
    return statementsOf({tree}) == std::vector{each.statement};
  });
  return found == contracted.contractions.end() ? nullptr : &*found;
}

const Relaxation *relaxationOf(const Phase &phase, ArrayId array) {
  const auto found =
      llvm::find_if(phase.relaxations, [&](const Relaxation &each) { return each.array == array; });
  return found == phase.relaxations.end() ? nullptr : &*found;
}

bool isRelaxed(const Phase &phase, const Dependence &dependence) {
  return dependence.isCarried && dependence.level < phase.depth + phase.relaxedLoops &&
         relaxationOf(phase, dependence.array);
}

bool hasPartialResults(const Model &model, const Phase &phase) {
  return llvm::any_of(phase.relaxations, [&](const Relaxation &relaxation) {
    const bool isTemporary = relaxation.kind == Relaxation::Kind::Private &&
                             !relaxation.keepsLast &&
                             model.arrays[relaxation.array].kind == Array::Kind::Scalar;
    return !isTemporary && relaxation.kind != Relaxation::Kind::Vouched;
  });
}

bool reducesArray(const Model &model, const Phase &phase) {
  return llvm::any_of(phase.relaxations, [&](const Relaxation &each) {
    return each.kind == Relaxation::Kind::Reduction &&
           model.arrays[each.array].kind != Array::Kind::Scalar;
  });
}

bool mergesScalars(const Model &model, const Phase &phase) {
  return llvm::any_of(phase.relaxations, [&](const Relaxation &relaxation) {
    return model.arrays[relaxation.array].kind == Array::Kind::Scalar &&
           (relaxation.kind == Relaxation::Kind::Reduction ||
            relaxation.kind == Relaxation::Kind::Selection ||
            (relaxation.kind == Relaxation::Kind::Private && relaxation.keepsLast));
  });
}

bool isReordered(const Plan &plan) {
  return llvm::any_of(phasesOf(plan.steps),
                      [](const Phase *phase) { return !phase->transforms.empty(); });
}

void print(llvm::raw_ostream &out, const Plan &plan) { printSteps(out, plan.model, plan.steps, 0); }

} // namespace parcc
