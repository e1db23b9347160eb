#pragma once
#include "Options.h"

namespace parcc::driver {

/// The report on the run that the profile is of, from the verdicts that its program and libraries
/// have kept. Throws `Failure`.
void reportOnRun(const Options &options);

} // namespace parcc::driver
