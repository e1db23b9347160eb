// The code around a kept body. In C++ a chunk of iterations is a lambda at the site. In C it is a
// function before the one that holds the loop.
#pragma once
#include "parcc/IR/KeptBody.h"

namespace parcc::emit {

/// What stands at the top of the file.
std::string defineRecords(const ir::KeptBody &kept);
/// For C. `body` is the text of the loop's body.
std::string defineChunk(const ir::KeptBody &kept, const std::string &body);
/// Statements that may run iterations, and then set `parcc_done` and `parcc_count`.
std::string runChunks(const ir::KeptBody &kept, const std::string &body, bool isCxx,
                      bool isInScope = false);

/// For a call of a standard search: the start of a conditional expression, up to its last operand.
std::string chooseSearch(const ir::KeptBody &kept);

/// The flag that a chunk raises at each of the variable's `assignments`.
std::string isSetName(const ir::KeptVariable &variable);

} // namespace parcc::emit
