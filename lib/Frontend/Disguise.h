// Makes Clang read a file as GCC would, where GCC is to build it.
#pragma once

#include "Clang.h"
#include "clang/Lex/PreprocessorOptions.h"

namespace parcc::frontend {

/// The user's files then see the macros that name this version of GCC, and none that names Clang.
/// System headers go on seeing Clang, which cannot read what they have for GCC.
void poseAsGcc(clang::Preprocessor &preprocessor, llvm::VersionTuple version);
/// Adds what GCC's users can include and Clang's cannot. Nothing if `gccHeaders` is empty.
void addMissingHeaders(clang::PreprocessorOptions &options, llvm::StringRef clangHeaders,
                       llvm::StringRef gccHeaders);

} // namespace parcc::frontend
