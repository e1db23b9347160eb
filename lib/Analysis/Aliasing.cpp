#include "parcc/Analysis/Aliasing.h"
#include "parcc/Analysis/Unchecked.h"
#include "parcc/Analysis/Uncounted.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
using namespace ir;
namespace {

/// What can tell two areas apart without looking at addresses.
struct Identity {
  const Input *root = nullptr;
  std::vector<Type> types = {};
  bool anyType = false;
  Place place = {};
  bool isInContainer = false; ///< its type cannot change while the container lives

  void add(Type type, bool mayBeAnyType, const Place &where) {
    types.push_back(isInteger(type) ? integerType(sizeOf(type), true) : type);
    anyType = anyType || mayBeAnyType || (isInteger(type) && sizeOf(type) == 1);
    place = place ? place : where;
  }
};

class AliasPlanner {
public:
  explicit AliasPlanner(const Model &model) : model(model) {}

  ArrayPairs unchecked;

  Refusable<AliasChecks> run() {
    for (ArrayId id = 0; id < model.arrays.size(); ++id)
      if (model.arrays[id].kind == Array::Kind::Memory || model.arrays[id].rows)
        addArray(id);
    const VarSet assigned = assignedVars(model.region.body);
    for (const PromotedScalar &promoted : model.region.promotedScalars)
      addPromoted(promoted, assigned.contains(promoted.var));

    std::vector<bool> swept(checks.areas.size());
    for (unsigned second = 0; second < checks.areas.size(); ++second) {
      if (std::optional<Refusal> refusal = checkTable(second))
        return *refusal;
      // Rows can overlap one another.
      for (unsigned first = 0; first < second + !checks.areas[second].base; ++first) {
        const Area &a = checks.areas[first], &b = checks.areas[second];
        if ((!a.isWritten && !b.isWritten) || areDistinctObjects(first, second))
          continue;
        if (!isMeasurable(a) || !isMeasurable(b) ||
            ((!a.base || !b.base) && first != second && differInType(first, second))) {
          if (first != second && (differInType(first, second) || areRestricted(first, second)))
            continue;
          if (isVouchedFor()) {
            checks.isIncomplete = true;
            if (a.array && b.array)
              unchecked.insert(unchecked.end(), {{*a.array, *b.array}, {*b.array, *a.array}});
            continue;
          }
          const auto [read, written] =
              a.isWritten ? std::pair(second, first) : std::pair(first, second);
          if (!checks.areas[written].base || checks.areas[read].isWritten ||
              !isMeasurable(checks.areas[written]) || isEstimate(checks.areas[written]))
            return cannotCheck(first, second);
          checks.watched.emplace_back(read, written);
        } else if ((isEstimate(a) || isEstimate(b)) && first != second &&
                   (differInType(first, second) || areRestricted(first, second))) {
          continue; // the test could fail for no reason, and the language's rules suffice
        } else if (a.base && b.base) {
          checks.pairs.emplace_back(first, second);
        } else {
          swept[first] = swept[second] = true;
        }
      }
    }
    for (unsigned index = 0; index < swept.size(); ++index) {
      checks.areas[index].place = identities[index].place;
      if (swept[index])
        checks.swept.push_back(index);
    }
    return checks;
  }

private:
  const Model &model;
  AliasChecks checks;
  std::vector<Identity> identities;

  const Input *rootOf(const Expr &address) const {
    if (address.is(Op::Offset))
      return rootOf(address[0]);
    const auto input = llvm::find_if(model.region.inputs,
                                     [&](const Input &each) { return each.var == address.var(); });
    return input == model.region.inputs.end() ? nullptr : &*input;
  }

  void addArray(ArrayId id) {
    const Array &array = model.arrays[id];
    Identity identity{array.source ? rootOf(array.source) : nullptr};
    for (const Statement &statement : model.statements)
      for (const Access &access : statement.accesses)
        if (access.array == id)
          identity.add(access.type, access.anyType, access.where.place);
    if (identity.types.empty())
      return;
    identity.isInContainer =
        array.rows
            ? array.rows->endField.has_value()
            : llvm::any_of(model.region.promotedScalars, [&](const PromotedScalar &promoted) {
                return (promoted.var == array.source || promoted.first == array.source) &&
                       promoted.access && promoted.access->sizeField;
              });
    checks.areas.push_back(
        {array.name, array.source ? Expr(array.source) : Expr(), array.span, id, array.isWritten});
    identities.push_back(identity);
  }

  /// Promoted scalars of one object that are only read share an area, unless the region writes to
  /// the object.
  void addPromoted(const PromotedScalar &promoted, bool isWritten) {
    const auto [base, low] = peelConstants(promoted.address);
    const std::int64_t high = low + sizeOf(promoted.var->type);
    const Input *root = rootOf(base);
    if (root && root->provenance == Provenance::Unaliased &&
        llvm::none_of(model.arrays, [&](const Array &array) { return array.source == root->var; }))
      return;
    const auto onBase = [&](const Area &area) { return area.base == base; };
    const bool isAlone =
        isWritten ||
        llvm::any_of(checks.areas,
                     [&](const Area &area) { return onBase(area) && area.isWritten; }) ||
        llvm::any_of(model.region.promotedScalars, [&](const PromotedScalar &other) {
          return peelConstants(other.address).first == base && isScalar(other.var);
        });
    auto area = llvm::find_if(
        checks.areas, [&](const Area &each) { return !isAlone && onBase(each) && !each.array; });
    if (area == checks.areas.end()) {
      checks.areas.push_back(
          {promoted.var->name, base, Span{i64(low), i64(high)}, std::nullopt, isWritten});
      identities.push_back({root});
      area = checks.areas.end() - 1;
    }
    area->span = Span{min(area->span->low, i64(low)), max(area->span->high, i64(high))};
    identities[area - checks.areas.begin()].add(promoted.var->type,
                                                promoted.access && promoted.access->anyType,
                                                promoted.access ? promoted.access->place : Place());
  }

