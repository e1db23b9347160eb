// Memory that lasts as long as one session: scratch, and the copies of scalars and of tables of
// rows. Files from earlier releases copy their arrays this way too.
#pragma once
#include "Residency.h"

namespace parcc::runtime {

/// Not a fault of the GPU.
inline constexpr char unboundedFootprint[] = "the footprint is unbounded";

class Temporaries {
public:
  explicit Temporaries(const parcc_cuda_driver &driver) : driver(driver) {}
  Temporaries(const Temporaries &) = delete;
  Temporaries &operator=(const Temporaries &) = delete;
  ~Temporaries();

  Error allocate(char *&device, std::size_t bytes, std::size_t skipped = 0);
  /// These two give a pointer that stands for the use's base.
  Error map(void *&device, const Use &use);
  Error duplicate(void *&copy, const Use &use);

  bool hasResults() const;
  /// They arrive with the next wait, and reach the program's memory only with `commit`.
  Error requestResults();
  Error release();
  void commit() const;

  long bytesCopied = 0;

private:
  struct Buffer {
    Allocation memory = {};
    Range results = {};     ///< the host's bytes that it is copied out to
    char *before = nullptr; ///< with gaps: what was copied in
    char *after = nullptr;  ///< what was copied out
  };
  const parcc_cuda_driver &driver;
  List<Buffer> buffers;
};

} // namespace parcc::runtime
