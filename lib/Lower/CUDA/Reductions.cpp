#include "../Work.h"
#include "Bins.h"
#include "Collectives.h"
#include "LookBack.h"
#include "Vectors.h"
#include "parcc/Transform/Accumulators.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// The grid depends on the sizes alone, and so does the shape of every sum.
constexpr std::int64_t wideBlock = 256, mostBlocks = 1024, lightRounds = 8;
constexpr std::int64_t mostScanTiles = std::int64_t{1} << 18;
/// What the threads' copies of one array may take, unless one block needs more.
constexpr std::int64_t copyBytes = std::int64_t{1} << 26;

/// The points of the axes are numbered in their order. Each block takes a strip of them, a round
/// of one for each thread at a time.
class PartialsLauncher {
public:
  PartialsLauncher(Session &session, const Phase &phase, const ReductionKernel &kernel)
      : session(session), lowering(session.lowering), phase(phase), vectors(kernel.vectors),
        partials(lowering, phase, false), ranges(rangesOf(lowering, phase, block)) {
    for (const Axis &axis : phase.axes)
      windows.push_back(makeWindow(axis, true));
    std::vector<Copied> atomic;
    for (const Copied &each : copiedArraysOf(lowering.model, phase, session.host))
      (Bins::suit(lowering.model, each.relaxation, lowering.settings.floatMode) ? atomic : copied)
          .push_back(each);
    // The elements that only a later kernel stores to are not copied in, and have no value yet.
    for (Copied &each : copied) {
      each.isAllStored = false;
      if (llvm::is_contained(kernel.interleaved, each.relaxation.array)) {
        each.interleaving = warpSize;
        lowering.note(applied::InterleavedCopies{each.array.name});
      }
    }
    threads = copied.empty() ? wideBlock : warpSize;
    std::int64_t freeBytes = freeSharedBytes(multiprocessorOf(lowering), threads);
    for (const Copied &each : atomic)
      bins.emplace_back(lowering, each, threads, freeBytes);
  }

  Block run() {
    shapeGrid();
    for (const auto &[each, storage] : llvm::zip(copied, copies))
      if (each.relaxation.fold || each.relaxation.copiesIn)
        initializeCopies(each, storage);
    runPoints();
    for (const auto &[each, storage] : llvm::zip(copied, copies))
      if (each.relaxation.fold)
        foldCopies(each, storage);
    if (!partials.merged().empty())
      mergeBlocks();
    return block;
  }

private:
  Session &session;
  Lowering &lowering;
  const Phase &phase;
  const std::optional<Vectorization> &vectors;
  Block block;
  Partials partials;
  std::vector<Range> ranges;
  std::vector<Window> windows;
  std::vector<Copied> copied;
  std::vector<Bins> bins;
  std::vector<Var> copies;
  std::unordered_map<Var, Var> slots; ///< a value for each block
  std::int64_t threads = 0;
  Expr points, perBlock, blocks;
  Var point = makeVar("point", Type::I64);
  std::optional<LookBack> lookBack;
  const Expr thread = builtIn("threadIdx");
  Expr ownBlock = builtIn("blockIdx"); ///< the number of its strip

  Expr gridThread() const { return ownBlock * i64(threads) + thread; }
  /// In a kernel with a thread for each element of the array.
  Expr ownElementOf(const Copied &each) const {
    return each.firstElement() + (builtIn("blockIdx") * i64(wideBlock) + thread);
  }

  /// Light points come in several rounds at a time, so that their loads travel together.
  std::int64_t roundsAtOnce() const {
    const bool isLight = llvm::all_of(phase.statements, [&](StatementId id) {
      const Statement &statement = lowering.model.statements[id];
      return statement.loops.size() == phase.depth + ranges.size() && !hasLoop(statement.body);
    });
    return isLight ? std::max(lightRounds, vectors ? vectors->width : 1) : 1;
  }

  /// A scan reads each strip twice, so its strips are short enough to stay in the cache.
  Expr mostStrips() const {
    if (partials.scanned().empty())
      return i64(mostBlocks);
    const LoopIndex loop = lowering.model.statements[phase.statements.front()].loops[phase.depth];
    return let(session.host, "most_tiles",
               limited(tripsOf(lowering, loop, 0) / i64(threads * roundsAtOnce()) + i64(1), i64(1),
                       i64(mostScanTiles)));
  }

