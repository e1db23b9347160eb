// The padding of a register tile holds zeros, with which no signed operation may overflow.
// RUN: env CC=gcc %compare-with-serial %s --marks -O1 -- -fsanitize=signed-integer-overflow -fno-sanitize-recover=all
// RUN: %parcc %s --report=text 2>&1 | FileCheck %s
// CHECK: packed panels
#include "../support/show.h"

enum { N = 99 };
int points[N][N], centres[N][N], distances[N][N];

int main(void) {
#pragma parcc off
  for (int i = 0; i < N * N; i++)
    points[i / N][i % N] = 1000000 + i % 11, centres[i / N][i % N] = 1000000 + i % 7;
  for (int i = 0; i < N; i++) // expect: parallel
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        distances[i][j] += (points[i][k] - centres[k][j]) * (points[i][k] - centres[k][j]);
  SHOW(distances);
}
