#include "Options.h"
#include "Failure.h"
#include "Toolchain.h"
#include "parcc/Normalize/Normalize.h"
#include "parcc/Target/Occupancy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"
#include <optional>

namespace parcc::driver {
namespace {

using llvm::StringRef;

template <class T> using Choices = std::initializer_list<std::pair<StringRef, T>>;

template <class T> T choose(StringRef option, StringRef value, Choices<T> choices) {
  std::vector<StringRef> names;
  for (const auto &[name, meaning] : choices) {
    if (name == value)
      return meaning;
    names.push_back(name);
  }
  throw UsageError(
      (option + " takes one of " + llvm::join(names, ", ") + "; not '" + value + "'").str());
}

OutputKind kindOfOutput(StringRef output) {
  const StringRef extension = llvm::sys::path::extension(output);
  if (output.empty())
    return OutputKind::None;
  if (output == "-" ||
      llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".C", ".h", ".hpp"}, extension))
    return OutputKind::Source;
  if (extension == ".cu")
    return OutputKind::CudaSource;
  return extension == ".o" ? OutputKind::Object : OutputKind::Executable;
}

ReportFormat formatOfReport(StringRef path) {
  return llvm::StringSwitch<ReportFormat>(llvm::sys::path::extension(path))
      .Case(".json", ReportFormat::Json)
      .Case(".sarif", ReportFormat::Sarif)
      .Case(".html", ReportFormat::Html)
      .Default(ReportFormat::Text);
}

class Parser {
public:
  explicit Parser(llvm::ArrayRef<std::string> arguments) : rest(arguments) {}

  Options run(bool isCompiler) {
    while (!rest.empty())
      parse(take());
    settleTarget();
    moveFilesToLink();
    checkInputs();
    const bool hasOtherProduct = !options.output.empty() || !options.dumps.empty() ||
                                 !options.wrapped.empty() || !options.pluginFolder.empty();
    if (options.report == ReportFormat::None && (!hasOtherProduct || !options.reportFile.empty() ||
                                                 (!options.profileFile.empty() && !isCompiler)))
      options.report = formatOfReport(options.reportFile);
    options.settings.wantsSketches = options.report == ReportFormat::Html;
    options.settings.wantsVerdicts =
        options.report != ReportFormat::None || !options.pluginFolder.empty();
    return options;
  }

private:
  llvm::ArrayRef<std::string> rest;
  Options options;
  std::optional<Target> target;

  StringRef take() { return rest.consume_front(); }

  /// Of `-oFILE` or `-o FILE`; of `--fp=MODE` or `--fp MODE`.
  std::string valueOf(StringRef option, StringRef argument) {
    StringRef value = argument.drop_front(option.size());
    if (value.empty() && !rest.empty())
      value = take();
    else if (option.starts_with("--"))
      value.consume_front("=");
    if (value.empty())
      throw UsageError((option + " needs a value").str());
    return value.str();
  }

  void parse(StringRef argument) {
    if (argument == "--") {
      llvm::append_range(options.flags, std::exchange(rest, {}));
    } else if (argument == "--wrap") {
      options.wrapped = std::exchange(rest, {});
      if (options.wrapped.empty())
        throw UsageError("--wrap needs a compiler and its arguments");
    } else if (argument.starts_with("--") || argument == "-h") {
      parseLong(argument);
    } else if (argument.starts_with("-") && argument != "-") {
      parseShort(argument);
    } else {
      options.inputs.push_back(argument.str());
    }
  }

  /// Objects and libraries among the inputs of a program go to the linker, ahead of any `-l`.
  void moveFilesToLink() {
    if (options.outputKind != OutputKind::Executable || !options.wrapped.empty())
      return;
    Words sources, binaries;
    for (const std::string &input : options.inputs)
      (llvm::is_contained({".o", ".a", ".so"}, llvm::sys::path::extension(input)) ? binaries
                                                                                  : sources)
          .push_back(input);
    options.inputs = sources;
    options.flags = binaries + options.flags;
  }

