#include "parcc/Target/Sketch.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace parcc {
namespace {

using Coordinates = std::vector<std::int64_t>;

constexpr int side = 9;

Coordinates coordinatesOf(const isl::point &point) {
  const isl::multi_val values = point.multi_val();
  Coordinates coordinates;
  for (const int index : llvm::seq<int>(static_cast<int>(values.size())))
    coordinates.push_back(values.at(index).num_si());
  return coordinates;
}

std::int64_t coefficientOf(const isl::aff &value, int dimension) {
  return isl::manage(isl_aff_get_coefficient_val(value.get(), isl_dim_in, dimension)).num_si();
}

/// A point from which the domain reaches as far as a sketch along as many loops as it can.
isl::set findCorner(const isl::set &domain) {
  isl::set corners = domain;
  const isl::multi_aff identity = domain.space().identity_multi_aff_on_domain();
  for (const int dimension : llvm::seq<int>(static_cast<int>(identity.size()))) {
    const isl::set roomy = corners.intersect(
        domain.preimage(identity.set_at(dimension, identity.at(dimension).add_constant(side - 1))));
    if (!roomy.is_empty())
      corners = roomy;
  }
  return corners.sample_point();
}

class Sketcher {
public:
  Sketcher(const Model &model, const Phase &phase)
      : model(model), phase(phase),
        deepest(*llvm::max_element(phase.statements,
                                   [&](auto a, auto b) {
                                     return model.statements[a].loops.size() <
                                            model.statements[b].loops.size();
                                   })),
        loops(model.statements[deepest].loops) {}

  std::optional<Sketch> run(const Dependences &dependences) {
    const isl::set &domain = model.statements[deepest].domain;
    const isl::set corner =
        findCorner(model.context ? domain.intersect_params(*model.context) : domain);
    if (corner.is_empty() || loops.size() <= phase.depth)
      return std::nullopt;
    chooseLoops();
    describe();
    for (const StatementId statement : phase.statements)
      if (model.statements[statement].loops.size() == loops.size())
        addPoints(statement, corner);
    for (const Dependence &dependence : dependences.all)
      addArrows(dependence);
    return sketch;
  }

private:
  const Model &model;
  const Phase &phase;
  StatementId deepest;
  const std::vector<LoopIndex> &loops;
  std::vector<int> shown; ///< the depths of one or two loops; the others stand still
  std::map<StatementId, isl::set> windows;
  std::map<std::pair<StatementId, Coordinates>, unsigned> indices;
  Sketch sketch;

  /// Workers share out the first. Of trapezoids, that is the axis after time.
  std::vector<Axis> shownAxes() const {
    return phase.kind == Phase::Kind::Trapezoids ? std::vector{phase.axes[1], phase.axes[0]}
                                                 : llvm::ArrayRef(phase.axes).take_front(2).vec();
  }

  void chooseLoops() {
    const auto depths =
        llvm::seq<int>(static_cast<int>(phase.depth), static_cast<int>(loops.size()));
    const auto show = [&](int depth) {
      if (shown.size() < 2 && !llvm::is_contained(shown, depth))
        shown.push_back(depth);
    };
    for (const Axis &axis : phase.axes)
      for (const int depth : depths)
        if (coefficientOf(axis.hyperplane.values.at(deepest), depth) != 0)
          show(depth);
    llvm::for_each(depths, show);
    llvm::sort(shown);
  }

  /// With a single axis, the loop that it leaves free is the second.
  int freeLoop() const {
    return coefficientOf(shownAxes()[0].hyperplane.values.at(deepest), shown.front()) != 0 ? 1 : 0;
  }

  void describe() {
    sketch.line = model.loops[loops[phase.depth]].source.place.line;
    sketch.isPipeline = phase.kind == Phase::Kind::Pipeline;
    sketch.sharedAxes = phase.kind == Phase::Kind::Trapezoids ? 1 : phase.sharedAxes;
    for (const auto &[index, depth] : llvm::enumerate(shown))
      sketch.loops[index] = model.loops[loops[depth]].name;
    sketch.axes[1] = sketch.loops[freeLoop()];
    for (const auto &[index, axis] : llvm::enumerate(shownAxes())) {
      sketch.axes[index] = axis.hyperplane.name;
      sketch.tile[index] = axis.strip;
    }
  }

  void addPoints(StatementId statement, const isl::set &corner) {
    isl::set window = model.statements[statement].domain.intersect_params(corner.params());
    const isl::multi_aff identity = window.space().identity_multi_aff_on_domain();
    for (const auto &[depth, first] : llvm::enumerate(coordinatesOf(corner.sample_point()))) {
      const isl::aff step = identity.at(static_cast<int>(depth)).add_constant(-first);
      const isl::aff zero = window.space().zero_aff_on_domain();
      const int last = llvm::is_contained(shown, static_cast<int>(depth)) ? side - 1 : 0;
      window = window.intersect(step.ge_set(zero)).intersect(step.le_set(zero.add_constant(last)));
    }
    window.project_out_all_params().foreach_point([&](const isl::point &point) {
      const Coordinates coordinates = coordinatesOf(point);
      indices[{statement, coordinates}] = sketch.points.size();
      sketch.points.push_back(place(statement, coordinates));
    });
    windows.emplace(statement, window);
  }

  Sketch::Point place(StatementId statement, const Coordinates &coordinates) const {
    Sketch::Point point{static_cast<unsigned>(windows.size()), {}, {}};
    for (const auto &[index, depth] : llvm::enumerate(shown))
      point.before[index] = coordinates[depth];
    point.after[1] = point.before[freeLoop()];
    for (const auto &[index, axis] : llvm::enumerate(shownAxes())) {
      const isl::aff &value = axis.hyperplane.values.at(statement);
      point.after[index] = value.constant_val().num_si();
      for (const auto &[depth, coordinate] : llvm::enumerate(coordinates))
        point.after[index] += coefficientOf(value, static_cast<int>(depth)) * coordinate;
    }
    return point;
  }

  /// From each instance to the first that waits for it.
  void addArrows(const Dependence &dependence) {
    const StatementId source = dependence.source.statement, sink = dependence.sink.statement;
    if (!windows.contains(source) || !windows.contains(sink))
      return;
    const isl::map pairs =
        dependence.pairs.intersect_domain(windows.at(source)).intersect_range(windows.at(sink));
    pairs.wrap().project_out_all_params().unwrap().lexmin().wrap().foreach_point(
        [&](const isl::point &point) {
          const Coordinates both = coordinatesOf(point);
          const auto middle = both.begin() + std::ssize(loops);
          sketch.arrows.push_back({indices.at({source, {both.begin(), middle}}),
                                   indices.at({sink, {middle, both.end()}}),
                                   isRelaxed(phase, dependence)});
        });
  }
};

} // namespace

std::vector<Sketch> sketchPlan(const Dependences &dependences, const Plan &plan) {
  std::vector<Sketch> sketches;
  for (const Phase *phase : phasesOf(plan.steps))
    if (!phase->axes.empty())
      if (std::optional<Sketch> sketch = Sketcher(plan.model, *phase).run(dependences))
        sketches.push_back(std::move(*sketch));
  return sketches;
}

} // namespace parcc
