#include "Memory.h"
#include "Fault.h"
#include "Symbols.h"
#include <cstring>
#include <sys/mman.h>

namespace parcc::emulator {
namespace {

/// Unused address space on each side of an allocation.
constexpr std::size_t margin = 16 << 20;

} // namespace

std::string Access::str() const {
  const char *verb = kind == AccessKind::Read    ? "read"
                     : kind == AccessKind::Write ? "write"
                                                 : "atomic update";
  return std::string(verb) + " of " + std::to_string(bytes) + " bytes";
}

void *GlobalMemory::allocate(std::size_t skipped, std::size_t bytes) {
  const std::size_t mappedBytes = skipped + bytes + 2 * margin;
  void *mapping = mmap(nullptr, mappedBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    return nullptr;
  char *start = static_cast<char *>(mapping) + margin;
  if (mprotect(start, skipped + bytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapping, mappedBytes);
    return nullptr;
  }
  // As a float this is a NaN, and as an index far out of bounds.
  std::memset(start, 0xff, skipped + bytes);
  allocations[reinterpret_cast<Address>(mapping)] = {reinterpret_cast<Address>(start + skipped),
                                                     bytes, mappedBytes,
                                                     std::vector<std::uint8_t>(bytes)};
  used += bytes;
  return start;
}

void GlobalMemory::release(void *allocation) {
  char *mapping = static_cast<char *>(allocation) - margin;
  const auto found = allocations.find(reinterpret_cast<Address>(mapping));
  if (found == allocations.end())
    fault("release of memory that is not allocated");
  munmap(mapping, found->second.mappedBytes);
  used -= found->second.bytes;
  allocations.erase(found);
  lastUsed = nullptr;
}

GlobalMemory::Allocation &GlobalMemory::allocationOf(const Access &access) {
  if (lastUsed && access.isWithin(lastUsed->begin, lastUsed->bytes))
    return *lastUsed;
  auto found = allocations.upper_bound(access.address);
  if (found == allocations.begin() ||
      access.address - std::prev(found)->first >= std::prev(found)->second.mappedBytes)
    fault(access.str() + " through a host pointer, or one that points nowhere");
  lastUsed = &(--found)->second;
  if (!access.isWithin(lastUsed->begin, lastUsed->bytes))
    fault(access.str() + " out of bounds, at offset " +
          std::to_string(static_cast<long>(access.address - lastUsed->begin)) +
          " of an allocation of " + std::to_string(lastUsed->bytes) + " bytes");
  return *lastUsed;
}

void GlobalMemory::check(const Access &access) {
  Allocation &allocation = allocationOf(access);
  const std::size_t offset = access.address - allocation.begin;
  std::uint8_t *isWritten = &allocation.isWritten[offset];
  if (access.kind == AccessKind::Write)
    std::memset(isWritten, 1, access.bytes);
  else if (std::memchr(isWritten, 0, access.bytes))
    fault(access.str() + " of uninitialized device memory, at offset " + std::to_string(offset) +
          " of an allocation of " + std::to_string(allocation.bytes) + " bytes");
}

void GlobalMemory::checkBounds(const void *memory, std::size_t bytes) {
  allocationOf({reinterpret_cast<Address>(memory), bytes, AccessKind::Read});
}

void GlobalMemory::copy(void *to, const void *from, std::size_t bytes) {
  const auto marksOf = [&](const void *memory, AccessKind kind) {
    const auto address = reinterpret_cast<Address>(memory);
    Allocation &allocation = allocationOf({address, bytes, kind});
    return &allocation.isWritten[address - allocation.begin];
  };
  std::memcpy(marksOf(to, AccessKind::Write), marksOf(from, AccessKind::Read), bytes);
  std::memcpy(to, from, bytes);
}

SharedMemory::SharedMemory(Address begin, Address end) : begin(begin), bytes(end - begin) {
  for (const Extent &variable : variablesOfSection("parcc_shared", bytes.size()))
    for (std::size_t at = variable.offset; at < variable.offset + variable.bytes; ++at)
      bytes.at(at).isInVariable = true;
}

void SharedMemory::check(const Access &access, unsigned thread) {
  const auto conflicts = [&](const Use &use) {
    return use.phase == phase && (use.thread != thread || use.byOthersToo);
  };
  for (std::size_t at = access.address - begin; at < access.address - begin + access.bytes; ++at) {
    if (at >= bytes.size() || !bytes[at].isInVariable)
      fault(access.str() + " out of bounds in shared memory");
    Byte &byte = bytes[at];
    if (conflicts(byte.write) || (access.kind != AccessKind::Read && conflicts(byte.read)) ||
        (access.kind != AccessKind::Atomic && conflicts(byte.atomic)))
      fault("race in shared memory: " + access.str() +
            " that another thread has accessed since the last barrier");
    if (access.kind != AccessKind::Write && byte.write.phase < firstPhase)
      fault(access.str() + " of uninitialized shared memory");
    Use &use = access.kind == AccessKind::Read    ? byte.read
               : access.kind == AccessKind::Write ? byte.write
                                                  : byte.atomic;
    use = {phase, thread, conflicts(use)};
  }
}

} // namespace parcc::emulator
