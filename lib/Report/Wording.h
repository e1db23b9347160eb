// What all formats of the report say alike.
#pragma once
#include "parcc/Report/Report.h"
#include "llvm/Support/JSON.h"

namespace parcc::report {

constexpr const char *parallelizedCode = "parallelized";

std::string_view nameOf(Verdict verdict);
std::string_view nameOf(DependenceKind kind);
/// Why the loop is not parallel or, if it is, why no nest runs it. Null if nothing is in its way.
const Refusal *obstacleOf(const LoopRemark &loop);
/// A sentence for each, without repeats.
std::vector<std::string> describe(const Transforms &transforms);
/// What would remove the obstacle. Null if nothing is known to.
const char *adviceOn(const Refusal &refusal);

/// As in "1 loop" and "2 loops".
std::string counted(std::size_t count, const std::string &noun);
std::string describe(const NestProfile &nest, const Profile &whole);
/// Sentences about the whole run.
std::vector<std::string> describe(const Profile &profile);

/// File names and source text may be in any encoding; JSON may not.
llvm::json::Value text(std::string_view bytes);

/// The lines of the sources that a report holds, without their ends.
class Quoter {
public:
  explicit Quoter(const Report &report);
  std::optional<llvm::StringRef> lineAt(const Place &place) const;

private:
  std::map<std::string, llvm::SmallVector<llvm::StringRef, 0>> lines;
};

} // namespace parcc::report
