#include "PhaseWriter.h"
#include "../Work.h"

namespace parcc::lowering {

PhaseWriter::PhaseWriter(Ranks &ranks, const Phase &phase)
    : ranks(ranks), lowering(ranks.lowering), model(lowering.model), phase(phase), team(lowering) {
  team.lanesFrom = ranks.lanesFrom;
  team.speculation.emplace(team, lowering.aliasing);
}

std::string PhaseWriter::nameOfDistribution() const {
  const Distribution::Kind kind = phase.distribution.value().kind;
  return kind == Distribution::Kind::Block       ? "PARCC_IN_BLOCKS"
         : kind == Distribution::Kind::Cyclic    ? "PARCC_IN_CYCLES"
         : kind == Distribution::Kind::Wavefront ? "PARCC_IN_WAVES"
                                                 : "PARCC_IN_CYCLIC_WAVES";
}

/// The runtime compares the arguments with those of earlier calls, so they have no padding.
Invoke PhaseWriter::outlineOnWords(const std::string &role, const std::string &comment,
                                   const Block &code) {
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

Stmt PhaseWriter::start(const Block &common, const Block &own, const Expr &distribution) {
  const Invoke footprint = outlineOnWords(
      "footprint", "Names the bytes that a box of " + describe(model, phase) + " touches.",
      {If{unequal(asked, constant(Type::Ptr, 0)), own, common}});
  return callBack("parcc_ranks_phase", footprint,
                  {distribution, workOf(lowering, phase.statements, phase.depth)});
}

void PhaseWriter::startShared(const std::vector<Window> &windows,
                              llvm::function_ref<Block(const Block &)> inBox,
                              const Expr &distribution, const Block &further) {
  for (const Inspector &inspector : writeInspectors(lowering, phase, windows)) {
    inspected.insert(inspector.gathered.begin(), inspector.gathered.end());
    std::int64_t indices = 0;
    for (const ArrayId array : inspector.indices)
      indices |= std::int64_t{1} << numberOf(model, array).asInteger().value();
    const Invoke pass = outlineOnWords(
        "inspector", "Names what the gathers in a box of " + describe(model, phase) + " read.",
        ranks.withPointers(inBox(inspector.code)));
    block.push_back(
        callBack(inspector.needsAllIndices ? "parcc_ranks_inspect" : "parcc_ranks_inspect_own",
                 pass, {i64(indices)}));
  }
  const Footprint footprint = writeFootprint(lowering, phase, windows, inspected);
  ranks.overread.insert(footprint.overread.begin(), footprint.overread.end());
  ranks.overwritten.insert(footprint.overwritten.begin(), footprint.overwritten.end());
  Block own = inBox(footprint.own);
  append(own, further);
  block.push_back(start(footprint.common, own, distribution));
}

Block PhaseWriter::forEachOwnBox(llvm::function_ref<Block(const Var &)> code) const {
  constexpr std::int64_t wordsOfBox = 6;
  Block loop;
  const Var box = allocate(loop, "box", Type::I64, wordsOfBox);
  const Invoke next{"parcc_ranks_next", {box}, team.threads};
  Block body = code(box);
  body.push_back(next);
  append(loop, {next, repeatWhile(less(i64(0), team.threads), body)});
  return loop;
}

Block PhaseWriter::fork() {
  Fork fork = team.outlineWorker(lowerPhase(team, phase));
  fork.runner = "parcc_ranks_fork";
  return withNeeded(team.host, {fork});
}

Block PhaseWriter::onRoot(const Block &footprint, const Block &code) {
  Block all{start({}, footprint, symbol(Type::I32, "PARCC_ON_ROOT"))};
  append(all, forEachOwnBox([&](const Var &) { return code; }));
  return all;
}

std::vector<Range> rangesIn(const Var &box, std::size_t axes, Block &code) {
  std::vector<Range> ranges;
  for (std::int64_t word = 0; ranges.size() < axes; word += 2) {
    const Expr first = let(code, "first", elementOf(box, i64(word)));
    ranges.push_back({first, let(code, "count", elementOf(box, i64(word + 1)) - first + i64(1))});
  }
  return ranges;
}

Fork callBack(const std::string &runner, const Invoke &callback, std::vector<Expr> operands) {
  return {callback.function, callback.arguments, std::move(operands), {}, runner};
}

} // namespace parcc::lowering
