#include "Wording.h"
#include "parcc/Report/Report.h"
#include <algorithm>

namespace parcc::report {
namespace {

std::string counted(std::size_t count, const std::string &noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

} // namespace

std::string_view nameOf(Verdict verdict) {
  if (verdict == Verdict::Parallel)
    return "parallel";
  return verdict == Verdict::Carried ? "carried" : "unsupported";
}

std::string_view nameOf(DependenceKind kind) {
  if (kind == DependenceKind::True)
    return "true";
  return kind == DependenceKind::Anti ? "anti" : "output";
}

const Refusal *obstacleOf(const LoopRemark &loop) {
  if (loop.judged.obstacle)
    return &*loop.judged.obstacle;
  return loop.leftSerial && !loop.nest ? &*loop.leftSerial : nullptr;
}

std::string summarize(const Remarks &remarks) {
  const auto covered = std::ranges::count_if(
      remarks.loops, [](const LoopRemark &loop) { return loop.nest.has_value(); });
  const auto regrouped = std::ranges::count_if(
      remarks.nests, [](const NestRemark &nest) { return !nest.regrouped.empty(); });
  std::string text = "parallelized " + counted(remarks.nests.size(), "nest") + ", covering " +
                     std::to_string(covered) + " of " + counted(remarks.loops.size(), "loop");
  if (regrouped > 0)
    text += ", and regrouped floating-point arithmetic in " + counted(regrouped, "nest");
  return text;
}

} // namespace parcc::report
