#include "../Work.h"
#include "Team.h"
#include "parcc/Transform/Accumulators.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// Where the shape of a sum matters, the chunks depend on the work alone, and not on the threads.
/// The first few are small, for the sake of small sums.
constexpr std::int64_t mostFixedChunks = 4096, smallChunks = 16, largeChunkCycles = 16'000;
/// So many chunks or pieces for each thread even out the load.
constexpr std::int64_t sharesPerThread = 8;
/// A chunk of a scan is read twice, the second time from the cache.
constexpr std::int64_t scanChunkCycles = 32'000, mostScanChunks = 8192;

/// A grid has at most so many chunks, and fewer than `leastTiled` are not cut along inner axes.
constexpr std::int64_t mostTiles = 65'536, leastTiled = 32;
/// The least extents of a tile. Its rows are long, unless that leaves fewer than `fewParts`.
constexpr std::int64_t leastTileRows = 12, longRow = 384, shortRow = 48, fewParts = 4;

constexpr std::int64_t thinnestProduct = 96, thinnestStrip = 16, leastSharedRun = 64;

Expr powerOfTwoWithin(const Expr &value) {
  return binary(Op::Shl, i64(1),
                constant(Type::I32, 63) -
                    call(Type::I32, "__builtin_clzl", {cast(Type::U64, value)}));
}

/// The iterations are cut into chunks, in their order. A chunk has its own partial results.
class ForallWriter : public std::enable_shared_from_this<ForallWriter> {
public:
  ForallWriter(Team &team, const Phase &phase)
      : team(team), lowering(team.lowering), phase(phase),
        partials(sharesChunks() ? *team.share->partials : Partials(lowering, phase, true)),
        copied(copiedArraysOf(lowering.model, phase, team.host)),
        ranges(rangesOf(lowering, phase, block)) {
    if (team.share && !team.share->box.empty()) {
      hasLastIteration = equal(team.share->box.front().last(), ranges.front().last());
      llvm::copy(team.share->box, ranges.begin());
    }
    for (const Axis &axis : phase.axes)
      windows.push_back(makeWindow(axis));
    for (const Copied &each : copied)
      if (const std::optional<Block> again = partials.sumInOrder(each.relaxation))
        sumsInOrder[&each] = *again;
    const bool isReordered =
        llvm::any_of(phase.axes, [](const Axis &axis) { return axis.strip > 1; });
    lowering.alwaysRegroups |= isReordered && partials.dependsOnShape();
  }

  Block run() {
    countChunks();
    cutPieces();
    reserveStorage();
    copyIn();
    share(!scans() ? runChunk() : sharesChunks() ? scanSharedChunk() : scanChunk());
    if (sharesChunks())
      return block;
    if (!partials.merged().empty() || reducesArray())
      block.push_back(team.barrier());
    foldArrays();
    mergeScalars();
    return block;
  }

  Chunking chunking(const Expr &least) {
    if (partials.dependsOnShape()) {
      countChunks();
    } else {
      chunks = mostChunks = least;
      limitCopies(reducesArray() ? cycles() : Expr(), true);
      chunks = reducesArray() ? let(block, "chunks", powerOfTwoWithin(chunks)) : chunks;
    }
    cutPieces();
    const auto forEach = [self = shared_from_this()](const std::vector<Range> &box,
                                                     const Block &code) {
      return self->forEachPiece(box, code);
    };
    Block setup = std::exchange(team.host, {});
    append(setup, block);
    return {setup, chunks, grid, ranges, forEach, windows, &partials, copied};
  }

private:
  Team &team;
  Lowering &lowering;
  const Phase &phase;
  Block block;
  Partials partials;
  std::vector<Copied> copied;
  std::vector<Range> ranges;
  std::vector<Window> windows;
  Var chunk = makeVar("chunk", Type::I64);
  Expr chunks, mostChunks;               ///< the host knows the second
  std::vector<Expr> grid;                ///< the chunks along each axis
  Expr rows, columns;                    ///< of pieces, if two axes are shared
  Expr layers = i64(1);                  ///< of each of those, along a third
  std::unordered_map<Var, Var> slots;    ///< a value for each chunk
  Expr hasLastIteration = boolean(true); ///< of all ranks
  std::vector<Var> copies;
  /// For the arrays that stay as they are until the sum of their copies is seen to be finite.
  std::unordered_map<const Copied *, Block> sumsInOrder;

