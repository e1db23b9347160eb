#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// Gives each expanded scalar an element for each point of the strips.
class Expansion {
public:
  Expansion(const Model &model, const Phase &phase, const std::vector<Window> &strips,
            Block &block) {
    if (phase.expanded.empty())
      return;
    // The axes of such a phase are its outermost loops, and the longest strip is the innermost.
    const std::vector<LoopIndex> &loops = model.statements[phase.statements.front()].loops;
    std::multimap<std::int64_t, Expr> offsets;
    for (const auto &[number, axis] : llvm::enumerate(phase.axes))
      if (axis.strip > 1)
        offsets.emplace(axis.strip, Expr(model.loops[loops[phase.depth + number]].dimension) -
                                        strips[number].first);
    std::int64_t points = 1;
    for (const auto &[strip, within] : offsets) {
      index = index * i64(strip) + within;
      points *= strip;
    }
    for (const ArrayId id : phase.expanded) {
      const Var &scalar = model.arrays[id].source;
      storage[scalar] = allocate(block, scalar->name, scalar->type, points);
      elements[scalar] = elementOf(storage[scalar], index);
    }
  }

  Block apply(const Block &body) const {
    return rewriteStmts(substitute(body, elements), [&](const Stmt &stmt) -> Block {
      const auto found = storage.find(targetOf(stmt));
      return {found == storage.end() ? stmt
                                     : setElement(found->second, index, storedValueOf(stmt))};
    });
  }

private:
  Expr index = i64(0);
  std::unordered_map<Var, Var> storage;
  Substitution elements;
};

} // namespace

Block writePiece(Team &team, const Phase &phase, const std::vector<Window> &windows,
                 Loops::BodyOf bodyOf) {
  std::vector<Window> strips = windows;
  // A pipeline's windows are tiles already.
  const auto hasStrips = [&](const Axis &axis) {
    return axis.strip && phase.kind == Phase::Kind::Forall;
  };
  for (const auto &[axis, strip] : llvm::zip(phase.axes, strips))
    if (hasStrips(axis))
      strip = makeWindow(axis, axis.strip == 1);
  Block block;
  const Expansion expansion(team.lowering.model, phase, strips, block);
  Block code = Loops(team.lowering, phase, strips)
                   .write([&](StatementId id) { return expansion.apply(bodyOf(id)); },
                          [&](const For &loop, const Tree &tree) {
                            return tree.mayRegroup ? sumInLanes(team, loop) : Block{loop};
                          });
  for (std::size_t index = windows.size(); index-- > 0;) {
    const Axis &axis = phase.axes[index];
    const Window &whole = windows[index], &strip = strips[index];
    if (!hasStrips(axis))
      continue;
    if (axis.strip > 1)
      code.insert(code.begin(),
                  Assign{strip.last, min(Expr(strip.first) + i64(axis.strip - 1), whole.last)});
    code = {For{strip.first, whole.first, Expr(whole.last) + i64(1), axis.strip, code}};
  }
  append(block, code);
  return block;
}

} // namespace parcc::lowering
