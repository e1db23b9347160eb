#include "Temporaries.h"
#include "threads/Readable.h"

namespace parcc::runtime {
namespace {

Error reserve(char *&copy, std::size_t bytes) {
  copy = static_cast<char *>(std::malloc(bytes));
  return copy ? nullptr : noHostMemory;
}

} // namespace

Temporaries::~Temporaries() {
  for (const Buffer &buffer : buffers) {
    std::free(buffer.before);
    std::free(buffer.after);
  }
}

Error Temporaries::allocate(char *&device, std::size_t bytes, std::size_t skipped) {
  Buffer *buffer = buffers.add({});
  const Error error = buffer ? buffer->memory.make(driver, bytes, skipped) : noHostMemory;
  device = error ? nullptr : buffer->memory.data;
  return error;
}

Error Temporaries::map(void *&device, const Use &use) {
  const Range range = use.range;
  if (range.isEmpty() || range == Range::everything())
    return range.isEmpty() ? nullptr : unboundedFootprint;
  char *first = nullptr;
  if (const Error error = allocate(first, range.size(), skipFor(use.base, range.begin)))
    return error;
  device = baseOfCopy(first, use.base, range.begin);
  Buffer &buffer = buffers[buffers.size() - 1];
  buffer.results = use.isWritten() ? range : Range();
  const bool isEstimate = use.has(PARCC_IS_ESTIMATE);
  if (!isEstimate && use.has(PARCC_HAS_GAPS) && hasUnreadablePage(range.data(), range.size()))
    return unreadableFootprint;
  if (isEstimate || (use.isWritten() && use.has(PARCC_HAS_GAPS))) {
    if (const Error error = reserve(buffer.before, range.size()))
      return error;
    if (!isEstimate)
      std::memcpy(buffer.before, range.data(), range.size());
    else if (!copyIfReadable(buffer.before, range))
      return unreadableFootprint;
  }
  if (!buffer.before && !use.has(PARCC_COPY_IN))
    return nullptr;
  bytesCopied += static_cast<long>(range.size());
  return driver.copy_in_(first, buffer.before ? buffer.before : range.data(), range.size());
}

Error Temporaries::duplicate(void *&copy, const Use &use) {
  if (use.range.isEmpty())
    return nullptr;
  Buffer *buffer = buffers.add({});
  if (!buffer || reserve(buffer->before, use.range.size()))
    return noHostMemory;
  std::memcpy(buffer->before, use.range.data(), use.range.size());
  copy = baseOfCopy(buffer->before, use.base, use.range.begin);
  return nullptr;
}

bool Temporaries::hasResults() const {
  return std::ranges::any_of(buffers, [](const Buffer &each) { return !each.results.isEmpty(); });
}

Error Temporaries::requestResults() {
  for (Buffer &buffer : buffers) {
    const std::size_t bytes = buffer.results.size();
    if (bytes == 0)
      continue;
    if (const Error error = reserve(buffer.after, bytes))
      return error;
    if (const Error error = driver.copy_out_(buffer.after, buffer.memory.data, bytes))
      return error;
    bytesCopied += static_cast<long>(bytes);
  }
  return nullptr;
}

Error Temporaries::release() {
  Error first = nullptr;
  for (Buffer &buffer : buffers)
    if (const Error error = buffer.memory.release(driver); !first)
      first = error;
  return first;
}

void Temporaries::commit() const {
  for (const auto &[memory, results, before, after] : buffers) {
    if (!before) {
      std::copy_n(after, results.size(), results.data());
      continue;
    }
    // Other threads may own the bytes that did not change, so those are not even rewritten.
    for (std::size_t at = 0; at < results.size(); ++at)
      if (after[at] != before[at])
        results.data()[at] = after[at];
  }
}

} // namespace parcc::runtime
