#include "parcc/Target/Kernels.h"

namespace parcc {
using namespace ir;
namespace {

/// For addresses and intermediate values.
constexpr std::int64_t baseRegisters = 16, mostRegisters = 255;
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

} // namespace

std::int64_t registersOf(const Block &body) {
  // Parameters are in constant memory.
  return std::min(baseRegisters + heldRegisters(body, flowOf(body).exposed), mostRegisters);
}

} // namespace parcc
