// A region as loops, statements and the array elements that they touch.
#pragma once
#include "parcc/Analysis/Symbols.h"
#include "parcc/Analysis/Updates.h"
#include "parcc/IR/Region.h"
#include "parcc/IR/Walk.h"
#include "llvm/Support/raw_ostream.h"

namespace parcc {

using ArrayId = unsigned;
using StatementId = unsigned;
using LoopIndex = unsigned;

/// Bytes `[low, high)` from a base, as `I64`s of inputs and promoted scalars. An overflow makes a
/// bound `INT64_MIN` or `INT64_MAX`.
struct Span {
  ir::Expr low, high;
  /// Holds if the region certainly touches every byte, and so owns them all.
  ir::Expr isDense = ir::boolean(false);
  /// Both ends are known to lie within the object.
  bool isWithinObject = false;
  bool isHull = false; ///< around values that depend on data, and may be far too wide

  /// Only rows of `width` bytes are touched, which lie `pitch` apart. One starts at `first`.
  struct Rows {
    ir::Expr first, width, pitch;
  };
  std::optional<Rows> rows = {};
};

/// The rows that a table of pointers leads to, as in `T **` and `vector<vector<T>>`.
struct RowTable {
  ArrayId table;
  std::int64_t entryBytes; ///< from one row pointer to the next
  std::int64_t field;      ///< where the row pointer is, modulo `entryBytes`
  /// Where, from a row pointer, the pointer to the row's end is kept, if it is.
  std::optional<std::int64_t> endField = {};
  /// If not 0, that field is instead a count of elements of this size, after which come spare
  /// bytes.
  std::int64_t countedBytes = 0, spareBytes = 0;
  /// The table's span may be listed even if it is an estimate, once it is found to be readable.
  bool mayReadAhead = false;
  std::int64_t unit = 1; ///< bytes in a step of the rows' innermost subscript
};

struct Array {
  enum class Kind : std::uint8_t {
    Scalar, ///< a variable that passes between statements, or out of the region
    Memory, ///< reached through an input or a promoted scalar
    Local,  ///< allocated by the region
    Rows,
  };
  Kind kind;
  std::string name;
  ir::Var source = {};  ///< the scalar, or the base in the region
  ir::Var pointer = {}; ///< the base in the model's statements
  bool isWritten = false;
  bool isLiveOut = true;
  /// `Local`: the innermost loop around the allocation, each iteration of which has its own array.
  std::optional<LoopIndex> scope = {};
  std::optional<RowTable> rows = {};
  /// Of each row, for `Rows`. Nothing where a subscript can be anything.
  std::optional<Span> span = {};
  /// `Memory`: what the accesses would touch if every test of the data let them. Unlike `span`, it
  /// may go beyond the object, whose size in bytes is `extent` if that is known.
  std::optional<Span> reach = {};
  ir::Expr extent = {};
  std::vector<std::string> sizes = {}; ///< of the recovered dimensions, for dumps
};

struct Access {
  ArrayId array;
  bool isWrite;
  isl::map elements; ///< { S[i] -> A[a] }
  /// Each instance touches all of its `elements`, not just some or none.
  bool isCertain;
  /// No subscript had to be left open.
  bool isAffine;
  std::optional<Fold> update; ///< the read or the write of an update
  ir::Type type;
  Note where;
  bool anyType = false;
  /// For cost models: the typical bytes between neighbours in each loop; nothing for a gather.
  std::vector<std::optional<std::int64_t>> strides = {};
  /// The same as one subscript, where that is affine and `elements` of some access say less.
  std::optional<isl::map> flat = {};
  ir::AccessRef info = {}; ///< of the load or the store in the region; others may have it too
  ir::Expr address = {};   ///< as the statement's body has it
};

/// Code that is scheduled as a whole. It may hold control flow and loops that are not affine.
struct Statement {
  std::vector<LoopIndex> loops; ///< outermost first
  isl::set domain;              ///< { S[i] }, with one dimension for each loop
  /// Reads the `AffineLoop::dimension`s, and addresses memory as `Offset(Array::pointer, …)`.
  ir::Block body;
  std::vector<Access> accesses = {};
  /// Nothing runs after it if it sets `EarlyExit::hasEnded`.
  bool mayExitEarly = false;
};

/// A loop or a statement, in the order of the source.
struct Node {
  bool isLoop;
  unsigned index;
};

struct AffineLoop {
  ir::LoopSource source;
  std::string name;
  unsigned depth; ///< how many loops are around it
  /// An `I64` that grows by one in each iteration: the counter, its negation or the trip number.
  ir::Var dimension;
  isl::id id;          ///< the dimension as a parameter
  isl::set iterations; ///< in parameters: the values of this and the outer dimensions
  ir::VarSet exposed;  ///< scalars that an iteration may read before it assigns them
  ir::VarSet liveAfter;
  bool isReversed;
  bool countsTrips; ///< the dimension is the trip number
  ir::Var counter;  ///< in the region
  std::vector<Node> children = {};
  std::vector<StatementId> statements = {}; ///< at any depth
};

/// Something that must hold at run time for the model to be true.
struct Assumption {
  ir::Expr holds;
  std::string what;
};

/// An array that is only read, and a written one. If they have one base, the loads meet stores.
struct SharedBase {
  struct Meeting {
    StatementId reader, writer;
    isl::map pairs; ///< { S[i] -> T[j] }: the load in `S[i]` and the store in `T[j]` meet
    bool mayFollow; ///< the load may follow the store within one instance
  };
  ArrayId read, written;
  ir::Expr isLaidOutAlike; ///< the meetings are right only then, as if two strides are equal
  std::vector<Meeting> meetings = {};
};

/// A pass through the model's loops before the nest, which sets the variables that are the spans of
/// some arrays. It stores nothing.
struct Measurement {
  ir::Block start;
  std::vector<ir::Block> bodies; ///< in place of each statement's
  ir::Block conclusion;
};

struct Model {
  ir::Region region;
  Symbols symbols;
  std::vector<Array> arrays = {};
  std::vector<Statement> statements = {};
  std::vector<AffineLoop> loops = {};
  std::vector<Node> top = {};
  /// These come first: they keep the arithmetic of all the others from overflowing.
  std::vector<Assumption> magnitudes = {};
  std::vector<Assumption> assumptions = {};
  /// The parameter values that pass those of the assumptions that are affine.
  std::optional<isl::set> context = {};
  /// Only for the pairs whose subscripts look alike.
  std::vector<SharedBase> sharedBases = {};
  std::optional<Measurement> measurement = {};
};

/// The array that an address in a statement is based on; nothing for rows and for the statement's
/// own.
std::optional<ArrayId> arrayOf(const Model &model, const ir::Expr &address);

/// The statement's reads, or its writes, that have the address and the type of the load.
std::vector<const Access *> accessesOf(const Statement &statement, const ir::Expr &load,
                                       bool areWrites = false);

/// What the statements' accesses to the array start from: its pointer, that of its outermost table,
/// or the scalar itself.
const ir::Var &rootVariableOf(const Model &model, ArrayId array);

/// The fold, if the region only updates the array, and data decides which elements. Nothing under
/// `#pragma parcc independent`, which needs no bounds on them.
std::optional<Fold> scatterFoldOf(const Model &model, ArrayId array);

bool mayExitEarly(const Model &model, const std::vector<StatementId> &statements);

/// `Coarse` ignores the conditions inside statements: it is cheaper, and finds more dependences.
enum class Precision : std::uint8_t { Exact, Coarse };

Refusable<Model> buildModel(const poly::Context &context, const ir::Region &region,
                            Precision precision);

void print(llvm::raw_ostream &out, const Model &model);

} // namespace parcc
