#include "Wording.h"
#include "llvm/Support/FormatVariadic.h"
#include <algorithm>

namespace parcc::report {

std::string counted(std::size_t count, const std::string &noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

llvm::json::Value text(std::string_view bytes) {
  return llvm::json::isUTF8(bytes) ? std::string(bytes) : llvm::json::fixUTF8(bytes);
}

Quoter::Quoter(const Report &report) {
  for (const auto &[path, source] : report.sources)
    llvm::StringRef(source).split(lines[path], '\n');
}

std::optional<llvm::StringRef> Quoter::lineAt(const Place &place) const {
  const auto file = lines.find(place.file);
  if (!place || file == lines.end() || place.line > file->second.size())
    return std::nullopt;
  return file->second[place.line - 1].rtrim('\r');
}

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

std::string percent(double share) { return llvm::formatv("{0:P0}", share); }

std::string describe(const Refusal &obstacle) {
  return obstacle.message + " [" + std::string(codeOf(obstacle.reason)) + ']';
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
