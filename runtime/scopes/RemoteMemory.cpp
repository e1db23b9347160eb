#include "RemoteMemory.h"
#include "parcc/scope.h"

namespace parcc::runtime {
namespace {

thread_local constinit RemoteMemory *ofThread = nullptr;

} // namespace

RemoteMemory *RemoteMemory::current() { return ofThread; }

void RemoteMemory::makeCurrent(RemoteMemory *memory) {
  if (RemoteMemory *other = ofThread; memory && other && other != memory) {
    other->settle(Range::everything());
    other->finishCall();
  }
  ofThread = memory;
  parcc_scope.parcc_holds = memory != nullptr;
}

} // namespace parcc::runtime
