// Says where each array of a phase lies, and what travels for it.
#include "Phases.h"
#include "parcc/Target/Alignment.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace parcc::lowering {
namespace {

std::string inBytes(std::int64_t bytes) {
  return std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
}

/// As in "8 bytes for each i and each k".
std::string bytesForEach(std::int64_t bytes, llvm::ArrayRef<std::string> things) {
  return inBytes(bytes) + (things.empty() ? "" : " for each ") + llvm::join(things, " and each ");
}

std::string describeAlignment(const Phase &phase, const Alignment &alignment) {
  const std::int64_t bytes = alignment.bytesOfElement();
  std::vector<std::string> cut, whole, halos;
  for (const auto &[axis, spread] : llvm::zip(phase.axes, alignment.axes)) {
    (spread.moves ? cut : whole).push_back(axis.hyperplane.name);
    if (spread.isUniform && spread.least < spread.greatest)
      halos.push_back(bytesForEach((spread.greatest - spread.least) * bytes,
                                   "point of a cut of " + axis.hyperplane.name));
  }
  const std::string everywhere =
      "goes to every rank whenever it has changed, in one collective of ";
  if (!alignment.isPredictable)
    return (alignment.isWritten ? "is cut where it is written, and " : "") + everywhere +
           "all its bytes";
  if (cut.empty())
    return everywhere + bytesForEach(bytes, alignment.innerLoops);

  std::vector<std::string> loops;
  for (const std::string &axis : cut)
    loops.push_back(axis + " of the block");
  llvm::append_range(loops, alignment.innerLoops);
  const std::string fromOwners = ": whenever it has changed, one message from each owner, and ";
  const std::string words = "is cut along " + llvm::join(cut, ", ");
  if (!whole.empty())
    return words + ", in panels that all blocks of " + llvm::join(whole, ", ") + " get" +
           fromOwners + bytesForEach(bytes, loops);
  if (!llvm::all_of(alignment.axes, std::mem_fn(&Alignment::Spread::isUniform)))
    return words + ", and a block also reads other parts" + fromOwners +
           bytesForEach(bytes, {"element that it lacks"});
  if (!halos.empty())
    return words + ", with a halo: whenever it has changed, one message to each neighbour, and " +
           llvm::join(halos, " and ");
  return words;
}

/// Nothing for a private copy.
std::optional<std::string> describeResults(const Model &model, const Relaxation &relaxation) {
  const std::int64_t bytes = sizeOf(elementTypeOf(model, relaxation.array));
  if (relaxation.kind == Relaxation::Kind::Scan)
    return "is scanned in chunks: two collectives, of " + bytesForEach(bytes, {"chunk"});
  if (relaxation.kind == Relaxation::Kind::Private)
    return std::nullopt;
  if (model.arrays[relaxation.array].kind == Array::Kind::Scalar)
    return "is merged in a tree: two messages for each rank, and " +
           bytesForEach(bytes, {"partial result"});
  return "has a copy for each chunk: one message from each rank to rank 0, and " +
         bytesForEach(bytes, {"element of each copy"});
}

} // namespace

applied::RankSharing describeSharing(const Model &model, const Phase &phase,
                                     const std::set<ArrayId> &inspected) {
  const Distribution &distribution = phase.distribution.value();
  applied::RankSharing sharing{describe(model, phase), describe(phase, distribution)};
  if (!distribution.isShared())
    return sharing;
  const auto add = [&](ArrayId array, const std::string &words) {
    sharing.arrays.push_back(quotedName(model.arrays[array].name) + ' ' + words);
  };
  for (const auto &[id, alignment] : alignmentsOf(model, phase, distribution.axes))
    add(id, inspected.contains(id)
                ? "is gathered: an inspector finds the elements that a rank lacks, and it gets " +
                      bytesForEach(alignment.bytesOfElement(), {"of them"}) +
                      ", in one message from each owner"
                : describeAlignment(phase, alignment));
  for (const Relaxation &relaxation : phase.relaxations)
    if (const std::optional<std::string> words = describeResults(model, relaxation))
      add(relaxation.array, *words);
  if (distribution.radius > 0)
    sharing.arrays.emplace_back("where latency dominates, halos grow deeper and rarer");
  return sharing;
}

} // namespace parcc::lowering