  /// Other ranks cannot fold into the array itself, and rank 0 alone must get the same bits.
  bool copiesFirstChunk(const Copied &each) const {
    return sumsInOrder.contains(&each) || lowering.settings.target == TargetKind::Mpi;
  }
  /// How many of the first chunks fold into the array itself: one, or none.
  Expr chunksInPlace(const Copied &each) const {
    return copiesFirstChunk(each) ? cast(Type::I64, equal(chunks, i64(1))) : i64(1);
  }

  /// Whether other ranks run the other chunks, and the runtime merges them all.
  bool sharesChunks() const { return team.share && team.share->chunks; }
  bool scans() const { return !partials.scanned().empty(); }
  bool reducesArray() const { return parcc::reducesArray(lowering.model, phase); }
  bool isDynamic() const {
    return phase.load != Phase::Load::Even && !scans() &&
           (partials.dependsOnShape() || !reducesArray());
  }

  /// Fewer values of the first axis than this lose the reuse that its strips are for.
  std::int64_t thinnest() const {
    const std::int64_t strip = phase.axes[0].strip;
    return strip == 1         ? 1
           : phase.contracted ? thinnestProduct
                              : std::clamp<std::int64_t>(strip, 1, thinnestStrip);
  }

  Expr cycles() {
    return let(block, "cycles",
               wholeCycles(let(block, "work", workOf(lowering, phase.statements, phase.depth))));
  }

  /// A copy must cost less to clear and to fold than the work that it takes over.
  void limitCopies(const Expr &work, bool isFixed) {
    for (const Copied &each : copied) {
      if (!each.relaxation.fold)
        continue;
      const auto affordable = [&](const Expr &all) {
        return i64(1) + all / each.stride / i64(isFixed ? 4 : 1);
      };
      const Expr allowed = isFixed ? each.mostFixedCopies() : Expr(team.threads);
      mostChunks = let(team.host, "most_chunks",
                       min(min(mostChunks, allowed), affordable(wholeCycles(lowering.work))));
      chunks = min(min(chunks, mostChunks), affordable(work));
    }
  }

  void countChunks() {
    if (sharesChunks()) {
      chunks = team.share->chunks;
      return;
    }
    const bool isFixed = partials.dependsOnShape();
    const Expr work = isFixed || scans() || reducesArray() ? cycles() : Expr();
    const Expr isAlone = equal(team.size, i64(1));
    if (scans()) {
      mostChunks = i64(mostScanChunks);
      const Expr wanted = limited(work / i64(scanChunkCycles), i64(1), mostChunks);
      chunks = isFixed ? wanted
                       : select(isAlone, i64(1),
                                min(ceilDiv(wanted, team.size) * team.size, mostChunks));
    } else if (isFixed) {
      mostChunks = i64(mostFixedChunks);
      chunks = limited(min(work / i64(leastWork), i64(smallChunks) + work / i64(largeChunkCycles)),
                       i64(1), mostChunks);
      chunks = select(equal(team.lanesFrom, i64(INT64_MAX)), i64(1), chunks);
    } else {
      mostChunks = i64(isDynamic() ? 2 * sharesPerThread : 1) * team.threads;
      const Expr many = i64(2 * sharesPerThread) * team.size;
      chunks = !isDynamic() ? Expr(team.size)
                            : select(isAlone, i64(1),
                                     thinnest() == 1 ? many
                                                     : limited(ranges[0].count / i64(thinnest()),
                                                               i64(2) * team.size, many));
    }
    // Threads that come back to neighbouring elements would fight over their cache lines.
    if (!isFixed && phase.sharedAxes == 1 && phase.axes[0].strip >= leastSharedRun)
      chunks = min(chunks, ceilDiv(ranges[0].count, i64(leastSharedRun)));
    limitCopies(work, isFixed);
    if (reducesArray())
      team.mostUseful.push_back(mostChunks);
    chunks = let(block, "chunks", isFixed && !scans() ? powerOfTwoWithin(chunks) : chunks);
  }

