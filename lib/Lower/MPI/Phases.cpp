#include "Phases.h"
#include "../Threads/Team.h"
#include "../Work.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

using Kind = Distribution::Kind;
constexpr std::int64_t wordsOfBox = 6;

Fork callBack(const std::string &runner, const Invoke &callback, std::vector<Expr> operands = {}) {
  return {callback.function, callback.arguments, std::move(operands), {}, runner};
}

class PhaseWriter {
public:
  PhaseWriter(Ranks &ranks, const Phase &phase)
      : ranks(ranks), lowering(ranks.lowering), model(lowering.model), phase(phase),
        distribution(phase.distribution.value()), team(lowering) {
    team.lanesFrom = ranks.lanesFrom;
    team.speculation.emplace(team, lowering.aliasing);
  }

  Block run() {
    if (distribution.kind == Kind::Replicated) {
      const Block code = Loops(lowering, phase, {}).write([&](StatementId id) {
        return model.statements[id].body;
      });
      return {lowering.outline(FunctionKind::Task, "scalars",
                               "Each rank runs " + describe(model, phase) + '.',
                               Partials(lowering, phase, true).withScalars(code))};
    }
    if (distribution.kind == Kind::Root)
      runOnRoot();
    else if (mergesScalars(model, phase) ||
             std::ranges::count(phase.relaxations, Relaxation::Kind::Scan, &Relaxation::kind))
      runInChunks();
    else
      runInBoxes();
    if (phase.kind != Phase::Kind::Single)
      lowering.note(describeSharing(model, phase, inspected));
    return when(hasInstances(lowering, phase), block);
  }

private:
  Ranks &ranks;
  Lowering &lowering;
  const Model &model;
  const Phase &phase;
  const Distribution &distribution;
  Team team;
  Block block;
  std::set<ArrayId> inspected;
  Var asked = makeVar("box", Type::Ptr, Type::I64); ///< of a footprint or an inspector

  static Range rangeIn(const Var &box, std::int64_t axis, Block &code) {
    const Expr first = let(code, "first", elementOf(box, i64(2 * axis)));
    return {first, let(code, "count", elementOf(box, i64((2 * axis) + 1)) - first + i64(1))};
  }

  Expr flagOf(bool isChunked) const {
    const std::string kind = distribution.kind == Kind::Block    ? "PARCC_IN_BLOCKS"
                             : distribution.kind == Kind::Cyclic ? "PARCC_IN_CYCLES"
                                                                 : "PARCC_IN_WAVES";
    return symbol(Type::I32, isChunked ? '(' + kind + " | PARCC_IS_CHUNKED)" : kind);
  }

  /// The runtime compares the arguments with those of earlier calls, so they have no padding.
  Invoke outlineOnWords(const std::string &role, const std::string &comment, const Block &code) {
    Substitution words, arguments;
    for (const Var &var : flowOf(code).exposed)
      if (var != asked && var->type != Type::I64) {
        invariant(!isFloat(var->type), "a footprint depends on a floating-point value");
        const Var word = makeVar(var->name, Type::I64);
        words[var] = cast(var->type, word);
        arguments[word] = cast(Type::I64, var);
      }
    return lowering.outlineForRuntime(FunctionKind::Callback, role, comment, asked,
                                      substitute(code, words), arguments);
  }

  Stmt start(const Block &common, const Block &own, const Expr &flags) {
    const Invoke footprint = outlineOnWords(
        "footprint", "Names the bytes that a box of " + describe(model, phase) + " touches.",
        {If{unequal(asked, constant(Type::Ptr, 0)), own, common}});
    return callBack("parcc_ranks_phase", footprint,
                    {flags, workOf(lowering, phase.statements, phase.depth)});
  }

  Stmt startOnRoot() {
    return start({}, writeFootprint(lowering, phase, {}).own, symbol(Type::I32, "PARCC_ON_ROOT"));
  }

  /// `inBox` runs some code for the windows that make up the box that is asked for.
  void startShared(const std::vector<Window> &windows,
                   llvm::function_ref<Block(const Block &)> inBox, bool isChunked) {
    if (const std::optional<Inspector> inspector = phase.kind == Phase::Kind::Forall
                                                       ? writeInspector(lowering, phase, windows)
                                                       : std::nullopt) {
      inspected = inspector->gathered;
      std::int64_t indices = 0;
      for (const ArrayId array : inspector->indices)
        indices |= std::int64_t{1} << numberOf(model, array).asInteger().value();
      const Invoke pass = outlineOnWords(
          "inspector", "Names what the gathers in a box of " + describe(model, phase) + " read.",
          ranks.withPointers(inBox(inspector->code)));
      block.push_back(callBack("parcc_ranks_inspect", pass, {i64(indices)}));
    }
    const Footprint footprint = writeFootprint(lowering, phase, windows, inspected);
    ranks.overread.insert(footprint.overread.begin(), footprint.overread.end());
    ranks.overwritten.insert(footprint.overwritten.begin(), footprint.overwritten.end());
    block.push_back(start(footprint.common, inBox(footprint.own), flagOf(isChunked)));
  }

  /// `code` gets the box, and may use `team.threads`.
  Block forEachOwnBox(llvm::function_ref<Block(const Var &)> code) const {
    Block loop;
    const Var box = allocate(loop, "box", Type::I64, wordsOfBox);
    const Invoke next{"parcc_ranks_next", {box}, team.threads};
    Block body = code(box);
    body.push_back(next);
    append(loop, {next, repeatWhile(less(i64(0), team.threads), body)});
    return loop;
  }

  Block fork() {
    Fork fork = team.outlineWorker(lowerPhase(team, phase));
    fork.runner = "parcc_ranks_fork";
    return withNeeded(team.host, {fork});
  }

