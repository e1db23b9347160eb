// The forms that <parcc/ordered.h> gives the functions that end a program. In a chunk they only
// stop it, as an earlier chunk may yet stop too.
#undef NDEBUG
#include "Forall.h"
#include "GuardedThread.h"
#include <cassert>
#include <cstdlib>
#include <unistd.h>

using namespace parcc::runtime;

PARCC_LINK_WITH(parcc_forall);

namespace {

[[noreturn]] void end(const Termination &termination) {
  if (GuardedThread *guarded = GuardedThread::inChunk())
    guarded->end(termination);
  termination.call(termination);
  __builtin_unreachable();
}

[[noreturn]] void end(void (*call)(const Termination &), int status) {
  end({call, status, nullptr, nullptr, nullptr});
}

} // namespace

extern "C" {

void parcc_exit(int status) {
  end([](const Termination &termination) { std::exit(termination.number); }, status);
}

[[noreturn]] void parcc__Exit(int status) {
  end([](const Termination &termination) { std::_Exit(termination.number); }, status);
}

[[noreturn]] void parcc__exit(int status) {
  end([](const Termination &termination) { _exit(termination.number); }, status);
}

[[noreturn]] void parcc_quick_exit(int status) {
  end([](const Termination &termination) { std::quick_exit(termination.number); }, status);
}

[[noreturn]] void parcc_abort() {
  end([](const Termination &) { std::abort(); }, 0);
}

[[noreturn]] void parcc___assert_fail(const char *assertion, const char *file, unsigned line,
                                      const char *function) {
  end({[](const Termination &termination) {
         __assert_fail(termination.assertion, termination.file, termination.number,
                       termination.function);
       },
       static_cast<int>(line), assertion, file, function});
}
}
