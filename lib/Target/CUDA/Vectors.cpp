// Finds the loops whose threads can move 16 bytes in each access:
//
//   forall (i …)                  forall (i = 0; i < n; i += 4) {
//     y[i] = 2 * x[i];       to     load x[i … i + 3];  four products;  store y[i … i + 3];
//                                 }
#include "Kernels.h"
#include "parcc/Transform/Stores.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

using Stream = Vectorization::Stream;

/// A longer body gains little from vectors, and is compiled once for each of their elements.
constexpr double mostCycles = 40;

/// Whether the index is `step` plus something that does not depend on it.
bool risesByOne(const Expr &index, const Var &step) {
  if (index.is(Op::Add) && !reads(index[0], step))
    return risesByOne(index[1], step);
  if ((index.is(Op::Add) || index.is(Op::Sub)) && !reads(index[1], step))
    return risesByOne(index[0], step);
  return index.var() == step;
}

/// The phase's only loop, if each iteration runs all its statements, and those are short.
std::optional<LoopIndex> lightLoopOf(const Problem &problem, const Phase &phase) {
  const Model &model = problem.model;
  const Statement &first = model.statements[phase.statements.front()];
  if (first.loops.size() != phase.depth + 1)
    return std::nullopt;
  const auto pointsOf = [](const Statement &statement) {
    return isl::manage(isl_set_reset_tuple_id(statement.domain.copy()));
  };
  // The values between two points, in one iteration of the loops around them, are points too.
  const isl::set points = pointsOf(first);
  const isl::map upwards = poly::laterIn(
      poly::equalOn(isl::map::universe(points.space().map_from_set()), phase.depth), phase.depth);
  const isl::set interval =
      points.apply(upwards).intersect(points.apply(upwards.reverse())).unite(points);
  double cycles = 0;
  for (const StatementId id : phase.statements) {
    const Statement &statement = model.statements[id];
    if (statement.loops != first.loops || hasLoop(statement.body) ||
        loopsOfAxes(model, phase, id) != std::vector{first.loops.back()} ||
        !pointsOf(statement).is_equal(interval))
      return std::nullopt;
    cycles += cyclesOf(statement, problem.machine);
  }
  return cycles <= mostCycles ? std::optional(first.loops.back()) : std::nullopt;
}

/// Nothing unless all accesses of the array are to one element, which moves on with the loop.
std::optional<Stream> streamOf(const Model &model, const Phase &phase, const Access &access,
                               const Var &counter, const VarSet &assigned) {
  if (!access.address || !access.isAffine || access.type == Type::Ptr ||
      !model.arrays[access.array].pointer ||
      model.arrays[access.array].pointer->pointee != access.type)
    return std::nullopt;
  const Expr element = load(access.type, access.address, access.info);
  bool suits = isConsecutive(element, counter) && !hasLoad(access.address) &&
               !anyOf(element, [&](const Expr &part) { return assigned.contains(part.var()); });
  bool isAlwaysRead = false, isWritten = false;
  for (const StatementId id : phase.statements)
    for (const Access &other : model.statements[id].accesses)
      if (other.array == access.array) {
        suits &= other.address && other.address == access.address && other.type == access.type;
        isWritten |= other.isWrite;
        isAlwaysRead |= other.isCertain && !other.isWrite &&
                        model.statements[id].domain.is_subset(other.elements.domain());
      }
  return suits ? std::optional(Stream{access.array, element,
                                      makeVar(model.arrays[access.array].name, access.type),
                                      isAlwaysRead, isWritten})
               : std::nullopt;
}

} // namespace

bool isConsecutive(const Expr &value, const Var &step) {
  if (!value.is(Op::Load) || !value[0].is(Op::Offset))
    return false;
  const Expr &address = value[0];
  return address.scale() == sizeOf(value.type()) && !reads(address[0], step) &&
         risesByOne(address[1], step);
}

Block Vectorization::inVariables(const Block &code) const {
  Replacements values;
  for (const Stream &stream : streams)
    values[stream.element] = stream.value;
  const Block withoutStores = rewriteStmts(code, [&](const Stmt &stmt) -> Block {
    const auto found = stmt.is<Store>() ? values.find(targetValueOf(stmt)) : values.end();
    return {found == values.end() ? stmt : Assign{found->second.var(), storedValueOf(stmt)}};
  });
  return replace(withoutStores, values);
}

std::optional<Vectorization> planVectors(const Problem &problem, const Phase &phase) {
  const Model &model = problem.model;
  const std::optional<LoopIndex> loop = lightLoopOf(problem, phase);
  if (!loop || hasUncheckedArrays(model))
    return std::nullopt;
  Vectorization vectors{*loop};
  const Block bodies = bodiesOf(model, phase.statements);
  const VarSet assigned = assignedVars(bodies);
  for (const StatementId id : phase.statements)
    for (const Access &access : model.statements[id].accesses) {
      if (model.arrays[access.array].kind == Array::Kind::Scalar ||
          relaxationOf(phase, access.array) || access.strides.back().value_or(0) == 0 ||
          std::ranges::find(vectors.streams, access.array, &Stream::array) != vectors.streams.end())
        continue;
      // An access that moves in any other way would leave wider gaps than before.
      const std::optional<Stream> stream =
          streamOf(model, phase, access, model.loops[*loop].dimension, assigned);
      const std::int64_t width = Vectorization::bytes / sizeOf(access.type);
      if (!stream || (vectors.width != 0 && vectors.width != width))
        return std::nullopt;
      vectors.width = width;
      vectors.streams.push_back(*stream);
    }
  // No vector may touch an element that the loop might leave alone.
  const VarFlow flow = flowOf(vectors.inVariables(bodies));
  for (Stream &stream : vectors.streams) {
    const bool needsOldValue = flow.exposed.contains(stream.value);
    if ((needsOldValue && !stream.isLoaded) ||
        (stream.isStored && !flow.assigned.contains(stream.value)))
      return std::nullopt;
    stream.isLoaded = needsOldValue;
  }
  return vectors.width > 1 ? std::optional(vectors) : std::nullopt;
}

} // namespace parcc