  /// Cuts the inner axes too, at the powers of two where the blocks of ranks end. Rows stay long.
  void cutTiles() {
    const std::int64_t mostInner = phase.tiledAxes == 2 ? 64 : 16;
    const auto within = [&](const Expr &parts, const Range &range) {
      return let(block, "tiles",
                 powerOfTwoWithin(limited(parts, i64(1), i64(2) * range.count - i64(1))));
    };
    const std::int64_t mostOuter = mostTiles / mostInner / (phase.tiledAxes == 2 ? 1 : mostInner);
    grid = {within(min(chunks, i64(mostOuter)), ranges[0])};
    Expr all = grid[0];
    for (unsigned axis = 1; axis < phase.tiledAxes; ++axis) {
      const Expr &count = ranges[axis].count;
      const Expr fitting =
          axis + 1 < phase.tiledAxes
              ? count / i64(leastTileRows)
              : max(min(count / i64(shortRow), i64(fewParts)), count / i64(longRow));
      const Expr wanted =
          max(select(less(chunks, i64(leastTiled)), i64(1), min(fitting, i64(mostInner))),
              min(chunks, i64(mostFixedChunks)) / all);
      grid.push_back(within(wanted, ranges[axis]));
      all = all * grid.back();
    }
    chunks = let(block, "chunks", all);
    mostChunks = i64(mostTiles);
  }

  /// If the first axis is too short to share evenly, each of its strips is cut along the second.
  void cutPieces() {
    if (phase.tiledAxes && !sharesChunks())
      return cutTiles();
    grid = sharesChunks() ? team.share->grid : std::vector{chunks};
    if (phase.tiledAxes || phase.sharedAxes < 2)
      return;
    if (phase.contracted && phase.axes[0].strip != 1) {
      // A contraction packs least if its pieces are nearly square.
      const Var best = define(block, "rows", i64(1));
      const Expr isTall = atMost(ranges[1].count, i64(2) * ranges[0].count);
      block.push_back(repeat("divisor", i64(2), chunks + i64(1), [&](const Var &divisor) {
        const Expr isThick =
            either(both(isTall, atMost(divisor * i64(thinnest()), ranges[0].count)),
                   atMost(divisor * divisor, i64(2) * chunks * ranges[0].count / ranges[1].count));
        return when(both(equal(chunks % divisor, i64(0)), isThick), {Assign{best, divisor}});
      }));
      rows = best;
      columns = let(block, "columns", chunks / rows);
      return;
    }
    const Expr enough = i64(isDynamic() ? 1 : sharesPerThread) * chunks;
    const Expr strips = ceilDiv(ranges[0].count, i64(thinnest()));
    rows = let(block, "rows",
               select(either(atMost(max(enough, i64(thinnest() / 4) * chunks), ranges[0].count),
                             equal(chunks, i64(1))),
                      chunks, strips));
    columns = let(block, "columns",
                  select(equal(rows % chunks, i64(0)), i64(1), min(ceilDiv(enough, rows), chunks)));
    if (phase.sharedAxes < 3)
      return;
    const Expr wanted = columns;
    columns = let(block, "some_columns", min(wanted, ranges[1].count));
    layers = let(block, "layers", ceilDiv(wanted, columns));
  }

  void reserveStorage() {
    for (const Var &var : llvm::concat<const Var>(partials.merged(), partials.scanned()))
      slots[var] = sharesChunks() ? team.share->slots.at(var)
                                  : team.reserve(var->name + "_parts", var->type,
                                                 mostChunks * i64(sizeOf(var->type)));
    for (const Copied &each : copied) {
      if (each.relaxation.fold && sharesChunks()) {
        copies.push_back(team.share->copies.at(each.relaxation.array));
        continue;
      }
      // One chunk needs no copy, which for a few updates of a huge array would be all the cost.
      const Expr count = !each.relaxation.fold ? Expr(team.threads)
                         : copiesFirstChunk(each)
                             ? select(less(i64(1), mostChunks), mostChunks, i64(0))
                             : mostChunks - i64(1);
      copies.push_back(team.reserve(each.array.name + "_copies", std::nullopt,
                                    saturatingProduct(each.stride, count)));
    }
  }

