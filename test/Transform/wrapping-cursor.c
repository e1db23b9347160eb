// A compaction's unsigned cursor may wrap.
// RUN: %compare-with-serial %s --marks
#include "../support/show.h"
#include <sys/mman.h>
enum { N = 9000 };
unsigned char values[N];

__attribute__((noipa)) unsigned keep(unsigned char *ring, unsigned next, int n) {
  for (int i = 0; i < n; i++) // expect: parallel
    if (values[i] > 100)
      ring[next++] = values[i];
  return next;
}

#pragma parcc off
int main(void) {
  for (int i = 0; i < N; i++)
    values[i] = i * 37;
  static unsigned char plain[N];
  printf("%u\n", keep(plain, 0, N)), SHOW(plain);
  unsigned char *ring = mmap(0, 2UL << 32, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (ring != MAP_FAILED)
    printf("%u\n", keep(ring, -1000U, N)), showBytes(ring, N);
}
