// The calls of the runtime that all kinds of phase are made of.
#pragma once
#include "../Threads/Team.h"
#include "Phases.h"

namespace parcc::lowering {

struct PhaseWriter {
  PhaseWriter(Ranks &ranks, const Phase &phase);

  /// As `PARCC_IN_BLOCKS`.
  std::string nameOfDistribution() const;
  /// Starts the phase on all ranks. `inBox` runs some code for the windows that make up the box
  /// that is `asked` for. `further` names what else that box touches.
  void startShared(const std::vector<Window> &windows,
                   llvm::function_ref<Block(const Block &)> inBox, const Expr &distribution,
                   const Block &further = {});
  /// `code` gets the box, and may use `team.threads`.
  Block forEachOwnBox(llvm::function_ref<Block(const Var &)> code) const;
  /// Runs the phase on a rank's threads, within `team.share`.
  Block fork();
  /// Rank 0 gets the bytes that `footprint` reads, and runs the code. That must store all that the
  /// footprint writes and does not read.
  Block onRoot(const Block &footprint, const Block &code);

  Ranks &ranks;
  Lowering &lowering;
  const Model &model;
  const Phase &phase;
  Team team;
  Block block;
  std::set<ArrayId> inspected;
  Var asked = makeVar("box", Type::Ptr, Type::I64); ///< of a footprint or an inspector

private:
  Invoke outlineOnWords(const std::string &role, const std::string &comment, const Block &code);
  Stmt start(const Block &common, const Block &own, const Expr &distribution);
};

/// The values of so many axes in a box.
std::vector<Range> rangesIn(const Var &box, std::size_t axes, Block &code);
/// Calls a function of the runtime that takes a callback.
Fork callBack(const std::string &runner, const Invoke &callback, std::vector<Expr> operands = {});

/// For a parallel loop whose iterations have partial results.
void runInChunks(PhaseWriter &writer);

} // namespace parcc::lowering
