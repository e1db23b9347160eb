#pragma once
#include <string>
#include <vector>

namespace parcc {

/// Does what the command line asks, and returns the exit status. `arguments[0]` is the program.
int runDriver(const std::vector<std::string> &arguments);

} // namespace parcc
