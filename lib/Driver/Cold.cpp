#include "Cold.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace parcc {
namespace {

struct Finder {
  const SourceFile &file;
  const Workload &workload;
  std::set<const Candidate *> cold = {};
  std::map<std::string, Place> places = {};

  void visit(const std::vector<Run> &runs) {
    for (const Run &run : runs) {
      // A nest of several loops goes by its first.
      bool isHot = false;
      for (const Candidate &candidate : run) {
        const Place place = file.placeOf(candidate);
        const std::string key = Workload::keyOf(place.str());
        places.emplace(key, place);
        if (const auto nest = workload.nests.find(key); nest != workload.nests.end())
          isHot = nest->second.isHot;
        const SourceLoop *loop = candidate.loop ? &file.loops()[*candidate.loop] : nullptr;
        if (!isHot && !(loop && (loop->required || loop->vouchedFor)))
          cold.insert(&candidate);
        visit(candidate.inner);
      }
    }
  }
};

void addOthers(const std::vector<Run> &runs, const std::set<LoopId> &loops,
               std::set<const Candidate *> &others) {
  for (const Run &run : runs)
    for (const Candidate &candidate : run) {
      if (!candidate.loop || !loops.contains(*candidate.loop))
        others.insert(&candidate);
      addOthers(candidate.inner, loops, others);
    }
}

} // namespace

std::set<const Candidate *> findOtherCandidates(const SourceFile &file,
                                                const std::set<LoopId> &loops) {
  std::set<const Candidate *> others;
  addOthers(file.runs(), loops, others);
  return others;
}

std::set<const Candidate *> findColdCandidates(const SourceFile &file, const Workload &workload,
                                               std::vector<Note> &warnings) {
  Finder finder{file, workload};
  finder.visit(file.runs());
  // Which of a header's loops exist differs from one file to the next, so these prove nothing.
  for (const auto &[key, use] : workload.nests) {
    const std::string name = llvm::StringRef(key).rsplit(':').first.rsplit(':').first.str() + ':';
    const auto near = finder.places.lower_bound(name);
    if (use.isHot && !finder.places.contains(key) && near != finder.places.end() &&
        near->first.starts_with(name) && !file.headers().movable.contains(near->second.file)) {
      warnings.push_back({near->second, "the profile has a nest at " + key +
                                            ", where there is no loop; all loops are translated"});
      return {};
    }
  }
  return finder.cold;
}

} // namespace parcc
