// The forms that <parcc/ordered.h> gives the functions that end a program. In a chunk they only
// stop it, as an earlier chunk may yet stop too.
#undef NDEBUG
#include "Forall.h"
#include "Seat.h"
#include <cassert>
#include <cstdlib>
#include <unistd.h>

using namespace parcc::runtime;

PARCC_LINK_WITH(parcc_forall);

namespace {

[[noreturn]] void end(const Ending &ending) {
  if (Seat *seat = Seat::inChunk())
    seat->end(ending);
  ending.call(ending);
  __builtin_unreachable();
}

[[noreturn]] void end(void (*call)(const Ending &), int status) {
  end({call, status, nullptr, nullptr, nullptr});
}

} // namespace

extern "C" {

void parcc_exit(int status) {
  end([](const Ending &ending) { std::exit(ending.number); }, status);
}

[[noreturn]] void parcc__Exit(int status) {
  end([](const Ending &ending) { std::_Exit(ending.number); }, status);
}

[[noreturn]] void parcc__exit(int status) {
  end([](const Ending &ending) { _exit(ending.number); }, status);
}

[[noreturn]] void parcc_quick_exit(int status) {
  end([](const Ending &ending) { std::quick_exit(ending.number); }, status);
}

[[noreturn]] void parcc_abort() {
  end([](const Ending &) { std::abort(); }, 0);
}

[[noreturn]] void parcc___assert_fail(const char *assertion, const char *file, unsigned line,
                                      const char *function) {
  end({[](const Ending &ending) {
         __assert_fail(ending.assertion, ending.file, ending.number, ending.function);
       },
       static_cast<int>(line), assertion, file, function});
}
}
