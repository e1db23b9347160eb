#pragma once
#include "parcc/Support/Machine.h"

namespace parcc {

enum class TargetKind : std::uint8_t { Threads, Cuda };
enum class FloatMode : std::uint8_t { Strict, Reproducible, Fast };

/// What the steps after the frontend may know of the user's options.
struct Settings {
  TargetKind target = TargetKind::Threads;
  FloatMode floatMode = FloatMode::Reproducible;
  /// How many isl operations each step may spend on one region.
  unsigned long islBudget = 1'500'000;
  bool wantsSketches = false;
  /// Off in the tests of why a loop is not rewritten.
  bool keepsBodies = true;
  /// 90 for `--cuda-arch=sm_90`; 0 if the user named none.
  unsigned cudaArch = 0;
  Machine machine = typicalMachine;
};

} // namespace parcc
