// The first link is the user's own. It gives the diagnostics, the status, a program to fall back
// on, and the linker's trace of the objects and the members of archives that it took.
#include "Link.h"
#include "Binaries.h"
#include "Command.h"
#include "Failure.h"
#include "LinkLine.h"
#include "Process.h"
#include "Rebuild.h"
#include "Steps.h"
#include "Verdicts.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace parcc::driver {
namespace {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

/// GNU ld names members only if it is asked twice.
constexpr const char *traceFlag = "-Wl,-t,-t";

/// A file, or a member of one, that the linker has taken.
struct Taken {
  std::string path;
  std::string member; ///< empty unless it comes from an archive

  auto operator<=>(const Taken &) const = default;
};

/// A line is `path`, `(archive)member` from GNU ld, or `archive(member)` from the other linkers.
Taken parseTraceLine(StringRef line) {
  if (!fs::exists(line))
    for (std::size_t end = 1; end < line.size(); ++end) {
      if (line.front() == '(' && line[end] == ')' && fs::is_regular_file(line.slice(1, end)))
        return {line.slice(1, end).str(), line.substr(end + 1).str()};
      if (line.back() == ')' && line[end] == '(' && fs::is_regular_file(line.take_front(end)))
        return {line.take_front(end).str(), line.slice(end + 1, line.size() - 1).str()};
    }
  return {line.str(), ""};
}

/// In the linker's order, each once.
std::vector<Taken> parseTrace(StringRef trace) {
  std::vector<Taken> inputs;
  std::set<Taken> seen;
  for (StringRef line : llvm::split(trace, '\n')) {
    line.consume_front("trace: "); // mold
    if (const Taken input = parseTraceLine(line); !line.empty() && seen.insert(input).second)
      inputs.push_back(input);
  }
  return inputs;
}

/// Link-time optimisation makes it from inputs that the trace also names.
bool isLtoProduct(StringRef path) {
  const StringRef name = llvm::sys::path::filename(path);
  return name.contains(".ltrans") || name.contains(".debug.temp") || name.contains(".lto.") ||
         name.starts_with("lto-llvm") || name.starts_with("lto.tmp");
}

bool isRuntime(StringRef path) {
  return llvm::is_contained({"libparcc.a", "libparcc-emulator.a"}, llvm::sys::path::filename(path));
}

class Relinker {
public:
  Relinker(const Command &command, const Options &options)
      : command(command), flags(splitLinkerFlags(command.arguments)), options(options) {
    outside.seesAll = linkageOf(flags) != Linkage::Closed;
  }

  /// Whether the output of the first link may be gone.
  bool hasRelinked = false;

  /// Throws `Failure`.
  void run(StringRef trace) {
    for (const Taken &input : parseTrace(trace))
      take(input);
    // A library that the trace does not name, as only another library needs it, may use these.
    addExportedSymbols(outside, Binary(command.programPath()).whole());
    if (!mayGain())
      return;
    std::vector<std::string> bitcodes = bitcodesOf(units, options);
    for (std::size_t index = units.size(); index-- > 0;)
      if (bitcodes[index].empty()) {
        addSymbols(outside, objectsOf(origins[index]).front());
        bitcodes.erase(bitcodes.begin() + index);
        foreignUnits.push_back(std::move(units[index]));
        units.erase(units.begin() + index);
        origins.erase(origins.begin() + index);
      }
    if (!mayGain())
      return;
    std::vector<Unit> judged = units;
    if (const auto objects = rebuild(judged, bitcodes, outside, options); !objects.empty())
      relink(objects);
    units = std::move(judged);
  }

  /// All that the linker took and that have records, with the verdicts that hold for its output.
  std::vector<Unit> allUnits() const {
    std::vector<Unit> all = units;
    llvm::append_range(all, foreignUnits);
    return all;
  }

  /// For a link without the C library: the call with a plain object for each that has nests.
  Words withoutNests() {
    std::map<std::size_t, std::string> objects;
    for (const std::string &path : findInputs(flags).paths)
      for (const llvm::MemoryBufferRef member : open(path).members())
        if (const auto unit = readRecord(member); unit && !unit->results.generatedHash.empty()) {
          objects[origins.size()] = rebuildAsWritten(*unit);
          origins.push_back(
              {path, open(path).isArchive() ? member.getBufferIdentifier().str() : ""});
          llvm::errs() << asWrittenWarning(unit->path, "the runtime needs the C library");
        }
    return wordsWith(writeReplacements(objects));
  }

private:
  const Command &command;
  const std::vector<Flag> flags;
  const Options &options;
  const ScratchFolder folder;
  std::map<std::string, Binary> binaries;
  std::vector<Unit> units, foreignUnits;
  std::vector<Taken> origins; ///< of the units
  effects::Outside outside;

  bool mayGain() const {
    return llvm::any_of(units, [](const Unit &unit) {
      return unit.mayHaveLoops && (!unit.results.doubts || !unit.results.doubts->empty());
    });
  }

  const Binary &open(const std::string &path) {
    return binaries.try_emplace(path, path).first->second;
  }

  /// Several if an archive has members of one name, of which the trace does not say which.
  std::vector<llvm::MemoryBufferRef> objectsOf(const Taken &input) {
    std::vector<llvm::MemoryBufferRef> objects;
    for (const llvm::MemoryBufferRef member : open(input.path).members())
      if (input.member.empty() || member.getBufferIdentifier() == input.member)
        objects.push_back(member);
    return objects;
  }

