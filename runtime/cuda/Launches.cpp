#include "Launches.h"
#include <algorithm>
#include <bit>
#include <cstring>

namespace parcc::runtime {
namespace {

constexpr long stepsInBatch = 8;
/// Beyond this, the loop has probably ended, and the GPU should not be kept waiting.
constexpr std::ptrdiff_t mostWordsHeld = 8192;

const char *startAll(const List<unsigned long> &batch) {
  const char *error = nullptr;
  for (const unsigned long *at = batch.begin(); at != batch.end() && !error; at += 2 + at[1])
    error = std::bit_cast<Launches::Start>(at[0])(at + 2);
  return error;
}

} // namespace

const char *Launches::add(Start start, const void *launch, std::size_t bytes) {
  if (!holdsBack)
    return start(launch);
  constexpr std::size_t wordBytes = sizeof(unsigned long);
  bool fits = pending.add(std::bit_cast<unsigned long>(start)) &&
              pending.add((bytes + wordBytes - 1) / wordBytes);
  for (std::size_t at = 0; at < bytes && fits; at += wordBytes) {
    unsigned long word = 0;
    std::memcpy(&word, static_cast<const char *>(launch) + at, std::min(wordBytes, bytes - at));
    fits = pending.add(word) != nullptr;
  }
  if (!fits)
    return "out of host memory";
  return pending.end() - pending.begin() > mostWordsHeld ? flush() : nullptr;
}

const char *Launches::endStep() {
  steps = holdsBack ? steps + 1 : 0;
  holdsBack = true;
  if (steps % stepsInBatch != 0 || pending.begin() == pending.end())
    return nullptr;
  const char *error = nullptr;
  if (graph && std::ranges::equal(pending, recorded)) {
    error = driver.launch_graph_(graph);
  } else if (std::ranges::equal(pending, previous)) {
    error = record();
    error = error ? error : driver.launch_graph_(graph);
  } else {
    error = startAll(pending);
    previous.swap(pending);
  }
  pending.clear();
  return error;
}

const char *Launches::flush() {
  const char *error = startAll(pending);
  pending.clear();
  holdsBack = false;
  return error;
}

const char *Launches::releaseGraph() {
  return graph ? driver.release_graph_(std::exchange(graph, nullptr)) : nullptr;
}

const char *Launches::record() {
  if (const char *error = releaseGraph())
    return error;
  if (const char *error = driver.begin_graph_())
    return error;
  recorded.swap(pending);
  const char *error = startAll(recorded);
  const char *atEnd = driver.end_graph_(&graph);
  return error ? error : atEnd;
}

} // namespace parcc::runtime
