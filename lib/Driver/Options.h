// The command line.
#pragma once
#include "Flags.h"
#include "parcc/Support/Settings.h"
#include <set>

namespace parcc::driver {

enum class Target : std::uint8_t { Threads, Cuda, CudaEmulator };
enum class OutputKind : std::uint8_t { None, Source, CudaSource, Object, Executable };
enum class ReportFormat : std::uint8_t { None, Text, Json };
/// What to print instead of translating a file.
enum class Query : std::uint8_t { Help, Version, CompileFlags, LinkFlags };

struct Options {
  std::vector<Query> queries;
  std::string input, output;
  OutputKind outputKind = OutputKind::None;
  Target target = Target::Threads;
  Settings settings;
  Words flags;
  std::string databaseFolder;
  ReportFormat report = ReportFormat::None;
  std::string reportFile;
  std::set<std::string> dumps;
};

/// Throws `UsageError`.
Options parseOptions(llvm::ArrayRef<std::string> arguments);
std::string_view helpText();

} // namespace parcc::driver
