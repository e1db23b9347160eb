#include "Resources.h"
#include "Coalescing.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t registersPerMultiprocessor = 65536;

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
