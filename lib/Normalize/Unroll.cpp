// Fully unrolls short loops over a small local array, whose elements can then become variables:
//
//   for (c = 0; c < 2; c++)        sum += v[0];
//     sum += v[c];            to   sum += v[1];
#include "Copies.h"
#include "IterationSummary.h"
#include "Passes.h"

namespace parcc::normal {
namespace {

constexpr std::int64_t mostCopies = 8, mostStatements = 64, largestObject = 128;

class Unroller {
public:
  explicit Unroller(const Region &region) : copier(region) {
    forEachStmt(region.body, [&](const Stmt &stmt) {
      const auto *allocation = stmt.as<Allocate>();
      if (allocation && allocation->bytes.asInteger().value_or(INT64_MAX) <= largestObject)
        smallObjects.insert(allocation->pointer);
    });
  }

  Block run(const Block &block, bool isInLoop) {
    Block result;
    for (const Stmt &written : block) {
      const Stmt stmt = mapBlocks(written, [&](const Block &inner) {
        return run(inner, isInLoop || written.is<For>() || written.is<Loop>());
      });
      const auto *loop = stmt.as<For>();
      append(result, loop && isInLoop && isWorthUnrolling(*written.as<For>()) ? unrolled(*loop)
                                                                              : Block{stmt});
    }
    return result;
  }

private:
  Copier copier;
  VarSet smallObjects;

  bool isWorthUnrolling(const For &loop) const {
    const std::int64_t trips = tripCountOf(loop).asInteger().value_or(-1);
    if (trips < 0 || trips > mostCopies || !loop.begin.asInteger() ||
        containsAny<For, Loop, Scope, Allocate>(loop.body))
      return false;
    std::int64_t statements = 0;
    bool indexesObject = false;
    const auto note = [&](const Expr &address) {
      indexesObject |=
          smallObjects.contains(splitAddress(address).root.var()) && reads(address, loop.counter);
    };
    forEachStmt(loop.body, [&](const Stmt &stmt) {
      ++statements;
      for (const Expr &expr : exprsOf(stmt))
        forEachExpr(expr, note);
    });
    return trips * statements <= mostStatements && (!loop.source.id || indexesObject);
  }

  Block unrolled(const For &loop) {
    Block copies;
    for (std::int64_t trip = 0; trip < tripCountOf(loop).asInteger(); ++trip)
      append(copies,
             copier.bodyOf(loop, loop.begin + constant(loop.counter->type, trip * loop.step)));
    return copies;
  }
};

} // namespace

Block unrollShortLoops(const Region &region) { return Unroller(region).run(region.body, false); }

} // namespace parcc::normal
