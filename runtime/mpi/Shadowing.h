#pragma once

namespace parcc::runtime::mpi {

/// A name of the C library that the executable defines for itself, as in `double stat[9]`. MPI
/// would use that in the place of the library's. Null if there is none.
const char *findShadowedName();

} // namespace parcc::runtime::mpi