  static Block initialize(const Copied &each, const Expr &base) {
    Block code;
    const Var copy = define(code, each.array.name + "_copy", base, each.element());
    code.push_back(
        repeat("element", each.firstElement(), each.endElement(),
               [&](const Var &index) -> Block { return {each.initialize(copy, index)}; }));
    append(code, each.link(copy));
    return code;
  }

  void copyIn() {
    const std::size_t before = block.size();
    for (const auto &[each, storage] : llvm::zip(copied, copies))
      if (each.relaxation.copiesIn)
        append(block, initialize(each, each.baseOf(storage, team.rank)));
    if (block.size() != before)
      block.push_back(team.barrier());
  }

  /// The first chunk may fold into the array itself, and the last leaves its work array behind.
  Substitution chunkArrays() const {
    Substitution pointers;
    for (const auto &[each, storage] : llvm::zip(copied, copies)) {
      const Relaxation &relaxation = each.relaxation;
      const Expr usesOriginal = relaxation.fold ? less(chunk, chunksInPlace(each))
                                : relaxation.keepsLast
                                    ? both(hasLastIteration, equal(chunk, chunks - i64(1)))
                                    : boolean(false);
      const Expr index = relaxation.fold ? chunk - chunksInPlace(each) : Expr(team.rank);
      pointers[each.pointer()] =
          select(usesOriginal, each.pointer(), each.pointerTo(each.baseOf(storage, index)));
    }
    return pointers;
  }

  /// Outlines the loops, with `state` kept in the chunk's slots, and calls them for each piece.
  Block runPieces(const std::string &role, const std::string &comment,
                  const std::vector<Var> &state, const std::unordered_map<Var, Var> &places,
                  const Expr &place, Loops::BodyOf bodyOf) {
    Substitution arguments = chunkArrays();
    Block body, stores;
    for (const Var &var : state) {
      const Var part = makeVar(var->name + "_part", Type::Ptr, var->type);
      arguments[part] =
          addressOf(places.at(var), llvm::is_contained(partials.scanned(), var) ? i64(0) : place);
      body.push_back(Assign{var, elementOf(part)});
      stores.push_back(setElement(part, i64(0), var));
    }
    append(body,
           partials.withScalars(writePiece(team, phase, windows, bodyOf, {}, partials.peaks())));
    append(body, stores);
    std::vector<Range> all, box;
    for (const Expr &count : grid)
      all.push_back({i64(0), count});
    for (const Expr &coordinate : coordinatesOf(chunk, all))
      box.push_back({coordinate, i64(1)});
    return forEachPiece(box,
                        {lowering.outline(FunctionKind::Task, role, comment, body, arguments)});
  }

  /// Of a box of the grid of chunks, which makes one piece unless a single axis of chunks covers
  /// several of the phase.
  Block forEachPiece(const std::vector<Range> &box, const Block &task) const {
    const auto runPiece = [&](llvm::ArrayRef<Range> parts, llvm::ArrayRef<Expr> ofAll) {
      Block code;
      Expr isSome = boolean(true);
      for (const auto &[index, range, window] : llvm::enumerate(ranges, windows)) {
        const bool isCut = index < parts.size();
        const Range part = isCut ? parts[index] : Range{i64(0), i64(1)};
        const Expr all = isCut ? ofAll[index] : i64(1);
        code.push_back(Assign{
            window.first,
            range.first + (all.asInteger() == 1 ? i64(0) : cutAt(range.count, part.first, all))});
        code.push_back(Assign{
            window.last, range.first + cutAt(range.count, part.first + part.count, all) - i64(1)});
        isSome = isCut ? both(isSome, atMost(window.first, window.last)) : isSome;
      }
      append(code, when(isSome, task));
      return code;
    };
    if (!rows)
      return runPiece(box, grid);
    const Expr pieces = rows * columns * layers;
    const Range &own = box.front();
    return {repeat("piece", cutAt(pieces, own.first, chunks),
                   cutAt(pieces, own.first + own.count, chunks), [&](const Var &piece) {
                     const Range parts[] = {{piece / layers / columns, i64(1)},
                                            {piece / layers % columns, i64(1)},
                                            {piece % layers, i64(1)}};
                     return runPiece(llvm::ArrayRef(parts).take_front(phase.sharedAxes),
                                     {rows, columns, layers});
                   })};
  }

