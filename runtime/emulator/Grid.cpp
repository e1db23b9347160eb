#include "Grid.h"
#include "Fault.h"
#include <algorithm>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <numeric>

namespace parcc::emulator {

Index threadIdx, blockIdx, blockDim, gridDim;

namespace {

namespace context = boost::context;

/// CUDA allows a thread half as much.
constexpr std::size_t stackBytes = 1 << 20;

std::uint64_t volumeOf(parcc_shape shape) { return std::uint64_t{shape.x_} * shape.y_ * shape.z_; }

Index indexIn(Index size, std::uint64_t number) {
  return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
          static_cast<unsigned>(number / size.x / size.y)};
}

std::string toString(parcc_shape shape) {
  return std::to_string(shape.x_) + " x " + std::to_string(shape.y_) + " x " +
         std::to_string(shape.z_);
}

void checkLimits(parcc_shape grid, parcc_shape block) {
  if (grid.x_ > 0x7fffffff || grid.y_ > 65535 || grid.z_ > 65535)
    fault("a grid of " + toString(grid) + " blocks is past CUDA's limits");
  if (block.x_ > 1024 || block.y_ > 1024 || block.z_ > 64 || volumeOf(block) > 1024 ||
      volumeOf(block) == 0)
    fault("a block of " + toString(block) + " threads is past CUDA's limits");
}

bool isBuiltIn(const Access &access) {
  return std::ranges::any_of(
      std::array{&threadIdx, &blockIdx, &blockDim, &gridDim}, [&](const Index *builtIn) {
        return access.isWithin(reinterpret_cast<Address>(builtIn), sizeof(Index));
      });
}

void switchFrom(context::fiber &other) { other = std::move(other).resume(); }

} // namespace

void Grid::run(const Kernel &launched, parcc_shape grid, parcc_shape block) {
  checkLimits(grid, block);
  kernel = &launched;
  gridDim = {grid.x_, grid.y_, grid.z_};
  blockDim = {block.x_, block.y_, block.z_};
  const auto sharedBegin = reinterpret_cast<Address>(kernel->shared_begin_);
  shared =
      &sharedSections
           .try_emplace(sharedBegin, sharedBegin, reinterpret_cast<Address>(kernel->shared_end_))
           .first->second;
  threads.resize(volumeOf(block));
  order.resize(threads.size());
  std::iota(order.begin(), order.end(), 0);
  for (const unsigned thread : order)
    threads[thread].index = indexIn(blockDim, thread);

  // A stride that is coprime to the count visits every block, and needs no table.
  const std::uint64_t blocks = volumeOf(grid);
  std::uint64_t stride = random() % blocks, number = random() % blocks;
  while (std::gcd(stride, blocks) != 1)
    ++stride;
  if (counters)
    counters->beginKernel(kernel->entry_, blocks, threads.size());
  running = true;
  counting = counters != nullptr;
  for (std::uint64_t done = 0; done < blocks; ++done, number = (number + stride) % blocks) {
    blockIdx = indexIn(gridDim, number);
    runBlock();
    if (counters)
      counters->meet();
  }
  running = false;
  if (counters)
    counters->endKernel();
}

void Grid::runBlock() {
  shared->beginBlock();
  std::ranges::shuffle(order, random);
  started = finished = 0;
  lanesAtShuffle.assign(threads.size(), 0);
  while (started < threads.size())
    switchFrom(idleFiber().context);
  while (!ready.empty()) {
    std::swap(ready[random() % ready.size()], ready.back());
    enter(ready.back());
    ready.pop_back();
    switchFrom(threads[current].fiber->context);
  }
  if (finished == threads.size())
    return;
  if (std::ranges::any_of(lanesAtShuffle, [](unsigned lanes) { return lanes != 0; }))
    fault("divergent shuffle: some lanes of a warp never reach it");
  fault("divergent barrier: only " + std::to_string(atBarrier.size()) + " of " +
        std::to_string(threads.size()) + " threads reach line " + std::to_string(barrierLine));
}

Grid::Fiber &Grid::idleFiber() {
  if (!idleFibers.empty()) {
    Fiber &fiber = *idleFibers.back();
    idleFibers.pop_back();
    return fiber;
  }
  Fiber &fiber = *fibers.emplace_back(std::make_unique<Fiber>());
  context::protected_fixedsize_stack allocator(stackBytes);
  const context::stack_context stack = allocator.allocate();
  fiber.stackBegin = reinterpret_cast<Address>(stack.sp) - stack.size;
  fiber.stackBytes = stack.size;
  fiber.context =
      context::fiber(std::allocator_arg, context::preallocated(stack.sp, stack.size, stack),
                     allocator, [this, &fiber](context::fiber &&scheduler) -> context::fiber {
                       for (fiber.context = std::move(scheduler);;)
                         runThreads(fiber);
                     });
  return fiber;
}

void Grid::runThreads(Fiber &fiber) {
  while (started < threads.size()) {
    enter(order[started++]);
    threads[current].fiber = &fiber;
    enterKernel();
    kernel->call_(kernel->closure_);
    leaveKernel();
    ++finished;
  }
  idleFibers.push_back(&fiber);
  switchFrom(fiber.context);
}

void Grid::enter(unsigned thread) {
  current = thread;
  threadIdx = threads[thread].index;
}

void Grid::suspend() { switchFrom(threads[current].fiber->context); }

void Grid::synchronize(int line) {
  if (!atBarrier.empty() && line != barrierLine)
    fault("divergent barrier: threads wait at lines " + std::to_string(barrierLine) + " and " +
          std::to_string(line));
  barrierLine = line;
  atBarrier.push_back(current);
  if (atBarrier.size() == threads.size()) {
    shared->passBarrier();
    if (counters)
      counters->meet();
    std::swap(ready, atBarrier);
  }
  suspend();
}

unsigned Grid::shuffleDown(unsigned word, int lanes, unsigned width) {
  threads[current].word = word;
  threads[current].lanes = lanes;
  const unsigned first = current / width * width;
  if (first + width > threads.size())
    fault("a shuffle in a warp of fewer than " + std::to_string(width) + " threads");
  if (++lanesAtShuffle[first] == width) {
    lanesAtShuffle[first] = 0;
    if (counters && width == warpLanes)
      counters->meet(first / warpLanes);
    // Going upwards, each lane reads a word that is not yet replaced.
    for (unsigned lane = 0; lane < width; ++lane) {
      const int above = threads[first + lane].lanes;
      const unsigned source = above < 0 ? 0 : lane + static_cast<unsigned>(above) % warpLanes;
      if (source < width)
        threads[first + lane].word = threads[first + source].word;
      ready.push_back(first + lane);
    }
  }
  suspend();
  return threads[current].word;
}

void Grid::check(const Access &access, bool isAligned, Site site) {
  const Fiber &fiber = *threads[current].fiber;
  if (access.isWithin(fiber.stackBegin, fiber.stackBytes))
    return;
  if (access.kind == AccessKind::Read &&
      (isBuiltIn(access) ||
       access.isWithin(reinterpret_cast<Address>(kernel->closure_), kernel->closure_bytes_)))
    return;
  const bool isShared = shared->holds(access.address);
  if (isShared)
    shared->check(access, current);
  else
    global.check(access);
  if (isAligned && access.address % access.bytes != 0)
    fault("misaligned " + access.str());
  if (counters)
    counters->note(current, site, access, isShared);
}

} // namespace parcc::emulator
