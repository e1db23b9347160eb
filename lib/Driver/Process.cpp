#include "Process.h"
#include "Failure.h"
#include "Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Threading.h"
#include <csignal>
#include <fcntl.h>
#include <map>
#include <sys/wait.h>
#include <unistd.h>

namespace parcc::driver {
namespace {

/// Ends without the destructors of the parent's objects, which would remove its scratch folders.
[[noreturn]] void runAndExit(llvm::function_ref<void(std::size_t)> job, std::size_t index) {
  int status = 1;
  try {
    job(index);
    status = 0;
  } catch (const Failure &failure) {
    printFailure(failure);
  } catch (const std::exception &error) {
    llvm::errs() << "parcc: error: " << error.what() << '\n';
  }
  llvm::outs().flush();
  _exit(status);
}

} // namespace

Log::Log(const std::string &path) : original(dup(STDERR_FILENO)) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
  dup2(file, STDERR_FILENO);
  close(file);
}

Log::~Log() {
  dup2(original, STDERR_FILENO);
  close(original);
}

std::vector<bool> runApart(std::size_t count, llvm::function_ref<void(std::size_t)> job) {
  const std::size_t most = llvm::hardware_concurrency().compute_thread_count();
  std::vector<bool> hasEnded(count);
  std::map<pid_t, std::size_t> running;
  std::signal(SIGCHLD, SIG_DFL);
  llvm::outs().flush();
  for (std::size_t next = 0; next < count || !running.empty();) {
    if (next < count && running.size() < most) {
      const pid_t child = fork();
      if (child == 0)
        runAndExit(job, next);
      if (child > 0)
        running[child] = next;
      ++next;
      continue;
    }
    int status = 0;
    const pid_t child = wait(&status);
    if (child < 0 && errno != EINTR)
      break;
    if (const auto ended = running.extract(child))
      hasEnded[ended.mapped()] = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  }
  return hasEnded;
}

std::optional<std::string> outputOf(const Words &command) {
  const ScratchFolder folder;
  const std::string output = folder / "output";
  const auto program = llvm::sys::findProgramByName(command.front());
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  return program && llvm::sys::ExecuteAndWait(*program, arguments, {}, {{""}, {output}, {""}}) == 0
             ? std::optional(readFile(output))
             : std::nullopt;
}

void enterFolder(const std::string &folder) {
  if (const std::error_code error = llvm::sys::fs::set_current_path(folder))
    throw Failure("cannot enter '" + folder + "': " + error.message());
  setenv("PWD", folder.c_str(), 1);
}

} // namespace parcc::driver
