#pragma once
#include "parcc/IR/Stmt.h"

namespace parcc::emit {

/// The names of labels to which an `Exit` is that very statement. The scope of a `break;` holds
/// nothing but a `Loop`, and only shows the analysis of flow that the loop can end.
inline constexpr std::string_view breakStatement = "break;", continueStatement = "continue;";

/// The same statements in shapes that C has. Exits become `break` and `continue` where they can,
/// and only the scopes that need a `goto` remain. A loop's bound is cheap and free of branches,
/// and its counter can hold the value that ends the loop.
ir::Block structureForC(const ir::Block &body);

} // namespace parcc::emit