  bool isScalar(const Var &var) const {
    return llvm::any_of(model.arrays, [&](const Array &array) {
      return array.kind == Array::Kind::Scalar && array.source == var;
    });
  }

  /// Rows are found by reading their table before the region, which must be safe and conclusive.
  std::optional<Refusal> checkTable(unsigned index) const {
    const Area &area = checks.areas[index];
    if (area.base || !model.arrays[model.arrays[*area.array].rows->table].isWritten)
      return std::nullopt;
    return Refusal{Reason::Aliasing, identities[index].place,
                   "the loop writes to the table '" + area.name +
                       "' through which it finds its rows"};
  }

  /// The pragma speaks for what cannot be analysed, in its own loop and no other.
  bool isVouchedFor() const {
    return llvm::count_if(model.top, [](Node node) { return node.isLoop; }) == 1 &&
           llvm::all_of(model.top, [&](Node node) {
             return node.isLoop ? model.loops[node.index].source.vouchedFor
                                : !touchesMemory(node.index);
           });
  }

  bool touchesMemory(StatementId id) const {
    return llvm::any_of(model.statements[id].accesses, [&](const Access &access) {
      return model.arrays[access.array].kind != Array::Kind::Scalar;
    });
  }

  static bool isEstimate(const Area &area) {
    return area.array && area.span && !area.span->isWithinObject && area.span->isHull;
  }

  bool isMeasurable(const Area &area) const {
    if (area.base)
      return area.span.has_value();
    const RowTable &rows = *model.arrays[*area.array].rows;
    return (area.span || rows.endField) && canListRows(model, rows);
  }

  bool areDistinctObjects(unsigned first, unsigned second) const {
    const Area &a = checks.areas[first], &b = checks.areas[second];
    if (a.base && a.base == b.base && a.span && b.span) {
      const auto before = [](const Span &x, const Span &y) {
        return atMost(x.high, y.low).asInteger() == 1;
      };
      return before(*a.span, *b.span) || before(*b.span, *a.span);
    }
    const Input *p = identities[first].root, *q = identities[second].root;
    const auto is = [](const Input *input, Provenance provenance) {
      return input && input->provenance == provenance;
    };
    return p != q && (is(p, Provenance::Unaliased) || is(q, Provenance::Unaliased) ||
                      (is(p, Provenance::Object) && is(q, Provenance::Object)));
  }

  bool areRestricted(unsigned first, unsigned second) const {
    const Input *p = identities[first].root, *q = identities[second].root;
    return p && q && p != q && p->provenance != Provenance::Unknown &&
           q->provenance != Provenance::Unknown &&
           (p->provenance == Provenance::Restrict || q->provenance == Provenance::Restrict);
  }

  /// Types alone prove nothing: a store may give allocated storage another type, and generated
  /// source may be built with -fno-strict-aliasing. A container's elements keep theirs.
  bool differInType(unsigned first, unsigned second) const {
    const Identity &a = identities[first], &b = identities[second];
    return model.region.strictAliasing && (a.isInContainer || b.isInContainer) && !a.anyType &&
           !b.anyType &&
           llvm::none_of(a.types, [&](Type type) { return llvm::is_contained(b.types, type); });
  }

  Refusal cannotCheck(unsigned first, unsigned second) const {
    // That is why its footprint is unknown, and no promise about pointers would help.
    if (std::optional<Refusal> refusal = findUncountedLoop(model))
      return *refusal;
    if (isMeasurable(checks.areas[first]))
      std::swap(first, second);
    const std::string name = quotedName(checks.areas[first].name),
                      other = quotedName(checks.areas[second].name);
    const std::string owned = "the arrays that the elements of " + name + " own or point to";
    return {Reason::Aliasing,
            identities[first].place,
            first == second ? "the loop writes to " + owned +
                                  ", and parcc cannot check beforehand that they are all apart"
            : checks.areas[first].base
                ? "which elements of " + name +
                      " the loop touches is not known before it runs, so they may overlap " + other
                : "the loop uses " + owned +
                      ", and parcc cannot check beforehand that they are apart from " + other,
            {},
            first != second && checks.areas[first].base ? Cause::Overlap : Cause::Other};
  }
};

} // namespace

std::pair<Expr, std::int64_t> peelConstants(Expr address) {
  std::int64_t bytes = 0;
  for (; address.is(Op::Offset) && address[1].asInteger(); address = Expr(address[0]))
    bytes += *address[1].asInteger() * address.scale();
  return {address, bytes};
}

bool canListRows(const Model &model, const RowTable &rows) {
  const Array &table = model.arrays[rows.table];
  const bool hasExtents = table.rows && table.rows->endField;
  return (hasExtents || (table.span && (table.span->isWithinObject || rows.mayReadAhead))) &&
         (!table.rows || canListRows(model, *table.rows));
}

ArrayPairs uncheckedPairsOf(const Model &model) {
  if (model.loops.empty() || !model.loops.front().source.vouchedFor)
    return {};
  AliasPlanner planner(model);
  return planner.run() ? planner.unchecked : ArrayPairs();
}

Refusable<AliasChecks> planAliasChecks(const Model &model) { return AliasPlanner(model).run(); }

} // namespace parcc
