// The copies of a loop's work arrays, during one sweep over its chunks.
#pragma once
#include "States.h"

namespace parcc::runtime {

/// The bytes of the arrays that are only added to, of which each chunk needs a copy.
long bytesOfSums(const Body &body);
bool sumsFloatArrays(const Body &body);

class PrivateCopies {
public:
  /// On one thread the arrays serve as they are, unless that would group a sum differently.
  PrivateCopies(const Body &body, long threads, long chunks);

  long bytes() const;
  /// The memory is aligned as a line of the cache is. Returns whether the arrays can be read.
  bool prepare(char *memory);

  /// This thread sees the stand-ins of one chunk after another, until the view is destroyed.
  class View {
  public:
    View(const PrivateCopies &privateCopies, long rank);
    View(const View &) = delete;
    View &operator=(const View &) = delete;
    ~View();

    void enter(long chunk);
    /// Both are null if there is none.
    void *copyFor(std::size_t number) const;
    void *findGlobal(long address) const;

  private:
    const PrivateCopies &privateCopies;
    const long rank;
    long chunk = 0;
    const View *const around;
  };

  /// In the order of the chunks.
  void merge(long chunk) const;

private:
  const parcc_work_arrays *work;
  const States *states;
  std::span<const parcc_work_array> arrays; ///< empty if they serve as they are
  long threads, chunks;
  char *memory = nullptr;

  long copiesOf(const parcc_work_array &array) const;
  long offsetOf(std::size_t array) const;
  /// Where the start of the array lies in the copy.
  char *startOf(const parcc_work_array &array, long copy) const;
  char *startOf(const parcc_work_array &array, long rank, long chunk) const;
  char *holderOf(const parcc_work_array &array, long rank) const;
};

} // namespace parcc::runtime
