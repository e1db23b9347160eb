#pragma once
#include "Part.h"

namespace parcc::frontend {

/// Collects the statements that the evaluation writes.
class Emitter : Part {
public:
  explicit Emitter(Evaluator &whole) : Part(whole) {}

  void emit(ir::Stmt stmt);
  bool isReachable() const;
  ir::Expr snapshot(const ir::Expr &value, const std::string &name = "");
  ir::Block collect(Action action);
  ir::Block collectLoopBody(Action action);
  void scope(const ir::Label &label, Action action);
  /// For a statement that `collect` has given, and that is counted already.
  void replay(ir::Stmt stmt);
  /// Puts it at the start of the innermost loop's body.
  void reserve(const ir::Allocate &allocation) { allocations->push_back(allocation); }
  ir::Block collectWithStorageIn(ir::Block &storage, Action action);
  std::size_t position() const { return out->size(); }
  ir::Block codeBetween(std::size_t begin, std::size_t end) const {
    return llvm::ArrayRef(*out).slice(begin, end - begin);
  }

private:
  ir::Block *out = nullptr, *allocations = nullptr;
  std::size_t emitted = 0;
};

} // namespace parcc::frontend
