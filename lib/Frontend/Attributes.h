#pragma once

#include "Clang.h"

namespace parcc::frontend {

struct Attribute {
  std::string name;
  clang::SourceLocation location;
  clang::SourceLocation previous, next; ///< the nearest tokens that are part of no attribute
};

/// Finds attributes among the tokens, because Clang's tree lacks those that it does not know.
class Attributes {
public:
  /// Takes each token that the parser gets.
  void read(const clang::Token &token, const clang::Preprocessor &preprocessor);
  /// Those that may change what code means, in a way that the frontend does not follow.
  llvm::ArrayRef<Attribute> unknown() const { return list; }

private:
  std::vector<Attribute> list;
  std::size_t placed = 0; ///< how many have their next token
  clang::SourceLocation previous;
  clang::SourceLocation bracket; ///< a `[` that may turn out to begin an attribute
  bool isInside = false;
  bool inOptimize = false;
  int depth = 0; ///< of parentheses and brackets in the attribute

  void readInside(const clang::Token &token, const clang::Preprocessor &preprocessor);
  void readOutside(clang::SourceLocation location);
};

/// Whether a list such as `O3,unroll-loops`, for GCC's `optimize`, leaves the code's meaning alone.
bool onlyOptimizes(llvm::StringRef options);

} // namespace parcc::frontend
