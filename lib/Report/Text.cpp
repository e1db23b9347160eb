#include "Wording.h"
#include "parcc/Report/Ranking.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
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

std::string lineOf(const Place &place) { return place.file + ':' + std::to_string(place.line); }

std::string titleOf(const HotLoop &hot, const LoopRemark &loop) {
  return llvm::formatv("{0,5}  {1} in {2}", percent(hot.share), lineOf(loop.place),
                       llvm::StringRef(loop.function).split('<').first);
}

class Printer {
public:
  Printer(llvm::raw_ostream &out, const Report &report) : out(out), quoter(report) {}

  void print(const Finding &finding) {
    quoted = {};
    print(finding.place, "remark", finding.nest ? Colors::GREEN : Colors::MAGENTA, finding.message);
    for (const Note &note : finding.notes)
      print(note.place, "note", Colors::CYAN, note.message);
    for (const Advice &advice : finding.advice)
      for (const auto &[place, inserted] : advice.fixIts)
        print(place, "fix-it", Colors::GREEN, "insert \"" + inserted + '"');
  }

  void print(const ScopeRemark &scope) {
    quoted = {};
    const std::string name = "'" + scope.function + "'";
    print(scope.place, "remark", scope.obstacle ? Colors::MAGENTA : Colors::GREEN,
          scope.obstacle
              ? "no data scope in " + name +
                    ", so each nest copies its arrays: " + describe(*scope.obstacle)
              : "data scope: arrays may stay on " + scope.device + " throughout " + name);
    if (scope.obstacle && scope.obstacle->place)
      print(scope.obstacle->place, "note", Colors::CYAN, "the cause is here");
    for (const Note &copy : scope.copies)
      print(copy.place, "note", Colors::CYAN, "in a loop: " + copy.message);
  }

  void print(const Ranking &ranking, const Remarks &remarks) {
    for (const HotLoop &hot : ranking.loops)
      titleWidth = std::max(titleWidth, titleOf(hot, remarks.loops[hot.loop]).size() + 2);
    for (const std::string &sentence : ranking.opening)
      out << sentence << '\n';
    out << '\n'
        << llvm::right_justify("the run's gain if it were parallel, by cores",
                               titleWidth + statusWidth + gainWidth * ranking.cores.size())
        << '\n';
    out << llvm::left_justify("share  loop", titleWidth + statusWidth);
    for (const std::int64_t cores : ranking.cores)
      out << llvm::format_decimal(cores, gainWidth);
    out << '\n';
    for (const HotLoop &hot : ranking.loops)
      print(hot, remarks.loops[hot.loop]);
    printRow("       the program as it is", "", Colors::SAVEDCOLOR, ranking.gainsAsBuilt);
    if (!ranking.gainsOfAll.empty())
      printRow("       with all of these parallel", "", Colors::SAVEDCOLOR, ranking.gainsOfAll);
    out << (ranking.closing.empty() ? "" : "\n");
    for (const std::string &sentence : ranking.closing)
      out << printable(sentence) << '\n';
  }

  void print(const Profile &profile) {
    out << '\n';
    for (const NestProfile &nest : profile.nests)
      printLine(nest.id, "profile", Colors::BLUE, describe(nest, profile));
  }

private:
  llvm::raw_ostream &out;
  Quoter quoter;
  Place quoted;
  static constexpr unsigned statusWidth = 11, gainWidth = 7;
  std::size_t titleWidth = 36;

  void printRow(const std::string &title, const std::string &status, Colors color,
                llvm::ArrayRef<double> gains) {
    out << llvm::left_justify(printable(title), titleWidth);
    out.changeColor(color, true) << llvm::left_justify(status, gains.empty() ? 0 : statusWidth);
    out.resetColor();
    for (const double gain : gains)
      out << llvm::right_justify(llvm::formatv("{0:F1}x", gain).str(), gainWidth);
    out << '\n';
  }

  void print(const HotLoop &hot, const LoopRemark &loop) {
    printRow(titleOf(hot, loop), hot.status, hot.isShared ? Colors::GREEN : Colors::MAGENTA,
             hot.gains);
    for (const auto &[place, message] : hot.details) {
      const std::string where =
          !place || place == loop.place ||
                  (place.file == loop.place.file && message.find(" at line ") != std::string::npos)
              ? ""
          : place.file == loop.place.file ? "line " + std::to_string(place.line) + ": "
                                          : lineOf(place) + ": ";
      out.indent(9) << printable(where + message) << '\n';
    }
  }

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
    printer.print(rank(report), report.remarks);
  if (report.isOnlyRanking)
    return;
  if (report.profile)
    printer.print(*report.profile);
  for (const Finding &finding : explain(report.remarks, report.listsDependences))
    printer.print(finding);
  for (const ScopeRemark &scope : report.remarks.scopes)
    printer.print(scope);
}

} // namespace parcc::report
