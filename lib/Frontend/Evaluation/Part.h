#pragma once
#include "CallStack.h"

namespace parcc::frontend {

struct Evaluator;
class Builtins;
class ComplexNumbers;
class ControlFlow;
class Emitter;
class HeapArrays;
class Inliner;
class Lvalues;
class Memory;
class Objects;
class Ordering;
class Scalars;
class Statements;

using Action = llvm::function_ref<void()>;

/// What every part of the evaluator can reach. The parts call one another as the grammar recurs.
class Part {
protected:
  explicit Part(Evaluator &whole);

  Frame &frame() const { return stack.frames.back(); }
  [[noreturn]] void refuse(Reason reason, const clang::Stmt *at, const std::string &message) const {
    stack.refuse(reason, at, message);
  }
  [[noreturn]] void unsupported(const clang::Stmt *at) const { stack.unsupported(at); }
  Place placeOf(const clang::Stmt *stmt) const { return stack.placeOf(stmt); }
  ir::Type typeOf(clang::QualType type) const { return stack.typeOf(type); }
  void emit(ir::Stmt stmt) const;

  Unit &unit;
  const StatementRange &statementRange;
  Inputs &inputs;
  Evaluation &evaluation;
  CallStack &stack;
  Emitter &emitter;
  ControlFlow &flow;
  Ordering &ordering;
  Statements &executor;
  Lvalues &lvalues;
  Memory &memory;
  Scalars &scalars;
  ComplexNumbers &complexes;
  Objects &objects;
  Inliner &inliner;
  Builtins &builtins;
  HeapArrays &heap;
};

} // namespace parcc::frontend
