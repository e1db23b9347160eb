// Puts a guard before each access of a function's host code to memory that may be on the GPU:
//
//   void run(Grid &grid) {                      void run(Grid &grid) { PARCC_SCOPE(...)
//     for (int t = 0; t < 100; t++) {             for (int t = 0; t < 100; t++) {
//       relax(grid);                                PARCC_OPEN, relax(grid);
//       printf("%g\n", grid.cells[0]);              printf("%g\n", PARCC_READS(grid.cells[0]));
//       if (t % 10 == 0) plot(grid);                if (t % 10 == 0) parcc_settle(), plot(grid);
//
// What cannot be guarded in place gets one guard for all memory, before the smallest statement
// around it.
#pragma once
#include "Touches.h"

namespace parcc::frontend::scopes {

struct Guarded {
  ir::DataScope scope;
  /// The statements that fetch or settle more than they name, and whether each is in a loop.
  std::vector<std::pair<Note, bool>> copies = {};
  /// The calls that count on guards in their callees, likewise.
  std::vector<std::pair<const clang::CallExpr *, bool>> calls = {};

  /// Takes in those of another function with the same text. Returns false if its guards differ.
  bool absorb(const Guarded &other);
};

/// What the rest of the file has to say.
class Surroundings {
public:
  virtual ~Surroundings() = default;
  virtual Guarding::Callee classify(const clang::CallExpr *call) = 0;
  /// The symbol that another file defines if the callee has guards. Empty for one of this file.
  virtual std::string markOf(const clang::CallExpr *call) = 0;
  /// Whether the code has a nest for the GPU, or calls a function that may have one.
  virtual bool mayMoveData(const clang::Stmt *code) = 0;
  /// The nest that starts with the statement, and the last of its statements.
  virtual std::pair<const PlacedNest *, const clang::Stmt *> nestAt(const clang::Stmt *stmt) = 0;
  /// The site of code that fetches what a serial loop touches, or null.
  virtual const ir::Site *footprintOf(const clang::Stmt *stmt) = 0;
  /// Whether it is a serial loop that visits few elements of large arrays, as a traceback does.
  virtual bool followsPath(const clang::Stmt *stmt) = 0;
};

Refusable<Guarded> addGuards(Analysis &analysis, Surroundings &surroundings,
                             const clang::FunctionDecl *function);

} // namespace parcc::frontend::scopes
