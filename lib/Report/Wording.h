// What all formats of the report say alike.
#pragma once
#include "parcc/Report/Report.h"
#include "llvm/Support/JSON.h"

namespace parcc::report {

constexpr const char *parallelizedCode = "parallelized";

std::string_view nameOf(Verdict verdict);
std::string_view nameOf(DependenceKind kind);
/// As in "1 loop" and "2 loops".
std::string counted(std::size_t count, const std::string &noun);
std::string describe(const NestProfile &nest, const Profile &whole);
/// The reasons, the most frequent first.
std::string whyUnshared(const NestProfile &nest);
std::string percent(double share);
/// With its code.
std::string describe(const Refusal &obstacle);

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
