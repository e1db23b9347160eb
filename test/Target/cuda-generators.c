// A generator that runs on through the rows of an image is jumped ahead in all of the loops.
// RUN: %compare-with-serial %s --target=cuda-emu
// RUN: %parcc %s --target=cuda-emu -O0 -o %t && %check-copies %s %t
// COPIES one: kernels <= 3
#include "../support/show.h"
unsigned image[4 * 20 * 70], firsts[4 * 20];

unsigned volume(int planes, int rows, int from, int columns, unsigned seed) {
  for (int z = 0; z < planes; z++)
    for (int y = 0; y < rows; y++) {
      firsts[z * 20 + y] = seed;
      for (int x = from; x < columns; x++) {
        seed = seed * 1664525u + 1013904223u;
        image[(z * 20 + y) * 70 + x] = (seed >> 20) + x;
      }
    }
  return seed;
}

// The rows differ in length, skip a number, or have another factor.
unsigned triangle(int rows, unsigned seed) {
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < y; x++)
      image[y * 70 + x] += seed = seed * 69069u + 1;
  return seed;
}
unsigned skipping(int rows, int columns, unsigned seed) {
  for (int y = 0; y < rows; y++) {
    for (int x = 0; x < columns; x++)
      image[y * 70 + x] += seed = seed * 69069u + 1;
    seed ^= y;
  }
  return seed;
}
unsigned varying(int rows, int columns, unsigned seed) {
  for (int y = 0; y < rows; y++) {
    const unsigned factor = 2 * y + 5;
    for (int x = 0; x < columns; x++)
      image[y * 70 + x] += seed = seed * factor + 1;
  }
  return seed;
}

// Without rows, nothing divides.
unsigned divided(int rows, int total, unsigned seed) {
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < total / rows; x++)
      image[y * 70 + x] += seed = seed * 69069u + 1;
  return seed;
}

int main(int argc, char **argv) {
  printf("%u\n", volume(4, 20, 3, 70, 1));
  if (argc > 1)
    return 0;
  printf("%u %u\n", volume(2, 9, 40, 5, 2), volume(3, 0, 0, 70, 3));
  printf("%u %u\n", triangle(20, 4), skipping(20, 70, 5));
  printf("%u %u\n", varying(20, 70, 6), divided(argc - 1, 100, 7));
  printf("%u\n", divided(argc + 9, 500, 8));
  SHOW(image);
  SHOW(firsts);
}
