// The emulated device, as the runtime's sessions see it.
#include "Fault.h"
#include "Grid.h"
#include <algorithm>
#include <charconv>
#include <cstring>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

namespace parcc::emulator {
namespace {

/// From PARCC_EMULATOR, as in `seed=7,memory=4096`.
struct Configuration {
  unsigned long seed = 1;
  unsigned long gpus = 1;
  unsigned long memory = 4UL << 30;
  unsigned long fail = 0; ///< the call that reports an error, counted from 1
  unsigned long die = 0;  ///< the same, and all later calls do too
  unsigned long counts = 0;
};

Configuration readConfiguration() {
  Configuration configuration;
  const std::map<std::string, unsigned long *> settings = {
      {"seed", &configuration.seed},     {"gpus", &configuration.gpus},
      {"memory", &configuration.memory}, {"fail", &configuration.fail},
      {"die", &configuration.die},       {"counts", &configuration.counts}};
  const char *value = getenv("PARCC_EMULATOR");
  std::istringstream text(value ? value : "");
  for (std::string name, number; getline(text, name, '='); number.clear()) {
    getline(text, number, ',');
    const char *end = number.data() + number.size();
    if (!settings.contains(name) || number.empty() ||
        std::from_chars(number.data(), end, *settings.at(name)).ptr != end)
      fault("PARCC_EMULATOR takes seed=N, gpus=N, memory=BYTES, fail=N, die=N and counts=1, "
            "separated by "
            "commas");
  }
  return configuration;
}

using Bytes = std::vector<char>;

struct Launch {
  Kernel kernel;
  parcc_shape grid, block;
  Bytes closure;
};
using Graph = std::vector<Launch>;

/// What one thread of the host has begun.
struct Stream {
  /// Copies reach the host only when it waits, so that a missing wait shows.
  std::vector<std::pair<void *, Bytes>> arriving;
  std::unique_ptr<Graph> recording;
};

struct Device {
  Configuration configuration = readConfiguration();
  GlobalMemory memory;
  Counters counters;
  Grid grid{memory, configuration.seed, configuration.counts ? &counters : nullptr};
  std::map<std::thread::id, Stream> streams;
  unsigned long calls = 0, plainLaunches = 0, graphLaunches = 0;
  std::mutex mutex;

  void copyIn(void *to, const void *from, std::size_t bytes) {
    memory.check({reinterpret_cast<Address>(to), bytes, AccessKind::Write});
    std::memcpy(to, from, bytes);
    counters.noteCopy(AccessKind::Write, bytes);
  }

  void copyOut(void *to, const char *from, std::size_t bytes) {
    memory.check({reinterpret_cast<Address>(from), bytes, AccessKind::Read});
    send(to, Bytes(from, from + bytes));
  }

  /// The ranges may be rounded, and so hold bytes that nothing has written.
  void copyChanges(void *to, const char *now, const char *before, std::size_t bytes) {
    memory.checkBounds(now, bytes);
    memory.checkBounds(before, bytes);
    Bytes changes(bytes);
    std::transform(now, now + bytes, before, changes.begin(), std::bit_xor());
    send(to, std::move(changes));
  }

