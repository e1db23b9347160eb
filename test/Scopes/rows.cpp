// The rows of a vector of vectors stay on the GPU. There are 40 of 200 bytes.
// RUN: %compare-with-serial %s --marks --target=cuda-emu
// RUN: %parcc %s --target=cuda-emu -O0 -o %t && %check-copies %s %t
// RUN: %t > %t.right && env LD_PRELOAD=libc_malloc_debug.so.0 MALLOC_CHECK_=3 PARCC_FORCE=1 %t | diff %t.right -
// COPIES: into <= 1.5 * 8000 + 11 * 40 * 24 and out <= 11 * 500
#include <cstdio>
#include <vector>

using Matrix = std::vector<std::vector<int>>;

// It never reads the end of a row, which the table's copy has all the same.
void add(Matrix &matrix, int rows) {
  for (int i = 0; i < rows; i++) // expect: parallel
    for (int j = 0; j < 50; j++)
      matrix[i][j] += i * j;
}

long sumOf(const Matrix &matrix) {
  long sum = 0;
  for (const std::vector<int> &row : matrix) // expect: parallel
    for (const int each : row)
      sum += each;
  return sum;
}

int main(int argc, char **) {
  Matrix matrix(40, std::vector<int>(50, 1));
  for (int t = 0; t < 10; t++) {
    add(matrix, 39 + argc);
    matrix[t].swap(matrix[39 - t]);
    std::printf("%d\n", matrix[20][t]);
  }
  matrix[3].push_back(7);
  matrix[4] = std::vector<int>();
  std::printf("%ld\n", sumOf(matrix));
}
