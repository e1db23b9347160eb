#include "Wording.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

namespace parcc::report {
namespace {

using Colors = llvm::raw_ostream::Colors;

/// Tabs become spaces, and a terminal must not obey what a file holds.
std::string printable(llvm::StringRef bytes) {
  std::string line = llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
  for (char &letter : line)
    if (static_cast<unsigned char>(letter) < ' ')
      letter = ' ';
  return line;
}

class Printer {
public:
  Printer(llvm::raw_ostream &out, const Report &report) : out(out), quoter(report) {}

  void print(const Finding &finding) {
    quoted = {};
    print(finding.place, "remark", finding.nest ? Colors::GREEN : Colors::MAGENTA, finding.message);
    for (const Note &note : finding.notes)
      print(note.place, "note", Colors::CYAN, note.message);
  }

  void print(const Profile &profile) {
    for (const std::string &sentence : describe(profile))
      printLine("parcc", "profile", Colors::BLUE, sentence);
    for (const NestProfile &nest : profile.nests)
      printLine(nest.id, "profile", Colors::BLUE, describe(nest, profile));
  }

private:
  llvm::raw_ostream &out;
  Quoter quoter;
  Place quoted;

  void printLine(const std::string &where, const char *kind, Colors color,
                 const std::string &what) {
    out.changeColor(Colors::SAVEDCOLOR, true) << printable(where) << ": ";
    out.changeColor(color, true) << kind << ": ";
    out.resetColor() << printable(what) << '\n';
  }

  void print(const Place &place, const char *kind, Colors color, const std::string &message) {
    printLine(place.str(), kind, color, message);
    const std::optional<llvm::StringRef> line = quoter.lineAt(place);
    if (!line || std::exchange(quoted, place) == place)
      return;
    const int indent =
        llvm::sys::unicode::columnWidthUTF8(printable(line->take_front(place.column - 1)));
    out << llvm::format_decimal(place.line, 5) << " | " << printable(*line) << "\n      | ";
    out.indent(std::max(indent, 0)).changeColor(Colors::GREEN, true) << '^';
    out.resetColor() << '\n';
  }
};

} // namespace

void printText(llvm::raw_ostream &out, const Report &report) {
  Printer printer(out, report);
  if (report.profile)
    printer.print(*report.profile);
  for (const Finding &finding : explain(report.remarks))
    printer.print(finding);
}

} // namespace parcc::report
