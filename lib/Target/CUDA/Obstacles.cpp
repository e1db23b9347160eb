#include "../Copies.h"
#include "Kernels.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace parcc {
using namespace ir;
namespace {

/// IEEE 754 fixes their results, so the device's library agrees with the host's.
bool isExactlyRounded(llvm::StringRef function) {
  static constexpr std::array exact = {"sqrt",      "fabs",   "fmin",  "fmax",    "floor",
                                       "ceil",      "trunc",  "round", "rint",    "nearbyint",
                                       "copysign",  "fmod",   "fma",   "ldexp",   "fdim",
                                       "remainder", "lround", "lrint", "llround", "llrint"};
  return function.starts_with("__builtin_") || function.starts_with("parcc_") ||
         llvm::any_of(exact, [&](llvm::StringRef name) {
           return function == name || function == name.str() + 'f';
         });
}

std::optional<Refusal> findUnsupported(const Model &model, FloatMode mode) {
  std::string problem;
  for (const Statement &statement : model.statements)
    forEachExpr(statement.body, [&](const Expr &expr) {
      if (expr.type() == Type::LongDouble)
        problem = "a GPU has no 'long double'";
      else if (expr.is(Op::Call) && expr.name().starts_with("parcc_complex_"))
        problem = "a GPU lacks the C library's division and functions of complex numbers";
      else if (expr.is(Op::Call) && mode == FloatMode::Strict && !isExactlyRounded(expr.name()))
        problem = "a GPU rounds '" + expr.name() + "' differently, which --fp=strict forbids";
    });
  return problem.empty() ? std::nullopt
                         : std::optional(Refusal{Reason::Target, model.region.place, problem});
}

} // namespace

std::optional<Refusal> findGpuObstacle(const Model &model, FloatMode mode) {
  const std::optional<Refusal> refusal = findUnsupported(model, mode);
  return refusal ? refusal : findUncopyable(model, "the GPU");
}

} // namespace parcc
