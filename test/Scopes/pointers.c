// Data scopes on memory that only pointers lead to. Each array has 4,096 bytes.
// RUN: %compare-with-serial %s --target=cuda-emu
// RUN: %parcc %s --target=cuda-emu -O0 -o %t --report=text 2>&1 | FileCheck %s
// RUN: %check-copies %s %t
// RUN: %fail-each-call %t copying 2 | FileCheck %s --check-prefix=FAILING
// RUN: %fail-each-call %t rows 2 | FileCheck %s --check-prefix=FAILING
// FAILING: {{[1-9][0-9]+}} right, {{[1-9][0-9]*}} stopped

// With other flags, the text that was read is not the one that runs.
// RUN: %parcc %s -o %t.cu && %parcc --target=cuda-emu --cflags > %t.cflags
// RUN: %parcc --target=cuda-emu --libs > %t.libs
// RUN: %cc -DPEEK -I%build/include -c %t.host.c -o %t.host.o
// RUN: %cxx -O1 %t.host.o @%t.cflags %t.cu -o %t.peek @%t.libs
// RUN: %cc -DPEEK %s -o %t.serial && %t.serial > %t.right
// RUN: env PARCC_FORCE=1 %t.peek | diff %t.right -
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Side = 32, Size = Side * Side };

static int *ramp(int count) {
  int *values = malloc(count * sizeof(int));
#pragma parcc off
  for (int i = 0; i < count; i++)
    values[i] = i * 37 % 101;
  return values;
}

static int sumOf(const int *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += values[i];
  return sum;
}

// The corners are not touched, so the range of `from` is an estimate.
static void smooth(int *to, const int *from, int rows, int columns) {
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < columns - 1; j++)
      to[i * columns + j] = (from[(i - 1) * columns + j] + from[(i + 1) * columns + j] +
                             from[i * columns + j - 1] + from[i * columns + j + 1]) / 4;
}

// The device makes the copy, and what is freed never comes back.
// COPIES copying 20: into <= 4 * 4096 and out <= 4096
static void copying(int steps) {
  int *u = ramp(Size), *next = ramp(Size);
  struct {
    int sums[100];
  } log;
  for (int t = 0; t < steps; t++) {
    smooth(next, u, Side, Side);
    memcpy(u, next, Size * sizeof(int));
    log.sums[t] = sumOf(u, Size);
#ifdef PEEK
    printf("%d\n", u[100]);
#endif
    printf("%d\n", log.sums[t]);
  }
  free(u);
  free(next);
}

// The nest's range reaches far past the array, into what its neighbours have and will have.
static void addWithin(int *to, const int *from, int count, const int *isUsed) {
  for (int i = 0; i < 3 * count; i++)
    if (isUsed[i])
      to[i] += from[i];
}

static void neighbours(int steps) {
  int *isUsed = calloc(3 * Size, sizeof(int)), *a = ramp(Size), *b = ramp(Size);
  int *hole = ramp(Size), *after = ramp(4 * Size);
  memset(isUsed, 1, Size * sizeof(int));
  for (int t = 0; t < steps; t++) {
    free(hole);
    addWithin(a, b, Size, isUsed);
    hole = calloc(Size, sizeof(int));
    printf("%d %d\n", sumOf(hole, Size), sumOf(a, Size));
    hole[t] = 5;
    addWithin(b, hole, Size, isUsed);
  }
  printf("%d %d\n", b[1], after[0]);
}

// Such a range may also start at a variable too small to have guards.
static int scale = 2;
static void small(int steps) {
  int *isUsed = calloc(3 * Size, sizeof(int)), *a = ramp(3 * Size), own[2] = {1, 2};
  isUsed[0] = 1;
  for (int t = 0; t < steps; t++) {
    addWithin(a, own, 100, isUsed);
    addWithin(own, a, 100, isUsed);
    addWithin(&scale, a, 10, isUsed);
    own[0] += scale;
    printf("%d %d %d\n", a[0], own[0], scale);
  }
}