  void checkInputs() const {
    if (!options.wrapped.empty()) {
      if (!options.inputs.empty() || !options.output.empty() || !options.flags.empty())
        throw UsageError("with --wrap, files and compiler flags go after the compiler");
    } else if (options.inputs.size() > 1 && !options.output.empty() &&
               options.outputKind != OutputKind::Executable) {
      throw UsageError("source or an object takes one input, not '" + options.inputs[0] +
                       "' and '" + options.inputs[1] + "'");
    } else if (options.inputs.empty() && options.queries.empty() &&
               ((options.databaseFolder.empty() && options.profileFile.empty()) ||
                !options.output.empty())) {
      throw UsageError("no input file");
    }
  }

  void parseShort(StringRef argument) {
    const StringRef option = argument.take_front(2);
    if (option == "-o")
      options.output = valueOf(option, argument);
    else if (argument == "-p")
      options.databaseFolder = valueOf(option, argument);
    else if (llvm::is_contained({"-I", "-D", "-U", "-l", "-L"}, option))
      options.flags.push_back(option.str() + valueOf(option, argument));
    else if (option == "-O" || argument.starts_with("-std=") || argument.starts_with("-march="))
      options.flags.push_back(argument.str());
    else
      throw UsageError("unknown option '" + argument.str() + "'; compiler flags go after --");
  }

  void parseLong(StringRef argument) {
    const StringRef option = argument.split('=').first;
    if (argument == "--help" || argument == "-h")
      options.queries.push_back(Query::Help);
    else if (argument == "--version")
      options.queries.push_back(Query::Version);
    else if (argument == "--cflags")
      options.queries.push_back(Query::CompileFlags);
    else if (argument == "--libs")
      options.queries.push_back(Query::LinkFlags);
    else if (argument == "--plugin-path")
      options.queries.push_back(Query::PluginPath);
    else if (argument == "--brief")
      options.isBrief = true;
    else if (argument == "--dependences")
      options.listsDependences = true;
    else if (argument == "--only-rewrite")
      options.settings.keepsBodies = false;
    else if (argument == "--one-multiprocessor")
      options.settings.machine.gpu.multiprocessors = 1;
    else if (option == "--target")
      target = choose<Target>(option, valueOf(option, argument),
                              {{"threads", Target::Threads},
                               {"cuda", Target::Cuda},
                               {"cuda-emu", Target::CudaEmulator},
                               {"mpi", Target::Mpi}});
    else if (option == "--fp")
      options.settings.floatMode = choose<FloatMode>(option, valueOf(option, argument),
                                                     {{"strict", FloatMode::Strict},
                                                      {"reproducible", FloatMode::Reproducible},
                                                      {"fast", FloatMode::Fast}});
    else if (option == "--cuda-arch")
      setCudaArch(valueOf(option, argument));
    else if (option == "--report")
      options.report = choose<ReportFormat>(option, valueOf(option, argument),
                                            {{"text", ReportFormat::Text},
                                             {"json", ReportFormat::Json},
                                             {"sarif", ReportFormat::Sarif},
                                             {"html", ReportFormat::Html}});
    else if (option == "--report-file")
      options.reportFile = valueOf(option, argument);
    else if (option == "--profile")
      options.profileFile = valueOf(option, argument);
    else if (option == "--for-plugin")
      options.pluginFolder = valueOf(option, argument);
    else if (option == "--time-limit")
      setTimeLimit(valueOf(option, argument));
    else if (option == "--dump")
      addDumps(valueOf(option, argument));
    else if (option == "--isl-budget")
      setBudget(valueOf(option, argument));
    else
      throw UsageError("unknown option '" + argument.str() + "'");
  }

  void addDumps(StringRef stages) {
    std::vector<StringRef> known = {"region",      "normalized", "model",
                                    "dependences", "plan",       "program"};
    llvm::append_range(known, normalizationSteps);
    for (const StringRef stage : llvm::split(stages, ',')) {
      if (!llvm::is_contained(known, stage))
        throw UsageError("--dump takes some of " + llvm::join(known, ", ") + "; not '" +
                         stage.str() + "'");
      options.dumps.insert(stage.str());
    }
  }

