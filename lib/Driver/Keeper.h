// The way from a loop to a nest with a kept body.
#pragma once
#include "parcc/Driver/Watchdog.h"
#include "parcc/Effects/Program.h"
#include "parcc/Frontend/Frontend.h"

namespace parcc {

struct KeptNest {
  ir::KeptBody body;
  LoopVerdict verdict;
  NestRemark remark;
};

class Keeper {
public:
  /// Without `whole`, it analyses the file alone, when the first loop needs that.
  Keeper(const SourceFile &file, const std::string &origin, const Settings &settings,
         Watchdog &watchdog, const effects::Findings *whole)
      : file(file), origin(origin), settings(settings), watchdog(watchdog), whole(whole) {}

  const Refusable<KeptNest> &keep(const Candidate &loop);

  /// Of the loops that it was asked for.
  effects::Doubts doubts;

private:
  const SourceFile &file;
  const std::string &origin;
  const Settings &settings;
  Watchdog &watchdog;
  const effects::Findings *whole;
  std::optional<Refusable<std::optional<effects::Program>>> alone;
  std::map<const Candidate *, Refusable<KeptNest>> judged;

  Refusable<std::optional<effects::Program>> analyse() const;
  Refusable<KeptNest> judge(const Candidate &loop);
};

/// Whether the reason against keeping a body says more than the one against rewriting it.
bool explainsBetter(const Refusal &kept, const Refusal &rewritten);

} // namespace parcc
