#include "Resources.h"
#include "Coalescing.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// For addresses and intermediate values.
constexpr std::int64_t baseRegisters = 16, mostRegisters = 255, registersPerMultiprocessor = 65536;
/// Longer arrays stay in memory.
constexpr std::int64_t mostArrayBytes = 256;

std::int64_t wordsIn(std::int64_t bytes) { return (bytes + 3) / 4; }

/// Counts the arrays, and the variables that are held while a loop runs.
std::int64_t heldRegisters(const Block &block, VarSet outer) {
  std::int64_t own = 0, inner = 0;
  for (const Stmt &stmt : block) {
    if (const auto *array = stmt.as<Allocate>()) {
      const std::int64_t bytes = array->bytes.asInteger().value_or(0);
      own += array->blockShared || bytes > mostArrayBytes ? 0 : wordsIn(bytes);
      outer.insert(array->pointer);
    }
    const auto *loop = stmt.as<For>();
    if (loop && loop->isUnrolled)
      outer.insert(loop->counter);
    else if (loop || stmt.is<ir::Loop>())
      for (const VarFlow flow = flowOf(*blocksOf(stmt).front()); const Var &var : flow.exposed)
        own += outer.insert(var) ? wordsIn(sizeOf(var->type)) : 0;
    for (const Block *part : blocksOf(stmt))
      inner = std::max(inner, heldRegisters(*part, outer));
  }
  return own + inner;
}

std::int64_t sharedBytesOf(const Block &body) {
  std::int64_t bytes = 0;
  forEachStmt(body, [&](const Stmt &stmt) {
    if (const auto *array = stmt.as<Allocate>(); array && array->blockShared)
      bytes += array->bytes.asInteger().value_or(0);
  });
  return bytes;
}

} // namespace

const Multiprocessor &multiprocessorOf(const Lowering &lowering) {
  return parcc::multiprocessorOf(lowering.settings.cudaArch);
}

std::int64_t registersOf(const Block &body) {
  // Parameters are in constant memory.
  return std::min(baseRegisters + heldRegisters(body, flowOf(body).exposed), mostRegisters);
}

std::int64_t blockSizeFor(const Lowering &lowering, const Block &body) {
  return bestBlockSize(multiprocessorOf(lowering), registersOf(body));
}

KernelRemark describeKernel(const Lowering &lowering, const Function &kernel,
                            const Launch &launch) {
  KernelRemark remark{.name = kernel.name,
                      .sharedBytes = sharedBytesOf(kernel.body),
                      .registers = registersOf(kernel.body),
                      .arch = multiprocessorOf(lowering).arch};
  for (const Expr &size : launch.grid)
    remark.grid.push_back(size.asInteger());
  std::int64_t threads = 1;
  for (const Expr &size : launch.block)
    threads *= remark.block.emplace_back(size.asInteger().value());
  if (kernel.residentBlocks != 0)
    remark.registers =
        std::min(remark.registers, registersPerMultiprocessor / kernel.residentBlocks / threads);
  const Occupancy occupancy =
      occupancyOf(multiprocessorOf(lowering), {threads, remark.registers, remark.sharedBytes});
  remark.occupancy = occupancy.percent;
  remark.limitedBy = occupancy.limitedBy;
  remark.accesses = judgeAccesses(kernel, remark.block);
  return remark;
}

} // namespace parcc::lowering
