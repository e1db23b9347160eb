#include "LookBack.h"
#include "Collectives.h"

namespace parcc::lowering {
namespace {

/// What a tile has published. <parcc/device.h> knows these numbers too.
enum class State : std::uint8_t { Nothing, Total, RunningValue };

Expr valueOf(State state) { return constant(Type::I32, static_cast<std::int64_t>(state)); }
Expr isFirstThread() { return equal(builtIn("threadIdx"), i64(0)); }

} // namespace

LookBack::LookBack(Session &session, const Partials &partials, std::int64_t threads,
                   const Expr &mostTiles)
    : session(session), partials(partials), threads(threads),
      ticket(session.reserve("ticket", Type::I32, i64(sizeOf(Type::I32)))),
      states(session.reserve("states", Type::I32, mostTiles * i64(sizeOf(Type::I32)))) {
  for (const Var &var : partials.scanned()) {
    const Expr bytes = mostTiles * i64(sizeOf(var->type));
    totals[var] = session.reserve(var->name + "_of_tile", var->type, bytes);
    runningValues[var] = session.reserve(var->name + "_after_tile", var->type, bytes);
  }
}

Stmt LookBack::reset(const Expr &tiles) const {
  Block body;
  const Expr tile = let(body, "tile", builtIn("blockIdx") * i64(threads) + builtIn("threadIdx"));
  append(body, {If{less(tile, tiles), {setElement(states, tile, valueOf(State::Nothing))}},
                If{equal(tile, i64(0)), {setElement(ticket, i64(0), constant(Type::I32, 0))}}});
  return session.launch("reset", "No tile of the scan has started yet.", body,
                        {ceilDiv(tiles, i64(threads))}, {i64(threads)});
}

Expr LookBack::takeTile(Block &body) const {
  const Var shared = allocate(body, "own_ticket", Type::I32, 1, true);
  const Var taken = makeVar("taken", Type::I32);
  append(body, {If{isFirstThread(),
                   {Invoke{"parcc_atomic_add", {ticket, constant(Type::I32, 1)}, taken},
                    setElement(shared, i64(0), taken)}},
                syncThreads()});
  return define(body, "tile", cast(Type::I64, elementOf(shared)));
}

/// Goes back by a window of tiles at a time, of which each thread watches one.
Block LookBack::foldEarlierTiles(const Expr &tile, const std::unordered_map<Var, Var> &sums,
                                 Block &declarations) const {
  Block block, window;
  const Var end = define(block, "window_end", tile);
  const Expr watched = let(window, "watched", end - i64(threads) + builtIn("threadIdx"));
  const Var state = define(window, "state", valueOf(State::Nothing));
  append(window, when(atMost(i64(0), watched),
                      {Invoke{"parcc_await_tile", {addressOf(states, watched)}, state}}));
  const Var nearest = define(window, "nearest",
                             select(equal(state, valueOf(State::RunningValue)), watched, i64(-1)));
  append(window, acrossLanes(threads, {nearest}, [&](const std::vector<Var> &others) -> Block {
           return {Assign{nearest, max(nearest, others[0])}};
         }));
  for (const Var &var : partials.scanned()) {
    window.push_back(Assign{
        var, select(less(watched, max(nearest, i64(0))), emptyOf(var),
                    select(equal(watched, nearest), elementOf(runningValues.at(var), watched),
                           elementOf(totals.at(var), watched)))});
    const Expr ofWindow = scanBlock(partials, var, threads, declarations, window).total;
    window.push_back(Assign{sums.at(var), partials.fold(var, ofWindow, sums.at(var))});
  }
  window.push_back(Assign{end, select(less(nearest, i64(0)), end - i64(threads), i64(0))});
  block.push_back(repeatWhile(less(i64(0), end), window));
  return block;
}

std::unordered_map<Var, Var> LookBack::findCarries(const Expr &tile, Block &body) const {
  Block code, ownTotals, ownRunningValues;
  std::unordered_map<Var, Var> carries, earlier;
  for (const Var &var : partials.scanned()) {
    // The value from before the loop counts as a part of the first tile.
    carries[var] = define(code, var->name + "_carry", partials.startOf(var, equal(tile, i64(0))));
    const Expr own = scanBlock(partials, var, threads, body, code).total;
    const Var total = define(code, var->name + "_own", partials.fold(var, carries[var], own));
    earlier[var] = define(code, var->name + "_earlier", emptyOf(var));
    ownTotals.push_back(setElement(totals.at(var), tile, total));
    ownRunningValues.push_back(
        setElement(runningValues.at(var), tile, partials.fold(var, earlier[var], total)));
  }
  const auto publish = [&](Block stores, State state) {
    stores.push_back(Invoke{"parcc_publish_tile", {addressOf(states, tile), valueOf(state)}});
    code.push_back(If{isFirstThread(), stores});
  };
  publish(ownTotals, State::Total);
  append(code, foldEarlierTiles(tile, earlier, body));
  publish(ownRunningValues, State::RunningValue);
  for (const Var &var : partials.scanned())
    code.push_back(Assign{carries[var], partials.fold(var, earlier[var], carries[var])});
  append(body, code);
  return carries;
}

} // namespace parcc::lowering
