// Immutable, structured statements. Variables are not declared: each is assigned before it is read.
#pragma once
#include "parcc/IR/Expr.h"
#include "parcc/Support/Remarks.h"
#include <variant>

namespace parcc::ir {

struct StmtNode;

class Stmt {
public:
  template <class T>
    requires(!std::is_same_v<T, Stmt> && std::is_aggregate_v<T>)
  Stmt(T content);
  /// Null if the statement is of another kind.
  template <class T> const T *as() const;
  template <class T> bool is() const { return as<T>() != nullptr; }
  template <class Visitor> decltype(auto) visit(Visitor visitor) const;

private:
  std::shared_ptr<const StmtNode> node;
};
using Block = std::vector<Stmt>;

/// Where a loop came from. A loop of a system header, or a generated one, has no id.
struct LoopSource {
  std::optional<LoopId> id = {};
  Place place = {};
  bool vouchedFor = false;   ///< `#pragma parcc independent`
  bool hasOwnCounter = true; ///< if not, the user knows no name for it
  // How its iterations map to those that the user wrote, for reports.
  std::int64_t counterOffset = 0; ///< the body sees the user's counter as this much larger
  bool countsFromZero = false;    ///< wherever the user's counter starts
  std::int64_t period = 1;        ///< each iteration holds that many of the user's
};

/// Identifies a `Scope`; only the pointer matters.
using Label = std::shared_ptr<const std::string>;

struct Assign {
  Var var;
  Expr value;
  Place place = {};
};

struct Store {
  Expr address;
  Expr value;
  AccessRef access = {};
};

struct If {
  Expr condition;
  Block then;
  Block otherwise = {};
};

/// `counter` takes `begin`, `begin + step`, … while it is below `end` (above, if `step` is
/// negative). Nothing wraps, and the counter exists only in the body, which assigns neither it nor
/// a variable of `end`. Loads in `end` are presumed unchanged by the body: Analysis proves that or
/// refuses.
struct For {
  Var counter;
  Expr begin; ///< of the counter's type
  Expr end;   ///< of the counter's type, or `I64` if that is wider
  std::int64_t step;
  Block body;
  LoopSource source = {};
  bool independent = false; ///< generated code only: no iteration depends on another through memory
  bool isUnrolled = false;  ///< generated code only: it has few trips, known to the compiler
};

/// Repeats its body until an `Exit` leaves a scope around it.
struct Loop {
  Block body;
  LoopSource source = {};
};

struct Scope {
  Label label;
  Block body;
};

/// Goes on after the enclosing scope with this label.
struct Exit {
  Label label;
};

/// Points `pointer` at fresh, uninitialized storage, which lasts to the end of the enclosing block.
/// In generated code `bytes` is a constant.
struct Allocate {
  Var pointer;
  Expr bytes;
  Place place = {};
  bool blockShared = false; ///< generated code only: CUDA's `__shared__`
};

/// The region means what the source means only if this holds whenever it is reached: an `assert`,
/// the test of `.at()`, a counter that must not wrap. It becomes a check before the region.
struct Require {
  Expr condition;
  Place place;
  std::string what; ///< as in "the assertion holds"
};

/// Generated code only: calls a function of the program or of the runtime, for its effect.
struct Invoke {
  std::string function;
  std::vector<Expr> arguments;
  Var result = {};
};

/// Generated code only: hands a function, with its arguments as a struct, to the runtime:
/// `result = parcc_run(nest, worker, struct, operands…)`, or
/// `result = runner(worker, struct, its size, operands…)`.
struct Fork {
  std::string worker;
  std::vector<Expr> arguments;
  std::vector<Expr> operands;
  Var result = {};
  std::string runner = {};
};

/// Generated code only: a checked launch of a CUDA kernel.
struct Launch {
  Expr session;
  std::string kernel;
  std::vector<Expr> grid, block; ///< x first; one to three `I64`s each
  std::vector<Expr> arguments;
};

/// Generated code only.
struct Return {
  Expr value = {};
};

/// Generated code only.
struct Comment {
  std::string text;
};

struct StmtNode {
  std::variant<Assign, Store, If, For, Loop, Scope, Exit, Allocate, Require, Invoke, Fork, Launch,
               Return, Comment>
      content;
};

template <class T>
  requires(!std::is_same_v<T, Stmt> && std::is_aggregate_v<T>)
Stmt::Stmt(T content) : node(std::make_shared<const StmtNode>(StmtNode{std::move(content)})) {}

template <class T> const T *Stmt::as() const { return std::get_if<T>(&node->content); }

template <class Visitor> decltype(auto) Stmt::visit(Visitor visitor) const {
  return std::visit(visitor, node->content);
}

inline Label makeLabel(std::string name) {
  return std::make_shared<const std::string>(std::move(name));
}

inline void append(Block &block, const Block &more) {
  block.insert(block.end(), more.begin(), more.end());
}

} // namespace parcc::ir
