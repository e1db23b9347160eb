// The compilers that parcc calls, and the runtime that it hands them.
#pragma once
#include "Files.h"
#include "Options.h"
#include "parcc/Emit/Emit.h"

namespace parcc::driver {

class Toolchain {
public:
  /// The runtime lies in `include` and `lib` beside the folder of the program.
  Toolchain(const std::string &program, const Options &options);

  /// What `--cflags` and `--libs` print.
  Words cflags() const;
  Words libs() const;
  /// For a link by the host's compiler, which unlike nvcc does not add CUDA's own.
  Words hostLibs() const;
  std::string pluginPath() const { return prefix + "/lib/parcc/parcc.so"; }
  /// The text of <parcc/runtime.h>, with what it includes; and if asked, of <parcc/ordered.h>.
  std::string runtimeHeader(bool isOrdered) const;
  std::string runtimeLibrary() const { return prefix + "/lib/libparcc.a"; }
  std::string runtimeHeaders() const { return prefix + "/include/parcc"; }
  std::string includeFlag() const { return "-I" + prefix + "/include"; }

  /// Writes `object`, by way of files in `folder`. Throws `Failure`.
  void compile(const emit::File &file, const Words &compiler, const Words &flags,
               const ScratchFolder &folder, const std::string &object) const;

  /// The bytes of the object file. `flags` are all the user's. Throws `Failure`.
  std::string buildObject(const emit::File &file, const Words &flags) const;
  /// Writes `program`, with the runtime. `flags` are all the user's. Throws `Failure`.
  void link(const Words &compiler, const Words &objects, const Words &flags, bool hasNests,
            const std::string &program) const;

private:
  const Options &options;
  std::string prefix;

  Words hostFlags() const;
  Words deviceCompiler() const;
};

/// What lets the frontend read a file as this compiler would: the headers that one such as `mpicc`
/// finds unasked, and the version of GCC.
Words flagsToReadAs(const Words &compiler, const std::string &language);

/// What the installed nvcc can build for, as 80 for sm_80. Empty if there is none.
std::set<unsigned> nvccArchitectures();

/// With these, a program can write a profile even if it has no nest.
Words profilerFlags();

/// The command that `parcc-cc` or `parcc-c++` stands for.
Words wrappedCompiler(bool isCxx);
/// The command that `CC` or `CXX` names.
Words hostCompiler(bool isCxx);
/// Whether it finds no error in the file. Prints nothing.
bool accepts(const Words &compiler, const Words &flags, const std::string &path);

/// Starts a program without a shell, and returns its exit status. Throws `Failure` if it does not
/// start or is killed. Its standard output goes to the file `output`, if one is named.
int execute(const Words &command, const std::string &output = "");

} // namespace parcc::driver
