// Runs C and C++ symbolically, and writes down what happens as IR.
//
// Every load and every read of a changing variable goes to a new temporary at once, so a value
// stays right whatever is evaluated after it. Objects live in `Allocate`d memory, except for
// scalars whose address is never taken. Normalization tidies up both.
#pragma once
#include "Builtins.h"
#include "ComplexNumbers.h"
#include "ControlFlow.h"
#include "Emitter.h"
#include "HeapArrays.h"
#include "Inliner.h"
#include "Lvalues.h"
#include "Memory.h"
#include "Objects.h"
#include "Ordering.h"
#include "Scalars.h"
#include "Statements.h"

namespace parcc::frontend {

struct TimeLoop;

/// With a time loop, the range is its body, and the region its quiet steps.
Refusable<Evaluation> evaluate(Unit &unit, const StatementRange &statementRange,
                               const TimeLoop *timeLoop = nullptr);

/// The parts, each of which keeps its own state.
struct Evaluator {
  Unit &unit;
  const StatementRange &statementRange;
  Inputs inputs{unit, statementRange};
  Evaluation evaluation = {};
  CallStack stack{unit, statementRange};
  Emitter emitter{*this};
  ControlFlow flow{*this};
  Ordering ordering{*this};
  Statements executor{*this};
  Lvalues lvalues{*this};
  Memory memory{*this};
  Scalars scalars{*this};
  ComplexNumbers complexes{*this};
  Objects objects{*this};
  Inliner inliner{*this};
  Builtins builtins{*this};
  HeapArrays heap{*this};
};

} // namespace parcc::frontend
