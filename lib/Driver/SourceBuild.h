// One source of a wrapped call, translated and compiled in a process that may crash or run out of
// time.
#pragma once
#include "Command.h"
#include "Toolchain.h"
#include "Unit.h"

namespace parcc::driver {

struct SourceBuild {
  enum class Outcome : std::uint8_t {
    Built,
    Failed,    ///< parcc did, and `results` says why
    Unchanged, ///< there is no nest
    Rejected,  ///< a pragma cannot be honoured, which has been said
  };

  SourceBuild(const Options &options, const Toolchain &toolchain, const Command &command,
              const Command::Source &source, const Words &extraFlags)
      : object(command.links ? folder / "object.o" : command.objectOf(source)), options(options),
        toolchain(toolchain), command(command), source(source), extraFlags(extraFlags) {}

  const ScratchFolder folder;
  const std::string object;

  Unit::Results results = {};
  /// If the call names files after its sources, no object is built. The call is to take this copy,
  /// with these further flags.
  std::string copyPath = {};
  Words copyFlags = {};

  Outcome run();
  /// For a call that links, whose own objects could get no record. If this fails, the call will
  /// give the errors.
  Outcome compileAsWritten() const;

private:
  const Options &options;
  const Toolchain &toolchain;
  const Command &command;
  const Command::Source &source;
  const Words &extraFlags;
  bool standsAlone = false; ///< the object must hold the runtime
  Outcome buildOrLog();
  Outcome build();
  void writeCopy(const emit::File &file, const Words &flags);
  void compile(const emit::File &file, const Words &flags) const;
  bool check(const Words &moreFlags) const;
  std::string logPath() const { return folder / "log"; }
};

} // namespace parcc::driver
