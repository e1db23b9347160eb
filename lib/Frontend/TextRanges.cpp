#include "TextRanges.h"

using namespace clang;

namespace parcc::frontend {

void TextRanges::add(SourceRange range) {
  if (range.isInvalid())
    return;
  const CharSourceRange expanded = sources.getExpansionRange(range);
  const Offset begin = sources.getDecomposedLoc(expanded.getBegin());
  const Offset end = sources.getDecomposedLoc(expanded.getEnd());
  if (begin.first != end.first)
    add({end.first, 0}, end.second);
  add(begin, begin.first == end.first ? std::max(begin.second, end.second) : UINT_MAX);
  for (Offset anchor = begin; anchor.first.isValid() && anchors.insert(anchor).second;)
    anchor = sources.getDecomposedIncludedLoc(anchor.first);
}

void TextRanges::add(Offset begin, unsigned end) {
  const FileID file = begin.first;
  const auto &inclusions = directives.inclusions;
  for (const auto &entry :
       llvm::make_range(inclusions.lower_bound(begin), inclusions.upper_bound({file, end})))
    add({entry.second, 0}, UINT_MAX);
  for (auto next = ends.upper_bound({file, end}); next != ends.begin();) {
    const auto [start, otherEnd] = *--next;
    if (start.first != file || otherEnd < begin.second)
      break;
    begin = std::min(begin, start), end = std::max(end, otherEnd);
    next = ends.erase(next);
  }
  ends[begin] = end;
}

bool TextRanges::contains(SourceLocation location) const {
  const Offset place = sources.getDecomposedExpansionLoc(location);
  const auto next = ends.upper_bound(place);
  return location.isValid() && next != ends.begin() &&
         std::prev(next)->first.first == place.first && place.second <= std::prev(next)->second;
}

bool TextRanges::overlaps(SourceRange range) const {
  const auto anchor = anchors.lower_bound(sources.getDecomposedLoc(range.getBegin()));
  return contains(range.getBegin()) ||
         (anchor != anchors.end() && *anchor <= sources.getDecomposedLoc(range.getEnd()));
}

void TextRanges::forEachExpansion(llvm::function_ref<void(const Expansion &)> visit) const {
  const auto &expansions = directives.expansions;
  for (const auto &[begin, end] : ends)
    for (const auto &entry : llvm::make_range(expansions.lower_bound(begin),
                                              expansions.upper_bound({begin.first, end})))
      visit(entry.second);
}

} // namespace parcc::frontend
