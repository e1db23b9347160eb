// Reductions and scans. The ranks share the chunks that threads alone would have, and their results
// meet in the same order, so a sum keeps its bits:
//
//   for (i …) {                        for (chunk in this rank's share) for (i in the chunk)
//     total += x[i];           to        totals[chunk] += x[i], copies[chunk][bin[i]] += x[i];
//     sums[bin[i]] += x[i];            all ranks merge the totals in a tree;
//   }                                  rank 0 gets the copies, and folds them into sums;
#include "PhaseWriter.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

class ChunkWriter {
public:
  explicit ChunkWriter(PhaseWriter &writer)
      : writer(writer), lowering(writer.lowering), model(writer.model), phase(writer.phase),
        block(writer.block), chunking(chunkingOf(writer.team, phase, askForChunks())),
        partials(*chunking.partials),
        share(writer.team.share.emplace(
            RankShare{.chunks = chunking.chunks, .grid = chunking.grid, .partials = &partials})) {}

  void run() {
    append(block, chunking.setup);
    reserveStorage();
    const std::size_t before = block.size();
    start();
    if (!partials.scanned().empty())
      return scan(Block(block.begin() + std::ptrdiff_t(before), block.end()));
    runOwnChunks();
    if (!partials.merged().empty())
      mergeSlots();
    // Summing an array again needs the scalars as they were before the loop.
    for (const Sum &sum : sums)
      append(block, when(less(i64(1), share.chunks), fold(sum)));
    if (!partials.merged().empty())
      publish();
  }

private:
  /// The copies of an array are themselves an array of the nest, so that they travel like any.
  struct Sum {
    const Copied &copied;
    Expr number;
  };
  PhaseWriter &writer;
  Lowering &lowering;
  const Model &model;
  const Phase &phase;
  Block &block;
  Chunking chunking;
  const Partials &partials;
  RankShare &share;
  std::vector<Sum> sums;

  Var askForChunks() {
    Var least = makeVar("least_chunks", Type::I64);
    block.push_back(Invoke{"parcc_ranks_chunks", {}, least});
    return least;
  }

  void reserveStorage() {
    for (const Var &var : llvm::concat<const Var>(partials.merged(), partials.scanned()))
      block.push_back(
          Invoke{"parcc_ranks_slots",
                 {share.chunks, i64(sizeOf(var->type))},
                 share.slots[var] = makeVar(var->name + "_parts", Type::Ptr, var->type)});
    Ranks &ranks = writer.ranks;
    for (const auto &[own, onHost] :
         llvm::zip(chunking.copied, copiedArraysOf(model, phase, ranks.sizing))) {
      if (!own.relaxation.fold)
        continue;
      const Expr number = i64(std::ssize(sharedArraysOf(model)) + std::ssize(ranks.bytesOfCopies));
      sums.push_back({own, number});
      ranks.bytesOfCopies.push_back(saturatingProduct(onHost.stride, onHost.mostFixedCopies()));
      block.push_back(Invoke{"parcc_ranks_pointer",
                             {number},
                             share.copies[own.relaxation.array] =
                                 makeVar(own.array.name + "_copies", Type::Ptr)});
    }
  }

  static Stmt touchCopies(const Sum &sum, const Range &chunks, bool reads) {
    return writeTouch(sum.number, {sum.copied.relaxation.array,
                                   reads,
                                   true,
                                   {chunks.first * sum.copied.stride},
                                   chunks.count * sum.copied.stride});
  }

  /// A single chunk sums into an array itself. Only rank 0 may, as the array's range is an
  /// estimate.
  void start() {
    const Expr isInPlace = sums.empty() ? boolean(false) : equal(share.chunks, i64(1));
    Block inPlace, inCopies;
    const Range asked = rangesIn(writer.asked, 1, inCopies).front();
    for (const Sum &sum : sums) {
      inPlace.push_back(writeTouchOfAll(model, sum.copied.relaxation.array, true));
      inCopies.push_back(touchCopies(sum, asked, false));
    }
    for (const auto &[chunks, range] : llvm::zip(chunking.grid, chunking.ranges))
      block.push_back(Invoke{"parcc_ranks_axis", {i64(0), chunks, range.first, range.count}});
    writer.startShared(
        chunking.windows,
        [&](const Block &code) {
          Block all;
          const std::vector<Range> box = rangesIn(writer.asked, share.grid.size(), all);
          append(all, chunking.forEachPiece(box, code));
          return all;
        },
        select(isInPlace, symbol(Type::I32, "PARCC_ON_ROOT"),
               symbol(Type::I32, '(' + writer.nameOfDistribution() + " | PARCC_IS_CHUNKED)")),
        when(boolean(!sums.empty()), {If{isInPlace, inPlace, inCopies}}));
  }

