#include "Lockstep.h"
#include <algorithm>
#include <map>
#include <set>

namespace parcc::emulator {
namespace {

/// For each site, the heads of the loops around it.
using Loops = std::map<Site, std::set<Site>>;

/// A path that comes back to a site has gone round a loop with that head.
void findLoops(const std::vector<Site> &path, Loops &loops) {
  // The sites so far, each with those of the trips that it has headed.
  std::vector<std::pair<Site, std::set<Site>>> open;
  for (const Site site : path) {
    const auto head = std::ranges::find(open, site, [](const auto &each) { return each.first; });
    if (head == open.end()) {
      open.push_back({site, {site}});
      continue;
    }
    for (auto inner = head + 1; inner != open.end(); ++inner)
      head->second.merge(inner->second);
    for (const Site member : head->second)
      loops[member].insert(site);
    open.erase(head + 1, open.end());
  }
}

} // namespace

std::vector<std::vector<std::size_t>> passesOf(const std::vector<std::vector<Site>> &paths) {
  // Most lanes take the same few paths.
  std::map<std::vector<Site>, std::vector<std::size_t>> distinct;
  Loops loops;
  for (const std::vector<Site> &path : paths)
    if (distinct.try_emplace(path).second)
      findLoops(path, loops);
  // A site, the trips of its loops, and how often it came before in those trips.
  using Pass = std::pair<Site, std::vector<unsigned>>;
  std::map<Pass, std::size_t> numbers;
  for (auto &[path, passes] : distinct) {
    std::map<Site, unsigned> trips;
    std::map<Pass, unsigned> repeats;
    for (Site last = nullptr; const Site site : path) {
      if (loops[site].contains(site))
        trips[site] = loops[last].contains(site) ? trips[site] + 1 : 0;
      Pass pass(site, {});
      for (const Site head : loops[site])
        pass.second.push_back(trips[head]);
      const unsigned before = repeats[pass]++;
      pass.second.push_back(before);
      passes.push_back(numbers.try_emplace(pass, numbers.size()).first->second);
      last = site;
    }
  }
  std::vector<std::vector<std::size_t>> result;
  result.reserve(paths.size());
  for (const std::vector<Site> &path : paths)
    result.push_back(distinct[path]);
  return result;
}

} // namespace parcc::emulator
