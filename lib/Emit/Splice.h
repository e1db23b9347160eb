// Changes to the user's own text.
#pragma once
#include "Functions.h"
#include "parcc/Emit/Emit.h"
#include "llvm/ADT/StringRef.h"

namespace parcc::emit {

constexpr llvm::StringRef byteOrderMark = "\xEF\xBB\xBF";

/// The main file with each site guarded by the calls of its entries. A header with sites takes the
/// place of its `#include`. Every line keeps its number.
std::string spliceCalls(const File &file);

/// The same for one file alone, for Clang: the calls raise no warning, and columns are kept too.
std::string spliceCallsQuietly(const File &file, const std::string &path);

/// A long call would bury the loop that it guards, so it becomes a macro. Empty for any other.
std::string defineCall(const File &file, const Nest &nest);

std::set<std::string> headersWithSites(const File &file);

/// Gives `text` the line ends that `model` has.
std::string withLineEndsOf(llvm::StringRef model, const std::string &text);

} // namespace parcc::emit
