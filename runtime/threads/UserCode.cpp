#include "UserCode.h"
#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <link.h>
#include <span>
#include <sys/auxv.h>

namespace parcc::runtime {
namespace {

CodeRange segmentOf(std::uintptr_t address) {
  CodeRange found = {address, address};
  dl_iterate_phdr(
      [](dl_phdr_info *module, std::size_t, void *untyped) {
        CodeRange &found = *static_cast<CodeRange *>(untyped);
        for (const auto &segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          const std::uintptr_t low = module->dlpi_addr + segment.p_vaddr;
          const CodeRange range = {low, low + segment.p_memsz};
          if (segment.p_type == PT_LOAD && range.holds(found.low)) {
            found = range;
            return 1;
          }
        }
        return 0;
      },
      &found);
  return found;
}

template <class Function> std::uintptr_t addressOf(Function *function) {
  return reinterpret_cast<std::uintptr_t>(function);
}

/// No sanitizer or allocator replaces this function.
CodeRange segmentOfLibc() { return segmentOf(addressOf(ecvt)); }

} // namespace

/// A linker lays code out in the order of its inputs: the entry point, a sanitizer, the user's
/// files, this library, and then those of the system. Before them all come the stubs through which
/// a static C library calls its own `memcpy`.
CodeRange userCodeAround(std::uintptr_t function) {
  CodeRange code = segmentOf(function);
  const std::uintptr_t allocator = addressOf(std::malloc), runtime = addressOf(segmentOf);
  if (segmentOfLibc().holds(function))
    code.low = std::min<std::uintptr_t>(getauxval(AT_ENTRY), function);
  if (code.holds(allocator) && allocator < function)
    code.low = function;
  for (const std::uintptr_t library : {runtime, allocator})
    if (code.holds(library) && function < library)
      code.high = library;
  return code;
}

CodeRange systemCode(std::uintptr_t function) {
  CodeRange code = segmentOfLibc();
  if (code.holds(function))
    code.low = userCodeAround(function).high;
  return code;
}

std::uintptr_t instructionOf([[maybe_unused]] const ucontext_t &context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
  return context.uc_mcontext.pc;
#else
  return 0;
#endif
}

} // namespace parcc::runtime
