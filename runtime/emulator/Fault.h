#pragma once
#include <string>

namespace parcc::emulator {

/// Reports what a GPU would punish, or would silently get wrong, and ends the program with
/// status 70.
[[noreturn]] void fault(const std::string &what);

} // namespace parcc::emulator
