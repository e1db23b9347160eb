#pragma once
#include "Clang.h"

namespace parcc::frontend {

enum class PragmaKind : std::uint8_t {
  Off,
  Require,
  Independent,
  Misspelled, ///< any other `#pragma parcc`
  Threaded,   ///< OpenMP or OpenACC
  Dormant,    ///< the same where it is switched off, so that the compiler ignores it
  LoopHint,   ///< must stay right before its loop, as `GCC ivdep` must
  Unknown,    ///< may change what the code after it means
};

struct Pragma {
  PragmaKind kind;
  clang::SourceLocation location;
  clang::SourceLocation subject; ///< the token after it
  std::string words;             ///< the first two
};

/// The pragmas of a translation unit that concern its loops.
class Pragmas {
public:
  /// Records them while the preprocessor runs.
  void watch(clang::Preprocessor &preprocessor);
  /// Takes each token that the parser gets.
  void read(const clang::Token &token);
  llvm::ArrayRef<Pragma> all() const { return list; }
  /// The first pragma of this kind that stands before the token, or null.
  const Pragma *before(clang::SourceLocation token, PragmaKind kind) const;
  /// For the first token of a loop, the one that the parser got before it.
  clang::SourceLocation tokenBefore(clang::SourceLocation loop) const {
    return beforeLoops.lookup(loop);
  }

private:
  clang::SourceLocation latest;
  llvm::DenseMap<clang::SourceLocation, clang::SourceLocation> beforeLoops;
  std::vector<Pragma> list;
  std::size_t placed = 0; ///< how many have their subject
  std::multimap<clang::SourceLocation, std::size_t> bySubject;
};

} // namespace parcc::frontend
