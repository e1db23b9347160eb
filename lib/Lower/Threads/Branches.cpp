// Writes the two ways of GuardedLoops.h.
#include "Team.h"

namespace parcc::lowering {
namespace {

constexpr std::int64_t screenedTrips = 64, bufferedTrips = 256;

/// Whole blocks of trips, and then the rest as written.
Block inBlocks(const For &loop, std::int64_t trips,
               llvm::function_ref<Block(const Var &first)> code) {
  Block block;
  const Expr begin = let(block, "begin", loop.begin), end = let(block, "end", loop.end);
  const Expr rest = let(block, "rest", end - max(end - begin, i64(0)) % i64(trips));
  append(block, {repeat(loop.counter->name + "_block", begin, rest, code, trips),
                 For{loop.counter, rest, end, 1, loop.body}});
  return block;
}

} // namespace

Block screenSelection(const For &loop, const GuardedBody &guarded) {
  return inBlocks(loop, screenedTrips, [&](const Var &first) {
    Block block{Comment{"Few blocks hold a better value, and vectors tell which."}};
    const Var hits = define(block, "hits", constant(Type::I32, 0));
    Block screening = guarded.temporaries;
    screening.push_back(Assign{hits, hits + cast(Type::I32, guarded.test)});
    const Expr end = first + i64(screenedTrips);
    append(block, {For{loop.counter, first, end, 1, screening},
                   If{unequal(hits, constant(Type::I32, 0)),
                      {For{loop.counter, first, end, 1, loop.body}}}});
    return block;
  });
}

Block compactWithoutBranch(const For &loop, const Filter &filter) {
  const Var &cursor = filter.cursor;
  const Store &store = filter.store;
  return inBlocks(loop, bufferedTrips, [&](const Var &first) {
    Block block;
    const Var kept = allocate(block, "kept", store.value.type(), bufferedTrips),
              count = define(block, "count", i64(0));
    Block each = filter.body.temporaries;
    const bool isPlain = store.value.is(Op::Load) || store.value.is(Op::Read);
    append(each, {setElement(kept, count, isPlain ? store.value : speculate(store.value)),
                  Assign{count, count + cast(Type::I64, filter.body.test)}});
    block.push_back(For{loop.counter, first, first + i64(bufferedTrips), 1, each});
    block.push_back(repeat("index", i64(0), count, [&](const Var &index) -> Block {
      return {Store{offset(store.address, index, sizeOf(store.value.type())),
                    elementOf(kept, index), store.access}};
    }));
    block.push_back(Assign{cursor, cursor + cast(cursor->type, count)});
    if (cursor->type != Type::U32)
      return block;
    // Where the cursor may wrap, the elements are no neighbours.
    return Block{If{atMost(store.address[1], i64(greatestOf(Type::U32) - bufferedTrips)),
                    block,
                    {For{loop.counter, first, first + i64(bufferedTrips), 1, loop.body}}}};
  });
}

} // namespace parcc::lowering