  void shapeGrid() {
    Expr most = mostStrips();
    for (const Copied &each : copied)
      most = let(session.host, "most_blocks",
                 limited(i64(copyBytes / threads) / each.stride, i64(1), most));
    for (const Copied &each : copied)
      copies.push_back(session.reserve(each.array.name + "_copies", std::nullopt,
                                       saturatingProduct(each.stride, most * i64(threads))));
    for (const Var &var : partials.merged())
      slots[var] = session.reserve(var->name + "_parts", var->type, most * i64(sizeOf(var->type)));
    if (!partials.scanned().empty())
      lookBack.emplace(session, partials, threads, most);
    points = let(block, "points", pointsOf(ranges));
    const Expr atOnce = i64(roundsAtOnce());
    const Expr rounds = max(ceilDiv(points, most * i64(threads) * atOnce), i64(1)) * atOnce;
    perBlock = let(block, "per_block", rounds * i64(threads));
    blocks = let(block, "blocks", ceilDiv(points, perBlock));
  }

  Stmt eachRound(const Expr &begin, const Expr &end, const Block &code) const {
    return repeat("round", begin, end, [&](const Var &round) { return at(round, code); }, threads);
  }
  Stmt eachRound(const Block &code) const { return eachRound(ownBegin(), ownEnd(), code); }
  Expr ownBegin() const { return ownBlock * perBlock; }
  Expr ownEnd() const { return min(ownBegin() + perBlock, points); }

  Block at(const Expr &round, const Block &code) const {
    Block each{Assign{point, round + thread}};
    append(each, code);
    return each;
  }
  Block ifAny(const Block &code) const { return when(less(point, points), code); }

  /// The rounds from `first` on, with a vector of neighbouring points for each thread at a time.
  Block roundsInVectors(const Expr &first, const Block &code) const {
    const Expr width = i64(vectors->width), &origin = ranges.front().first;
    return {unrolled("vector", i64(roundsAtOnce()) / width, [&](const Var &vector) {
      return inVectors(lowering, *vectors,
                       origin + first + (vector * i64(threads) + thread) * width,
                       [&](const Expr &value) {
                         Block each{Assign{point, value - origin}};
                         append(each, code);
                         return each;
                       });
    })};
  }

  /// For code without barriers. Only the rounds at the very end need a guard.
  Stmt eachPoint(Loops::BodyOf bodyOf) {
    const Block code = atPoint(bodyOf);
    const std::int64_t count = roundsAtOnce();
    if (count == 1)
      return eachRound(ifAny(code));
    return repeat(
        "rounds", ownBegin(), ownEnd(),
        [&](const Var &first) -> Block {
          Block whole{unrolled("round", i64(count), [&](const Var &round) {
            return at(first + round * i64(threads), code);
          })};
          if (vectors)
            whole = {If{areAligned(lowering, *vectors, ranges.front().first),
                        roundsInVectors(first, atPoint([&](StatementId id) {
                                          return vectors->inVariables(bodyOf(id));
                                        })),
                        whole}};
          return {If{atMost(first + i64(count * threads), points),
                     whole,
                     {eachRound(first, points, ifAny(code))}}};
        },
        count *threads);
  }

  Block atPoint(Loops::BodyOf bodyOf) {
    Block code;
    for (const auto &[window, value] :
         llvm::zip(llvm::reverse(windows), coordinatesOf(point, {ranges.rbegin(), ranges.rend()})))
      code.push_back(Assign{window.first, value});
    Block loops = Loops(lowering, phase, windows).write(bodyOf);
    for (const auto &[each, storage] : llvm::zip(copied, copies)) {
      // The last iteration leaves its work array behind.
      const Expr isLast =
          each.relaxation.keepsLast ? equal(point, points - i64(1)) : boolean(false);
      const Var own = define(code, each.array.name + "_own",
                             select(isLast, each.array.pointer, each.baseOf(storage, gridThread())),
                             each.array.pointer->pointee);
      const Expr spacing =
          let(code, each.array.name + "_spacing", select(isLast, i64(1), i64(each.interleaving)));
      loops = rewriteExprs(substitute(loops, {{each.array.pointer, own}}), [&](const Expr &expr) {
        return expr.is(Op::Offset) && expr[0].var() == own ? expr.with({own, expr[1] * spacing})
                                                           : expr;
      });
    }
    append(code, loops);
    return code;
  }

