#pragma once
#include "parcc/IR/Stmt.h"
#include <unordered_map>

namespace parcc::ir {

/// Whether the block holds an `Exit` from a scope around it.
bool mayLeave(const Block &block);

/// Carries the state of a forward analysis from each `Exit` to the end of its `Scope`.
template <class Facts> class Exits {
public:
  using State = std::optional<Facts>; ///< nothing where no path arrives
  using Merge = void (*)(Facts &into, const Facts &other);

  explicit Exits(Merge merge) : merge(merge) {}

  /// Where two paths meet.
  void join(State &into, const State &other) const {
    if (!into)
      into = other;
    else if (other)
      merge(*into, *other);
  }

  /// Notes that `exit` may be taken in this state.
  void take(const Exit &exit, const State &state) { join(pending[exit.label], state); }

  /// Steps over a `Scope`, whose body `run` analyses, or an `Exit`. False for other statements.
  template <class Run> bool step(const Stmt &stmt, State &state, Run run) {
    if (const auto *scope = stmt.as<Scope>()) {
      pending[scope->label].reset();
      run(scope->body);
      join(state, pending[scope->label]);
    } else if (const auto *exit = stmt.as<Exit>()) {
      take(*exit, state);
      state.reset();
    }
    return stmt.is<Scope>() || stmt.is<Exit>();
  }

private:
  Merge merge;
  std::unordered_map<Label, State> pending;
};

} // namespace parcc::ir
