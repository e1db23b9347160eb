// Pieces of C text.
#pragma once
#include "Names.h"
#include "llvm/ADT/StringRef.h"

namespace parcc::emit {

/// How tightly an operator binds, loosest first.
enum class Level : std::uint8_t {
  Conditional,
  Or,
  And,
  Bitwise,
  Comparison,
  Shift,
  Sum,
  Product,
  Unary,
  Primary
};

/// An expression, with the level of its outermost operator.
struct Code {
  std::string text;
  Level level = Level::Primary;

  /// In parentheses, unless it binds at least as tightly as `least`.
  std::string atLeast(Level least) const { return level >= least ? text : '(' + text + ')'; }
};

Code prefixed(const std::string &prefix, const Code &operand);
Code castTo(const std::string &type, const Code &operand);
/// Parenthesizes what C needs, and what `-Wparentheses` asks for.
Code infix(const Code &left, const std::string &op, Level level, const Code &right);
Code callOf(const std::string &function, const std::vector<std::string> &arguments);

/// `Ptr` is `char *`.
std::string typeName(ir::Type type, const Dialect &dialect);
std::string pointerTo(const std::string &type);
/// As in `long n` or `double *a`.
std::string declarator(const std::string &type, const std::string &name);

/// A literal of exactly the constant's value. Only if `typed` does an integer have a suffix that
/// its value does not need.
Code literal(const ir::Expr &constant, const Dialect &dialect, bool typed);
std::string stringLiteral(const std::string &text);

using Lines = std::vector<std::string>;
void append(Lines &lines, const Lines &more, unsigned indent = 0);
Lines comment(const std::string &text);
std::string lineDirective(const Place &place);
/// To end a line with, if it stands for code of the user's. Profilers then show that place.
std::string placeMark(const Place &place);

/// Breaks a line that is longer than 100 columns.
Lines fold(std::string line);
/// The same for the preprocessor, with backslashes and a final line end.
std::string foldDirective(const std::string &line);
/// Folds and joins the lines. Without `showsPlaces`, their marks are dropped. With it, the text
/// must go through `numberOwnLines`.
std::string layOut(const Lines &lines, bool showsPlaces = false);
/// For text that starts a file: gives the lines after each marked one their own numbers again.
std::string numberOwnLines(llvm::StringRef text);
/// All lines count as `place`, but for the marked ones.
std::string layOutAt(const Lines &lines, const Place &place);

} // namespace parcc::emit