  Block withAtomics(Block body) const {
    for (const Bins &each : bins)
      body = each.redirect(body);
    return body;
  }

  void forEachElement(const Copied &each, const std::string &role, const std::string &comment,
                      llvm::function_ref<Block(const Expr &base, const Expr &index)> code,
                      const Var &storage) {
    Block body;
    const Expr index = let(body, "element", ownElementOf(each));
    append(body,
           when(less(index, each.endElement()),
                {repeat("copy", i64(0), min(blocks * i64(threads), points), [&](const Var &copy) {
                  Block one;
                  const Var base = define(one, each.array.name + "_copy",
                                          each.baseOf(storage, copy), each.element());
                  append(one, code(base, index));
                  return one;
                })}));
    block.push_back(session.launch(
        role, comment, body, {ceilDiv(each.endElement() - each.firstElement(), i64(wideBlock))},
        {i64(wideBlock)}));
  }

  void initializeCopies(const Copied &each, const Var &storage) {
    if (each.relaxation.copiesIn)
      session.cloned.insert(each.relaxation.array);
    forEachElement(
        each, "prepare", "Prepares each thread's copy of " + each.array.name + '.',
        [&](const Expr &base, const Expr &index) -> Block {
          return {each.initialize(base, index)};
        },
        storage);
  }

  /// Sums the copies in the first. If that overflows, one thread starts `again` from the array.
  void foldIfFinite(const Copied &each, const Var &storage, const Block &again) {
    const Var overflows = session.reserve("overflows", Type::I32, i64(sizeOf(Type::I32)));
    const Expr none = constant(Type::I32, 0);
    block.push_back(session.launch("clear", "No sum has overflowed yet.",
                                   {setElement(overflows, i64(0), none)}, {i64(1)}, {i64(1)}));
    Block start, adding;
    const Expr index = let(start, "element", ownElementOf(each));
    const Var total =
        define(start, each.array.name + "_total", each.baseOf(storage, i64(0)), each.element());
    const Var sum = define(adding, "sum", load(each.element(), each.inCopy(total, index)));
    adding.push_back(
        repeat("copy", i64(1), min(blocks * i64(threads), points), [&](const Var &copy) -> Block {
          return {Assign{
              sum, sum + load(each.element(), each.inCopy(each.baseOf(storage, copy), index))}};
        }));
    adding.push_back(Store{each.inCopy(total, index), sum});
    append(adding, when(negation(isFinite(sum)),
                        {Invoke{"parcc_atomic_add", {overflows, constant(Type::I32, 1)}}}));
    const auto launch = [&](const std::string &role, const std::string &comment,
                            const Block &code) {
      Block body = start;
      append(body, when(less(index, each.endElement()), code));
      block.push_back(session.launch(
          role, comment, body, {ceilDiv(each.endElement() - each.firstElement(), i64(wideBlock))},
          {i64(wideBlock)}));
    };
    launch("sum", "Sums the threads' copies of " + each.array.name + '.', adding);
    launch("fold", "Adds that sum to " + each.array.name + '.',
           {If{equal(elementOf(overflows), none), each.foldIn(total, index),
               when(equal(index, each.firstElement()), partials.withScalars(again))}});
  }

  void foldCopies(const Copied &each, const Var &storage) {
    if (const std::optional<Block> again = partials.sumInOrder(each.relaxation))
      return foldIfFinite(each, storage, *again);
    forEachElement(
        each, "fold", "Folds the threads' copies into " + each.array.name + '.',
        [&](const Expr &base, const Expr &index) { return each.foldIn(base, index); }, storage);
  }

  Block restartScans() const {
    Block code;
    for (const Var &var : partials.scanned())
      code.push_back(Assign{var, partials.startOf(var, boolean(false))});
    return code;
  }

