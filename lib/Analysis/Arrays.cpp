#include "Arrays.h"
#include "parcc/Analysis/Aliasing.h"
#include "parcc/Analysis/TypicalSize.h"
#include "parcc/IR/Print.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

namespace parcc {
using namespace ir;
namespace {

std::string tupleName(const Model &model, ArrayId id) {
  return model.arrays[id].name + '_' + std::to_string(id);
}

std::optional<std::int64_t> strideOf(AffineEvaluator &evaluator, const Polynomial &offset,
                                     const Var &counter, const AffineLoop &loop) {
  double stride = 0;
  for (const auto &[monomial, coefficient] : offset.terms()) {
    auto factor = static_cast<double>(loop.isReversed ? -coefficient : coefficient);
    unsigned moving = 0;
    for (const AtomId id : monomial) {
      const Atom &atom = evaluator.atom(id);
      if (atom.kind != Atom::Kind::Invariant && atom.kind != Atom::Kind::Counter &&
          reads(atom.expr, counter))
        return std::nullopt;
      if (reads(atom.expr, counter))
        ++moving;
      else
        factor *= typicalSize;
    }
    stride += moving * factor;
  }
  return static_cast<std::int64_t>(std::clamp(stride, -1e15, 1e15));
}

class ArrayDescriber {
public:
  ArrayDescriber(AffineEvaluator &evaluator, Model &model, const std::vector<Var> &counters)
      : evaluator(evaluator), model(model), counters(counters) {}

  std::map<ArrayId, Layout> layouts;

  /// Returns an access for each reference.
  std::vector<Access> describe(ArrayId id, const std::vector<Reference> &references) {
    Array &array = model.arrays[id];
    const std::optional<Layout> triangle =
        array.isWritten ? unpackTriangle(evaluator, references) : std::nullopt;
    const Layout &layout = layouts[id] =
        triangle ? *triangle : delinearize(evaluator, array, references);
    if (triangle)
      array.sizes = {"triangular"};
    if (!layout.strides.empty())
      model.assumptions.push_back({areStridesApart(evaluator, model.symbols, layout, references),
                                   "the strides of '" + array.name + "' keep its elements apart"});
    for (const Polynomial &stride : llvm::reverse(layout.strides))
      array.sizes.push_back("stride " + toString(evaluator.toExpr(stride)));
    for (const Polynomial &size : llvm::reverse(layout.sizes))
      array.sizes.push_back(toString(evaluator.toExpr(size)));
    std::vector<Reference> possible = references;
    for (Reference &reference : possible)
      reference.isCertain &= !model.region.earlyExit;
    array.extent = extentOf(array);
    if (array.kind != Array::Kind::Local)
      array.span = spanOf(evaluator, model.symbols, layout, possible, array.extent);
    const auto isConditionalRead = [](const Reference &reference) {
      return !reference.isWrite && !reference.isCertain;
    };
    if (array.kind == Array::Kind::Memory && llvm::any_of(references, isConditionalRead))
      array.reach =
          array.extent ? spanOf(evaluator, model.symbols, layout, possible, {}) : array.span;
    // Two elements say nothing of the pages between them.
    if (array.reach && array.reach->isDense.asInteger() != 1)
      array.reach->isWithinObject = false;
    if (array.rows) {
      describeTable(*array.rows, references);
      array.rows->unit = layout.unit;
    } else {
      array.pointer = makeVar(array.name, Type::Ptr, pointeeOf(references));
    }
    std::vector<Access> accesses;
    for (const auto &[reference, subscripts, isFlat] :
         llvm::zip(references, layout.subscripts, layout.isFlat)) {
      Access &access = accesses.emplace_back(accessOf(reference, subscripts, layout.unit));
      if (llvm::is_contained(layout.isFlat, true) && evaluator.isAffine(reference.offset))
        access.flat = accessOf(reference, {reference.offset / layout.unit}, layout.unit).elements;
      if (isFlat) {
        access.elements =
            access.elements.space().universe_map().intersect_domain(access.elements.domain());
        access.isCertain = false;
      }
    }
    return accesses;
  }

private:
  AffineEvaluator &evaluator;
  Model &model;
  const std::vector<Var> &counters;

  Expr extentOf(const Array &array) const {
    for (const Extent &extent : model.region.extents)
      if (array.source && extent.base == Expr(array.source) &&
          evaluator.intervals().isInvariant(extent.bytes))
        return extent.bytes;
    return {};
  }

  static std::optional<Type> pointeeOf(const std::vector<Reference> &references) {
    const Type type = references.front().type;
    const bool isUniform = llvm::all_of(references, [&](const Reference &reference) {
      return reference.type == type && reference.offset.content() % sizeOf(type) == 0 &&
             !(reference.info && reference.info->unaligned);
    });
    return isUniform ? std::optional(type) : std::nullopt;
  }

