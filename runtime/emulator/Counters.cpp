#include "Counters.h"
#include "Symbols.h"
#include <algorithm>
#include <iostream>
#include <set>
#include <span>

namespace parcc::emulator {
namespace {

constexpr std::size_t sectorBytes = 32, banks = 32, bankBytes = 4;

/// The numbers of the units of memory that the events touch, each once.
template <class Events> std::vector<Address> unitsOf(const Events &events, std::size_t unitBytes) {
  std::vector<Address> units;
  for (const auto *event : events)
    if (event)
      for (Address unit = event->access.address / unitBytes;
           unit * unitBytes < event->access.address + event->access.bytes; ++unit)
        units.push_back(unit);
  std::ranges::sort(units);
  units.erase(std::ranges::unique(units).begin(), units.end());
  return units;
}

} // namespace

void Counters::beginKernel(const void *entry, std::size_t blocks, std::size_t threads) {
  const auto known = std::ranges::find(kernels, entry, &Totals::entry);
  running = known == kernels.end() ? &kernels.emplace_back(Totals{entry}) : &*known;
  ++running->launches;
  running->threads += blocks * threads;
  traces.assign(threads, {Event()});
}

void Counters::note(unsigned thread, Site site) { traces[thread].push_back({site}); }

void Counters::note(unsigned thread, Site site, const Access &access, bool isShared) {
  traces[thread].push_back({site, access, isShared});
  if (!isShared)
    ++(access.kind == AccessKind::Read    ? running->loads
       : access.kind == AccessKind::Write ? running->stores
                                          : running->atomics);
}

void Counters::meet(unsigned warp) {
  const std::size_t first = std::size_t{warp} * warpLanes;
  const std::span lanes(&traces[first], std::min<std::size_t>(warpLanes, traces.size() - first));
  std::vector<std::vector<Site>> paths(lanes.size());
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    std::ranges::transform(lanes[lane], std::back_inserter(paths[lane]), &Event::site);
  struct Pass {
    Request request = {};
    std::set<Site> successors; ///< several, if the lanes diverge there
  };
  std::vector<Pass> passes;
  const std::vector<std::vector<std::size_t>> numbers = passesOf(paths);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    for (std::size_t step = 0; step < lanes[lane].size(); ++step) {
      passes.resize(std::max(passes.size(), numbers[lane][step] + 1));
      Pass &pass = passes[numbers[lane][step]];
      pass.request.at(lane) = &lanes[lane][step];
      pass.successors.insert(step + 1 < paths[lane].size() ? paths[lane][step + 1] : nullptr);
    }
  for (const Pass &pass : passes) {
    running->divergentBranches += pass.successors.size() > 1 ? 1 : 0;
    const Event &any = **std::ranges::find_if(pass.request, std::identity());
    if (any.isShared)
      countShared(pass.request, any.access.bytes);
    else if (any.access.bytes != 0)
      countGlobal(pass.request, any.access.kind);
  }
  for (std::vector<Event> &trace : lanes)
    trace.resize(1);
}

void Counters::meet() {
  for (unsigned warp = 0; std::size_t{warp} * warpLanes < traces.size(); ++warp)
    meet(warp);
}

void Counters::countGlobal(const Request &request, AccessKind kind) {
  const std::vector<Address> sectors = unitsOf(request, sectorBytes);
  running->sectors += sectors.size();
  running->leastSectors += (unitsOf(request, 1).size() + sectorBytes - 1) / sectorBytes;
  (kind == AccessKind::Read ? sectorsRead : sectorsWritten).insert(sectors.begin(), sectors.end());
}

/// Wide accesses are served for half or a quarter of the warp at a time.
void Counters::countShared(const Request &request, std::size_t bytes) {
  const std::size_t atOnce = bytes <= 4 ? warpLanes : bytes <= 8 ? warpLanes / 2 : warpLanes / 4;
  for (std::size_t lane = 0; lane < warpLanes; lane += atOnce) {
    std::array<unsigned, banks> words = {};
    for (const Address word : unitsOf(std::span(request).subspan(lane, atOnce), bankBytes))
      ++words.at(word % banks);
    running->bankConflicts += std::max(std::ranges::max(words), 1U) - 1;
  }
}

void Counters::endKernel() {
  running->distinctSectors += sectorsRead.size() + sectorsWritten.size();
  sectorsRead.clear();
  sectorsWritten.clear();
}

void Counters::noteCopy(AccessKind onDevice, std::size_t bytes) {
  (onDevice == AccessKind::Write ? bytesIn : bytesOut) += bytes;
}

void Counters::print() const {
  for (const Totals &kernel : kernels)
    std::cerr << "parcc emulator: kernel " << nameOfFunction(kernel.entry)
              << ": launches=" << kernel.launches << " loads=" << kernel.loads
              << " stores=" << kernel.stores << " atomics=" << kernel.atomics
              << " sectors=" << kernel.sectors << " least=" << kernel.leastSectors
              << " distinct=" << kernel.distinctSectors << " conflicts=" << kernel.bankConflicts
              << " divergent=" << kernel.divergentBranches << " threads=" << kernel.threads << '\n';
  std::cerr << "parcc emulator: copies: in=" << bytesIn << " out=" << bytesOut << '\n';
}

} // namespace parcc::emulator
