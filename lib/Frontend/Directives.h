// What the preprocessor decided, and from which macros.
#pragma once

#include "Clang.h"

namespace parcc::frontend {

using MacroName = const clang::IdentifierInfo *;
/// The definitions that macros had at some place; null for a name that had none.
using MacroStates = llvm::MapVector<MacroName, const clang::MacroInfo *>;

/// An `#if` with its `#elif`s, `#else` and `#endif`, in one of the user's files.
struct Conditional {
  /// A condition that was evaluated. `#ifdef X` has the tokens of `defined X`.
  struct Test {
    std::vector<clang::Token> tokens;
    bool held;
    MacroStates macros; ///< with those that their bodies name
  };
  clang::SourceRange range;
  std::vector<Test> tests = {};
  std::vector<MacroName> defined = {};  ///< by a `#define` or an `#undef` in any branch
  std::vector<MacroName> declared = {}; ///< every identifier in a branch that was skipped
  bool skipsInclusion = false;          ///< of a header in quotes
  bool hasPragma = false;
  bool hasUsing = false;
};

struct Expansion {
  MacroName name;
  const clang::MacroInfo *macro;
  clang::SourceLocation location; ///< of the name
};

class Directives {
public:
  /// Fills in the rest while the preprocessor runs. The result must be called after that.
  std::function<void()> watch(clang::Preprocessor &preprocessor);

  MacroStates atStart; ///< those that are defined before the main file's first line
  /// In the order in which they begin. Include guards are left out.
  std::map<unsigned, Conditional> conditionals;
  /// Those in the user's code, by the file and offset of the outermost one.
  std::multimap<std::pair<clang::FileID, unsigned>, Expansion> expansions;
  /// The files that an `#include` at such a place entered.
  std::multimap<std::pair<clang::FileID, unsigned>, clang::FileID> inclusions;
  /// The text that conditions have skipped in the user's files.
  std::vector<clang::SourceRange> skipped;
  /// The macros that some branch defines or undefines, which the preprocessor skipped.
  llvm::DenseSet<MacroName> skippedDefinitions;
  /// For each system header that the user includes, the macros that it and its own headers test,
  /// and that a flag could set.
  std::map<clang::FileID, MacroStates> librarySettings;
};

/// Whether a flag of the user's has defined the macro, or could.
bool isSetting(MacroName name, const clang::MacroInfo *macro,
               const clang::Preprocessor &preprocessor);
/// The system header, included by the user, through which the location was reached.
clang::FileID libraryOf(clang::SourceLocation location, const clang::SourceManager &sources);
/// The tokens from `begin` up to `end` in one file, with no macro expanded. An invalid `end` stands
/// for that of the line.
std::vector<clang::Token> rawTokens(clang::SourceLocation begin, clang::SourceLocation end,
                                    const clang::Preprocessor &preprocessor);

} // namespace parcc::frontend
