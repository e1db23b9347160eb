#pragma once
#include "parcc/Driver/Translate.h"

namespace parcc {

/// Adds the data scopes to a translation for a GPU, with the entries that fetch what their serial
/// loops touch.
void addScopes(const SourceFile &file, llvm::ArrayRef<PlacedNest> nests, const std::string &origin,
               const Settings &settings, Watchdog &watchdog, Translation &translation);

} // namespace parcc
