// A red-black sweep, or a loop over one field of records, touches millions of short runs. Planning
// with those takes longer than the loop, so a rank takes the narrow gaps between them too.
#pragma once
#include "Footprints.h"

namespace parcc::runtime::mpi {

class GapChoices {
public:
  /// All ranks call it, and get the same.
  Gaps choose(Callback footprint, const Arrays &arrays, const Partition &partition,
              const Box &whole, double work);

private:
  Map<Words, Gaps> known;
};

} // namespace parcc::runtime::mpi
