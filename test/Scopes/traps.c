// Reads and writes of C that stand where a guard hardly can.
// RUN: %compare-with-serial %s --target=cuda-emu
// RUN: %parcc %s -o %t.cu --report=text 2>&1 | FileCheck %s --implicit-check-not=internal-error
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Size = 1000 };
int first[Size], second[Size];

static void bump(int *values, int count) {
  for (int i = 0; i < count; i++)
    values[i] += i + 1;
}

static int copyInto(int *to, const int *from) {
  memcpy(to, from, Size * sizeof(int));
  return 42;
}

// CHECK: :[[@LINE+1]]:12: remark: no data scope in 'secondRow'{{.*}}the type of a parameter
static int secondRow(int *lengths, int rows[][lengths[9]]) {
  bump(second, Size);
  return rows[1][0];
}

struct Block {
  int values[Size];
};
static struct Block multiples(int factor) {
  struct Block block;
  for (int i = 0; i < Size; i++)
    block.values[i] = i * factor;
  return block;
}

// CHECK: :[[@LINE+1]]:5: remark: data scope
int main(void) {
  bump(first, Size);
  int(*row)[first[9]] = (void *)second;
  printf("%zu\n", sizeof *row);
  bump(first, Size);
  printf("%d\n", secondRow(first, (void *)second));
  bump(first, Size);
  second[3] = copyInto(second, first);
  printf("%d %d\n", second[3], second[(int[]){1, 2}[1]]);
  printf("%d\n", multiples(4).values[5]);
  bump(first, Size);
#pragma GCC ivdep
  for (int i = 0; i < Size && first[i]; i += 7)
    first[i] += rand() % 2;
  printf("%d\n", first[700]);
}
