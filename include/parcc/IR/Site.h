#pragma once
#include <cstddef>
#include <string>
#include <vector>

namespace parcc::ir {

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
  static constexpr const char *resultName = "parcc_result";
};

} // namespace parcc::ir