static void gather(int *to, const int *from, const int *order, int count) {
  for (int i = 0; i < count; i++)
    to[i] = from[order[i]] + 1;
}

// The range of the indices is measured again only when they change.
// COPIES gathering 20: into <= 3 * 4096 and out <= 4096 + 200
static void gathering(int steps) {
  int *order = ramp(Size), *from = ramp(Size), *to = ramp(Size);
  printf("%d\n", sumOf(from, Size));
  for (int t = 0; t < steps; t++) {
    gather(to, from, order, Size);
    printf("%d\n", sumOf(to, Size));
    if (t == 2)
      order[5] = Size - 1;
  }
  free(to);
}

static void mix(int **to, int **from, int rows, int columns) {
  // CHECK: :[[@LINE+1]]:3: note: kernel
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      to[i][j] = (to[i][j] + from[rows - 1 - i][j]) % 1000;
}

// Only the tables of 256 bytes are copied in each step.
// COPIES rows 20: into <= 3 * 4096 + 20 * 2 * 256 + 3000 and out <= 3 * 4096 + 20 * 300
static void rows(int steps) {
  int *apart[Side], *together[Side], *block = ramp(Size);
#pragma parcc off
  for (int i = 0; i < Side; i++)
    apart[i] = ramp(Side), together[i] = block + i * Side;
  for (int t = 0; t < steps; t++) {
    mix(t % 2 ? apart : together, t % 2 ? together : apart, Side, Side);
    int *first = apart[0];
    apart[0] = apart[t % Side], apart[t % Side] = first;
    printf("%d\n", apart[3][4]);
  }
  printf("%d\n", sumOf(block, Size));
}

// The rows that the nest skips are null, and all but the first are short.
static void ragged(int count, int length) {
  int **some = calloc(count, sizeof(int *)), *sums = calloc(count, sizeof(int));
#pragma parcc off
  for (int i = 0; i < count; i += 2)
    some[i] = ramp(i == 0 ? length : 1);
  for (int i = 0; i < count; i += 2)
    sums[i] = some[i][0] + some[0][length - 1];
  printf("%d\n", sumOf(sums, count));
}

// All of its blocks together would not fit the device.
// RUN: env PARCC_FORCE=1 PARCC_EMULATOR=memory=250000 %t many 9000 2>&1 | not grep parcc:
static void manyBlocks(int count) {
  int sum = 0;
  for (int t = 0; t < count; t++) {
    int *block = calloc(8 + t % 2, sizeof(int));
    sum += sumOf(block, 8);
    fflush(stdout);
  }
  printf("%d\n", sum);
}

static void shares(int **rows, int **copies, int count) {
  // CHECK: :[[@LINE+1]]:3: note: on CPU threads, as the rows of 'rows' have pointers that the loop
  for (int i = 0; i < count; i++) {
    rows[i][0] += 1;
    copies[i] = rows[i];
  }
}

// CHECK: :[[@LINE+1]]:13: remark: no data scope in 'jumps', so each nest copies its arrays
static void jumps(int isSkipped) {
  if (isSkipped)
    goto end;
  int large[Size];
  for (int i = 0; i < Size; i++)
    large[i] = i;
  printf("%d\n", large[9]);
end:;
}

int main(int argc, char **argv) {
  const int steps = argc > 2 ? atoi(argv[2]) : 5;
  const char *name = argc > 1 ? argv[1] : "";
  if (argc < 2 || !strcmp(name, "copying"))
    copying(steps);
  if (argc < 2 || !strcmp(name, "gathering"))
    gathering(steps);
  if (argc < 2 || !strcmp(name, "rows"))
    rows(steps);
  if (!strcmp(name, "many"))
    manyBlocks(steps);
  if (argc > 1)
    return 0;
  neighbours(steps), small(steps), jumps(0), jumps(1), ragged(40, 1 << 20);
  int *first[2] = {ramp(9), ramp(9)}, *second[2];
  shares(first, second, 2);
  printf("%d\n", second[1][0]);
}
