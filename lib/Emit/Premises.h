// The tests by which the compiler that builds the output confirms a nest's premises.
#pragma once

#include "parcc/Emit/Emit.h"

namespace parcc::emit {

/// Of the function that tests them.
std::string testName(const std::string &nest);
/// Text for the start of the file, before the nest's functions.
std::string declarePremises(const std::string &nest, const ir::Premises &premises);
/// Text for the end of the file.
std::string definePremises(const std::string &nest, const ir::Premises &premises);
/// The nest's program, with an entry that declines unless the premises hold.
ir::Program withPremisesTested(const Nest &nest);

} // namespace parcc::emit
