// The generated code of one nest, with every barrier, buffer and launch explicit.
#pragma once
#include "parcc/IR/Stmt.h"

namespace parcc::ir {

enum class FunctionKind : std::uint8_t {
  Entry,    ///< what the site calls, small enough to inline; returns 0 to ask for the original loop
  Host,     ///< returns an `int`, and is never inlined
  Worker,   ///< run by each thread of a `Fork`. The first parameter is the team; a struct has the
            ///< rest
  Callback, ///< like `Worker`, but its first parameter is a pointer to anything
  Task,     ///< returns nothing, and is never inlined, so that `restrict` keeps its meaning
  Kernel,   ///< `__global__`
  Launcher, ///< like `Host`, but it calls CUDA, and so stands in one file with the kernels
};

constexpr bool isCalledByRuntime(FunctionKind kind) {
  return kind == FunctionKind::Worker || kind == FunctionKind::Callback;
}

struct Parameter {
  Var var;
  bool isRestrict = false;
};

struct Function {
  FunctionKind kind;
  std::string name;
  std::string comment;
  std::vector<Parameter> parameters;
  Block body;
  /// Of a kernel, if not 0: so many blocks of so many threads must fit a multiprocessor's
  /// registers.
  std::int64_t residentBlocks = 0, blockThreads = 0;
};

/// A variable of the user's function that the nest sets: bytes at an offset from an input.
struct Result {
  unsigned input;
  std::int64_t offset, bytes;
};

struct Program {
  std::string id;
  /// The name of its `static parcc_nest`, which `Fork` passes and `Symbol`s mention.
  std::string nestVariable;
  /// Callees first. The last is the entry, whose parameters are the region's inputs, in order.
  std::vector<Function> functions;
  /// What the site hands to PARCC_VERIFY after the original loop.
  std::vector<Result> results = {};
  /// The name of its `parcc_tuner`; empty if the clock chooses nothing.
  std::string tunerVariable = {};
};

} // namespace parcc::ir

namespace parcc {

struct Nest {
  ir::Program program;
  NestRemark remark;
};

} // namespace parcc