  /// A scan's running values start and end in `running`.
  Block runChunk(const std::unordered_map<Var, Var> &running = {}) {
    Block code;
    for (const Var &var : partials.merged())
      code.push_back(setElement(slots[var], chunk, partials.startOf(var, equal(chunk, i64(0)))));
    for (const auto &[each, storage] : llvm::zip(copied, copies))
      if (each.relaxation.fold)
        append(code, when(atMost(chunksInPlace(each), chunk),
                          initialize(each, each.baseOf(storage, chunk - chunksInPlace(each)))));
    std::vector<Var> state = partials.merged();
    llvm::append_range(state, partials.scanned());
    std::unordered_map<Var, Var> places = running;
    places.insert(slots.begin(), slots.end());
    append(code, runPieces("piece", "A piece of " + describe(lowering.model, phase) + '.', state,
                           places, chunk, [&](StatementId id) {
                             return team.speculation->guard(partials.bodyOf(id, i64(0)));
                           }));
    return code;
  }

  /// No chunk needs the total of the last.
  Block totalChunk(const std::unordered_map<Var, Var> &running) {
    const std::string comment =
        "What a piece of " + describe(lowering.model, phase) + " adds to its running values.";
    return when(negation(equal(chunk, chunks - i64(1))),
                runPieces("total", comment, partials.scanned(), running, chunk,
                          [&](StatementId id) { return partials.sliceOf(id); }));
  }

  Block scanSharedChunk() {
    const bool onlyTotals = team.share->onlyTotals;
    Block code, results;
    std::unordered_map<Var, Var> running;
    for (const Var &var : partials.scanned()) {
      const Var own = running[var] = allocate(code, var->name + "_running", var->type, 1);
      code.push_back(setElement(own, i64(0),
                                onlyTotals ? partials.startOf(var, boolean(false))
                                           : elementOf(slots[var], chunk)));
      results.push_back(setElement(slots[var], chunk, elementOf(own)));
    }
    append(code, onlyTotals ? totalChunk(running) : runChunk(running));
    append(code, results);
    return code;
  }

  /// Totals the chunk, passes the running values on to the next one, and only then runs it.
  Block scanChunk() {
    Block code, passing, results;
    std::unordered_map<Var, Var> running;
    const Expr isFirst = equal(chunk, i64(0)), isLast = equal(chunk, chunks - i64(1));
    for (const Var &var : partials.scanned()) {
      const Var own = running[var] = allocate(code, var->name + "_running", var->type, 1);
      code.push_back(setElement(own, i64(0), partials.startOf(var, boolean(false))));
      const Var before = define(
          passing, var->name + "_before",
          select(isFirst, elementOf(partials.homeOf(var)), elementOf(slots[var], chunk - i64(1))));
      append(passing, {setElement(slots[var], chunk, partials.fold(var, before, elementOf(own))),
                       setElement(own, i64(0), before)});
      results.push_back(setElement(partials.homeOf(var), i64(0), elementOf(own)));
    }
    append(code, totalChunk(running));
    append(code, when(negation(isFirst), {team.await((chunk - i64(1)) % team.size, chunk)}));
    append(code, passing);
    code.push_back(team.post(chunk + i64(1)));
    append(code, runChunk(running));
    append(code, when(isLast, results));
    return code;
  }

  /// Runs the code for each number below `count` that this thread gets.
  void claimEach(const Expr &count, const Var &claimed, Block code) {
    const Invoke claim{"parcc_claim", {team.handle, count}, claimed};
    code.push_back(claim);
    append(block, {claim, repeatWhile(atMost(i64(0), claimed), code)});
  }