  bool writesScalar() const {
    return llvm::any_of(phase.statements, [&](StatementId id) {
      return llvm::any_of(model.statements[id].accesses, [&](const Access &access) {
        return access.isWrite && model.arrays[access.array].kind == Array::Kind::Scalar;
      });
    });
  }

  void runOnRoot() {
    block.push_back(startOnRoot());
    append(block, forEachOwnBox([&](const Var &) {
             Block code =
                 when(boolean(phase.kind == Phase::Kind::Single), {Assign{team.threads, i64(1)}});
             append(code, fork());
             return code;
           }));
    if (writesScalar())
      block.push_back(Invoke{"parcc_ranks_share_scalars", {}});
  }

  void runInBoxes() {
    const std::vector<Range> ranges = rangesOf(lowering, phase, block);
    std::vector<Window> windows;
    Block unpacking;
    for (std::int64_t index = 0; index < distribution.axes; ++index) {
      const Range &now = ranges[index];
      // Blocks stay in place while the steps move the ends of the axis.
      const Range ever = distribution.kind == Kind::Cyclic
                             ? rangeInNestOf(lowering, phase, phase.axes[index])
                             : now;
      block.push_back(Invoke{"parcc_ranks_axis", {now.first, now.count, ever.first, ever.count}});
      const Window &window = windows.emplace_back(makeWindow(phase.axes[index]));
      append(unpacking, {Assign{window.first, elementOf(asked, i64(2 * index))},
                         Assign{window.last, elementOf(asked, i64((2 * index) + 1))}});
    }
    startShared(windows, [&](const Block &code) { return withNeeded(unpacking, code); }, false);
    append(block, forEachOwnBox([&](const Var &box) {
             Block code;
             RankShare &share = team.share.emplace();
             for (std::int64_t index = 0; index < distribution.axes; ++index)
               share.box.push_back(rangeIn(box, index, code));
             append(code, fork());
             return code;
           }));
  }

  /// The ranks share the chunks that threads alone would have, so a sum keeps its bits.
  void runInChunks() {
    const Var least = makeVar("least_chunks", Type::I64);
    block.push_back(Invoke{"parcc_ranks_chunks", {}, least});
    const Chunking chunking = chunkingOf(team, phase, least);
    append(block, chunking.setup);

    const Partials &partials = *chunking.partials;
    RankShare &share =
        team.share.emplace(RankShare{.chunks = chunking.chunks, .partials = &partials});
    for (const Var &var : llvm::concat<const Var>(partials.merged(), partials.scanned()))
      block.push_back(
          Invoke{"parcc_ranks_slots",
                 {chunking.chunks, i64(sizeOf(var->type))},
                 share.slots[var] = makeVar(var->name + "_parts", Type::Ptr, var->type)});
    const auto inBox = [&](const Block &code) {
      return chunking.forEachPiece(elementOf(asked), elementOf(asked, i64(1)), code);
    };
    const std::size_t before = block.size();
    block.push_back(Invoke{"parcc_ranks_axis", {i64(0), chunking.chunks, i64(0), chunking.chunks}});
    startShared(chunking.windows, inBox, true);
    if (!partials.scanned().empty())
      return scan(partials, Block(block.begin() + std::ptrdiff_t(before), block.end()));
    runOwnChunks();
    const Var pair = makeVar("pair", Type::Ptr, Type::I64);
    block.push_back(
        callBack("parcc_ranks_reduce",
                 lowering.outlineForRuntime(
                     FunctionKind::Callback, "merge", "Merges the results of two chunks.", pair,
                     partials.mergeSlots(share.slots, elementOf(pair), elementOf(pair, i64(1))))));
    publish(partials, share.slots);
  }

  void runOwnChunks() {
    append(block, forEachOwnBox([&](const Var &box) {
             Block code;
             team.share->ownChunks = rangeIn(box, 0, code);
             append(code, fork());
             return code;
           }));
  }

  /// All ranks get the totals of all chunks, and fold them in order. The phase then starts again.
  void scan(const Partials &partials, const Block &start) {
    RankShare &share = team.share.value();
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
    append(block, start);
    runOwnChunks();
    block.push_back(gather);
    append(block, results);
  }

  /// Seldom, the results need another look at the arrays. Rank 0 then gathers those.
  void publish(const Partials &partials, const Partials::Slots &slots) {
    const Block loads = partials.loadSlots(slots, i64(0));
    Block code = loads;
    append(code, partials.publish());
    const Block task{
        lowering.outline(FunctionKind::Task, "publish", "Stores the merged results.", code)};
    const Expr readsArrays = partials.readsToPublish();
    if (readsArrays.asInteger() == 0)
      return append(block, task);
    Block onRoot{startOnRoot()};
    append(onRoot, forEachOwnBox([&](const Var &) { return task; }));
    onRoot.push_back(Invoke{"parcc_ranks_share_scalars", {}});
    append(block, readsArrays.asInteger() == 1
                      ? onRoot
                      : withNeeded(loads, {If{readsArrays, onRoot, task}}));
  }
};

} // namespace

Block Ranks::withPointers(const Block &code) const {
  const Model &model = lowering.model;
  Block pointers;
  for (const ArrayId id : sharedArraysOf(model))
    if (!model.arrays[id].rows)
      pointers.push_back(
          Invoke{"parcc_ranks_pointer", {numberOf(model, id)}, model.arrays[id].pointer});
  return withNeeded(pointers, code);
}

Block lowerOnRanks(Ranks &ranks, const Phase &phase) { return PhaseWriter(ranks, phase).run(); }

} // namespace parcc::lowering
