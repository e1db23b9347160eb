// Makes Clang read a file as GCC would, where GCC is to build it.
#pragma once

#include "Clang.h"
#include "clang/Lex/PreprocessorOptions.h"

namespace parcc::frontend {

/// The user's files then see the macros that name this version of GCC, and none that names Clang.
/// System headers go on seeing Clang, which cannot read what they have for GCC.
void poseAsGcc(clang::Preprocessor &preprocessor, llvm::VersionTuple version);
/// GCC accepts `double (*p)[n] = (double (*)[n])q;` in C++, whereas to Clang the two types differ.
/// Returns the main file's text with `auto p` for each such declarator, and all else in its place.
std::string withDeducedPointers(const clang::ASTContext &failedParse, std::string text);
/// Adds what GCC's users can include and Clang's cannot. Nothing if `gccHeaders` is empty.
void addMissingHeaders(clang::PreprocessorOptions &options, llvm::StringRef clangHeaders,
                       llvm::StringRef gccHeaders);

} // namespace parcc::frontend
