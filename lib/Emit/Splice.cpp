#include "Splice.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

namespace parcc::emit {
namespace {

/// As in `!(N == 2000 && parcc_heat_12(a, n))`.
std::string declines(const Nest &nest, const Linkage &linkage) {
  const std::string call = callOf(linkage.entryName(nest.program), nest.site.arguments).text;
  if (nest.site.conditions.empty())
    return '!' + call;
  std::string all;
  for (const std::string &condition : nest.site.conditions) {
    const bool bindsLoosely = condition.find_first_of("|?") != std::string::npos;
    all += (bindsLoosely ? '(' + condition + ')' : condition) + " && ";
  }
  return "!(" + all + call + ')';
}

} // namespace

std::string spliceCalls(const File &file, const Linkage &linkage) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::string>> testsOfRange;
  for (const Nest &nest : file.nests) {
    invariant(nest.site.begin < nest.site.end && nest.site.end <= file.text.size(),
              "a site is outside its file");
    testsOfRange[{nest.site.begin, nest.site.end}].push_back(declines(nest, linkage));
  }

  struct Insertion {
    std::string closers, openers;
  };
  std::map<std::size_t, Insertion> insertions;
  for (const auto &[range, tests] : testsOfRange) {
    // Of the ranges that begin together the longest comes last, and must open first.
    insertions[range.first].openers.insert(0, "{ if (" + llvm::join(tests, " && ") + ") { ");
    insertions[range.second].closers += " } }";
  }

  std::string text;
  std::size_t copied = 0;
  for (const auto &[offset, insertion] : insertions) {
    text += file.text.substr(copied, offset - copied) + insertion.closers + insertion.openers;
    copied = offset;
  }
  return text + file.text.substr(copied);
}

} // namespace parcc::emit
