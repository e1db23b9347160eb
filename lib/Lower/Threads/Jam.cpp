#include "Team.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {

std::optional<Block> unrollAndJam(const For &outer, std::int64_t factor) {
  const For *inner = outer.body.size() == 1 ? outer.body.front().as<For>() : nullptr;
  const auto isPlain = [](const Stmt &stmt) { return stmt.is<Assign>() || stmt.is<Store>(); };
  if (!inner || outer.step != 1 || !inner->independent || reads(inner->begin, outer.counter) ||
      reads(inner->end, outer.counter) || !llvm::all_of(inner->body, isPlain))
    return std::nullopt;
  Block block;
  const Expr begin = let(block, "begin", outer.begin), end = let(block, "end", outer.end);
  const Var rest =
      define(block, "rest", begin + max(end - begin, i64(0)) / i64(factor) * i64(factor));
  const auto jam = [&](const Var &first) -> Block {
    For jammed = *inner;
    jammed.body.clear();
    for (std::int64_t row = 0; row < factor; ++row)
      append(jammed.body, substitute(inner->body, {{outer.counter, Expr(first) + i64(row)}}));
    return {jammed};
  };
  append(block, {repeat(outer.counter->name, begin, rest, jam, factor),
                 For{outer.counter, rest, end, 1, outer.body}});
  return block;
}

} // namespace parcc::lowering