  void share(Block code) {
    if (sharesChunks()) {
      const Var claimed = makeVar("claimed", Type::I64);
      const std::vector<Range> &own = team.share->ownChunks;
      Expr number = i64(0);
      for (const auto &[coordinate, count] : llvm::zip(coordinatesOf(claimed, own), grid))
        number = number * count + coordinate;
      code.insert(code.begin(), Assign{chunk, number});
      claimEach(pointsOf(own), claimed, code);
    } else if (scans()) {
      code.push_back(Assign{chunk, Expr(chunk) + team.size});
      append(block, {Assign{chunk, team.rank}, repeatWhile(less(chunk, chunks), code),
                     Assign{team.tickets, team.tickets + chunks}});
    } else if (isDynamic()) {
      // The heaviest chunks go first, unless a work array must see the iterations in order.
      const bool descends = phase.load == Phase::Load::Rising && copied.empty();
      const Var claimed = descends ? makeVar("claimed", Type::I64) : chunk;
      if (descends)
        code.insert(code.begin(), Assign{chunk, chunks - i64(1) - claimed});
      claimEach(chunks, claimed, code);
    } else if (chunks == Expr(team.size)) {
      append(block, substitute(code, {{chunk, team.rank}}));
    } else {
      block.push_back(For{chunk, cutAt(chunks, team.rank, team.size),
                          cutAt(chunks, team.rank + i64(1), team.size), 1, code});
    }
  }

  /// Each thread folds a part of the elements of all copies.
  void foldArrays() {
    for (const auto &[each, storage] : llvm::zip(copied, copies)) {
      if (!each.relaxation.fold)
        continue;
      const Expr count = let(block, "elements", each.endElement() - each.firstElement());
      const auto cut = [&](const Expr &part) {
        return each.firstElement() + cutAt(count, part, team.size);
      };
      const Expr begin = let(block, "begin", cut(team.rank)),
                 end = let(block, "end", cut(team.rank + i64(1)));
      if (sumsInOrder.contains(&each)) {
        append(block, when(less(i64(1), chunks), foldIfFinite(each, storage, begin, end)));
        continue;
      }
      append(block, each.foldCopies(storage, chunks - chunksInPlace(each), begin, end));
    }
  }

  /// Sums the copies in the first. If any thread finds an overflow, one starts again from the
  /// array.
  Block foldIfFinite(const Copied &each, const Var &storage, const Expr &begin, const Expr &end) {
    Block code;
    const Var found = team.reserve("overflows_of_all", Type::I64,
                                   i64(sizeOf(Type::I64)) * team.threads),
              overflows = define(code, "overflows", i64(0));
    append(code, each.sumIntoFirst(storage, chunks, begin, end, overflows));
    append(code, {setElement(found, team.rank, overflows), team.barrier()});
    code.push_back(repeat("other", i64(0), team.size, [&](const Var &other) -> Block {
      return {Assign{overflows, overflows + elementOf(found, other)}};
    }));
    const Invoke again = lowering.outline(
        FunctionKind::Task, "in_order", "Sums into " + each.array.name + " in the serial order.",
        team.speculation->guard(partials.withScalars(sumsInOrder.at(&each))));
    code.push_back(If{equal(overflows, i64(0)), each.foldCopies(storage, i64(1), begin, end),
                      when(equal(team.rank, i64(0)), {again})});
    return code;
  }

  /// In a tree, on one thread.
  void mergeScalars() {
    if (partials.merged().empty())
      return;
    Block code, level;
    const Var apart = define(code, "apart", i64(1)), left = define(level, "left", i64(0));
    Block pair = partials.mergeSlots(slots, left, Expr(left) + apart);
    pair.push_back(Assign{left, left + i64(2) * apart});
    append(level,
           {repeatWhile(less(Expr(left) + apart, chunks), pair), Assign{apart, apart * i64(2)}});
    code.push_back(repeatWhile(less(apart, chunks), level));
    append(code, partials.loadSlots(slots, i64(0)));
    append(code, team.speculation->guard(partials.publish()));
    append(block, when(equal(team.rank, i64(0)),
                       {lowering.outline(FunctionKind::Task, "merge",
                                         "Merges the results of the chunks, in a tree.", code)}));
  }
};

} // namespace

Block lowerForall(Team &team, const Phase &phase) { return ForallWriter(team, phase).run(); }

Chunking chunkingOf(Team &team, const Phase &phase, const Expr &least) {
  return std::make_shared<ForallWriter>(team, phase)->chunking(least);
}

} // namespace parcc::lowering
