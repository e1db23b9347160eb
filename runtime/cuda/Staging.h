// Copies between the program's memory and the device's, through pinned buffers. While the bus moves
// one chunk, the host fills or empties the other.
#pragma once
#include "Device.h"
#include "Directory.h"

namespace parcc::runtime {

/// Not a fault of the GPU.
inline constexpr char unreadableFootprint[] = "the footprint is not readable";

/// Copies from memory that may not be mapped. The kernel does the reading, so neither a fault nor a
/// sanitizer stops the program.
bool copyIfReadable(char *to, Range from);

/// Sorted pieces that travel together. They lie on the device as far apart as on the host.
struct Batch {
  std::span<const Entry> pieces;
  /// They have one width and lie at equal distances, and a 2-D copy moves just them. Otherwise the
  /// bytes between them move too.
  bool isStrided = false;

  Range hull() const { return pieces.front().range.hull(pieces.back().range); }
  std::size_t width() const { return pieces.front().range.size(); }
  std::size_t pitch() const { return pieces[1].range.begin - pieces[0].range.begin; }
};

/// Large enough to reach the speed of the bus, and small enough to stay in the last-level cache. No
/// strided batch is larger.
constexpr std::size_t chunkBytes = 4 << 20;

class Staging {
public:
  explicit Staging(const Device &device) : device(device) {}
  Staging(const Staging &) = delete;
  Staging &operator=(const Staging &) = delete;
  ~Staging();

  /// Before any copy.
  Error open();
  /// `to` is the place of the first piece. A doubtful one may be unreadable.
  Error upload(char *to, const Batch &batch);
  /// With a shadow, only the elements that differ from it are stored. Stops the program if the
  /// device fails twice.
  void download(const char *from, const char *shadow, const Batch &batch);

  long bytesCopied = 0;

private:
  struct Buffers;
  const Device &device;
  Buffers *buffers = nullptr;
  std::size_t smallBytesUsed = 0;
  unsigned turn = 0;
  bool isChunkInFlight = false;

  Error wait();
  Error uploadChunk(char *to, Range chunk, const Batch &batch);
  void downloadRows(const char *from, const char *shadow, const Batch &batch);
  template <class Request> void awaitOrRepeat(Error error, Request request);
};

} // namespace parcc::runtime
