// A parallel loop whose body stays the user's own text.
#pragma once
#include "parcc/Effects/Forall.h"
#include "parcc/IR/Site.h"
#include <optional>

namespace parcc::ir {

/// Bytes of the user's file.
struct Span {
  std::size_t begin = 0, end = 0;
  unsigned line = 0; ///< of the first, as the compiler counts
};

/// A variable that the body names, and that is declared outside it.
struct KeptVariable {
  std::string name;
  effects::Role role;
  enum class Kind : std::uint8_t { Integer, Floating, Scalar, Record, Array } kind;
  /// In C, its declaration with `@` for the name and `#` for each length that is not constant; if
  /// it is shared, that of a pointer to it.
  std::string declaration = {};
  std::vector<std::string> lengths = {}; ///< how the site computes those
  /// If only some iterations set it, and its last value is needed: all that do.
  std::vector<Span> assignments = {};
  std::optional<effects::Congruence> generator = {};
  std::optional<std::size_t> workArray = {}; ///< the number of one that it is, or leads to
};

/// The object that holds the pointer to a work array, as two texts of type `long`.
struct Holder {
  std::string address = "0", bytes = "0";
};

/// How the site counts the iterations, once `start` has run.
struct Counting {
  std::string start;     ///< statements that give the counter its first value
  std::string increment; ///< an expression
  std::string step;      ///< in iterations of the counter's type; it may be negative
  std::string trips;
  std::string position; ///< the counter as a `long`, which for a pointer is an address
  std::string unit;     ///< what that grows by for a step of 1
  std::string element;  ///< a declaration that comes before the body, as in a range-for
  bool outlivesLoop = false;
  std::optional<std::int64_t> span =
      {}; ///< from the first value to the bound, if both are constant
};

struct KeptBody {
  std::string id, name;
  Place place;
  Site site;
  effects::Forall forall;
  Counting counting;
  KeptVariable counter;
  std::vector<KeptVariable> variables = {};

  /// Those of the site's conditions that keep its code out of a template's other instantiations.
  std::vector<std::string> instance = {};

  std::vector<Holder> holders = {};      ///< one for each work array
  std::vector<Span> namesInCallees = {}; ///< of global work arrays, in the main file
  /// The bodies of the callees, by their files, if some name a work array. Their nests would not
  /// use its stand-in.
  std::multimap<std::string, Span> blindCallees = {};
  bool redirectsGlobals = false; ///< or members
  /// The copy of the body does, as they would not see those, or the lengths of its arrays.
  bool goesWithoutNests = false;
  /// A nest that a chunk goes without regroups a sum. For the same bits with any number of threads,
  /// the chunks must then run even on one.
  bool skipsRegrouping = false;

  unsigned line = 0; ///< of the site
  Span body = {};
  std::vector<Span> blanks = {}; ///< directives, and the text that they skip
  /// Statements that leave the loop. The original loop takes over at the chunk that meets one.
  std::vector<Span> leaves = {};
  /// If the original loop may take over: the counter's first value, or the range of a range-for.
  std::optional<Span> firstValue = {};
  /// If it is a call of a standard search, whose name is then the site: as in `any_of`.
  std::string algorithm = {};
  bool namesFunction = false; ///< as `__func__` and `assert` do
  bool holdsNests = false;
  std::vector<unsigned> calledLoops = {}; ///< those of its callees in this file

  /// In C: where the function starts, and its own declarations that the body needs.
  Span function = {};
  std::vector<std::string> declarations = {};
  /// If the proof needs `main`: the place after its opening brace, in the main file.
  std::size_t mainStart = 0;

  bool isSearch() const { return !leaves.empty() || !algorithm.empty(); }
};

} // namespace parcc::ir
