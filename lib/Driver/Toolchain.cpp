#include "Toolchain.h"
#include "Copy.h"
#include "Failure.h"
#include "Launchers.h"
#include "Precompiled.h"
#include "Process.h"
#include "parcc/Frontend/Frontend.h"
#include "parcc/Target/Occupancy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

namespace parcc::driver {
namespace {

namespace path = llvm::sys::path;

/// The words of a variable such as `CC="ccache gcc"`.
Words commandFrom(const char *variable, const std::string &otherwise) {
  const std::string value = llvm::sys::Process::GetEnv(variable).value_or("");
  if (llvm::sys::fs::can_execute(value))
    return {value};
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(value, words);
  return words.empty() ? Words{otherwise} : Words(words.begin(), words.end());
}

Words nvcc() {
  const char *usualPlace = "/usr/local/cuda/bin/nvcc";
  const bool isHidden = !llvm::sys::findProgramByName("nvcc") && llvm::sys::fs::exists(usualPlace);
  return commandFrom("CUDACXX", isHidden ? usualPlace : "nvcc");
}

/// All that the command prints, or nothing if it fails.
std::optional<std::string> diagnosticsOf(const Words &command) {
  const ScratchFolder folder;
  const std::string log = folder / "log";
  const auto program = llvm::sys::findProgramByName(command.front());
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  return program && llvm::sys::ExecuteAndWait(*program, arguments, {}, {{""}, {log}, {log}}) == 0
             ? std::optional(readFile(log))
             : std::nullopt;
}

/// What nvcc would add if it did the linking, where it would reject the user's flags. Only nvcc
/// knows its folders: the one on the path may be a script that lies elsewhere.
Words cudaLibraries() {
  Words words;
  for (const std::string steps = diagnosticsOf(nvcc() + Words{"--dryrun", "any.o"}).value_or("");
       llvm::StringRef line : llvm::split(steps, '\n'))
    if (line.consume_front("#$ LIBRARIES="))
      llvm::append_range(words, splitCommandLine(line));
  return words + Words{"-lcudart_static", "-lstdc++", "-lrt"};
}

Words mpiLibraries() {
  const std::optional<std::string> flags =
      outputOf(commandFrom("MPICC", "mpicc") + Words{"--showme:link"});
  if (!flags)
    throw Failure("--target=mpi needs Open MPI's mpicc, on the path or in MPICC");
  return splitCommandLine(llvm::StringRef(*flags).trim()) + Words{"-lstdc++"};
}

/// If the user names no GPU, the code is built for the one that it was sized for. The driver can
/// compile its PTX for any newer one, and a second PTX for the older ones that parcc knows.
/// `--cflags` leaves these out, as they would clash with the user's own `-arch` or `-ptx`.
Words defaultArchitectureFlags() {
  const auto generate = [](const std::string &kind, unsigned arch) {
    const std::string number = std::to_string(arch);
    return "-gencode=arch=compute_" + number + ",code=" + kind + '_' + number;
  };
  const unsigned sized = multiprocessorOf(0).arch;
  const std::set<unsigned> installed = nvccArchitectures();
  if (!installed.contains(sized))
    return {};
  Words flags = {"--threads=0", generate("sm", sized), generate("compute", sized)};
  if (const auto oldest = installed.lower_bound(knownMultiprocessors().front().arch);
      oldest != installed.end() && *oldest < sized)
    flags.push_back(generate("compute", *oldest));
  return flags;
}

void run(const Words &command) {
  if (const int status = execute(command))
    throw Failure("'" + command.front() + "' ended with status " + std::to_string(status));
}

/// All but those that choose a language or an output. Libraries and further sources are among them.
Words linkFlags(const Words &flags) {
  Words kept;
  for (const Flag &flag : groupFlags(flags))
    if (!flag.choosesOutput() && flag.option != "-x")
      llvm::append_range(kept, flag.words);
  return kept;
}

std::string withIncludes(const std::string &folder, const std::string &name,
                         std::set<std::string> &seen) {
  if (!seen.insert(name).second)
    return "";
  std::string text;
  for (const std::string own = readFile(folder + name);
       llvm::StringRef line : llvm::split(own, '\n'))
    text += line.consume_front("#include \"")
                ? withIncludes(folder, line.split('"').first.str(), seen)
                : line.str() + '\n';
  return text;
}

} // namespace

Words flagsToReadAs(const Words &compiler, const std::string &language) {
  Words flags;
  std::string builtIn;
  std::map<llvm::StringRef, std::string> macros;
  const std::string text =
      diagnosticsOf(withoutCaches(compiler) +
                    Words{"-E", "-v", "-dM", "-x", language == "c" ? "c" : "c++", "-"})
          .value_or("");
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.consume_front("#define "))
      macros.insert(line.split(' '));
    // The list of folders is indented. That of the compiler's built-in headers suits no other.
    if (!line.consume_front(" ") || !llvm::sys::fs::is_directory(line))
      continue;
    if (llvm::sys::fs::exists(line + "/stdarg.h"))
      builtIn = line;
    else
      flags.insert(flags.end(), {"-idirafter", line.str()});
  }
  if (macros.contains("__GNUC__") && !macros.contains("__clang__"))
    flags.push_back(std::string(gccFlag) + macros["__GNUC__"] + '.' + macros["__GNUC_MINOR__"] +
                    '.' + macros["__GNUC_PATCHLEVEL__"] + '.' + macros["__GXX_ABI_VERSION"] + ',' +
                    builtIn);
  return flags;
}

