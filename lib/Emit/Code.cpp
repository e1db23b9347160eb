#include "Code.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"
#include <array>
#include <charconv>
#include <climits>
#include <cmath>

namespace parcc::emit {
namespace {

using ir::Type;

constexpr std::size_t columnLimit = 100;
/// Stands between a line and its directive. Strings and comments hold no line end.
constexpr char markStart = '\n';
constexpr llvm::StringRef ownLine = "#line own";

template <class Real> Code realLiteral(Real value, const std::string &suffix) {
  if (std::signbit(value))
    return prefixed("-", realLiteral(-value, suffix));
  if (std::isnan(value))
    return {"__builtin_nan" + llvm::StringRef(suffix).lower() + "(\"\")"};
  if (std::isinf(value))
    return {"__builtin_huge_val" + llvm::StringRef(suffix).lower() + "()"};
  std::array<char, 64> digits{};
  const std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  return {text + (text.find_first_of(".e") == std::string::npos ? ".0" : "") + suffix};
}

Code integerLiteral(Type type, std::int64_t value, bool typed) {
  const bool isLong = sizeOf(type) == 8, isUnsigned = type == Type::U32 || type == Type::U64;
  std::string suffix = std::string(isUnsigned ? "U" : "") + (isLong ? "L" : "");
  if (!typed && value > (isUnsigned ? -1 : INT_MIN) && value <= INT_MAX)
    suffix.clear();
  if (isUnsigned || value >= 0)
    return {std::to_string(static_cast<std::uint64_t>(value)) + suffix};
  if (cannotOverflow(type) && value == leastOf(type))
    return {std::to_string(value + 1) + suffix + " - 1", Level::Sum};
  return {std::to_string(value) + suffix, Level::Unary};
}

/// How much a break at this space would hurt, apart from the brackets around it.
unsigned costOfBreak(llvm::StringRef before) {
  if (before.ends_with(";") || before.ends_with(","))
    return 0;
  if (before.ends_with("&&") || before.ends_with("||") || before.ends_with("?") ||
      before.ends_with(":"))
    return 1;
  if (before.ends_with("+") || before.ends_with("-"))
    return 2;
  return llvm::isPunct(before.back()) && !before.ends_with(")") && !before.ends_with("]") ? 3 : 40;
}

/// The space at which to fold a line that is too long: outside strings, and in few brackets.
std::optional<std::size_t> findBreak(llvm::StringRef line) {
  const std::size_t indent = line.find_first_not_of(' ');
  const std::size_t earliest = (indent + columnLimit) / 2;
  std::optional<std::size_t> best;
  int depth = 0, bestCost = INT_MAX;
  bool inString = false;
  for (std::size_t at = indent; at < line.size() && (at <= columnLimit || !best); ++at) {
    const char letter = line[at];
    if (inString) {
      at += letter == '\\' ? 1 : 0;
      inString = letter != '"';
      continue;
    }
    inString = letter == '"';
    depth += llvm::StringRef("([").count(letter) - llvm::StringRef(")]").count(letter);
    if (letter != ' ' || at < earliest || line.substr(at) == " {")
      continue;
    const int cost = 4 * depth + static_cast<int>(costOfBreak(line.take_front(at)));
    if (cost <= bestCost) {
      best = at;
      bestCost = cost;
    }
  }
  return best;
}

} // namespace

Code prefixed(const std::string &prefix, const Code &operand) {
  const bool wouldFuse = prefix == "-" && operand.text.starts_with('-');
  return {prefix + operand.atLeast(wouldFuse ? Level::Primary : Level::Unary), Level::Unary};
}

Code castTo(const std::string &type, const Code &operand) {
  return prefixed('(' + type + ')', operand);
}

Code infix(const Code &left, const std::string &op, Level level, const Code &right) {
  Level leftLeast = level, rightLeast = static_cast<Level>(static_cast<int>(level) + 1);
  if (level == Level::Bitwise || level == Level::Shift)
    leftLeast = rightLeast = Level::Unary;
  else if (level == Level::Comparison)
    leftLeast = Level::Shift;
  else if (level == Level::Or || level == Level::And)
    rightLeast = Level::Comparison;
  if (level == Level::Or && left.level == Level::And)
    leftLeast = Level::Comparison;
  return {left.atLeast(leftLeast) + ' ' + op + ' ' + right.atLeast(rightLeast), level};
}

Code callOf(const std::string &function, const std::vector<std::string> &arguments) {
  return {function + '(' + llvm::join(arguments, ", ") + ')'};
}

std::string typeName(Type type, const Dialect &dialect) {
  static constexpr std::array names = {
      "parcc_bool", "signed char", "unsigned char", "short",         "unsigned short",
      "int",        "unsigned",    "long",          "unsigned long", "float",
      "double",     "long double", "char *"};
  if (type > Type::Ptr)
    return "parcc_" + std::string(nameOf(type));
  return type == Type::Bool && dialect.isCxx ? "bool" : names.at(static_cast<std::size_t>(type));
}

std::string pointerTo(const std::string &type) { return declarator(type, "*"); }

std::string declarator(const std::string &type, const std::string &name) {
  return type + (type.ends_with('*') ? "" : " ") + name;
}

Code literal(const ir::Expr &constant, const Dialect &dialect, bool typed) {
  const std::int64_t value = constant.asInteger().value_or(0);
  switch (constant.type()) {
  case Type::Bool:
    return {dialect.isCxx ? (value ? "true" : "false") : std::to_string(value)};
  case Type::F32:
    return realLiteral(static_cast<float>(constant.real()), "f");
  case Type::F64:
    return realLiteral(static_cast<double>(constant.real()), "");
  case Type::LongDouble:
    return realLiteral(constant.real(), "L");
  case Type::Ptr:
    return castTo("char *", integerLiteral(Type::I64, value, value != 0));
  default:
    return integerLiteral(constant.type(), value, typed);
  }
}

std::string stringLiteral(const std::string &text) {
  std::string quoted;
  llvm::raw_string_ostream out(quoted);
  for (const char letter : text)
    if (llvm::StringRef("\"\\?").contains(letter)) // `?` might begin a trigraph
      out << '\\' << letter;
    else if (llvm::isPrint(letter))
      out << letter;
    else
      out << llvm::format("\\%03o", static_cast<unsigned char>(letter));
  return '"' + quoted + '"';
}

void append(Lines &lines, const Lines &more, unsigned indent) {
  for (const std::string &line : more)
    lines.push_back(line.empty() ? line : std::string(indent, ' ') + line);
}

Lines comment(const std::string &text) {
  std::string safe;
  for (const char letter : text) {
    const bool delimits = (letter == '/' && safe.ends_with('*')) ||
                          (letter == '*' && safe.ends_with('/')) ||
                          (letter == '?' && safe.ends_with('?'));
    safe += delimits ? " " : "";
    safe += llvm::isSpace(letter) ? ' ' : letter;
  }
  return {"/* " + safe + " */"};
}

std::string lineDirective(const Place &place) {
  return "#line " + std::to_string(place.line) + ' ' + stringLiteral(place.file);
}

std::string placeMark(const Place &place) { return markStart + lineDirective(place); }

std::string numberOwnLines(llvm::StringRef text) {
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    lines.push_back(line == ownLine
                        ? "#line " + std::to_string(lines.size() + 2) + " PARCC_THIS_FILE"
                        : line.str());
  return llvm::join(lines, "\n");
}

std::string layOutAt(const Lines &lines, const Place &place) {
  const std::string usual = lineDirective(place);
  std::string text, current;
  for (const llvm::StringRef marked : lines) {
    const auto [line, mark] = marked.split(markStart);
    if (const std::string wanted = mark.empty() ? usual : mark.str();
        std::exchange(current, wanted) != wanted)
      text += (text.empty() ? "" : "\n") + wanted + '\n';
    text += line.str() + ' ';
  }
  return text + '\n';
}

Lines fold(std::string line) {
  Lines parts;
  const bool isComment = llvm::StringRef(line).ltrim().starts_with("/*");
  const std::size_t indent = line.find_first_not_of(' ') + (isComment ? 3 : 4);
  while (line.size() > columnLimit && indent < columnLimit / 2) {
    const std::optional<std::size_t> space =
        isComment ? line.rfind(' ', columnLimit) : findBreak(line);
    if (!space || *space <= indent || *space == std::string::npos)
      break;
    parts.push_back(line.substr(0, *space));
    line.replace(0, *space + 1, indent, ' ');
  }
  parts.push_back(line);
  return parts;
}

std::string foldDirective(const std::string &line) {
  return llvm::join(fold(line), " \\\n") + '\n';
}

std::string layOut(const Lines &lines, bool showsPlaces) {
  std::string text;
  bool isAway = false;
  for (const llvm::StringRef marked : lines) {
    const auto [line, mark] = marked.split(markStart);
    // A closing brace has no code of its own.
    if (showsPlaces && !mark.empty()) {
      text += mark.str() + '\n';
      isAway = true;
    } else if (line.ltrim() != "}" && std::exchange(isAway, false)) {
      text += ownLine.str() + '\n';
    }
    text += llvm::join(fold(line.str()), "\n") + '\n';
  }
  return text;
}

} // namespace parcc::emit