  void describeTable(RowTable &rows, const std::vector<Reference> &references) const {
    const auto fieldOf = [](const Polynomial &entry) {
      const auto constant = entry.terms().find({});
      return constant == entry.terms().end() ? 0 : constant->second;
    };
    rows.field = fieldOf(references.front().entries.back());
    for (const Reference &reference : references)
      rows.entryBytes =
          std::gcd(rows.entryBytes, (reference.entries.back() - rows.field).content());
    if (rows.entryBytes == 0)
      rows.entryBytes = std::int64_t{1} << 40;

    // An entry may hold a container beside the plain pointer that is followed.
    if (!llvm::all_of(references, std::mem_fn(&Reference::isInContainer)))
      return;
    ArrayId outermost = rows.table;
    while (model.arrays[outermost].rows)
      outermost = model.arrays[outermost].rows->table;
    for (const Extent &extent : model.region.extents) {
      std::size_t depth = 0;
      for (Expr part = extent.base; part.is(Op::Load) || part.is(Op::Offset); part = Expr(part[0]))
        depth += part.is(Op::Load);
      if (!extent.base.is(Op::Load) || depth != references.front().entries.size() ||
          rootOf(extent.base).var() != model.arrays[outermost].source)
        continue;
      const AccessRef &row = extent.base.access();
      if (const Expr entry = peelConstants(extent.base[0]).first;
          row && row->sizeField && row->sizeField->elementBytes && entry.is(Op::Offset) &&
          rows.entryBytes % entry.scale() == 0) {
        rows.endField = row->sizeField->distance;
        rows.countedBytes = row->sizeField->elementBytes;
        rows.spareBytes = row->sizeField->spareBytes;
      }
      if (!extent.bytes.is(Op::Distance) || extent.bytes[1] != extent.base ||
          !extent.bytes[0].is(Op::Load))
        continue;
      const auto [beginEntry, beginField] = peelConstants(extent.base[0]);
      const auto [endEntry, endField] = peelConstants(extent.bytes[0][0]);
      // Two kinds of rows in one table could differ in what follows their pointers.
      if (beginEntry == endEntry && beginEntry.is(Op::Offset) &&
          rows.entryBytes % beginEntry.scale() == 0)
        rows.endField = endField - beginField;
    }
  }