std::set<unsigned> nvccArchitectures() {
  std::set<unsigned> found;
  for (const std::string list = outputOf(nvcc() + Words{"--list-gpu-code"}).value_or("");
       llvm::StringRef name : llvm::split(list, '\n'))
    if (unsigned arch = 0; name.consume_front("sm_") && !name.getAsInteger(10, arch))
      found.insert(arch);
  return found;
}

Words profilerFlags() { return {"-Xlinker", "--undefined=parcc_profiling"}; }

Words wrappedCompiler(bool isCxx) {
  return isCxx ? commandFrom("PARCC_CXX", "c++") : commandFrom("PARCC_CC", "cc");
}

Words hostCompiler(bool isCxx) {
  return isCxx ? commandFrom("CXX", "c++") : commandFrom("CC", "cc");
}

bool accepts(const Words &compiler, const Words &flags, const std::string &path) {
  return diagnosticsOf(compiler + flags + Words{"-fsyntax-only", path}).has_value();
}

int execute(const Words &command, const std::string &output) {
  const auto program = llvm::sys::findProgramByName(command.front());
  if (!program)
    throw Failure("cannot find '" + command.front() + "'");
  std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  // The user's call may have been short only by its response files.
  std::optional<ScratchFolder> folder;
  std::string response;
  if (!llvm::sys::commandLineFitsWithinSystemLimits(*program, arguments)) {
    const std::size_t kept = countCompilerWords(command);
    std::string text;
    llvm::raw_string_ostream out(text);
    for (const llvm::StringRef word : llvm::drop_begin(arguments, kept)) {
      llvm::sys::printArg(out, word, true);
      out << '\n';
    }
    response = '@' + (folder.emplace() / "arguments");
    writeFile(response.substr(1), text);
    arguments.resize(kept);
    arguments.emplace_back(response);
  }
  std::string error;
  std::array<std::optional<llvm::StringRef>, 3> redirects;
  if (!output.empty())
    redirects[1] = output;
  const int status = llvm::sys::ExecuteAndWait(*program, arguments, {}, redirects, 0, 0, &error);
  if (status < 0)
    throw Failure("cannot run '" + command.front() + "': " + error);
  return status;
}

Toolchain::Toolchain(const std::string &program, const Options &options) : options(options) {
  const std::string self =
      llvm::sys::fs::getMainExecutable(program.c_str(), reinterpret_cast<void *>(&execute));
  prefix = path::parent_path(path::parent_path(self));
}

Words Toolchain::hostFlags() const {
  Words flags = {includeFlag()};
  if (options.settings.floatMode == FloatMode::Strict)
    flags.emplace_back("-ffp-contract=off");
  return flags;
}

Words Toolchain::cflags() const {
  switch (options.target) {
  case Target::Threads:
  case Target::Mpi:
    return hostFlags();
  case Target::Cuda: {
    Words flags = {includeFlag()};
    if (options.settings.floatMode == FloatMode::Strict)
      flags = flags + Words{"--fmad=false", "-Xcompiler=-ffp-contract=off"};
    if (options.settings.cudaArch != 0)
      flags.push_back("-arch=sm_" + std::to_string(options.settings.cudaArch));
    return flags;
  }
  case Target::CudaEmulator:
    break;
  }
  // The emulator sees each access through the sanitizer's hooks. `-Wp,` hides the flag from the
  // compiler's driver, which would link the sanitizer's own library.
  return hostFlags() + Words{"-Wp,-fsanitize=thread", "-x", "c++"};
}

