// The timer's signal is one that the C library keeps for itself, to cancel threads. A program can
// therefore neither handle, block nor wait for it, and keeps all of its own signals and timers. The
// timer runs on the thread's CPU time, so it never ends a sleep.
#include "Sampler.h"
#include "Backtrace.h"
#include "Environment.h"
#include "Json.h"
#include "Signal.h"
#include <array>
#include <bit>
#include <climits>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <link.h>
#include <span>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>

namespace parcc::runtime {
namespace {

constexpr int reservedSignal = 32;
/// The kernel looks at CPU timers only on its ticks, which are this far apart as a rule.
constexpr long periodNanoseconds = 4'000'000;
/// The handler has a stack of its own, as that of a coroutine may be tiny.
constexpr std::size_t stackBytes = 1 << 18;
constexpr int mostFrames = 64, mostStacks = 1 << 15, mostProbes = 32, mostModules = 256;

struct Stack {
  long periods;
  int depth;
  std::array<void *, mostFrames> frames; ///< innermost first

  std::span<void *const> addresses() const { return {frames.data(), std::size_t(depth)}; }
};

/// It starts as zeros, which take no memory.
struct Table {
  std::array<int, mostStacks> byHash; ///< indices of stacks; the first stack is for those left out
  int count;
  std::array<Stack, mostStacks> stacks;
  std::array<char, stackBytes> handlerStack;

  Stack &find(const Stack &seen) {
    std::uintptr_t hash = 0;
    for (const void *address : seen.addresses())
      hash = (hash + reinterpret_cast<std::uintptr_t>(address)) * 0x9E3779B97F4A7C15;
    for (unsigned probe = 0; probe < mostProbes; ++probe) {
      int &index = byHash[((hash >> 32) + probe) % mostStacks];
      if (index == 0 && count + 1 < mostStacks)
        stacks[index = ++count] = seen;
      if (index != 0 && std::ranges::equal(stacks[index].addresses(), seen.addresses()))
        return stacks[index];
    }
    return stacks[0];
  }
};

struct Sampler {
  Table *table = nullptr;
  int timer = -1;
  KernelAction previous = {};
};
constinit Sampler sampler;

void takeSample(int signal, siginfo_t *info, void *context) {
  if (info->si_code != SI_TIMER) {
    if (sampler.previous.flags & SA_SIGINFO)
      sampler.previous.handler(signal, info, context);
    return;
  }
  const ErrnoKeeper keeper;
  Stack seen = {};
  seen.depth = takeBacktrace(*static_cast<const ucontext_t *>(context), seen.frames);
  // The timer names its table, as a library may have a copy of the runtime to itself.
  static_cast<Table *>(info->si_value.sival_ptr)->find(seen).periods += 1 + info->si_overrun;
}

void installHandler() {
  // Only the C library knows how a handler returns, and tells the kernel for any ordinary signal.
  KernelAction action = {}, lent = {};
  struct sigaction ordinary = {};
  ordinary.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  exchangeAction(SIGURG, nullptr, &lent);
  sigaction(SIGURG, &ordinary, nullptr);
  exchangeAction(SIGURG, &lent, &action);
  action.handler = takeSample;
  action.mask = UINT64_MAX;
  prepareBacktraces(action);
  exchangeAction(reservedSignal, &action, &sampler.previous);
}

/// The program, and the libraries that it has loaded.
struct Modules {
  struct Module {
    const char *path;
    std::uintptr_t bias, end;
    int number = -1; ///< in the profile, if a sample lies in it
  };
  std::array<Module, mostModules> all = {};
  int count = 0, used = 0;

  void list() {
    const auto add = [](dl_phdr_info *info, std::size_t, void *self) {
      auto &modules = *static_cast<Modules *>(self);
      Module &module = modules.all[modules.count++] = {info->dlpi_name, info->dlpi_addr, 0};
      for (const ElfW(Phdr) &segment : std::span(info->dlpi_phdr, info->dlpi_phnum))
        if (segment.p_type == PT_LOAD)
          module.end = std::max(module.end, module.bias + segment.p_vaddr + segment.p_memsz);
      return int(modules.count == mostModules);
    };
    dl_iterate_phdr(add, this);
  }