  Access accessOf(const Reference &reference, const std::vector<Polynomial> &subscripts,
                  std::int64_t unit) {
    const auto isExact = [&](const Polynomial &subscript) {
      return evaluator.isAffine(subscript) &&
             !evaluator.has(subscript, [](const Atom &atom) { return atom.own.has_value(); });
    };
    const bool isAffine =
        llvm::all_of(reference.entries, isExact) && llvm::all_of(subscripts, isExact);
    Access access{reference.array,
                  reference.isWrite,
                  elementsOf(evaluator, model, reference, subscripts, unit),
                  reference.isCertain && isAffine,
                  isAffine,
                  reference.update,
                  reference.type,
                  reference.info ? Note{reference.info->place, reference.info->spelling}
                                 : Note{model.region.place, model.arrays[reference.array].name},
                  reference.info && reference.info->anyType};
    access.info = reference.info;
    access.address = reference.address;
    Polynomial apart = reference.offset;
    for (const Polynomial &entry : reference.entries)
      apart = apart + entry * typicalSize;
    for (const LoopIndex loop : model.statements[reference.statement].loops)
      access.strides.push_back(strideOf(evaluator, apart, counters[loop], model.loops[loop]));
    return access;
  }
};

Place placeOf(const Block &body, const Var &var, bool isWrite) {
  Place first, best;
  forEachStmt(body, [&](const Stmt &stmt) {
    const auto *assign = stmt.as<Assign>();
    const auto *store = stmt.as<Store>();
    const Place place = assign                   ? assign->place
                        : store && store->access ? store->access->place
                                                 : Place();
    const bool touches =
        isWrite ? targetOf(stmt) == var
                : llvm::any_of(exprsOf(stmt), [&](const Expr &expr) { return reads(expr, var); });
    first = first ? first : place;
    best = !best && touches ? place : best;
  });
  return best ? best : first;
}

bool isDeadAfter(const Region &region, const PromotedScalar &promoted) {
  Expr base = promoted.address;
  while (base.is(Op::Offset))
    base = Expr(base[0]);
  return llvm::any_of(region.inputs, [&](const Input &input) {
    return input.deadAfter && input.var == base.var();
  });
}

} // namespace

isl::multi_id instanceOf(const Model &model, isl::ctx ctx, StatementId statement,
                         const std::vector<LoopIndex> &loops) {
  std::vector<isl::id> ids;
  ids.reserve(loops.size());
  for (const LoopIndex loop : loops)
    ids.push_back(model.loops[loop].id);
  return poly::tuple(ctx, "S" + std::to_string(statement), ids);
}

isl::map elementsOf(AffineEvaluator &evaluator, Model &model, const Reference &reference,
                    const std::vector<Polynomial> &subscripts, std::int64_t unit) {
  std::vector<Polynomial> all = reference.entries;
  all.insert(all.end(), subscripts.rbegin(), subscripts.rend());
  const isl::ctx ctx = reference.where.ctx();
  isl::set touched = reference.where;
  std::vector<isl::id> ids;
  for (const Polynomial &subscript : all) {
    ids.push_back(model.symbols.temporary());
    const std::int64_t width = ids.size() == all.size() ? sizeOf(reference.type) / unit : 1;
    touched = touched.intersect(subscriptValues(evaluator, subscript, width, ids.back()));
  }
  const isl::map elements =
      touched.unbind_params(poly::tuple(ctx, tupleName(model, reference.array), ids))
          .unbind_params_insert_domain(instanceOf(model, ctx, reference.statement,
                                                  model.statements[reference.statement].loops));
  return evaluator.parametersOf(elements.wrap()).unwrap().coalesce();
}

VarSet liveAtExit(const Region &region) {
  VarSet live;
  for (const PromotedScalar &promoted : region.promotedScalars)
    if (!isDeadAfter(region, promoted))
      live.insert(promoted.var);
  if (region.earlyExit)
    live.insert(region.earlyExit->hasEnded);
  return live;
}

std::optional<Refusal> describeArrays(AffineEvaluator &evaluator, Model &model,
                                      const ReferenceFinder &found,
                                      const std::vector<Var> &counters) {
  ArrayDescriber describer(evaluator, model, counters);
  std::map<std::size_t, Access> accesses;
  for (ArrayId id = 0; id < model.arrays.size(); ++id) {
    std::vector<Reference> references;
    std::vector<std::size_t> positions;
    for (const auto &[position, reference] : llvm::enumerate(found.references))
      if (reference.array == id) {
        references.push_back(reference);
        positions.push_back(position);
      }
    if (references.empty()) {
      model.arrays[id].pointer = model.arrays[id].source;
      continue;
    }
    for (const auto &[position, access] : llvm::zip(positions, describer.describe(id, references)))
      accesses.emplace(position, access);
  }
  limitRowListing(evaluator, model, found.references);
  model.sharedBases = findSharedBases(evaluator, model, found, accesses, describer.layouts);

  for (const auto &[load, store] : found.boundConflicts)
    if (!accesses.at(load).elements.is_disjoint(accesses.at(store).elements))
      return Refusal{Reason::ControlFlow, accesses.at(store).where.place,
                     "'" + accesses.at(store).where.message + "' may change the loop bound '" +
                         accesses.at(load).where.message + "'"};
  for (const auto &[position, access] : accesses) {
    std::vector<Access> &known = model.statements[found.references[position].statement].accesses;
    const bool isRepeated = llvm::any_of(known, [&](const Access &other) {
      return other.array == access.array && other.isWrite == access.isWrite &&
             other.update == access.update && other.isCertain == access.isCertain &&
             other.type == access.type && other.strides == access.strides && !access.flat &&
             (!access.isCertain || other.address == access.address) &&
             isl_map_plain_is_equal(other.elements.get(), access.elements.get()) == isl_bool_true;
    });
    // A store that certainly follows another must show as an output dependence.
    if (!isRepeated || (access.isWrite && access.isCertain))
      known.push_back(access);
  }
  return std::nullopt;
}

void describeScalars(Model &model, const Ranges &ranges, const std::vector<Var> &counters) {
  const VarSet live = liveAtExit(model.region);
  std::vector<VarFlow> flows;
  VarSet scalars;
  for (const Statement &statement : model.statements) {
    flows.push_back(flowOf(statement.body));
    for (const Var &var : flows.back().exposed)
      if (!ranges.isInvariant(var) && !llvm::is_contained(counters, var) &&
          llvm::none_of(model.arrays, [&](const Array &array) {
            return array.kind == Array::Kind::Local && array.source == var;
          }))
        scalars.insert(var);
    for (const Var &var : assignedVars(statement.body))
      if (live.contains(var))
        scalars.insert(var);
  }
  for (const Var &var : scalars) {
    const auto id = static_cast<ArrayId>(model.arrays.size());
    model.arrays.push_back(
        {Array::Kind::Scalar, var->name, var, nullptr, true, live.contains(var)});
    for (const auto &[statement, flow] : llvm::zip(model.statements, flows)) {
      const isl::map promoted =
          isl::manage(isl_map_from_domain(statement.domain.copy()))
              .set_range_tuple(poly::identifier(statement.domain.ctx(), tupleName(model, id)));
      const auto add = [&](bool isWrite, bool isCertain) {
        const Place place = placeOf(statement.body, var, isWrite);
        statement.accesses.push_back(
            {id,
             isWrite,
             promoted,
             isCertain,
             true,
             onlyUpdates(statement.body, var),
             var->type,
             {place ? place : model.region.place, var->name},
             false,
             std::vector<std::optional<std::int64_t>>(statement.loops.size(), 0)});
      };
      if (flow.exposed.contains(var))
        add(false, false);
      if (assignedVars(statement.body).contains(var))
        add(true, flow.assigned.contains(var));
    }
  }
}

} // namespace parcc
