// The parts of a file on which the meaning of a region depends.
#pragma once

#include "Inputs.h"

namespace parcc::frontend {

/// The declarations that a region uses, those that these use, and so on.
struct Reliance {
  Reliance(const Unit &unit, const StatementRange &statementRange, const Evaluation &evaluation);

  llvm::SetVector<const clang::NamedDecl *> declarations;
  /// Of the range of statements and of the user's declarations, but without the members that are
  /// not used.
  TextRanges text;
  /// The functions whose statements the region holds, a library's too, and the range of statements.
  TextRanges code;
  bool assertsWithEffects = false; ///< it would differ under `NDEBUG` although no assertion fails
  bool hasUtf8Literal = false;     ///< whose type depends on the standard
  bool hasNonAsciiLiteral = false; ///< whose bytes depend on the character set
  std::optional<Refusal> dispute;  ///< the first construct in it on which compilers differ
};

} // namespace parcc::frontend
