// The state that passes from one iteration to the next, as it is at the start of each chunk.
#pragma once
#include "Chunks.h"
#include "Forall.h"
#include "List.h"

namespace parcc::runtime {

bool isState(const parcc_work_array &array);
bool hasCursors(const Body &body);
/// Of all the work arrays that are state.
long bytesOfState(const Body &body);

class States {
public:
  explicit States(const Body &body) : body(body), arrays(body.arrays()) {}

  /// These return whether they have succeeded. None changes the program's memory.
  /// Makes room for the states of so many chunks, and gives the first the present one.
  bool reserve(long chunks);
  /// Runs the slice of these iterations on the state of a chunk.
  bool advance(long chunk, long first, long last, void *footprint) const;
  /// Finds the state of each chunk.
  bool precompute(const Chunks &chunks, long threads);

  /// Where the start of an array lies in the state of a chunk.
  char *startOf(std::size_t array, long chunk) const;
  /// The same for the state before the loop.
  const char *originalOf(std::size_t array) const { return startOf(array, -1); }

private:
  const Body &body;
  std::span<const parcc_work_array> arrays;
  List<char> memory;
  List<char *> starts; ///< in the original's copy
  long stride = 0;

  void copy(long from, long to) const;
  template <class Cursor> bool addUpCursors(std::size_t array, long chunks) const;
};

} // namespace parcc::runtime
