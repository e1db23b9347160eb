// One run of a nest on the device.
#pragma once
#include "../Loops.h"
#include "../Partials.h"
#include "Resources.h"
#include <set>

namespace parcc::lowering {

/// `threadIdx.x` and the like, as an `I64`.
Expr builtIn(const std::string &name, unsigned dimension = 0);
Stmt syncThreads();
/// The phase's statements as they are, within a window for each axis.
Block instancesOf(Lowering &lowering, const Phase &phase, const std::vector<Window> &windows);
/// The body of the phase's last kernel, whose first thread then runs the epilogue.
Block withEpilogue(Lowering &lowering, const Phase &phase, Block body);

struct Session {
  explicit Session(Lowering &lowering) : lowering(lowering) {}

  /// Device memory that lasts as long as the session. The host computes `bytes`.
  Var reserve(const std::string &name, std::optional<Type> element, const Expr &bytes);
  /// The device's copy of a scalar's home.
  Var deviceCopyOf(ArrayId scalar);
  /// Outlines the body as a kernel. If `residentBlocks` is set, its registers must suffice for
  /// them.
  Stmt launch(const std::string &role, const std::string &comment, const Block &body,
              std::vector<Expr> grid, std::vector<Expr> block, std::int64_t residentBlocks = 0);

  Lowering &lowering;
  Block host; ///< before the first launch
  Var handle = makeVar("session", Type::Ptr);

  std::map<ArrayId, Var> deviceCopies;
  /// The arrays of which kernels read more than the loops do, as for the threads' copies.
  std::set<ArrayId> cloned;
};

/// The launches of one run of the phase, by its kind of kernel.
Block launchPhase(Session &session, const Phase &phase);
Block clearClonedLocals(Session &session);

/// How one run of a phase uses the device, as `F64`s of the nest's inputs alone.
struct Parallelism {
  Expr launches;
  Expr threads; ///< that have work at one time, however many the device can hold
};
Parallelism parallelismOf(const Lowering &lowering, const Phase &phase);

/// Marks the steps of the loops whose launches repeat, for the runtime to make graphs of.
Block markSteps(Session &session, const Block &launches);

struct BlockShape {
  Var point;     ///< the thread's own
  Expr isInside; ///< whether it has work; some thread of each block has
  Expr thread;   ///< its number in the block
  std::int64_t threads;
};
/// The code under `isInside`, with the vectors that all threads read staged in shared memory.
Block withBroadcasts(Lowering &lowering, const BlockShape &shape, const Block &code);

/// A thread for each point of the axes.
Block launchMap(Session &session, const Phase &phase);
/// A thread for each vector of them, where the sizes and the alignment allow.
Block launchVectors(Session &session, const Phase &phase, const Vectorization &vectors);
Block launchWithPartials(Session &session, const Phase &phase, const ReductionKernel &kernel);
/// How many launches that makes.
std::int64_t launchesWithPartials(const Lowering &lowering, const Phase &phase);
Block launchProduct(Session &session, const Phase &phase, const ContractionKernel &tiling);
Block launchStaged(Session &session, const Phase &phase, const StagedKernel &kernel);
Block launchWarps(Session &session, const Phase &phase, const WarpKernel &kernel);
Block launchWavefront(Session &session, const Phase &phase, const WavefrontKernel &kernel);
/// The phase's `SplitReduction` where the sizes call for it, and else its `whole` kernel.
Block launchSplit(Session &session, const Phase &phase, llvm::function_ref<Block()> whole);

} // namespace parcc::lowering
