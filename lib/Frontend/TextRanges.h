#pragma once

#include "Directives.h"

namespace parcc::frontend {

/// Pieces of source files, with the files that they include.
class TextRanges {
public:
  TextRanges(const clang::SourceManager &sources, const Directives &directives)
      : sources(sources), directives(directives) {}

  void add(clang::SourceRange range);
  bool contains(clang::SourceLocation location) const;
  /// Whether one of them shares text with `range`, or lies in a file that it includes.
  bool overlaps(clang::SourceRange range) const;
  void forEachExpansion(llvm::function_ref<void(const Expansion &)> visit) const;

private:
  using Offset = std::pair<clang::FileID, unsigned>;
  const clang::SourceManager &sources;
  const Directives &directives;
  std::map<Offset, unsigned> ends; ///< by their starts; no two overlap
  std::set<Offset> anchors;        ///< their starts, and each `#include` that leads to one

  void add(Offset begin, unsigned end);
};

} // namespace parcc::frontend