  void take(const Taken &input) {
    if (isRuntime(input.path))
      return;
    // It was compiled for this link alone, as from assembly.
    if (!fs::is_regular_file(input.path)) {
      outside.seesAll |= !isLtoProduct(input.path);
      return;
    }
    // The trace also names what the linker takes from an archive or by a script's order.
    const Binary &binary = open(input.path);
    if (input.member.empty() && (binary.isArchive() || isListOfInputs(binary.whole().getBuffer())))
      return;
    if (llvm::identify_magic(binary.whole().getBuffer()) == llvm::file_magic::unknown)
      throw Failure("parcc does not read the linker script '" + input.path + "'");

    const std::vector<llvm::MemoryBufferRef> objects = objectsOf(input);
    outside.seesAll |= objects.empty();
    std::optional<Unit> unit = objects.size() == 1 ? readRecord(objects.front()) : std::nullopt;
    // Only an input that the command names can be replaced.
    if (unit && !unit->textHash.empty() &&
        llvm::any_of(flags, [&](const Flag &flag) { return namesInput(flag, input.path); })) {
      units.push_back(std::move(*unit));
      origins.push_back(input);
      return;
    }
    if (unit)
      foreignUnits.push_back(std::move(*unit));
    for (const llvm::MemoryBufferRef object : objects)
      addSymbols(outside, object);
  }

  /// Returns the path that stands for each file with a new object. It has the same last part.
  std::map<std::string, std::string>
  writeReplacements(const std::map<std::size_t, std::string> &objects) {
    std::map<std::string, std::map<std::string, std::string>> byFile;
    for (const auto &[index, object] : objects)
      byFile[origins[index].path][origins[index].member] = object;
    std::map<std::string, std::string> copies;
    for (const auto &[path, members] : byFile) {
      const std::string own = folder / std::to_string(copies.size());
      if (const std::error_code error = fs::create_directory(own))
        throw Failure("cannot create a temporary folder: " + error.message());
      const std::string &copy = copies[path] = own + '/' + llvm::sys::path::filename(path).str();
      if (open(path).isArchive())
        copyArchive(open(path), members, copy);
      else
        writeFile(copy, members.begin()->second);
    }
    return copies;
  }

  Words wordsWith(const std::map<std::string, std::string> &copies) const {
    Words words = command.compiler;
    for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
      // The first link has written the list of the user's own inputs.
      if (flag->option == "-Xlinker" && flag->value.find("-dependency-file") < 2) {
        if (flag->value.find('=') == std::string::npos && flag + 1 != flags.end())
          ++flag;
        continue;
      }
      const auto copy =
          llvm::find_if(copies, [&](const auto &entry) { return namesInput(*flag, entry.first); });
      llvm::append_range(words,
                         copy == copies.end() ? flag->words : Words{"-Xlinker", copy->second});
    }
    return words;
  }

  void relink(const std::map<std::size_t, std::string> &objects) {
    const std::map<std::string, std::string> copies = writeReplacements(objects);
    hasRelinked = true;
    const std::optional<std::string> trace = outputOf(wordsWith(copies) + Words{"-w", traceFlag});
    if (!trace)
      throw Failure("the new objects do not link");

    // The proofs are about these objects, and their order is that of the static constructors.
    std::vector<Taken> expected = origins;
    for (Taken &input : expected)
      if (const auto copy = copies.find(input.path); copy != copies.end())
        input.path = copy->second;
    const std::set<Taken> known(expected.begin(), expected.end());
    std::vector<Taken> taken = parseTrace(*trace);
    std::erase_if(taken, [&](const Taken &input) {
      return !known.contains(input) && !copies.contains(input.path);
    });
    if (taken != expected)
      throw Failure("the linker does not take the new objects in place of the old ones");
  }
};

} // namespace

bool linksLoops(llvm::ArrayRef<Flag> flags) try {
  for (const std::string &path : findInputs(flags).paths)
    for (const Binary binary(path); const llvm::MemoryBufferRef member : binary.members())
      if (const std::optional<Unit> unit = readRecord(member); unit && unit->mayHaveLoops)
        return true;
  return false;
} catch (const Failure &) {
  return false; // The linker will say what is wrong.
}

int linkWholeProgram(const Words &words, const Options &options) {
  const Command command(words);
  const std::string output = command.programPath();
  if (command.lacksLibC() && linksLoops(command.arguments))
    return execute(Relinker(command, options).withoutNests());
  if (linkageOf(command.arguments) == Linkage::Opaque ||
      (fs::exists(output) && !fs::is_regular_file(output)) || !linksLoops(command.arguments))
    return execute(words);

  const ScratchFolder folder;
  const std::string trace = folder / "trace", errors = folder / "errors";
  int status = 0;
  {
    const Log log(errors);
    status = execute(words + Words{traceFlag}, trace);
  }
  // The user sees the failure of the very command, and a linker that cannot trace still links.
  if (status != 0)
    return execute(words);
  llvm::errs() << readFile(errors);

  Relinker relinker(command, options);
  try {
    relinker.run(readFile(trace));
  } catch (const Failure &failure) {
    llvm::errs() << separateFilesWarning(failure.what());
    if (relinker.hasRelinked && !outputOf(words))
      return execute(words);
  }
  if (!isStripped(command.arguments))
    keepVerdicts(output, relinker.allUnits());
  return 0;
}

std::string separateFilesWarning(const std::string &cause) {
  return "parcc: warning: each file is parallelized without knowledge of the others: " +
         (cause.empty() ? "parcc crashed; please report it with this program" : cause) + '\n';
}

} // namespace parcc::driver
