// What the functions of a program may read and write, and from that which loops are parallel.
#pragma once
#include "parcc/Effects/Forall.h"
#include "parcc/Support/Settings.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <set>

namespace parcc::effects {

/// What the code that parcc cannot see may name.
struct Outside {
  /// It may use every symbol that is not static, and define every one that is weak.
  bool seesAll = true;
  /// Otherwise, the symbols that it refers to or defines.
  std::set<std::string> symbols = {};
};

class Program {
public:
  /// Each file is the bitcode that `SourceFile::bitcode` gives. The error says why they do not
  /// link.
  static llvm::Expected<Program> link(llvm::ArrayRef<std::string> files, const Outside &outside,
                                      FloatMode floatMode);

  /// For one loop of a file.
  Refusable<Forall> judge(std::size_t file, const LoopKey &loop) const;
  /// For every loop of every file.
  std::vector<Findings> judgeAll() const;

  struct State;

private:
  explicit Program(std::shared_ptr<State> state) : state(std::move(state)) {}
  std::shared_ptr<State> state;
};

} // namespace parcc::effects
