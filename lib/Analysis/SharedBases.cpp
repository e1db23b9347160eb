// Finds where loads would meet stores if an input were the very same array as an output, as in
// `add(n, x, y, x)` for a loop over `w[i] = x[i] + y[i]`.
#include "Arrays.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc {
namespace {

std::vector<Polynomial> offsetsOf(const Reference &reference) {
  std::vector<Polynomial> offsets = reference.entries;
  offsets.push_back(reference.offset);
  return offsets;
}

/// The subscripts of `load`, if its address is that of `known` with other counters.
std::optional<std::vector<Polynomial>> subscriptsLike(const Evaluator &evaluator,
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
  Pairing(Evaluator &evaluator, Model &model, const ReferenceFinder &found,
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

  /// Nothing unless the loads stay among the elements of `written`, where its layout holds.
  std::optional<SharedBase> pair(ArrayId read, ArrayId written, const Layout &layout) {
    std::vector<std::vector<Polynomial>> subscripts;
    for (const std::size_t load : positions.at(read)) {
      std::optional<std::vector<Polynomial>> own;
      for (const auto &[known, its] : llvm::zip(positions.at(written), layout.subscripts))
        own = own ? own
                  : subscriptsLike(evaluator, found.references[load], found.references[known], its);
      if (!own)
        return std::nullopt;
      subscripts.push_back(*own);
    }
    isl::set touched = accesses.at(positions.at(written).front()).elements.range();
    for (const std::size_t position : llvm::drop_begin(positions.at(written)))
      touched = touched.unite(accesses.at(position).elements.range()).coalesce();

    SharedBase shared{read, written};
    for (const auto &[load, own] : llvm::zip(positions.at(read), subscripts)) {
      Reference reference = found.references[load];
      reference.array = written;
      const isl::map elements = elementsOf(evaluator, model, reference, own, layout.unit);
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

private:
  Evaluator &evaluator;
  Model &model;
  const ReferenceFinder &found;
  const std::map<std::size_t, Access> &accesses;
  std::map<ArrayId, std::vector<std::size_t>> positions; ///< of each array's references
};

} // namespace

std::vector<SharedBase> findSharedBases(Evaluator &evaluator, Model &model,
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