  /// Source may be meant for another machine's nvcc, so every known architecture is accepted too.
  void setCudaArch(StringRef value) {
    const auto nameOf = [](unsigned arch) { return "sm_" + std::to_string(arch); };
    std::set<unsigned> accepted = nvccArchitectures();
    for (const Multiprocessor &each : knownMultiprocessors())
      accepted.insert(each.arch);
    const auto found = std::ranges::find(accepted, value, nameOf);
    if (found == accepted.end())
      throw UsageError("--cuda-arch takes one of " +
                       llvm::join(llvm::map_range(accepted, nameOf), ", ") + "; not '" +
                       value.str() + "'");
    options.settings.cudaArch = *found;
  }

  void setBudget(StringRef value) {
    if (value.getAsInteger(10, options.settings.islBudget) || options.settings.islBudget == 0)
      throw UsageError("--isl-budget takes a positive number; not '" + value.str() + "'");
  }

  void setTimeLimit(StringRef value) {
    if (value.getAsDouble(options.timeLimit) || !(options.timeLimit > 0 && options.timeLimit < 1e8))
      throw UsageError("--time-limit takes a number of seconds; not '" + value.str() + "'");
  }

  void settleTarget() {
    OutputKind &kind = options.outputKind = kindOfOutput(options.output);
    options.target =
        target.value_or(kind == OutputKind::CudaSource ? Target::Cuda : Target::Threads);
    const bool isCuda = options.target == Target::Cuda || options.target == Target::CudaEmulator;
    options.settings.target = isCuda                          ? TargetKind::Cuda
                              : options.target == Target::Mpi ? TargetKind::Mpi
                                                              : TargetKind::Threads;
    if (isCuda && options.output == "-")
      kind = OutputKind::CudaSource;
    if (kind == (isCuda ? OutputKind::Source : OutputKind::CudaSource))
      throw UsageError("'" + options.output + "' does not suit this --target: the name of CUDA " +
                       "source, and of no other, ends in .cu");
  }
};

} // namespace

Options parseOptions(llvm::ArrayRef<std::string> arguments, bool isCompiler) {
  return Parser(arguments).run(isCompiler);
}

std::string_view helpText() {
  return R"(usage: parcc [options] INPUT... [-o OUTPUT] [-- compiler flags]
       make CC=parcc-cc CXX=parcc-c++    or: parcc [options] --wrap COMPILER ARGS...

Finds the loops of a C or C++ file that can run in parallel, and rewrites them.
OUTPUT is source for threads (*.c, *.cpp, -), CUDA source (*.cu), an object file
(*.o), or an executable of many INPUTs, seen as a whole. Without it, a report.

  --target=TARGET                  threads, cuda, cuda-emu or mpi; else by OUTPUT
  --cuda-arch=sm_NN                the GPU to size kernels and to build for
  --fp=strict|reproducible|fast    how far floating point may be regrouped
  --report=text|json|sarif|html    the verdict on every loop
  --report-file=FILE               write the report there
  --brief, --dependences           quote no source lines; list all dependences
  --profile=FILE                   rank the loops of that run; build what is hot
  -I -D -U -std= -O -march= -l -L  as a compiler reads them; others go after --
  -p DIR                           take the flags from DIR/compile_commands.json
  --cflags, --libs                 print the flags that build and link the output
  --plugin-path                    print the path for clang -fplugin=
  --time-limit=SECONDS             a file or link in --wrap; a tenth for a nest
  --isl-budget=N                   the isl operations for each step on a nest
  --dump=STAGE,...                 region normalized model dependences plan program

parcc-cc reads PARCC_CC and PARCC_FLAGS; parcc reads CC, CXX and CUDACXX. Programs
read PARCC_NUM_THREADS, _PIN, _FORCE, _PROFILE and _VERIFY. See also: man parcc.
)";
}

} // namespace parcc::driver
