// The results of passes that find the range of subscripts. They hold while the arrays of indices
// stay on the device unchanged, as every write to those then passes through the runtime.
#pragma once
#include "Range.h"
#include "threads/List.h"
#include <array>

namespace parcc::runtime {

class Memos {
public:
  using Words = std::span<const long>;

  bool recall(const parcc_nest *nest, Words key, std::span<long> spans) const;
  /// Does nothing if that takes too much room.
  void remember(const parcc_nest *nest, Words key, Words spans, std::span<const Range> indices);
  void forget(Range changed);

  static constexpr std::size_t mostIndices = 16;

private:
  static constexpr std::size_t mostWords = 96, mostMemos = 128;
  struct Memo {
    const parcc_nest *nest;
    std::array<long, mostWords> words; ///< the key, and then the spans
    std::array<Range, mostIndices> indices;
  };
  List<Memo> memos;

  Memo *find(const parcc_nest *nest, Words key) const;
};

} // namespace parcc::runtime
