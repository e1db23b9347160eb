// Threads run one at a time. From the instructions that each has passed, this tells which of those
// the lanes of a warp would have run together.
#pragma once
#include <vector>

namespace parcc::emulator {

using Site = const void *;

/// Numbers the passes, which are the runs of an instruction by the warp, from 0, and gives that of
/// each site of each path. Lanes share a pass if they are in the same trip of every loop around it.
std::vector<std::vector<std::size_t>> passesOf(const std::vector<std::vector<Site>> &paths);

} // namespace parcc::emulator