  void send(void *to, Bytes bytes) {
    counters.noteCopy(AccessKind::Read, bytes.size());
    streams[std::this_thread::get_id()].arriving.emplace_back(to, std::move(bytes));
  }
};

/// Never destroyed, as static destructors may run nests.
Device &theDevice() {
  static Device &device = []() -> Device & {
    auto *made = new Device;
    if (made->configuration.counts)
      std::atexit([] {
        theDevice().counters.print();
        std::fprintf(stderr, "parcc emulator: launches: kernels=%lu graphs=%lu\n",
                     theDevice().plainLaunches, theDevice().graphLaunches);
        std::fprintf(stderr, "parcc emulator: calls=%lu bytes_left=%zu\n", theDevice().calls,
                     theDevice().memory.bytesInUse());
      });
    return *made;
  }();
  return device;
}

/// Makes one call of the device, which serves one thread of the host at a time.
template <class Call> const char *withDevice(Call call) {
  Device &device = theDevice();
  const std::scoped_lock lock(device.mutex);
  const int savedErrno = errno;
  ++device.calls;
  const bool fails = device.calls == device.configuration.fail ||
                     (device.configuration.die != 0 && device.calls >= device.configuration.die);
  const char *error = fails ? "injected failure" : call(device);
  errno = savedErrno;
  return error;
}

Stream takeStream() {
  Device &device = theDevice();
  const std::scoped_lock lock(device.mutex);
  return std::exchange(device.streams[std::this_thread::get_id()], {});
}

const char *open() {
  return withDevice([](const Device &device) {
    return device.configuration.gpus == 0 ? "no CUDA-capable device is detected" : nullptr;
  });
}

const char *allocate(void **result, unsigned long skipped, unsigned long bytes) {
  return withDevice([&](Device &device) {
    const bool fits = bytes <= device.configuration.memory - device.memory.bytesInUse();
    *result = fits ? device.memory.allocate(skipped, bytes) : nullptr;
    return *result ? nullptr : "out of memory";
  });
}

const char *release(void *allocation) {
  return withDevice([&](Device &device) {
    device.memory.release(allocation);
    return nullptr;
  });
}

const char *copyIn(void *to, const void *from, unsigned long bytes) {
  return withDevice([&](Device &device) {
    device.copyIn(to, from, bytes);
    return nullptr;
  });
}

const char *copyOut(void *to, const void *from, unsigned long bytes) {
  return withDevice([&](Device &device) {
    device.copyOut(to, static_cast<const char *>(from), bytes);
    return nullptr;
  });
}

const char *pin(void *, unsigned long) {
  return withDevice([](const Device &) { return nullptr; });
}

const char *clear(void *memory, unsigned long bytes) {
  return withDevice([&](Device &device) {
    device.memory.check({reinterpret_cast<Address>(memory), bytes, AccessKind::Write});
    std::memset(memory, 0, bytes);
    return nullptr;
  });
}

const char *copyWithin(void *to, const void *from, unsigned long bytes) {
  return withDevice([&](Device &device) {
    device.memory.copy(to, from, bytes);
    return nullptr;
  });
}

const char *copyChanges(void *to, const void *now, const void *before, unsigned long bytes) {
  return withDevice([&](Device &device) {
    constexpr Address vector = 16;
    if ((reinterpret_cast<Address>(now) | reinterpret_cast<Address>(before) | bytes) % vector != 0)
      fault("misaligned copy of vectors");
    device.copyChanges(to, static_cast<const char *>(now), static_cast<const char *>(before),
                       bytes);
    return nullptr;
  });
}

const char *copyRows(void *to, unsigned long toPitch, const void *from, const void *before,
                     unsigned long pitch, unsigned long width, unsigned long rows) {
  return withDevice([&](Device &device) {
    for (unsigned long row = 0; row < rows; ++row) {
      char *target = static_cast<char *>(to) + (row * toPitch);
      const char *source = static_cast<const char *>(from) + (row * pitch);
      if (pitch == width)
        device.copyIn(target, source, width);
      else if (toPitch != width)
        device.memory.copy(target, source, width);
      else if (before)
        device.copyChanges(target, source, static_cast<const char *>(before) + (row * pitch),
                           width);
      else
        device.copyOut(target, source, width);
    }
    return nullptr;
  });
}

/// A wait that fails drops the copies.
const char *wait() {
  Stream stream = takeStream();
  return withDevice([&](const Device &) {
    for (const auto &[to, bytes] : stream.arriving)
      std::memcpy(to, bytes.data(), bytes.size());
    return nullptr;
  });
}

const char *beginGraph() {
  return withDevice([](Device &device) {
    device.streams[std::this_thread::get_id()].recording = std::make_unique<Graph>();
    return nullptr;
  });
}

const char *endGraph(void **result) {
  Stream stream = takeStream();
  return withDevice([&](const Device &) {
    *result = stream.recording.release();
    return nullptr;
  });
}

const char *launchGraph(void *graph) {
  return withDevice([&](Device &device) {
    for (Launch &launch : *static_cast<Graph *>(graph)) {
      launch.kernel.closure_ = launch.closure.data();
      device.grid.run(launch.kernel, launch.grid, launch.block);
    }
    ++device.graphLaunches;
    return nullptr;
  });
}

const char *releaseGraph(void *graph) {
  delete static_cast<Graph *>(graph);
  return withDevice([](const Device &) { return nullptr; });
}

} // namespace

const parcc_cuda_driver *driver() {
  static constexpr parcc_cuda_driver calls = {open,        allocate,    release,    copyIn,
                                              copyOut,     wait,        beginGraph, endGraph,
                                              launchGraph, releaseGraph};
  return &calls;
}

const parcc_cuda_transfers *transfers() {
  static constexpr parcc_cuda_transfers calls = {pin, clear, copyWithin, copyChanges, copyRows};
  return &calls;
}

const char *launch(const Kernel &kernel, parcc_shape grid, parcc_shape block) {
  return withDevice([&](Device &device) {
    const auto *closure = static_cast<const char *>(kernel.closure_);
    if (const auto &graph = device.streams[std::this_thread::get_id()].recording) {
      graph->push_back({kernel, grid, block, Bytes(closure, closure + kernel.closure_bytes_)});
    } else {
      device.grid.run(kernel, grid, block);
      ++device.plainLaunches;
    }
    return nullptr;
  });
}

} // namespace parcc::emulator
