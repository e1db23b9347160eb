// Copies the diagonals of a tile to the rows of its table, by transposing small squares.
#include "parcc/runtime.h"

#include <cstdint>
#include <cstring>
#include <utility>

namespace {

template <class Element> class Unskewer {
public:
  Unskewer(char *const *rows, const void *diagonals, long pitch)
      : rows(rows), diagonals(static_cast<const char *>(diagonals)), pitch(pitch) {}

  void run(long height, long width) const {
    long top = 0;
    for (; top + lanes <= height && width >= lanes; top += lanes) {
      // The first row of a square starts `lanes - 1` columns to the right of its last one.
      long left = lanes - 1;
      for (; left + lanes <= width; left += lanes)
        copySquare(top, left);
      for (long below = 0; below < lanes; ++below) {
        copyCells(top + below, 0, lanes - 1 - below);
        copyCells(top + below, left - below, width);
      }
    }
    for (; top < height; ++top)
      copyCells(top, 0, width);
  }

private:
  static constexpr long vectorBytes = 16, size = sizeof(Element), lanes = vectorBytes / size;
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias in a template
  typedef Element Vector __attribute__((vector_size(vectorBytes)));

  char *const *rows;
  const char *diagonals;
  long pitch;

  const char *cellAt(long row, long column) const {
    return diagonals + ((row + column) * pitch + row) * size;
  }

  void copyCells(long row, long begin, long end) const {
    for (long column = begin; column < end; ++column)
      std::memcpy(rows[row] + column * size, cellAt(row, column), size);
  }

  template <long Start, long... Lane>
  static Vector interleave(Vector first, Vector second, std::integer_sequence<long, Lane...>) {
    return Vector{(Lane % 2 == 0 ? first : second)[Start + Lane / 2]...};
  }

  /// So many perfect shuffles as `lanes` has bits transpose it.
  void copySquare(long top, long left) const {
    Vector square[lanes], shuffled[lanes];
#pragma GCC unroll 16
    for (long step = 0; step < lanes; ++step)
      std::memcpy(&square[step], cellAt(top, left + step), vectorBytes);
#pragma GCC unroll 4
    for (long round = 1; round < lanes; round *= 2) {
#pragma GCC unroll 8
      for (long pair = 0; pair < lanes / 2; ++pair) {
        constexpr auto all = std::make_integer_sequence<long, lanes>();
        shuffled[2 * pair] = interleave<0>(square[pair], square[pair + lanes / 2], all);
        shuffled[2 * pair + 1] = interleave<lanes / 2>(square[pair], square[pair + lanes / 2], all);
      }
      std::memcpy(square, shuffled, sizeof square);
    }
#pragma GCC unroll 16
    for (long below = 0; below < lanes; ++below)
      std::memcpy(rows[top + below] + (left - below) * size, &square[below], vectorBytes);
  }
};

} // namespace

void parcc_unskew(const void *rows, const void *diagonals, long pitch, long height, long width,
                  long bytes) {
  const auto run = [&]<class Element>(Element) {
    Unskewer<Element>(static_cast<char *const *>(rows), diagonals, pitch).run(height, width);
  };
  bytes == 1   ? run(std::uint8_t())
  : bytes == 2 ? run(std::uint16_t())
  : bytes == 4 ? run(std::uint32_t())
               : run(std::uint64_t());
}
