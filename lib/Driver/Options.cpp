#include "Options.h"
#include "Failure.h"
#include "llvm/ADT/StringExtras.h"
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
  if (output == "-" || llvm::is_contained({".c", ".cc", ".cpp", ".cxx"}, extension))
    return OutputKind::Source;
  if (extension == ".cu")
    return OutputKind::CudaSource;
  return extension == ".o" ? OutputKind::Object : OutputKind::Executable;
}

class Parser {
public:
  explicit Parser(llvm::ArrayRef<std::string> arguments) : rest(arguments) {}

  Options run() {
    while (!rest.empty())
      parse(take());
    settleTarget();
    if (options.queries.empty() && options.input.empty())
      throw UsageError("no input file");
    const bool reportIsAsked = options.output.empty() || !options.reportFile.empty();
    if (options.report == ReportFormat::None && reportIsAsked && options.dumps.empty())
      options.report = StringRef(options.reportFile).ends_with(".json") ? ReportFormat::Json
                                                                        : ReportFormat::Text;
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
    } else if (argument.starts_with("--") || argument == "-h") {
      parseLong(argument);
    } else if (argument.starts_with("-")) {
      parseShort(argument);
    } else if (options.input.empty()) {
      options.input = argument;
    } else {
      throw UsageError("more than one input: '" + options.input + "' and '" + argument.str() +
                       "'; files to link go after --");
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
    else if (option == "--target")
      target = choose<Target>(option, valueOf(option, argument),
                              {{"threads", Target::Threads},
                               {"cuda", Target::Cuda},
                               {"cuda-emu", Target::CudaEmulator}});
    else if (option == "--fp")
      options.settings.floatMode = choose<FloatMode>(option, valueOf(option, argument),
                                                     {{"strict", FloatMode::Strict},
                                                      {"reproducible", FloatMode::Reproducible},
                                                      {"fast", FloatMode::Fast}});
    else if (option == "--report")
      options.report =
          choose<ReportFormat>(option, valueOf(option, argument),
                               {{"text", ReportFormat::Text}, {"json", ReportFormat::Json}});
    else if (option == "--report-file")
      options.reportFile = valueOf(option, argument);
    else if (option == "--dump")
      addDumps(valueOf(option, argument));
    else if (option == "--isl-budget")
      setBudget(valueOf(option, argument));
    else
      throw UsageError("unknown option '" + argument.str() + "'");
  }

  void addDumps(StringRef stages) {
    static constexpr std::array known = {"region",      "normalized", "model",
                                         "dependences", "plan",       "program"};
    for (const StringRef stage : llvm::split(stages, ',')) {
      if (!llvm::is_contained(known, stage))
        throw UsageError("--dump takes some of " + llvm::join(known, ", ") + "; not '" +
                         stage.str() + "'");
      options.dumps.insert(stage.str());
    }
  }

  void setBudget(StringRef value) {
    if (value.getAsInteger(10, options.settings.islBudget) || options.settings.islBudget == 0)
      throw UsageError("--isl-budget takes a positive number; not '" + value.str() + "'");
  }

  void settleTarget() {
    OutputKind &kind = options.outputKind = kindOfOutput(options.output);
    options.target =
        target.value_or(kind == OutputKind::CudaSource ? Target::Cuda : Target::Threads);
    const bool isCuda = options.target != Target::Threads;
    options.settings.target = isCuda ? TargetKind::Cuda : TargetKind::Threads;
    if (isCuda && options.output == "-")
      kind = OutputKind::CudaSource;
    if (kind == (isCuda ? OutputKind::Source : OutputKind::CudaSource))
      throw UsageError("'" + options.output + "' does not suit this --target: the name of CUDA " +
                       "source, and of no other, ends in .cu");
  }
};

} // namespace

Options parseOptions(llvm::ArrayRef<std::string> arguments) { return Parser(arguments).run(); }

std::string_view helpText() {
  return R"(usage: parcc [options] INPUT [-o OUTPUT] [-- compiler flags]

Finds the loops of a C or C++ file that can run in parallel, and rewrites them.

OUTPUT is                     parcc writes
  *.c, *.cc, *.cpp, *.cxx, -  source for threads
  *.cu                        CUDA source
  *.o                         an object file
  any other name              an executable (-O3 -march=native unless flags say otherwise)
  left out                    only the report

  --target=threads|cuda|cuda-emu  default: from OUTPUT, else threads
  --fp=strict|reproducible|fast   how far floating-point arithmetic may be regrouped
  --report=text|json              print the verdict on every loop
  --report-file=FILE              write the report there
  -I -D -U -std= -O -march= -l -L as a compiler reads them; other flags go after --
  -p DIR                          take the flags from DIR/compile_commands.json
  --cflags, --libs                print what a compiler needs to build and link the output
  --dump=STAGE,...                region, normalized, model, dependences, plan, program
  --isl-budget=N                  the isl operations that each step may spend on a nest
  --help, --version

CC, CXX and CUDACXX choose the compilers. The programs that parcc builds read
PARCC_NUM_THREADS, PARCC_FORCE and PARCC_PROFILE.
)";
}

} // namespace parcc::driver
