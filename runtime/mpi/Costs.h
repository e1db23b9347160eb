// What the runtime assumes where it measures nothing. All are estimates.
#pragma once

namespace parcc::runtime::mpi {

constexpr double secondsPerCycle = 1 / 3e9;
/// The runtime's own time for an exchange that it has planned before.
constexpr double secondsPerExchange = 3e-6;
/// Beyond the network's time for a byte that moves for the first time: to pack and unpack it, and
/// to map its page.
constexpr double secondsPerFreshByte = 0.6e-9;
/// Less work in a block, in cycles, does not repay the forks for its borders.
constexpr double leastOverlappedWork = 2e5;

} // namespace parcc::runtime::mpi
