#pragma once
#include "clang/Frontend/CompilerInvocation.h"

namespace parcc::frontend {

/// How to parse `path`, with no warnings and no output. `flags` are those of GCC or Clang; or,
/// after a first `-cc1`, Clang's internal ones. Null if they are wrong, which is said unless
/// `quiet`.
std::shared_ptr<clang::CompilerInvocation>
makeInvocation(const std::string &path, const std::vector<std::string> &flags, bool quiet);

} // namespace parcc::frontend
