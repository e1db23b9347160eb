// What would make a loop parallel. Nothing is advised that has not been tried.
#pragma once
#include "Flags.h"
#include "parcc/Driver/Watchdog.h"
#include "parcc/Frontend/Frontend.h"
#include "parcc/Support/Settings.h"

namespace parcc::driver {

/// A file as it was translated.
struct Subject {
  const SourceFile &file;
  const std::string &path, &text;
  const Words &flags;
  const Settings &settings;
  Watchdog &watchdog;
};

/// A small edit or an option is tried by translating the loop again with it.
void addAdvice(Remarks &remarks, const Subject &subject);

/// The analysis goes on past each obstacle as if it were gone. So if there is a way to remove each
/// of them, nothing else is in the way, and these ways are the advice.
std::vector<Advice> adviseRewrites(const LoopRemark &loop);

} // namespace parcc::driver
