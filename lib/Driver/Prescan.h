// A look at the words of a file, which spares most files without loops a second parse.
#pragma once
#include "Flags.h"

namespace parcc::driver {

struct Prescan {
  bool mayHaveLoops = false;
  bool mayHavePragmas = false; ///< parcc's, which other compilers warn of
};

/// Reads the file and the headers that it may include, apart from the system's.
Prescan prescan(const std::string &path, const Words &flags);

} // namespace parcc::driver
