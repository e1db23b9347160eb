// The command line.
#pragma once
#include "Flags.h"
#include "parcc/Support/Settings.h"
#include <set>

namespace parcc::driver {

enum class Target : std::uint8_t { Threads, Cuda, CudaEmulator, Mpi };
enum class OutputKind : std::uint8_t { None, Source, CudaSource, Object, Executable };
enum class ReportFormat : std::uint8_t { None, Text, Json, Sarif, Html };
/// What to print instead of translating a file.
enum class Query : std::uint8_t { Help, Version, CompileFlags, LinkFlags, PluginPath };

struct Options {
  std::vector<Query> queries;
  Words inputs; ///< several only for an executable, or if there is no output
  std::string output;
  OutputKind outputKind = OutputKind::None;
  Target target = Target::Threads;
  Settings settings;
  Words flags;
  std::string databaseFolder;
  ReportFormat report = ReportFormat::None;
  std::string reportFile;
  bool isBrief = false; ///< the text report quotes no lines
  bool listsDependences = false;
  std::string profileFile;
  std::set<std::string> dumps;
  Words wrapped;            ///< the command after `--wrap`
  std::string pluginFolder; ///< where the plugin expects its answer
  double timeLimit = 300;   ///< seconds for a file in another compiler's run; a tenth for a nest
};

/// If it `isCompiler`, as `parcc-cc` is, a profile asks for no report. Throws `UsageError`.
Options parseOptions(llvm::ArrayRef<std::string> arguments, bool isCompiler);
std::string_view helpText();

} // namespace parcc::driver
