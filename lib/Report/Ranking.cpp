// A sample lies in many loops at once, from a solver's steps down to a loop over three axes. It
// counts for the one that threads would have to share:
//
//   1. the outermost that they did share; or else
//   2. the outermost whose iterations are not known to need one another; or else
//   3. the outermost of the innermost function in which there is a long one.
//
// A loop that only drives other loops is passed over.
#include "parcc/Report/Ranking.h"
#include "Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

namespace parcc::report {
namespace {

constexpr std::size_t mostLoops = 6, mostObstacles = 3;
constexpr double leastShare = 0.02;
/// A loop drives others if so much of its time is in shared nests, or in each of two loops.
constexpr double drivenShare = 0.2;

template <class Key> using Seconds = std::map<Key, double>;

template <class Key> std::vector<std::pair<Key, double>> hottestFirst(const Seconds<Key> &seconds) {
  std::vector<std::pair<Key, double>> list(seconds.begin(), seconds.end());
  std::ranges::sort(list, {}, [](const auto &each) { return std::pair(-each.second, each.first); });
  return list;
}

std::vector<std::size_t> chainOf(const Sample &sample) {
  std::vector<std::size_t> chain;
  for (const std::vector<std::size_t> &function : sample.loops)
    for (const std::size_t loop : function)
      if (!llvm::is_contained(chain, loop))
        chain.push_back(loop);
  return chain;
}

/// The place says more than the callers do.
std::string briefly(Refusal obstacle) {
  obstacle.message.resize(std::min(obstacle.message.find(", called by "), obstacle.message.size()));
  return describe(obstacle);
}

/// What is known of a loop's time.
struct Time {
  double seconds = 0;       ///< with all that it holds and calls
  double sharedSeconds = 0; ///< of that, in shared nests
  Seconds<std::size_t> children;
  const NestProfile *nest = nullptr; ///< if it is the first loop of one
};

class Ranker {
public:
  explicit Ranker(const Report &report)
      : loops(report.remarks.loops), profile(report.profile.value()), samples(profile.samples),
        times(loops.size()) {
    std::set<std::pair<Place, std::string>> heads;
    for (const NestRemark &nest : report.remarks.nests)
      heads.emplace(nest.place, nest.id);
    // Builds spell a file's folder in many ways.
    std::map<std::string, const NestProfile *> byId, byKey;
    for (const NestProfile &nest : profile.nests)
      byId.emplace(nest.id, &nest), byKey.emplace(Workload::keyOf(nest.id), &nest);
    for (const auto &[loop, time] : llvm::zip(loops, times))
      if (heads.contains({loop.place, loop.nest.value_or("")}))
        time.nest =
            byId.contains(*loop.nest) ? byId[*loop.nest] : byKey[Workload::keyOf(*loop.nest)];
      else // It may lie in a nest, and yet be one itself.
        time.nest = byKey[Workload::keyOf(loop.place.str())];
  }

  Ranking run() {
    if (llvm::all_of(samples, [](const Sample &sample) { return sample.loops.empty(); }) &&
        (samples.empty() || !profile.nests.empty()))
      samplesFromClocks();
    measure();
    Seconds<std::size_t> own;
    Seconds<std::string> outside;
    for (const Sample &sample : samples) {
      if (sample.loops.empty()) {
        outside[sample.function] += sample.seconds;
        continue;
      }
      const std::size_t loop = holderOf(sample);
      own[loop] += sample.seconds;
      innerFunctions[loop][sample.loops.back().front()] += sample.seconds;
      const std::vector<std::size_t> chain = chainOf(sample);
      if (const auto self = llvm::find(chain, loop); self != chain.begin())
        parents[loop][*(self - 1)] += sample.seconds;
    }
    for (const auto &[loop, seconds] : own)
      if (const NestProfile *nest = times[loop].nest; isShared(loop)) {
        shared += seconds;
        divisible += seconds * std::max(nest->busySeconds / nest->seconds, 1.0);
      }
    listLoops(own);
    describeRun();
    describeRest(own, outside);
    return result;
  }

private:
  const std::vector<LoopRemark> &loops;
  const Profile &profile;
  std::vector<Sample> samples;
  std::vector<Time> times;
  bool isSampled = true;
  double total = 0, shared = 0;
  double divisible = 0; ///< the shared time of all threads together
  /// For each loop that holds time: that by the outermost loop of the innermost function.
  std::map<std::size_t, Seconds<std::size_t>> innerFunctions;
  std::map<std::size_t, Seconds<std::size_t>> parents; ///< and by the loop around it
  std::set<std::size_t> citedParents;
  Ranking result;

  void samplesFromClocks() {
    isSampled = false;
    samples.clear();
    double rest = profile.seconds;
    std::set<const NestProfile *> seen;
    for (const auto &[index, time] : llvm::enumerate(times))
      if (time.nest && seen.insert(time.nest).second) {
        samples.push_back({time.nest->seconds, {}, {{index}}});
        rest -= time.nest->seconds;
      }
    samples.push_back({std::max(rest, 0.0), {}});
  }

