// The emulated device, as the runtime's sessions see it.
#include "Fault.h"
#include "Grid.h"
#include <charconv>
#include <cstring>
#include <mutex>
#include <sstream>

namespace parcc::emulator {
namespace {

/// From PARCC_EMULATOR, as in `seed=7,memory=4096`.
struct Configuration {
  unsigned long seed = 1;
  unsigned long gpus = 1;
  unsigned long memory = 4UL << 30;
  unsigned long fail = 0; ///< the call that reports an error, counted from 1
  unsigned long counts = 0;
};

Configuration readConfiguration() {
  Configuration configuration;
  const std::map<std::string, unsigned long *> settings = {{"seed", &configuration.seed},
                                                           {"gpus", &configuration.gpus},
                                                           {"memory", &configuration.memory},
                                                           {"fail", &configuration.fail},
                                                           {"counts", &configuration.counts}};
  const char *value = getenv("PARCC_EMULATOR");
  std::istringstream text(value ? value : "");
  for (std::string name, number; getline(text, name, '='); number.clear()) {
    getline(text, number, ',');
    const char *end = number.data() + number.size();
    if (!settings.contains(name) || number.empty() ||
        std::from_chars(number.data(), end, *settings.at(name)).ptr != end)
      fault("PARCC_EMULATOR takes seed=N, gpus=N, memory=BYTES, fail=N and counts=1, separated by "
            "commas");
  }
  return configuration;
}

struct Device {
  Configuration configuration = readConfiguration();
  GlobalMemory memory;
  Counters counters;
  Grid grid{memory, configuration.seed, configuration.counts ? &counters : nullptr};
  unsigned long calls = 0;
  std::mutex mutex;
};

/// Never destroyed, as static destructors may run nests.
Device &theDevice() {
  static Device &device = []() -> Device & {
    auto *made = new Device;
    if (made->configuration.counts)
      std::atexit([] { theDevice().counters.print(); });
    return *made;
  }();
  return device;
}

/// Makes one call of the device, which serves one thread of the host at a time.
template <class Call> const char *withDevice(Call call) {
  Device &device = theDevice();
  const std::scoped_lock lock(device.mutex);
  const int savedErrno = errno;
  const char *error =
      ++device.calls == device.configuration.fail ? "injected failure" : call(device);
  errno = savedErrno;
  return error;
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

template <AccessKind OnDevice> const char *copy(void *to, const void *from, unsigned long bytes) {
  return withDevice([&](Device &device) {
    device.memory.check(
        {reinterpret_cast<Address>(OnDevice == AccessKind::Write ? to : from), bytes, OnDevice});
    std::memcpy(to, from, bytes);
    device.counters.noteCopy(OnDevice, bytes);
    return nullptr;
  });
}

const char *wait() {
  return withDevice([](const Device &) { return nullptr; });
}

} // namespace

const parcc_cuda_driver *driver() {
  static constexpr parcc_cuda_driver calls = {
      open, allocate, release, copy<AccessKind::Write>, copy<AccessKind::Read>, wait};
  return &calls;
}

const char *launch(const Kernel &kernel, parcc_shape grid, parcc_shape block) {
  return withDevice([&](Device &device) {
    device.grid.run(kernel, grid, block);
    return nullptr;
  });
}

} // namespace parcc::emulator
