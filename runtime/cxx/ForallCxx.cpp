// Kept bodies that throw or use the standard streams. Only this folder needs the C++ library.
#include "Streams.h"
#include "threads/Forall.h"
#include <exception>
#include <memory>

using namespace parcc::runtime;

namespace {

// An exception is held in the bytes of a pointer, as memory may be what was short.
static_assert(sizeof(std::exception_ptr) == sizeof(void *));
union Held {
  void *bytes;
  std::exception_ptr exception;

  explicit Held(void *bytes) : bytes(bytes) {}
  ~Held() {}
};

std::exception_ptr take(void *bytes) {
  Held held(bytes);
  return std::move(held.exception);
}

int call(const parcc_loop &loop, void *inputs, long first, long last, void *part,
         void *&exception) {
  try {
    return loop.parcc_chunk(inputs, first, last, part);
  } catch (...) {
    Held held(nullptr);
    std::construct_at(&held.exception, std::current_exception());
    exception = held.bytes;
    return 1;
  }
}

constexpr CxxHooks hooks = {call, [](void *exception) { take(exception); }, takeStreams,
                            returnStreams};

} // namespace

long parcc_forall_cxx(const parcc_loop *loop, parcc_pace *pace, void *inputs, long trips) {
  void *exception = nullptr;
  const long done = parcc_forall_hooked({*loop, inputs, &hooks}, *pace, trips, exception);
  if (exception)
    std::rethrow_exception(take(exception));
  return done;
}
