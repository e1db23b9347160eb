// What parcc found out about a file: the input of every report.
#pragma once
#include "parcc/Support/Refusal.h"
#include "parcc/Support/Sketch.h"
#include "parcc/Support/Transforms.h"
#include <optional>

namespace parcc {

/// Numbers the loops of a translation unit; each instantiation of a template has its own.
using LoopId = unsigned;

enum class Verdict : std::uint8_t { Parallel, Carried, Unsupported };
enum class DependenceKind : std::uint8_t { True, Anti, Output };

/// One component of a distance vector, in iterations.
struct Distance {
  enum class Sign : std::uint8_t { Constant, Positive, Negative, NonNegative, NonPositive, Any };
  Sign sign = Sign::Constant;
  std::int64_t value = 0; ///< of a constant

  auto operator<=>(const Distance &) const = default;
};
using DistanceVector = std::vector<Distance>;
/// `3`, `+`, `-`, `0+`, `0-` or `*`.
std::string toString(Distance distance);
/// As in `[0,+]`.
std::string toString(const DistanceVector &distances);

struct DependenceRemark {
  DependenceKind kind;
  std::string variable;
  Note source, sink;        ///< the two accesses, as the user spelled them
  DistanceVector distances; ///< from the loop that it is listed under, inwards
  unsigned level;           ///< the component that carries it, from 1; 0 if none does
};

/// The judgement of one loop as written.
struct LoopVerdict {
  LoopId loop = 0;
  Verdict verdict = Verdict::Unsupported;
  std::vector<std::string> needs = {}; ///< as in "private t", "reduction + on sum"
  std::vector<DependenceRemark> dependences = {};
  std::optional<Refusal> obstacle = {}; ///< why it is not `Parallel`
};

/// A kernel's load or store of global memory.
struct AccessRemark {
  Note where; ///< without a place, the message is the name of a buffer
  bool isWrite;
  std::optional<bool> coalesces; ///< nothing if data decides

  bool operator==(const AccessRemark &other) const {
    return where.place == other.where.place && where.message == other.where.message &&
           isWrite == other.isWrite;
  }
};

/// How a CUDA kernel is launched, and how well it fills a multiprocessor.
struct KernelRemark {
  std::string name;
  std::vector<std::optional<std::int64_t>> grid = {}; ///< x first; nothing where sizes decide
  std::vector<std::int64_t> block = {};
  std::int64_t sharedBytes = 0;
  std::int64_t registers = 0; ///< of a thread; an estimate
  unsigned arch = 0;          ///< 80 for sm_80
  std::int64_t occupancy = 0; ///< in percent
  std::string limitedBy = {};
  std::vector<AccessRemark> accesses = {};
};

/// What generated code does in place of some loops.
struct NestRemark {
  std::string id;
  Place place;
  Transforms transforms;
  std::vector<std::string> checks;    ///< as in "'a' does not overlap 'b'"
  std::vector<std::string> regrouped; ///< floating-point accumulators whose order changed
  std::vector<Sketch> sketches = {};
  std::vector<KernelRemark> kernels = {};
  bool runsElsewhere = false; ///< it has code for a GPU or for ranks
  bool isKept = false;        ///< its body is the user's own text, and not printed from the IR
};

/// Text to insert at a place.
struct FixIt {
  Place place;
  std::string text;
};

/// A change after which the loop is parallel.
struct Advice {
  std::string message;
  std::vector<FixIt> fixIts = {};
};

struct LoopRemark {
  Place place;
  std::string function; ///< with its template arguments
  LoopVerdict judged;
  std::optional<std::string> nest;   ///< the id of the nest that runs it
  std::optional<Refusal> leftSerial; ///< why no nest does, although the loop is `Parallel`
  unsigned lastLine = 0;
  bool hasFewTrips = false; ///< as its constant bounds show
  std::vector<Advice> advice = {};

  /// Why it is not parallel or, if it is, why no nest runs it. Null if nothing is in its way.
  const Refusal *obstacle() const;
};

/// A function that leads to nests for a GPU or for ranks.
struct ScopeRemark {
  Place place;
  std::string function;
  std::vector<Note> copies = {};        ///< the statements that force one in each step of a loop
  std::optional<Refusal> obstacle = {}; ///< why no data stays on the GPU between its nests
  std::string device = {};              ///< as in "the GPU"
};

struct Remarks {
  std::vector<LoopRemark> loops; ///< in source order
  std::vector<NestRemark> nests;
  std::vector<Note> errors;   ///< pragmas that could not be honoured
  std::vector<Note> warnings; ///< what the user must hear of, but which fails no build
  std::vector<ScopeRemark> scopes;
};

} // namespace parcc