  void measure() {
    for (const Sample &sample : samples) {
      total += sample.seconds;
      for (const std::size_t loop : chainOf(sample))
        times[loop].seconds += sample.seconds;
    }
    for (const Sample &sample : samples) {
      const std::vector<std::size_t> chain = chainOf(sample);
      const bool isInShared = llvm::any_of(chain, [&](std::size_t loop) { return isShared(loop); });
      for (const auto &[outer, inner] : llvm::zip(chain, llvm::drop_begin(chain, !chain.empty()))) {
        times[outer].children[inner] += sample.seconds;
        times[outer].sharedSeconds += isInShared ? sample.seconds : 0;
      }
    }
    std::map<Place, double> byPlace;
    for (const auto &[loop, time] : llvm::zip(loops, times))
      byPlace[loop.place] += time.seconds;
    for (const LoopRemark &loop : loops)
      result.shares.push_back(total > 0 ? std::min(byPlace[loop.place] / total, 1.0) : 0);
  }

  bool isShared(std::size_t loop) const {
    const NestProfile *nest = times[loop].nest;
    return nest && nest->parallelSeconds > 0 && nest->parallelSeconds >= times[loop].seconds / 2;
  }

  /// Why the nest that runs the loop was not shared.
  std::string whyAlone(std::size_t loop) const {
    const std::string why = times[loop].nest ? whyUnshared(*times[loop].nest) : "";
    // A profile stops counting the calls that are too small to reach the runtime.
    return why.empty() ? "too little work" : why;
  }

  bool isShort(std::size_t index) const {
    const LoopRemark &loop = loops[index];
    if (loop.nest)
      return whyAlone(index).starts_with("too little work");
    const Refusal *obstacle = loop.obstacle();
    return loop.hasFewTrips || (obstacle && obstacle->reason == Reason::Unprofitable);
  }

  /// The list of obstacles is complete if each has a known cause.
  bool isWithoutDependence(std::size_t loop) const {
    const Refusal *obstacle = loops[loop].nest ? nullptr : loops[loop].obstacle();
    return obstacle && llvm::none_of(obstacle->all(), [](const Refusal &each) {
             return each.cause == Cause::Other;
           });
  }

  bool isDriver(std::size_t loop) const {
    const Time &time = times[loop];
    const auto isLarge = [&](const auto &child) {
      return child.second >= drivenShare * time.seconds;
    };
    const auto isLong = [&](const auto &child) { return isLarge(child) && !isShort(child.first); };
    if (loops[loop].nest)
      return time.sharedSeconds >= drivenShare * time.seconds;
    const Refusal *obstacle = loops[loop].obstacle();
    return time.sharedSeconds >= drivenShare * time.seconds ||
           llvm::count_if(time.children, isLong) > 1 ||
           (obstacle && llvm::any_of(time.children, isLarge) &&
            (obstacle->reason == Reason::ControlFlow || obstacle->others.size() >= mostObstacles));
  }

  std::size_t holderOf(const Sample &sample) const {
    for (const std::size_t loop : chainOf(sample))
      if (isShared(loop))
        return loop;
    for (const std::size_t loop : chainOf(sample))
      if (!isShort(loop) && !isDriver(loop) && isWithoutDependence(loop))
        return loop;
    std::optional<std::size_t> holder;
    for (const std::vector<std::size_t> &function : llvm::reverse(sample.loops)) {
      const auto outermost =
          llvm::find_if(function, [&](std::size_t loop) { return !isDriver(loop); });
      if (outermost == function.end())
        return holder.value_or(function.back());
      const auto longer = std::find_if(outermost, function.end(), [&](std::size_t loop) {
        return !isShort(loop) && !isDriver(loop);
      });
      if (longer != function.end())
        return *longer;
      holder = *outermost;
    }
    return holder.value();
  }

  /// By Amdahl's law, if so many more seconds were shared.
  std::vector<double> gainsWith(double seconds) const {
    std::vector<double> gains;
    for (const std::int64_t cores : result.cores) {
      const double inNests = cores == profile.threads ? shared : divisible / double(cores);
      gains.push_back(
          total > 0 ? total / (total - shared - seconds + inNests + seconds / double(cores)) : 1);
    }
    return gains;
  }

  void addObstacles(HotLoop &hot) const {
    const LoopRemark &loop = loops[hot.loop];
    const std::vector<Refusal> all =
        loop.obstacle() ? loop.obstacle()->all() : std::vector<Refusal>();
    const std::size_t shown = all.size() > mostObstacles + 1 ? mostObstacles : all.size();
    for (const Refusal &obstacle : llvm::ArrayRef(all).take_front(shown))
      hot.details.push_back({obstacle.place, briefly(obstacle)});
    if (all.size() > shown)
      hot.details.push_back({{}, "and " + counted(all.size() - shown, "more obstacle")});
    for (const Advice &advice : loop.advice)
      hot.details.push_back({advice.fixIts.empty() ? Place() : advice.fixIts.front().place,
                             "what would help: " + advice.message});
  }

