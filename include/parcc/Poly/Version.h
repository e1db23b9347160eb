#pragma once
#include <string>

namespace parcc::poly {

/// Ends in `GMP`, unless the program is bound to the copy of isl inside libLLVM by mistake.
std::string islVersion();

} // namespace parcc::poly
