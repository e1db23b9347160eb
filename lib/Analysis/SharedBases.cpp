// Finds where loads would meet stores if an input were the very same array as an output, as in
// `add(n, x, y, x)` for a loop over `w[i] = x[i] + y[i]`.
#include "Arrays.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

namespace parcc {
namespace {

std::vector<Polynomial> offsetsOf(const Reference &reference) {
  std::vector<Polynomial> offsets = reference.entries;
  offsets.push_back(reference.offset);
  return offsets;
}

void rename(Reference &reference, AtomId from, AtomId to) {
  reference.offset = reference.offset.withAtomReplaced(from, Polynomial::term({to}));
  for (Polynomial &entry : reference.entries)
    entry = entry.withAtomReplaced(from, Polynomial::term({to}));
}

/// The subscripts of `load`, if its address is that of `known` with other counters.
std::optional<std::vector<Polynomial>> subscriptsLike(const AffineEvaluator &evaluator,
                                                      const Reference &load, const Reference &known,
                                                      std::vector<Polynomial> subscripts) {
  const std::vector<Polynomial> wanted = offsetsOf(load);
  std::vector<Polynomial> offsets = offsetsOf(known);
  if (load.type != known.type || wanted.size() != offsets.size())
    return std::nullopt;
  for (std::size_t level = 0; level < offsets.size(); ++level) {
    const std::map<AtomId, Polynomial> own = evaluator.stridesIn(wanted[level]);
    for (const auto &[atom, stride] : evaluator.stridesIn(offsets[level])) {
      const auto other =
          llvm::find_if(own, [&](const auto &each) { return each.second == stride; });
      if (other != own.end() && !own.contains(atom))
        for (Polynomial &polynomial : llvm::concat<Polynomial>(offsets, subscripts))
          polynomial = polynomial.withAtomReplaced(atom, Polynomial::term({other->first}));
    }
  }
  return offsets == wanted ? std::optional(subscripts) : std::nullopt;
}

bool mayHaveOneBase(const Model &model, ArrayId first, ArrayId second) {
  const auto is = [&](ArrayId array, ir::Provenance provenance) {
    return llvm::any_of(model.region.inputs, [&](const ir::Input &input) {
      return input.var == model.arrays[array].source && input.provenance == provenance;
    });
  };
  return !is(first, ir::Provenance::Restrict) && !is(second, ir::Provenance::Restrict) &&
         !(is(first, ir::Provenance::Object) && is(second, ir::Provenance::Object));
}

class Pairing {
public:
  Pairing(AffineEvaluator &evaluator, Model &model, const ReferenceFinder &found,
          const std::map<std::size_t, Access> &accesses)
      : evaluator(evaluator), model(model), found(found), accesses(accesses) {
    for (const auto &[position, reference] : llvm::enumerate(found.references))
      positions[reference.array].push_back(position);
  }

  /// Whether the elements of all its accesses are known, and say where in memory they are.
  bool isPlain(ArrayId array) const {
    return positions.contains(array) && model.arrays[array].kind != Array::Kind::Local &&
           llvm::all_of(positions.at(array), [&](std::size_t position) {
             return !model.arrays[array].isWritten || accesses.at(position).isAffine;
           });
  }

  /// Each array may have strides and offsets of its own, such as `lda` and `ldb`. This finds the
  /// ones that must be equal.
  std::optional<SharedBase> pair(ArrayId read, ArrayId written, const Layout &layout) {
    constexpr std::size_t mostRenamed = 4;
    std::vector<AtomId> own, others;
    const std::set<AtomId> inRead = invariantsOf(read), inWritten = invariantsOf(written);
    std::ranges::set_difference(inRead, inWritten, std::back_inserter(own));
    std::ranges::set_difference(inWritten, inRead, std::back_inserter(others));
    if (own.size() > others.size() || (!own.empty() && others.size() > mostRenamed))
      return std::nullopt;
    do {
      std::vector<Reference> loads;
      for (const std::size_t position : positions.at(read))
        loads.push_back(found.references[position]);
      ir::Expr areEqual = ir::boolean(true);
      for (const auto &[from, to] : llvm::zip(own, others)) {
        areEqual = both(areEqual, equal(speculate(evaluator.atom(from).expr),
                                        speculate(evaluator.atom(to).expr)));
        for (Reference &load : loads)
          rename(load, from, to);
      }
      if (const auto subscripts = subscriptsIn(written, layout, loads))
        return withMeetings({read, written, areEqual}, loads, *subscripts, layout.unit);
    } while (!own.empty() && std::ranges::next_permutation(others).found);
    return std::nullopt;
  }

private:
  using Subscripts = std::vector<std::vector<Polynomial>>; ///< of each load

