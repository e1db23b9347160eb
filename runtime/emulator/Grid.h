#pragma once
#include "Counters.h"
#include "parcc/cuda.h"
#include <boost/context/fiber.hpp>
#include <memory>
#include <random>

namespace parcc::emulator {

/// Runs the threads of a kernel on the calling thread, one at a time and in a random order.
///
/// A fiber runs one thread after another until one has to wait, and only then does a second fiber
/// start, so a kernel without barriers and shuffles pays for no switch.
class Grid {
public:
  /// `counters` may be null.
  Grid(GlobalMemory &global, unsigned long seed, Counters *counters)
      : global(global), counters(counters), random(seed) {}

  void run(const Kernel &launched, parcc_shape grid, parcc_shape block);

  /// Passes from a kernel into the emulator, and back. Null if the caller is not a kernel. The
  /// linker may give the emulator instrumented copies of templates, whose accesses must not count.
  static Grid *leaveKernel() {
    Grid *grid = inKernel;
    inKernel = nullptr;
    return grid;
  }
  void enterKernel() { inKernel = this; }
  /// Whether this thread of the host is running a grid.
  static bool isRunning() { return running; }

  static bool isCounting() { return counting; }

  // What the running thread does.
  void check(const Access &access, bool isAligned, Site site);
  void enterBasicBlock(Site site) { counters->note(current, site); }
  void synchronize(int line);
  unsigned shuffleDown(unsigned word, int lanes, unsigned width);

private:
  struct Fiber {
    boost::context::fiber context; ///< of the fiber while it waits, else of the scheduler
    Address stackBegin = 0;
    std::size_t stackBytes = 0;
  };
  struct Thread {
    Index index = {};
    Fiber *fiber = nullptr;
    unsigned word = 0; ///< what it gives to a shuffle, and then what it gets
    int lanes = 0;
  };

  static inline constinit thread_local Grid *inKernel = nullptr;
  static inline constinit thread_local bool running = false, counting = false;

  GlobalMemory &global;
  Counters *counters;
  std::mt19937_64 random;
  std::map<Address, SharedMemory> sharedSections;
  std::vector<std::unique_ptr<Fiber>> fibers;
  std::vector<Fiber *> idleFibers;

  const Kernel *kernel = nullptr;
  SharedMemory *shared = nullptr;
  std::vector<Thread> threads;
  std::vector<unsigned> order; ///< in which the threads of the block start
  std::size_t started = 0, finished = 0;
  unsigned current = 0;
  std::vector<unsigned> ready, atBarrier;
  int barrierLine = 0;
  std::vector<unsigned> lanesAtShuffle; ///< for each group, by its first thread

  void runBlock();
  void runThreads(Fiber &fiber);
  Fiber &idleFiber();
  void enter(unsigned thread);
  void suspend();
};

} // namespace parcc::emulator
