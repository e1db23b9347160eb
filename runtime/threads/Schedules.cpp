#include "Schedules.h"
#include <algorithm>
#include <memory>

namespace parcc::runtime {
namespace {

/// Of the snapshots, apart from the latest.
constexpr std::size_t mostBytes = 512 << 20;

constinit std::atomic<bool> isLeased = false;
constinit long identities = 0;
/// The latest first. They have no destructor, as a loop may run in an exit handler.
constinit std::array<Schedule *, 48> schedules = {};

void drop(Schedule *&schedule) {
  if (schedule)
    std::destroy_at(schedule);
  std::free(std::exchange(schedule, nullptr));
}

__attribute__((destructor(101))) void dropAll() {
  if (!isLeased.exchange(true))
    std::ranges::for_each(schedules, drop);
}

Schedule *findOrAdd(List<long> &key) {
  auto *place = std::find_if(schedules.begin(), schedules.end() - 1, [&](const Schedule *each) {
    return each && std::ranges::equal(each->key, key);
  });
  std::rotate(schedules.begin(), place, place + 1);
  Schedule *&found = schedules.front();
  if (!found || !std::ranges::equal(found->key, key)) {
    drop(found);
    if ((found = static_cast<Schedule *>(std::malloc(sizeof(Schedule)))))
      std::construct_at(found)->key = std::move(key);
  }
  std::size_t bytes = 0;
  for (Schedule *&older : std::span(schedules).subspan(1))
    if (older && (bytes += older->indices.size()) > mostBytes)
      drop(older);
  return found;
}

} // namespace

ScheduleLease::ScheduleLease(const parcc_slice &slice, long trips)
    : isHeld(!isLeased.exchange(true)) {
  if (!isHeld)
    return;
  announceAcquire(&isLeased);
  // An address would not do: another library may be loaded where this one was.
  long &identity = slice.parcc_record->parcc_identity;
  identity = identity != 0 ? identity : ++identities;
  List<long> key;
  if (!key.assign(slice.parcc_input_count + 2, identity))
    return;
  key[1] = trips;
  std::copy_n(slice.parcc_inputs, slice.parcc_input_count, key.begin() + 2);
  schedule = findOrAdd(key);
}

ScheduleLease::~ScheduleLease() {
  if (!isHeld)
    return;
  announceRelease(&isLeased);
  isLeased = false;
}

} // namespace parcc::runtime
