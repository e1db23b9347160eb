// A vector that every thread reads, as in a product of a matrix and a vector, is loaded once for
// each block, a strip at a time.
#include "Session.h"
#include "parcc/IR/Exits.h"
#include "llvm/ADT/STLExtras.h"

namespace parcc::lowering {
namespace {

/// A multiple of a warp, so that each lane keeps its own iterations.
constexpr std::int64_t stripLength = 256;
constexpr std::int64_t leastTrips = 64;
constexpr std::size_t mostVectors = 4;

class BroadcastWriter {
public:
  BroadcastWriter(Lowering &lowering, const BlockShape &shape, const Block &code)
      : lowering(lowering), shape(shape), varying(assignedVars(code)) {
    varying.insert(shape.point);
    forEachStmt(code, [&](const Stmt &stmt) {
      if (const auto *store = stmt.as<Store>())
        written.push_back(arrayOf(lowering.model, store->address));
    });
  }

  /// Every thread reaches the barriers, so only the code between them stays under the guard.
  Block write(const Block &code) {
    Block result, run;
    for (const Stmt &stmt : code) {
      const Block shared = share(stmt);
      if (shared.empty()) {
        run.push_back(stmt);
        continue;
      }
      append(result, when(shape.isInside, std::exchange(run, {})));
      append(result, shared);
    }
    append(result, when(shape.isInside, run));
    return result;
  }

private:
  Lowering &lowering;
  const BlockShape &shape;
  VarSet varying;
  std::vector<std::optional<ArrayId>> written;
  std::size_t staged = 0;

  bool isUniform(const Expr &expr, const Var &apartFrom = {}) const {
    return !anyOf(expr, [&](const Expr &part) {
      return part.is(Op::Load) || part.is(Op::Symbol) ||
             (part.is(Op::Read) && part.var() != apartFrom && varying.contains(part.var()));
    });
  }

  /// Only what is loaded whatever the data, as the rest may not exist.
  void findVectors(const Expr &expr, const Var &counter, std::vector<Expr> &loads) const {
    const std::optional<ArrayId> array =
        expr.is(Op::Load) ? arrayOf(lowering.model, expr[0]) : std::nullopt;
    if (array && !llvm::is_contained(written, array) && reads(expr, counter) &&
        isUniform(expr[0], counter) && !llvm::is_contained(loads, expr))
      loads.push_back(expr);
    const bool isLazy = expr.is(Op::Select) || expr.is(Op::And) || expr.is(Op::Or);
    for (const Expr &operand : isLazy ? expr.operands().take_front() : expr.operands())
      findVectors(operand, counter, loads);
  }

  /// Empty if the statement has nothing to share.
  Block share(const Stmt &stmt) {
    if (const auto *loop = stmt.as<For>())
      return share(*loop);
    const auto *branch = stmt.as<If>();
    if (!branch || !isUniform(branch->condition))
      return {};
    const std::size_t before = staged;
    const If split{branch->condition, write(branch->then), write(branch->otherwise)};
    return staged > before ? Block{split} : Block();
  }

  Block share(const For &loop) {
    // The lanes of a warp may take the iterations in turn.
    const Expr lane = loop.step == warpSize ? builtIn("threadIdx") : i64(0);
    const Expr begin =
        rewrite(loop.begin, [&](const Expr &part) { return part == lane ? i64(0) : part; });
    if ((loop.step != 1 && (loop.step != warpSize || begin == loop.begin)) ||
        loop.counter->type != Type::I64 || !isUniform(begin) || !isUniform(loop.end) ||
        (loop.end - begin).asInteger().value_or(leastTrips) < leastTrips || hasLoop(loop.body) ||
        mayLeave(loop.body))
      return {};
    std::vector<Expr> loads;
    for (const Stmt &stmt : loop.body)
      for (const Expr &expr : exprsOf(stmt))
        findVectors(expr, loop.counter, loads);
    if (loads.empty() || staged + loads.size() > mostVectors)
      return {};
    staged += loads.size();

    Block block;
    std::vector<Var> buffers;
    for (const Expr &vector : loads) {
      const std::string &name =
          lowering.model.arrays[arrayOf(lowering.model, vector[0]).value()].name;
      buffers.push_back(allocate(block, name + "_staged", vector.type(), stripLength, true));
      lowering.note(applied::Staging{name, applied::Staging::Purpose::Broadcast});
    }
    const auto runStrip = [&](const Var &first) {
      Block each;
      const Expr end = let(each, "strip_end", min(first + i64(stripLength), loop.end));
      const auto stage = [&](const Var &at) {
        Block stores;
        for (const auto &[vector, buffer] : llvm::zip(loads, buffers))
          stores.push_back(
              setElement(buffer, Expr(at) - first, substitute(vector, {{loop.counter, at}})));
        return stores;
      };
      const Block body = rewriteExprs(loop.body, [&](const Expr &expr) {
        const auto found = llvm::find(loads, expr);
        return found == loads.end()
                   ? expr
                   : elementOf(buffers[found - loads.begin()], Expr(loop.counter) - first);
      });
      append(each, {repeat("at", first + shape.thread, end, stage, shape.threads), syncThreads(),
                    If{shape.isInside, {For{loop.counter, first + lane, end, loop.step, body}}},
                    syncThreads()});
      return each;
    };
    block.push_back(repeat("strip", begin, loop.end, runStrip, stripLength));
    return block;
  }
};

} // namespace

Block withBroadcasts(Lowering &lowering, const BlockShape &shape, const Block &code) {
  // A local array would end with the first of the guarded runs.
  return allocates(code) ? when(shape.isInside, code)
                         : BroadcastWriter(lowering, shape, code).write(code);
}

} // namespace parcc::lowering