Words Toolchain::libs() const {
  Words libraries = {"-L" + prefix + "/lib"};
  if (options.target == Target::CudaEmulator)
    libraries = libraries + Words{"-lparcc-emulator", "-lboost_context", "-lstdc++"};
  // runtime/mpi/Job.cpp and Zeroing.cpp say why.
  if (options.target == Target::Mpi)
    libraries = libraries + Words{"-Xlinker",   "--wrap=_exit",
                                  "-Xlinker",   "--wrap=_Exit",
                                  "-Xlinker",   "--undefined=__wrap__exit",
                                  "-Xlinker",   "--wrap=memset",
                                  "-Xlinker",   "--undefined=__wrap_memset",
                                  "-lparcc-mpi"} +
                mpiLibraries();
  // runtime/cuda/SmallStacks.cpp says why.
  if (options.target == Target::Cuda)
    libraries = libraries + Words{"-Xlinker", "--wrap=pthread_create",
                                  "-Xlinker", "--undefined=__wrap_pthread_create",
                                  "-Xlinker", "--undefined=pthread_create"};
  // A library that the program loads later then finds the program's pool, and starts no second one.
  return libraries + Words{"-lparcc", "-lpthread", "-ldl",
                           "-lm",     "-Xlinker",  "--export-dynamic-symbol=parcc_*"};
}

Words Toolchain::hostLibs() const {
  return options.target == Target::Cuda ? libs() + cudaLibraries() : libs();
}

std::string Toolchain::runtimeHeader(bool isOrdered) const {
  std::set<std::string> seen;
  const std::string ordered = isOrdered ? readFile(prefix + "/include/parcc/ordered.h") : "";
  return llvm::join(llvm::split(ordered, "#pragma GCC system_header"), "") +
         withIncludes(prefix + "/include/parcc/", "runtime.h", seen);
}

Words Toolchain::deviceCompiler() const {
  if (options.target == Target::Cuda)
    return nvcc() + Words{"-O3", "-Xcompiler=-fPIC"} + cflags() +
           (options.settings.cudaArch == 0 ? defaultArchitectureFlags() : Words());
  return hostCompiler(true) + Words{"-O1", "-g", "-fPIC", "-fsanitize-coverage=trace-pc"} +
         cflags();
}

void Toolchain::compile(const emit::File &file, const Words &compiler, const Words &flags,
                        const ScratchFolder &folder, const std::string &object) const {
  const auto compileHost = [&](const std::string &text, const Words &output) {
    const Copy copy(file, text, folder, runtimeHeaders());
    // The copy has its own way to the runtime's headers, which hides none of the system's.
    Words all = compileFlags(flags) + hostFlags();
    std::erase(all, includeFlag());
    if (emit::holdsForcedHeaders(file))
      all = ForcedHeaders(all).otherFlags;
    // Importers read the interface that the original has given.
    const bool isInterface = llvm::is_contained(flags, "c++-module");
    if (isInterface)
      all.push_back("-fmodule-output=" + folder / "unused.pcm");
    const char *language = isInterface                            ? "c++-module"
                           : file.language == emit::Language::Cxx ? "c++"
                                                                  : "c";
    run(compiler + copy.withFlags(all, compiler.back()) + Words{"-x", language, "-c", copy.path} +
        output);
  };
  if (file.target != TargetKind::Cuda || file.nests.empty()) {
    emit::File plain = file;
    plain.target = file.nests.empty() ? TargetKind::Threads : file.target;
    compileHost(emit::asOneFile(plain), {"-o", object});
    return;
  }
  const emit::HostAndDevice parts = emit::asTwoFiles(file);
  const ScratchFolder objects;
  writeFile(objects / "device.cu", parts.device);
  const std::vector<bool> areBuilt = runApart(2, [&](std::size_t part) {
    if (part == 0)
      run(deviceCompiler() + Words{"-c", objects / "device.cu", "-o", objects / "device.o"});
    else
      compileHost(parts.host, {"-o", objects / "host.o", "-fno-lto"});
  });
  if (llvm::is_contained(areBuilt, false))
    throw Failure("");
  // The device's constructor registers the kernels, which the user's constructors may launch.
  run(compiler + Words{"-r", "-nostdlib", "-o", object, objects / "device.o", objects / "host.o"});
}

std::string Toolchain::buildObject(const emit::File &file, const Words &flags) const {
  const ScratchFolder sources, products;
  const std::string object = products / "object.o";
  compile(file, hostCompiler(file.language == emit::Language::Cxx), flags, sources, object);
  return readFile(object);
}

void Toolchain::link(const Words &compiler, const Words &objects, const Words &flags, bool hasNests,
                     const std::string &program) const {
  run(compiler + objects + linkFlags(flags) + hostFlags() + profilerFlags() +
      (hasNests ? hostLibs() : libs()) + Words{"-o", program});
}

} // namespace parcc::driver
