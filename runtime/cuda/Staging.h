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

/// The pieces of a copy are sorted, and lie on the device as far apart as on the host. One transfer
/// moves them with the bytes between them.
class Staging {
public:
  explicit Staging(const Device &device) : device(device) {}
  Staging(const Staging &) = delete;
  Staging &operator=(const Staging &) = delete;
  ~Staging();

  /// Before any copy.
  Error open();
  /// `to` is the place of the first piece. A doubtful one may be unreadable.
  Error upload(char *to, std::span<const Entry> pieces);
  /// With a shadow, only the elements that differ from it are stored. Stops the program if the
  /// device fails twice.
  void download(const char *from, const char *shadow, std::span<const Entry> pieces);

  long bytesCopied = 0;

private:
  struct Buffers;
  const Device &device;
  Buffers *buffers = nullptr;
  std::size_t smallBytesUsed = 0;
  unsigned turn = 0;
  bool isChunkInFlight = false;

  Error wait();
  Error uploadChunk(char *to, Range chunk, std::span<const Entry> pieces);
};

} // namespace parcc::runtime
