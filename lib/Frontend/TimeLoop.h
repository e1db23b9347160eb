// A loop with tests that hold only now and then, and whose other iterations may run as one nest:
//
//   for (t = 0; t < steps; t++) {            for (t = 0; t < steps; t++) {
//     sweep();                                 for (k < quiet) sweep(), t++;
//     if (t % 100 == 0) report();      to      sweep();
//   }                                          if (t % 100 == 0) report();
//                                            }
//
// The nest stops before a step in which a test may hold, and before the last one.
#pragma once
#include "Unit.h"

namespace parcc::frontend {

/// A comparison of the counter, or of a sum with it, that first holds after a number of steps.
struct Event {
  const clang::Expr *moving;
  const clang::Expr *period; ///< of `moving % period == value`; null without a remainder
  const clang::Expr *value;  ///< null for 0
};

struct RareTest {
  const clang::IfStmt *branch;
  std::vector<Event> events; ///< the condition is false unless one of them holds
  bool followsIncrement;
};

struct TimeLoop {
  const clang::Stmt *loop;
  const clang::CompoundStmt *body;
  const clang::Expr *increment; ///< null if it is in the body
  const clang::VarDecl *counter;
  std::vector<RareTest> tests = {};
  /// The terms of the loop's condition: the one that bounds the counter, if any, and the others.
  const clang::BinaryOperator *limit = nullptr;
  std::vector<const clang::Expr *> conditions = {};
};

/// This only guesses what changes in the loop. The region's requirements say what must not.
std::optional<TimeLoop> readTimeLoop(const clang::Stmt *loop);

} // namespace parcc::frontend
