#include "Relaxations.h"
#include "parcc/IR/Exits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include <map>

namespace parcc {
namespace {

bool isKnownByTrips(const AffineLoop &loop) {
  return loop.countsTrips || loop.source.countsFromZero;
}

/// The user's counter, or else the number of the user's iteration.
std::int64_t asWritten(const Model &model, const AffineLoop &loop, const AccessId &access,
                       std::int64_t value) {
  if (isKnownByTrips(loop))
    return value * loop.source.period + unrolledCopyOf(model, loop, access);
  return (loop.isReversed ? -value : value) + loop.source.counterOffset;
}

std::string spellIteration(const Model &model, const AccessId &access,
                           llvm::ArrayRef<std::int64_t> values) {
  std::string text;
  for (const auto &[index, value] : llvm::zip(model.statements[access.statement].loops, values)) {
    const AffineLoop &loop = model.loops[index];
    text += (text.empty() ? "" : ", ") +
            (loop.source.hasOwnCounter ? loop.name + (isKnownByTrips(loop) ? " step " : "=")
                                       : "number ") +
            std::to_string(asWritten(model, loop, access, value));
  }
  return text;
}

/// Whether it is read whichever way the conditions in the expression go.
bool surelyReads(const ir::Expr &expr, const ir::Var &var) {
  const bool isLazy = expr.is(ir::Op::Select) || expr.is(ir::Op::And) || expr.is(ir::Op::Or);
  return expr.var() == var ||
         llvm::any_of(expr.operands().take_front(isLazy ? 1 : SIZE_MAX),
                      [&](const ir::Expr &operand) { return surelyReads(operand, var); });
}

/// An access under a test of the data happens only perhaps. The model does not say that of the
/// reads of scalars.
bool isSure(const Model &model, const Statement &statement, const Access &access) {
  const Array &array = model.arrays[access.array];
  if (access.isWrite || array.kind != Array::Kind::Scalar)
    return access.isCertain;
  for (const ir::Stmt &stmt : statement.body) {
    if (llvm::any_of(ir::exprsOf(stmt),
                     [&](const ir::Expr &expr) { return surelyReads(expr, array.source); }))
      return true;
    if (ir::mayLeave({stmt}))
      break;
  }
  return false;
}

using Numbers = std::map<std::string, std::int64_t, std::less<>>;

/// The value of a sum of products of literals and known names.
std::optional<std::int64_t> valueOf(llvm::StringRef text, const Numbers &known) {
  if (const std::size_t at = text.find_last_of("+-"); at != llvm::StringRef::npos) {
    const llvm::StringRef before = text.take_front(at).trim();
    const auto left = before.empty() ? 0 : valueOf(before, known);
    const auto right = valueOf(text.drop_front(at + 1), known);
    return left && right ? std::optional(text[at] == '+' ? *left + *right : *left - *right)
                         : std::nullopt;
  }
  std::int64_t product = 1;
  for (const llvm::StringRef written : llvm::split(text, '*')) {
    const auto name = known.find(written.trim());
    std::int64_t factor = name == known.end() ? 0 : name->second;
    if (name == known.end() && written.trim().getAsInteger(10, factor))
      return std::nullopt;
    if (llvm::MulOverflow(product, factor, product) || std::abs(product) > INT32_MAX)
      return std::nullopt;
  }
  return product;
}

/// Recovered rows need not be those that the user declared, and a callee may give a counter's name
/// to something else. So subscripts are numbers where their text agrees with the model, or where a
/// lone one is too intricate to read.
std::string spellElement(const Model &model, const Access &access, const Numbers &known,
                         llvm::ArrayRef<std::int64_t> subscripts) {
  const Array &array = model.arrays[access.array];
  const llvm::StringRef spelling = access.where.message;
  const std::string quoted = '\'' + spelling.str() + '\'';
  if (!spelling.starts_with(array.name + '[') || !spelling.ends_with(']') ||
      spelling.count('[') != subscripts.size())
    return quoted;
  llvm::SmallVector<llvm::StringRef> texts;
  spelling.drop_front(array.name.size() + 1).drop_back().split(texts, "][");
  if (subscripts.size() == 1 && array.pointer && array.pointer->pointee &&
      !valueOf(texts.front(), known))
    return array.name + '[' + std::to_string(subscripts.front()) + ']';
  std::string element = array.name;
  for (const auto &[index, text] : llvm::enumerate(texts)) {
    // A row is known by the offset of its pointer in the table.
    const bool isRow = array.rows && index + 2 == subscripts.size();
    const std::int64_t scale = isRow ? array.rows->entryBytes : 1;
    const std::optional<std::int64_t> value = valueOf(text, known);
    if (texts.size() != subscripts.size() || value != subscripts[index] / scale)
      return quoted;
    element += '[' + std::to_string(subscripts[index] / scale) + ']';
  }
  return element;
}

/// The instances in which no subscript is negative, or past the end of a vector of known size.
isl::set instancesInBounds(const Model &model, const Statement &statement) {
  isl::set instances = statement.domain;
  for (const Access &access : statement.accesses) {
    if (!access.isAffine || !access.isCertain)
      continue;
    const isl::space space = access.elements.range().space();
    const unsigned dimensions = access.elements.range_tuple_dim();
    const ir::Expr &extent = model.arrays[access.array].extent;
    isl::set inside = isl::set::universe(space);
    for (unsigned index = 0; index < dimensions; ++index)
      inside = isl::manage(isl_set_lower_bound_si(inside.release(), isl_dim_set, index, 0));
    if (const auto bytes = extent && dimensions == 1 ? extent.asInteger() : std::nullopt;
        bytes && model.arrays[access.array].pointer->pointee)
      inside = inside.upper_bound(
          isl::multi_val::zero(space).add(long(*bytes / sizeOf(access.type) - 1)));
    instances = instances.intersect(access.elements.intersect_range(inside).domain());
  }
  return instances;
}

} // namespace

std::optional<Note> witnessOf(const Model &model, const Dependence &dependence, bool isOfBits) {
  const Access &source = accessAt(model, dependence.source),
               &sink = accessAt(model, dependence.sink);
  const Statement &first = model.statements[dependence.source.statement],
                  &second = model.statements[dependence.sink.statement];
  const isl::map pairs = dependence.pairs.intersect_domain(instancesInBounds(model, first))
                             .intersect_range(instancesInBounds(model, second));
  // { [[first -> second] -> element] }
  const isl::map shared =
      isl::manage(isl_map_domain_map(pairs.copy())).apply_range(source.elements);
  const std::optional<poly::Sample> sample = poly::smallPointOf(shared.wrap());
  if (!sample)
    return std::nullopt;
  const llvm::ArrayRef<std::int64_t> values = sample->coordinates;
  Numbers known(sample->parameters.begin(), sample->parameters.end());
  for (const auto &[index, value] : llvm::zip(first.loops, values))
    if (const AffineLoop &loop = model.loops[index]; !isKnownByTrips(loop))
      known[loop.name] = asWritten(model, loop, dependence.source, value);
  std::string sizes;
  for (const auto &[name, value] : sample->parameters)
    if (llvm::any_of(model.region.inputs,
                     [&](const ir::Input &input) {
                       return input.var->name == name && ir::isInteger(input.var->type);
                     }) &&
        !name.starts_with("value"))
      sizes += (sizes.empty() ? "with " : ", ") + name + '=' + std::to_string(value);
  const auto verb = [&](const Statement &statement, const Access &access) {
    const std::string action = access.isWrite ? "write" : "read";
    return isSure(model, statement, access) ? ' ' + action + "s " : " may " + action + ' ';
  };
  const std::string element =
      isOfBits ? "the word that holds '" + source.where.message + "'"
               : spellElement(model, source, known,
                              values.drop_front(first.loops.size() + second.loops.size()));
  return Note{source.where.place,
              sizes + (sizes.empty() ? "" : ", ") + "iteration " +
                  spellIteration(model, dependence.source, values) + verb(first, source) + element +
                  "; iteration " +
                  spellIteration(model, dependence.sink, values.drop_front(first.loops.size())) +
                  verb(second, sink) + "it"};
}

} // namespace parcc
