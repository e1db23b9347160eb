// From source text to regions: the loops of a file, and what each of them does.
#pragma once
#include "parcc/IR/DataScope.h"
#include "parcc/IR/Headers.h"
#include "parcc/IR/KeptBody.h"
#include "parcc/IR/Region.h"
#include "parcc/IR/Site.h"
#include "llvm/Support/Error.h"
#include <map>
#include <set>

namespace parcc {

/// A loop in one of the user's files, in one instantiation.
struct SourceLoop {
  Place place;
  std::string function;
  bool required = false;   ///< `#pragma parcc require`
  bool vouchedFor = false; ///< `#pragma parcc independent`
  unsigned lastLine = 0;
};

struct Candidate;
/// Candidates in one block with only simple statements between them: adjacent ones are a region.
using Run = std::vector<Candidate>;

/// A statement that may become a nest: a loop, or a call of a standard algorithm.
struct Candidate {
  unsigned statement; ///< meaningful to the `SourceFile` only
  std::optional<LoopId> loop;
  std::vector<Run> inner;
};

/// Small constants that one call in the file passes for the bounds of inner loops, by the index of
/// the region's input. The compiler of the serial program would unroll such loops.
using SmallSizes = std::map<unsigned, std::int64_t>;

struct Extraction {
  ir::Region region;
  Refusable<ir::Site> site;
  std::set<SmallSizes> smallSizes = {};
  std::vector<unsigned> skippedLines = {}; ///< of the rare tests that it leaves out
};

/// Consecutive candidates that generated code may run in the place of their text.
struct PlacedNest {
  enum class Kind : std::uint8_t { Elsewhere, OnThreads, Kept };
  const Candidate *first, *last;
  Kind kind;
  std::size_t begin, end; ///< of its site
};

struct ScopePlan {
  std::vector<ir::DataScope> scopes;
  std::vector<ScopeRemark> remarks;
};

/// What is known before a serial loop of the memory that it touches.
struct SerialFootprint {
  const ir::Site *site = nullptr; ///< of code that fetches all of that from the GPU, if any can
  /// Whether the loop follows a path that data decides, and so touches far less than that. Nothing
  /// if it has no model.
  std::optional<bool> isPath = {};
};
using FootprintMaker = llvm::function_ref<SerialFootprint(const Candidate &)>;

/// As in `--gcc=12.2.0.1017,FOLDER`, among a compiler's flags: the GCC of that version and ABI
/// version, whose own headers lie in the folder, is to build the file. The file is then read as GCC
/// would read it, where that works.
inline constexpr std::string_view gccFlag = "--gcc=";
/// Among them too: parcc itself calls the compiler, and may put the text of a header in the place
/// of its `-include` flag.
inline constexpr std::string_view ownBuildFlag = "--own-build";

namespace frontend {
struct Unit;
}

/// A parsed translation unit.
class SourceFile {
public:
  /// The error holds Clang's diagnostics.
  static llvm::Expected<SourceFile> parse(const std::string &path, const std::string &text,
                                          const std::vector<std::string> &flags);
  /// Prints nothing, and does not look into the functions of system headers.
  static bool compiles(const std::string &path, const std::string &text,
                       const std::vector<std::string> &flags);

  /// Lets regions inline the functions of another file of the program, which must outlive them.
  void linkWith(const SourceFile &other);

  bool isCxx() const;
  bool isModuleUnit() const;
  std::set<std::string> predefinedMacros() const;
  const ir::Headers &headers() const;
  /// Indexed by `LoopId`.
  const std::vector<SourceLoop> &loops() const;
  /// The outermost candidates of every function.
  const std::vector<Run> &runs() const;
  const std::vector<Note> &pragmaErrors() const;

  /// The statements from `first` to `last` of one run, with every call inlined.
  Refusable<Extraction> extract(const Candidate &first, const Candidate &last) const;

  /// For a loop with a test that holds only now and then, as `step % 100 == 0` does: the iterations
  /// from the present one until the next in which it may hold. Nothing if it has no such test.
  std::optional<Extraction> extractQuietSteps(const Candidate &loop) const;
  Place placeOf(const Candidate &candidate) const;
  /// The name and the place of each parameter that the loop uses, and that could be `__restrict`.
  std::vector<Note> plainPointersOf(const Candidate &loop) const;

  /// Why the loop's body cannot be kept, whatever it does. This needs no bitcode.
  std::optional<Refusal> findObstacleToKeeping(const Candidate &loop) const;
  /// From the counter's first value to its bound, if both are constants.
  std::optional<std::int64_t> constantSpanOf(const Candidate &loop) const;
  /// The file's marked LLVM IR, which is made on the first call. Empty if that fails.
  llvm::StringRef bitcode() const;
  /// These two need the bitcode, and a loop without an obstacle.
  effects::LoopKey keyOf(const Candidate &loop) const;
  Refusable<ir::KeptBody> keep(const Candidate &loop, effects::Forall forall) const;

  /// Gives guards to the functions between whose nests arrays may stay on a GPU.
  ScopePlan planScopes(llvm::ArrayRef<PlacedNest> nests, FootprintMaker makeFootprint) const;

private:
  explicit SourceFile(std::shared_ptr<frontend::Unit> unit) : unit(std::move(unit)) {}
  std::shared_ptr<frontend::Unit> unit;
};

} // namespace parcc
