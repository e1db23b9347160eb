// Memory that ends at a page which cannot be read, so that any access beyond it crashes.
#pragma once
#include <sys/mman.h>
#include <unistd.h>

static void *fenced(unsigned long bytes) {
  const unsigned long page = getpagesize(), usable = (bytes + page - 1) / page * page;
  char *start = (char *)mmap(0, usable + (64 << 20), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start, usable, PROT_READ | PROT_WRITE);
  return start + usable - bytes;
}
