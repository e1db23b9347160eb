// The way from adjacent loops to a nest with a rewritten body.
#pragma once
#include "parcc/Driver/Pipeline.h"
#include "parcc/Driver/Translate.h"
#include "parcc/Frontend/Frontend.h"

namespace parcc {

/// What one try at adjacent candidates gave.
struct Rewriting {
  std::vector<LoopVerdict> verdicts;
  Refusable<Replacement> replacement;
  NestRemark remark = {};
  std::set<LoopId> loops = {};        ///< with those of inlined functions
  std::set<LoopId> unknownLoops = {}; ///< not understood, and in no parallel loop
  std::optional<Extraction> extraction = {};
  PlanShape shape = {};
  std::optional<Replacement> onThreads = {}; ///< where the replacement has code only for a GPU
};

/// Adds the candidates' loops, and all those in them.
void collectLoops(llvm::ArrayRef<Candidate> candidates, std::set<LoopId> &loops);

class Rewriter {
public:
  Rewriter(const SourceFile &file, const std::string &origin, const Settings &settings,
           const Tracer &trace, Watchdog &watchdog)
      : file(file), origin(origin), settings(settings), trace(trace), watchdog(watchdog) {
    listCandidates(file.runs());
  }

  Rewriting attempt(const Candidate &first, const Candidate &last, const Tracer &trace) const;
  /// As `attempt`, but it refuses a nest that would run serially what is parallel on its own.
  Rewriting attemptWithoutLoss(const Candidate &first, const Candidate &last) const;
  /// The steps between a time loop's rare tests, if they run in tiles.
  std::optional<Rewriting> &quietStepsOf(const Candidate &candidate);
  /// Whether only the order that the default --fp keeps is in the loop's way. No pragma is at fault
  /// then.
  bool isKeptInOrder(LoopId loop) const;

private:
  const SourceFile &file;
  const std::string &origin;
  const Settings &settings;
  const Tracer &trace;
  Watchdog &watchdog;
  std::map<LoopId, const Candidate *> candidateOf;
  std::map<const Candidate *, std::optional<Rewriting>> quietSteps;

  void listCandidates(const std::vector<Run> &runs);
  Rewriting attempt(llvm::function_ref<Refusable<Extraction>()> extract, const Tracer &trace) const;
};

} // namespace parcc
