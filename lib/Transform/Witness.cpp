#include "Relaxations.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

std::string spellIteration(const Model &model, const Statement &statement,
                           llvm::ArrayRef<std::int64_t> values) {
  std::string text;
  for (const auto &[index, value] : llvm::zip(statement.loops, values)) {
    const AffineLoop &loop = model.loops[index];
    text +=
        (text.empty() ? "" : ", ") +
        (loop.source.hasOwnCounter ? loop.name + (loop.countsTrips ? " step " : "=") : "number ") +
        std::to_string(loop.isReversed && !loop.countsTrips ? -value : value);
  }
  return text;
}

/// With a number for a single subscript. Recovered rows need not be those that the user declared.
std::string spellElement(const Model &model, const Access &access,
                         llvm::ArrayRef<std::int64_t> subscripts) {
  const Array &array = model.arrays[access.array];
  const std::string &spelling = access.where.message;
  const bool isPlain = array.pointer && array.pointer->pointee &&
                       spelling.starts_with(array.name + '[') && spelling.ends_with(']');
  if (!isPlain || llvm::count(spelling, '[') != 1 || subscripts.size() != 1)
    return '\'' + spelling + '\'';
  return array.name + '[' + std::to_string(subscripts.front()) + ']';
}

} // namespace

std::optional<Note> witnessOf(const Model &model, const Dependence &dependence) {
  const Access &source = accessAt(model, dependence.source),
               &sink = accessAt(model, dependence.sink);
  const Statement &first = model.statements[dependence.source.statement],
                  &second = model.statements[dependence.sink.statement];
  // { [[first -> second] -> element] }
  const isl::map shared =
      isl::manage(isl_map_domain_map(dependence.pairs.copy())).apply_range(source.elements);
  const std::optional<poly::Sample> sample = poly::smallPointOf(shared.wrap());
  if (!sample)
    return std::nullopt;
  const llvm::ArrayRef<std::int64_t> values = sample->coordinates;
  std::string sizes;
  for (const auto &[name, value] : sample->parameters)
    if (llvm::any_of(model.region.inputs,
                     [&](const ir::Input &input) { return input.var->name == name; }) &&
        !name.starts_with("value"))
      sizes += (sizes.empty() ? "with " : ", ") + name + '=' + std::to_string(value);
  // An access under a test of the data happens only perhaps.
  const auto verb = [&](const Access &access) {
    const bool isSure = access.isCertain || model.arrays[access.array].kind == Array::Kind::Scalar;
    return std::string(isSure ? " " : " may ") + (access.isWrite ? "write" : "read") +
           (isSure ? "s " : " ");
  };
  return Note{
      source.where.place,
      sizes + (sizes.empty() ? "" : ", ") + "iteration " + spellIteration(model, first, values) +
          verb(source) +
          spellElement(model, source, values.drop_front(first.loops.size() + second.loops.size())) +
          "; iteration " + spellIteration(model, second, values.drop_front(first.loops.size())) +
          verb(sink) + "it"};
}

} // namespace parcc