  void runOwnChunks() {
    append(block, writer.forEachOwnBox([&](const Var &box) {
      Block code;
      share.ownChunks = rangesIn(box, share.grid.size(), code);
      append(code, writer.fork());
      return code;
    }));
  }

  /// All ranks get the totals of all chunks, and fold them in order. The phase then starts again.
  void scan(const Block &restart) {
    const Stmt gather = Invoke{"parcc_ranks_gather", {}};
    share.onlyTotals = true;
    runOwnChunks();
    block.push_back(gather);
    Block results;
    for (const Var &var : partials.scanned()) {
      const Var &slots = share.slots.at(var), home = partials.homeOf(var);
      const Var running = define(block, var->name + "_before", elementOf(home));
      block.push_back(repeat("chunk", i64(0), share.chunks, [&](const Var &chunk) {
        Block code;
        const Var total = define(code, var->name + "_total", elementOf(slots, chunk));
        append(code, {setElement(slots, chunk, running),
                      Assign{running, partials.fold(var, running, total)}});
        return code;
      }));
      results.push_back(setElement(home, i64(0), elementOf(slots, share.chunks - i64(1))));
    }
    share.onlyTotals = false;
    append(block, restart);
    runOwnChunks();
    block.push_back(gather);
    append(block, results);
  }

  void mergeSlots() {
    const Var pair = makeVar("pair", Type::Ptr, Type::I64);
    block.push_back(
        callBack("parcc_ranks_reduce",
                 lowering.outlineForRuntime(
                     FunctionKind::Callback, "merge", "Merges the results of two chunks.", pair,
                     partials.mergeSlots(share.slots, elementOf(pair), elementOf(pair, i64(1))))));
  }

  /// If the copies overflow, rank 0 gathers the terms, and sums them in the serial order.
  Block fold(const Sum &sum) {
    const Copied &copied = sum.copied;
    const Var &storage = share.copies.at(copied.relaxation.array);
    const Stmt touchArray = writeTouchOfAll(model, copied.relaxation.array, true);
    const Block footprint{touchCopies(sum, {i64(0), share.chunks}, true), touchArray};
    const Expr begin = copied.firstElement(), end = copied.endElement();
    const std::optional<Block> again = partials.sumInOrder(copied.relaxation);
    if (!again)
      return writer.onRoot(footprint, copied.foldCopies(storage, share.chunks, begin, end));

    Block code;
    const Var overflows = define(code, "overflows", i64(0));
    Block folding = copied.sumIntoFirst(storage, share.chunks, begin, end, overflows);
    append(folding, when(equal(overflows, i64(0)), copied.foldCopies(storage, i64(1), begin, end)));
    append(code, writer.onRoot(footprint, folding));
    code.push_back(Invoke{"parcc_ranks_share", {overflows}, overflows});
    Block terms = writeReads(lowering, phase);
    terms.push_back(touchArray);
    const Invoke inOrder = lowering.outline(
        FunctionKind::Task, "in_order", "Sums into " + copied.array.name + " in the serial order.",
        partials.withScalars(*again));
    append(code, when(unequal(overflows, i64(0)), writer.onRoot(terms, {inOrder})));
    return code;
  }

  /// Seldom, the results need another look at the arrays. Rank 0 then gathers those.
  void publish() {
    const Block loads = partials.loadSlots(share.slots, i64(0));
    Block code = loads;
    append(code, partials.publish());
    const Block task{
        lowering.outline(FunctionKind::Task, "publish", "Stores the merged results.", code)};
    const Expr readsArrays = partials.readsToPublish();
    if (readsArrays.asInteger() == 0)
      return append(block, task);
    Block onRoot = writer.onRoot(writeReads(lowering, phase), task);
    onRoot.push_back(Invoke{"parcc_ranks_share_scalars", {}});
    append(block, readsArrays.asInteger() == 1
                      ? onRoot
                      : withNeeded(loads, {If{readsArrays, onRoot, task}}));
  }
};

} // namespace

void runInChunks(PhaseWriter &writer) { ChunkWriter(writer).run(); }

} // namespace parcc::lowering
