// Work in child processes, where a crash or a change of folder costs the parent nothing.
#pragma once
#include "Flags.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <optional>

namespace parcc::driver {

/// Sends the standard error to a file while it lives.
class Log {
public:
  explicit Log(const std::string &path);
  Log(const Log &) = delete;
  Log &operator=(const Log &) = delete;
  ~Log();

private:
  int original;
};

/// Runs each job in a process of its own, as many at a time as there are processors. Returns for
/// each whether it came to its end. What a job throws is printed.
std::vector<bool> runApart(std::size_t count, llvm::function_ref<void(std::size_t)> job);

/// The standard output of a command that succeeds. It gets no input, and its errors are dropped.
std::optional<std::string> outputOf(const Words &command);

/// Also sets `PWD`, from which compilers take the name of the folder. Throws `Failure`.
void enterFolder(const std::string &folder);

} // namespace parcc::driver
