#include "Machine.h"
#include <dlfcn.h>

#if __has_include(<hwloc.h>)
#include <hwloc.h>
#endif

namespace parcc::runtime {
namespace {

#if defined(HWLOC_API_VERSION) && HWLOC_API_VERSION >> 16 == 2

int sharedDepth(hwloc_obj_t a, hwloc_obj_t b) {
  while (a != b)
    if (a->depth > b->depth)
      a = a->parent;
    else
      b = b->parent;
  return a->depth;
}

/// Loaded by name, so that programs neither link hwloc nor need it.
void askHwloc(const cpu_set_t &allowed, List<Processor> &processors) {
  // A static link warns of the very name `dlopen`.
  const auto load = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_DEFAULT, "dlopen"));
  void *library = load ? load("libhwloc.so.15", RTLD_LAZY | RTLD_LOCAL) : nullptr;
  if (!library)
    return;
#define PARCC_HWLOC(name) reinterpret_cast<decltype(&hwloc_##name)>(dlsym(library, "hwloc_" #name))
  if (hwloc_topology_t topology = nullptr; PARCC_HWLOC(topology_init)(&topology) == 0) {
    if (PARCC_HWLOC(topology_load)(topology) == 0) {
      const int depth = PARCC_HWLOC(get_type_depth)(topology, HWLOC_OBJ_PU);
      hwloc_obj_t before = nullptr;
      for (hwloc_obj_t unit = PARCC_HWLOC(get_obj_by_depth)(topology, depth, 0); unit;
           unit = unit->next_cousin) {
        if (!CPU_ISSET(unit->os_index, &allowed))
          continue;
        processors.add({static_cast<int>(unit->os_index), before ? sharedDepth(before, unit) : 0});
        before = unit;
      }
    }
    PARCC_HWLOC(topology_destroy)(topology);
  }
#undef PARCC_HWLOC
  dlclose(library);
}

#else

void askHwloc(const cpu_set_t &, List<Processor> &) {}

#endif

} // namespace

void listProcessors(const cpu_set_t &allowed, List<Processor> &processors) {
  askHwloc(allowed, processors);
  if (processors.begin() != processors.end())
    return;
  for (int number = 0; number < CPU_SETSIZE; ++number)
    if (CPU_ISSET(number, &allowed))
      processors.add({number, 0});
}

} // namespace parcc::runtime
