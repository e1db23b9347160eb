#pragma once
#include "Part.h"

namespace parcc::frontend {

/// Branches and loops, and the objects that are destroyed when control leaves them.
class ControlFlow : Part {
public:
  explicit ControlFlow(Evaluator &whole) : Part(whole) {}

  void branch(const ir::Expr &condition, Action then, Action otherwise);
  ir::Expr choose(const ir::Expr &condition, llvm::function_ref<ir::Expr()> ifTrue,
                  llvm::function_ref<ir::Expr()> ifFalse);
  void repeat(const ir::Expr &count, llvm::function_ref<void(const ir::Expr &)> body);
  void destroyDownTo(std::size_t count);
  void withLifetimes(Action action);
  void keepAlive(const Location &object);
  /// As `withLifetimes`, but the objects given to `extendLifetime` live on.
  void withExtendedLifetimes(Action action);
  void extendLifetime(const Location &object) { extendedTemporaries.push_back(object); }
  std::size_t liveCount() const { return liveObjects.size(); }
  Location liveObject(std::size_t index) const { return liveObjects[index]; }

private:
  std::vector<Location> liveObjects; ///< those with destructors, oldest first
  std::vector<Location> extendedTemporaries;
};

} // namespace parcc::frontend