  Module *holding(std::uintptr_t address) {
    for (Module &module : std::span(all.data(), count))
      if (module.bias <= address && address < module.end)
        return &module;
    return nullptr;
  }
};

void writeStack(std::FILE *file, const Stack &stack, Modules &modules) {
  std::fputs("  {\"stack\": [", file);
  const char *comma = "";
  for (int index = 0; index < stack.depth; ++index) {
    // A caller's address lies just after its call.
    const auto address = reinterpret_cast<std::uintptr_t>(stack.frames[index]) - (index > 0);
    Modules::Module *module = modules.holding(address);
    if (!module)
      continue;
    if (module->number < 0)
      module->number = modules.used++;
    std::fprintf(file, "%s[%d, %lu]", comma, module->number, address - module->bias);
    comma = ", ";
  }
  std::fputc(']', file);
  writeReal(file, "seconds", double(stack.periods * periodNanoseconds) * 1e-9);
  std::fputc('}', file);
}

/// Its time tells a report whether it is still the file that ran.
void writeModule(std::FILE *file, const char *name) {
  static constinit std::array<char, PATH_MAX> path = {};
  struct stat status = {};
  const bool isFile =
      realpath(*name ? name : "/proc/self/exe", path.data()) && stat(path.data(), &status) == 0;
  std::fputs("  {\"path\": ", file);
  writeString(file, isFile ? path.data() : name);
  std::fprintf(file, ", \"modified\": %ld}",
               status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec);
}

} // namespace

void startSampling() {
  // ThreadSanitizer takes locks even in `memcmp`, and the signal may come while it holds them.
  if (__tsan_acquire)
    return;
  void *memory = mmap(nullptr, sizeof(Table), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return;
  sampler.table = static_cast<Table *>(memory);

  if (stack_t stack = {}; sigaltstack(nullptr, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
    stack = {.ss_sp = sampler.table->handlerStack.data(), .ss_flags = 0, .ss_size = stackBytes};
    sigaltstack(&stack, nullptr);
  }
  sigevent event = {};
  event.sigev_value.sival_ptr = memory;
  event.sigev_signo = reservedSignal;
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = gettid();
  if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampler.timer) != 0)
    return;
  installHandler();
  const itimerspec period = {{0, periodNanoseconds}, {0, periodNanoseconds}};
  syscall(SYS_timer_settime, sampler.timer, 0, &period, nullptr);
}

void stopSampling() {
  if (sampler.timer < 0)
    return;
  syscall(SYS_timer_delete, std::exchange(sampler.timer, -1));
  // The library that holds the handler may be about to go. A last signal must not end the program.
  KernelAction current = {}, next = sampler.previous;
  exchangeAction(reservedSignal, nullptr, &current);
  if (!(next.flags & SA_SIGINFO))
    next.handler = std::bit_cast<decltype(next.handler)>(reinterpret_cast<std::uintptr_t>(SIG_IGN));
  if (current.handler == takeSample)
    exchangeAction(reservedSignal, &next, nullptr);
}

void writeSamples(std::FILE *file) {
  if (!sampler.table)
    return;
  static constinit Modules modules;
  modules.list();
  // The first is the program, whose verdicts a report needs even if no sample lies in it.
  modules.all[0].number = modules.used++;
  std::fputs(",\n\"samples\": [", file);
  const char *comma = "\n";
  for (const Stack &stack : std::span(sampler.table->stacks.data(), sampler.table->count + 1))
    if (stack.periods > 0) {
      std::fputs(std::exchange(comma, ",\n"), file);
      writeStack(file, stack, modules);
    }
  std::fputs("\n], \"modules\": [\n", file);
  for (int number = 0; number < modules.used; ++number) {
    writeModule(file, std::ranges::find(modules.all, number, &Modules::Module::number)->path);
    std::fputs(number + 1 < modules.used ? ",\n" : "\n", file);
  }
  std::fputc(']', file);
}

} // namespace parcc::runtime