  void runPoints() {
    Block body, round, results, stores;
    std::unordered_map<Var, Var> carries;
    if (lookBack) {
      block.push_back(lookBack->reset(blocks));
      ownBlock = lookBack->takeTile(body);
      append(body, restartScans());
      body.push_back(eachPoint([&](StatementId id) { return partials.sliceOf(id); }));
      carries = lookBack->findCarries(ownBlock, body);
    }
    for (const Bins &each : bins)
      append(body, each.open());
    for (const Var &var : partials.merged()) {
      body.push_back(Assign{var, partials.startOf(var, equal(gridThread(), i64(0)))});
      stores.push_back(setElement(slots[var], ownBlock, var));
    }
    if (!partials.scanned().empty()) {
      // The slice must leave the merged variables alone.
      Block slice = ifAny(atPoint([&](StatementId id) { return partials.sliceOf(id); }));
      Block restore;
      for (const Var &var : partials.merged())
        if (assignedVars(slice).contains(var))
          restore.push_back(Assign{var, define(round, var->name + "_kept", var)});
      append(round, restartScans());
      append(round, slice);
      append(round, restore);
    }
    for (const Var &var : partials.scanned()) {
      const Var &carry = carries.at(var);
      const BlockScan scan = scanBlock(partials, var, threads, body, round);
      append(round, {Assign{var, partials.fold(var, carry, scan.before)},
                     Assign{carry, partials.fold(var, carry, scan.total)}});
      results.push_back(setElement(finalOf(var), i64(0), var));
    }
    const auto bodyOf = [&](StatementId id) { return withAtomics(partials.bodyOf(id, point)); };
    if (partials.scanned().empty()) {
      body.push_back(eachPoint(bodyOf));
    } else {
      append(round, ifAny(atPoint(bodyOf)));
      append(round, when(equal(point, points - i64(1)), results));
      body.push_back(eachRound(round));
    }
    for (const Bins &each : bins)
      append(body, each.close());
    if (!stores.empty()) {
      append(body, mergeBlock(partials, threads));
      append(body, when(equal(thread, i64(0)), stores));
    }
    block.push_back(session.launch(
        "kernel", "Each block runs a strip of " + describe(lowering.model, phase) + '.',
        partials.withScalars(body), {blocks}, {i64(threads)}));
    if (!finals.empty())
      block.push_back(
          session.launch("keep", "Keeps the last running values.", finals, {i64(1)}, {i64(1)}));
  }

  Block finals;
  /// Where the last point leaves a running value. Other blocks may still read the home.
  Var finalOf(const Var &var) {
    if (partials.startOf(var, boolean(false)).is(Op::Constant))
      return partials.homeOf(var);
    Var last = session.reserve(var->name + "_last", var->type, i64(sizeOf(var->type)));
    finals.push_back(setElement(partials.homeOf(var), i64(0), elementOf(last)));
    return last;
  }

  void mergeBlocks() {
    Block body;
    for (const Var &var : partials.merged())
      body.push_back(Assign{var, partials.startOf(var, boolean(false))});
    body.push_back(repeat(
        "block", thread, blocks,
        [&](const Var &other) {
          return partials.merge([&](const Var &var) { return elementOf(slots[var], other); });
        },
        warpSize));
    append(body, mergeBlock(partials, warpSize));
    append(body, when(equal(thread, i64(0)), partials.publish()));
    block.push_back(session.launch("merge", "Merges the results of the blocks.",
                                   withEpilogue(lowering, phase, body), {i64(1)}, {i64(warpSize)}));
  }
};

} // namespace

std::int64_t launchesWithPartials(const Lowering &lowering, const Phase &phase) {
  const Model &model = lowering.model;
  const FloatMode mode = lowering.settings.floatMode;
  std::int64_t forArrays = 0, forScans = 0;
  for (const Relaxation &each : phase.relaxations)
    if (each.kind == Relaxation::Kind::Scan)
      forScans = std::max<std::int64_t>(forScans, isIdempotent(each.fold.value()) ? 2 : 1);
    else if (model.arrays[each.array].kind == Array::Kind::Scalar || !each.fold)
      forArrays += each.copiesIn && model.arrays[each.array].kind != Array::Kind::Scalar ? 1 : 0;
    else if (!Bins::suit(model, each, mode))
      forArrays += rounds(*each.fold, elementTypeOf(model, each.array)) ? 4 : 2;
  return 1 + forArrays + forScans + (mergesScalars(model, phase) ? 1 : 0);
}

Block launchWithPartials(Session &session, const Phase &phase, const ReductionKernel &kernel) {
  return PartialsLauncher(session, phase, kernel).run();
}

} // namespace parcc::lowering
