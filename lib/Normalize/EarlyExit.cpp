// Lets a solver's loop be one region. Its exit becomes a flag, which ends the region when it is
// set:
//
//   while (true) {                      for (step …) {
//     sweep();                            sweep();
//     if (change < limit) break;   to     hasEnded = change < limit;
//   }                                   }
#include "Copies.h"
#include "parcc/Normalize/Normalize.h"

namespace parcc {
using namespace normal;
namespace {

constexpr std::int64_t manyRounds = 1 << 30;

bool holdsLoop(const Block &block) { return containsAny<For, Loop>(block); }

bool hasLoopThatIsLeft(const Block &block) {
  bool found = false;
  forEachStmt(block,
              [&](const Stmt &stmt) { found = found || (stmt.is<For>() && mayLeave({stmt})); });
  return found;
}

} // namespace

Region withEarlyExit(const Region &region) {
  const auto last = std::ranges::find_if(region.body.rbegin(), region.body.rend(),
                                         [](const Stmt &stmt) { return holdsLoop({stmt}); });
  const Scope *scope = last == region.body.rend() ? nullptr : last->as<Scope>();
  if (!scope)
    return region;
  const Block rest(last.base(), region.body.end());
  Region result = region;
  EarlyExit &earlyExit = result.earlyExit.emplace(scope->label, makeVar("has_ended", Type::Bool));
  result.body.erase(result.body.begin() + (last.base() - region.body.begin() - 1),
                    result.body.end());
  result.body.push_back(Assign{earlyExit.hasEnded, boolean(false)});

  // What follows the scope is repeated before each way out of it.
  const Block inside = rewriteStmts(scope->body, [&](const Stmt &stmt) -> Block {
    if (const auto *exit = stmt.as<Exit>(); !exit || exit->label != earlyExit.label)
      return {stmt};
    Block leaving = rename(rest, {});
    append(leaving, {Assign{earlyExit.hasEnded, boolean(true)}, stmt});
    return leaving;
  });
  bool holdsNest = false;
  for (const Stmt &stmt : inside) {
    const auto *open = stmt.as<Loop>();
    const auto *counted = stmt.as<For>();
    if (const Block *body = open ? &open->body : counted ? &counted->body : nullptr) {
      if (hasLoopThatIsLeft(*body))
        return region;
      holdsNest |= mayLeave(*body) && containsAny<For>(*body);
    }
    result.body.push_back(open ? For{earlyExit.endless.emplace_back(makeVar("round", Type::I64)),
                                     i64(0), i64(manyRounds), 1, open->body, open->source}
                               : stmt);
  }
  append(result.body, rest);
  return holdsNest ? result : region;
}

} // namespace parcc