  /// A loop that is too short, or a recurrence, gains only if the one around it is shared.
  void citeParent(HotLoop &hot, std::size_t parent) {
    const Refusal *obstacle = loops[parent].nest ? nullptr : loops[parent].obstacle();
    if (!obstacle || !citedParents.insert(parent).second)
      return;
    const std::size_t more = obstacle->others.size();
    hot.details.push_back(
        {loops[parent].place, "the loop around it, with " + percent(result.shares[parent]) +
                                  ", is serial: " + briefly(*obstacle) +
                                  (more > 0 ? ", and " + counted(more, "more obstacle") : "")});
  }

  HotLoop describeLoop(std::size_t index, double seconds) {
    HotLoop hot{index, seconds / total, isShared(index), "serial"};
    const NestProfile *nest = times[index].nest;
    if (hot.isShared) {
      hot.status = nest->bytesCopied > 0 ? "on the GPU" : "on threads";
      if (nest->imbalance > drivenShare)
        hot.details.push_back(
            {{},
             "its busiest thread worked " + percent(nest->imbalance) + " longer than the mean"});
      return hot;
    }
    if (const auto [inner, within] = hottestFirst(innerFunctions[index]).front();
        loops[inner].function != loops[index].function && within > seconds / 2)
      hot.details.push_back(
          {loops[inner].place, percent(within / seconds) + " of it is in a loop of '" +
                                   llvm::StringRef(loops[inner].function).split('<').first.str() +
                                   '\''});
    if (!isShort(index))
      hot.gains = gainsWith(seconds);
    if (loops[index].nest) {
      hot.status = "not shared";
      hot.details.push_back({{}, whyAlone(index)});
    } else {
      addObstacles(hot);
    }
    if ((isShort(index) || loops[index].judged.verdict == Verdict::Carried) &&
        parents.contains(index))
      citeParent(hot, hottestFirst(parents[index]).front().first);
    return hot;
  }

  void listLoops(const Seconds<std::size_t> &own) {
    for (const std::int64_t cores : std::set<std::int64_t>{profile.threads, 16, 64})
      if (cores > 0)
        result.cores.push_back(cores);
    double couldShare = 0;
    for (const auto &[loop, seconds] : hottestFirst(own))
      if (result.loops.size() < mostLoops && seconds > 0 && seconds >= leastShare * total)
        couldShare +=
            result.loops.emplace_back(describeLoop(loop, seconds)).gains.empty() ? 0 : seconds;
    result.gainsAsBuilt = gainsWith(0);
    if (llvm::count_if(result.loops, [](const HotLoop &hot) { return !hot.gains.empty(); }) > 1)
      result.gainsOfAll = gainsWith(couldShare);
  }

  void describeRun() {
    std::string first = llvm::formatv("The run took {0:F3} s", profile.seconds);
    if (profile.threads > 0)
      first += ", with " + counted(profile.threads, "thread");
    result.opening = {first + ". " + percent(total > 0 ? shared / total : 0) +
                      " of it was in parallel."};
    constexpr double notable = 0.1, fewSamples = 0.2;
    if (profile.queuedSeconds > notable * profile.seconds)
      result.opening.push_back("The machine was busy: the main thread waited for a core for " +
                               percent(profile.queuedSeconds / profile.seconds) + " of that time.");
    const double asleep = profile.seconds - profile.queuedSeconds - total;
    if (!isSampled)
      result.opening.emplace_back(
          "No sample lies in a loop of these files, so only nests are ranked.");
    else if (profile.seconds < fewSamples)
      result.opening.emplace_back("So short a run has few samples, and its shares are rough.");
    else if (asleep > 2 * notable * profile.seconds)
      result.opening.push_back("The main thread slept for " + percent(asleep / profile.seconds) +
                               " of that time, which the shares leave out.");
  }

  void describeRest(const Seconds<std::size_t> &own, const Seconds<std::string> &outside) {
    double inOthers = 0, inNone = 0;
    for (const double seconds : llvm::make_second_range(own))
      inOthers += seconds / total;
    for (const HotLoop &hot : result.loops)
      inOthers -= hot.share;
    for (const double seconds : llvm::make_second_range(outside))
      inNone += seconds / total;
    if (inOthers >= leastShare)
      result.closing.push_back(percent(inOthers) + " is in " +
                               counted(own.size() - result.loops.size(), "more loop") + '.');
    if (!isSampled || !(inNone >= leastShare))
      return;
    const std::string name = hottestFirst(outside).front().first;
    result.closing.push_back(percent(inNone) + " is in no loop that parcc has read" +
                             (name.empty() ? "." : ", most of all in '" + name + "'."));
  }
};

} // namespace

Ranking rank(const Report &report) { return Ranker(report).run(); }

} // namespace parcc::report
