#pragma once
#include "clang/Frontend/CompilerInvocation.h"

namespace parcc::frontend {

/// How to parse `path`, with no warnings and no output. `flags` are those of GCC or Clang; or,
/// after a first `-cc1`, Clang's internal ones. Null if they are wrong, which is said unless
/// `quiet`.
std::shared_ptr<clang::CompilerInvocation>
makeInvocation(const std::string &path, const std::vector<std::string> &flags, bool quiet);

/// The GCC that is to build the file, if the flags name one.
struct Gcc {
  llvm::VersionTuple version;
  std::string headers;
};
Gcc gccIn(const std::vector<std::string> &flags);

/// The first flag that may give the code a meaning that Clang's tree does not show; or empty.
std::string findUnknownFlag(const std::vector<std::string> &flags);
/// Whether GCC's `-fNAME` is known to change only optimization, diagnostics or linking.
bool isHarmlessOption(llvm::StringRef name);

} // namespace parcc::frontend
