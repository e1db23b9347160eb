// Better names for the variables of generated code than those that they were made with.
#pragma once
#include "parcc/IR/Program.h"
#include <unordered_map>

namespace parcc::emit {

struct Hint {
  std::string name;
  std::string ifTaken = {}; ///< tried before a number is added to the name
};
using Hints = std::unordered_map<ir::Var, Hint>;

/// A temporary is named after its value, as `a_difference`. The address of a variable of the user's
/// is `u_address`, so that `u` is free for its value.
Hints hintsFor(const ir::Program &program);

} // namespace parcc::emit
