#pragma once
#include "Expressions.h"

namespace parcc::emit {

/// The body of `setting.function`, with each variable that `names` lacks declared as late and as
/// deep as the flow of its values allows.
Lines printBody(const Setting &setting, const Names &names);

/// The tag of the struct in which a worker gets its arguments.
std::string argumentStruct(const ir::Function &worker);

} // namespace parcc::emit