  AffineEvaluator &evaluator;
  Model &model;
  const ReferenceFinder &found;
  const std::map<std::size_t, Access> &accesses;
  std::map<ArrayId, std::vector<std::size_t>> positions; ///< of each array's references

  std::set<AtomId> invariantsOf(ArrayId array) const {
    std::set<AtomId> atoms;
    for (const std::size_t position : positions.at(array))
      for (const Polynomial &offset : offsetsOf(found.references[position]))
        for (const Monomial &monomial : llvm::make_first_range(offset.terms()))
          llvm::copy_if(monomial, std::inserter(atoms, atoms.end()),
                        [&](AtomId atom) { return !evaluator.isVariant(atom); });
    return atoms;
  }

  std::optional<Subscripts> subscriptsIn(ArrayId written, const Layout &layout,
                                         const std::vector<Reference> &loads) const {
    Subscripts subscripts;
    for (const Reference &load : loads) {
      std::optional<std::vector<Polynomial>> own;
      for (const auto &[known, its] : llvm::zip(positions.at(written), layout.subscripts))
        own = own ? own : subscriptsLike(evaluator, load, found.references[known], its);
      if (!own)
        return std::nullopt;
      subscripts.push_back(*own);
    }
    return subscripts;
  }

  /// Nothing unless the loads stay among the elements of the written array, where its layout holds.
  std::optional<SharedBase> withMeetings(SharedBase shared, std::vector<Reference> &loads,
                                         const Subscripts &subscripts, std::int64_t unit) {
    const ArrayId written = shared.written;
    isl::set touched = accesses.at(positions.at(written).front()).elements.range();
    for (const std::size_t position : llvm::drop_begin(positions.at(written)))
      touched = touched.unite(accesses.at(position).elements.range()).coalesce();

    for (const auto &[load, reference, own] :
         llvm::zip(positions.at(shared.read), loads, subscripts)) {
      reference.array = written;
      const isl::map elements = elementsOf(evaluator, model, reference, own, unit);
      if (!elements.range().is_subset(touched))
        return std::nullopt;
      for (const std::size_t store : positions.at(written))
        if (found.references[store].isWrite)
          shared.meetings.push_back({reference.statement, found.references[store].statement,
                                     elements.apply_range(accesses.at(store).elements.reverse()),
                                     found.mayFollow(load, store)});
    }
    return shared;
  }
};

} // namespace

std::vector<SharedBase> findSharedBases(AffineEvaluator &evaluator, Model &model,
                                        const ReferenceFinder &found,
                                        const std::map<std::size_t, Access> &accesses,
                                        const std::map<ArrayId, Layout> &layouts) {
  // A loop with dozens of inputs and outputs would spend its budget here.
  constexpr std::size_t mostPairs = 16;
  Pairing pairing(evaluator, model, found, accesses);
  std::vector<SharedBase> all;
  for (const auto &[written, layout] : layouts) {
    if (!model.arrays[written].isWritten || !pairing.isPlain(written) || layout.isTriangle ||
        llvm::is_contained(layout.isFlat, true))
      continue;
    for (const ArrayId read : llvm::make_first_range(layouts))
      if (all.size() < mostPairs && !model.arrays[read].isWritten && pairing.isPlain(read) &&
          mayHaveOneBase(model, read, written))
        if (std::optional<SharedBase> shared = pairing.pair(read, written, layout))
          all.push_back(std::move(*shared));
  }
  return all;
}

} // namespace parcc
