// Prints a hash of an array, by loops that stay out of every report of nests.
#pragma once
#include <stdio.h>

#pragma parcc off
static void showBytes(const void *data, unsigned long count) {
  unsigned long hash = 0, k;
  for (k = 0; k < count; ++k)
    hash = hash * 31 + ((const unsigned char *)data)[k];
  printf("%lu\n", hash);
}
#define SHOW(array) showBytes(&(array), sizeof(array))
#define SHOW_VECTOR(v) showBytes((v).data(), (v).size() * sizeof(*(v).data()))
