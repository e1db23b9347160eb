// parcc within another compiler's run, which must go on whatever happens to parcc.
#pragma once
#include "Toolchain.h"

namespace parcc::driver {

/// `--wrap`: runs the command with its C and C++ files parallelized, and returns its status.
int wrapCompiler(const Options &options, const Toolchain &toolchain);

/// Writes `answer.json` into the plugin's folder:
/// `{"files": [{"path", "replacement"}], "diagnostics": [{"kind", "file", "line", "column",
/// "text"}]}`
void answerPlugin(const Options &options, const Toolchain &toolchain);

/// Ends the process with status 1 and a message, if it outlives the limit.
class Deadline {
public:
  explicit Deadline(double seconds);
  Deadline(const Deadline &) = delete;
  Deadline &operator=(const Deadline &) = delete;
  ~Deadline();
};

} // namespace parcc::driver
