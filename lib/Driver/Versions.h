// Copies of a nest for the small sizes that its callers pass, in which those are constants.
#pragma once
#include "parcc/Driver/Translate.h"
#include "parcc/Frontend/Frontend.h"

namespace parcc {

/// Each runs under a condition at the site, which `general` and its remark learn of.
std::vector<Replacement> makeVersions(const Extraction &extraction, const Settings &settings,
                                      Replacement &general, NestRemark &remark);

} // namespace parcc
