#include "Fault.h"
#include "Grid.h"
#include <cstdio>
#include <sysexits.h>

namespace parcc::emulator {

void fault(const std::string &what) {
  std::fflush(stdout);
  std::fprintf(stderr, "parcc emulator: error: %s\n", what.c_str());
  if (Grid::isRunning())
    std::fprintf(stderr, "parcc emulator: note: in block (%u, %u, %u), thread (%u, %u, %u)\n",
                 blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z);
  std::_Exit(EX_SOFTWARE);
}

} // namespace parcc::emulator
