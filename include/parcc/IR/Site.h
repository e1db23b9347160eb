#pragma once
#include <cstddef>
#include <string>
#include <vector>

namespace parcc::ir {

/// What a region takes from Clang's reading of the file. Another compiler builds the output,
/// perhaps with other flags, and must confirm each of them, or the original loop runs.
struct Premises {
  std::vector<std::string> atStart; ///< conditions for `#if`, before the file's first line
  std::vector<std::string> atEnd;   ///< after its last line; one may rely on those before it
  std::vector<std::string>
      facts; ///< expressions after its last line, as in `sizeof(PromotedScalar) == 8`
  /// The keywords that the file leaves defined as macros, as in `#define int long long`.
  std::vector<std::string> redefinedKeywords;
};

/// Where and how the user's file calls a region's generated code:
/// `{ if (!(conditions && entry(arguments))) { the text from begin to end } }`.
/// The instantiations of a template share one range, and their conditions tell them apart.
struct Site {
  std::string file;
  std::size_t begin = 0, end = 0;      ///< byte offsets of whole statements
  std::vector<std::string> conditions; ///< what the region bakes in, as in `(N) == 2000`
  std::vector<std::string> arguments;  ///< one for each input, on one line, in the user's language
  /// If set, the text is an expression of this type, and the entry leaves its value in a variable.
  std::string resultType = {};
  Premises premises = {};
  /// If a directive of OpenMP stands before the text and cannot be a part of it: the lines of the
  /// text's two ends. Nothing may then come between the two if the directive is switched on.
  unsigned firstLine = 0, lastLine = 0;
  /// The text runs in any case, after the entry.
  bool isPrelude = false;
  static constexpr const char *resultName = "parcc_result";
};

} // namespace parcc::ir
