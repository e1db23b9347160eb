#pragma once
#include "Code.h"
#include "parcc/IR/Program.h"

namespace parcc::emit {

/// Of a nest, where the code for CUDA goes into a file of its own.
enum class Part : std::uint8_t { Whole, Host, Device };

/// The nest's record and its functions.
Lines define(const ir::Program &program, const Dialect &dialect, Part part = Part::Whole);
std::string entryName(const ir::Program &program);
/// The function that a site calls last. It always stands in the user's own file.
Lines defineEpilogue(const ir::Program &program);
std::string epilogueName(const ir::Program &program);

} // namespace parcc::emit
