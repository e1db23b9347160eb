// Memory that an iteration takes and gives back is private to it. Memory that it keeps is not.
// RUN: %compare-with-serial --only-rewrite %s --marks
// RUN: %parcc --only-rewrite %s --report=text 2>&1 | FileCheck %s
#include "../support/show.h"
#include <cstdlib>
#include <memory>
#include <vector>
using Row = std::vector<long>;

static long fold(long *work, int m, int seed) {
  for (int k = 1; k < m; ++k)
    work[k] += work[k - 1] * 3 + seed;
  return work[m - 1];
}

void fromHeap(Row &out, int m) {
  for (std::size_t i = 0; i < out.size(); ++i) { // expect: parallel
    long *first = static_cast<long *>(std::calloc(m, sizeof(long)));
    if (!first)
      std::abort();
    long *second = new long[m]();
    const auto third = std::make_unique<long[]>(m);
    Row fourth(m), fifth = {1, 2, long(i)}, sixth(m, 2);
    fourth = sixth;
    out[i] += fold(first, m, i) + fold(second, m, 1) + fold(third.get(), m, 2) +
              fold(fourth.data(), m, 3) + fifth[i % 3];
    delete[] second;
    std::free(first);
  }
}

static Row doubled(Row row) {
  Row result(row.size());
  for (std::size_t k = 0; k < row.size(); ++k)
    result[k] = row[k] *= 2;
  return result;
}

void byValue(const std::vector<Row> &rows, Row &out) {
  for (std::size_t i = 0; i < rows.size(); ++i) // expect: parallel
    for (long x : doubled(rows[i]))
      out[i] += x;
}

void handedOn(std::vector<Row> &rows) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: memory that the loop allocates for itself is handed
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Row fresh(3, i);
    rows[i].swap(fresh);
  }
}

void sometimesKept(std::vector<long *> &kept) {
  // CHECK: :[[@LINE+1]]:3: remark: left serial: it allocates or frees memory
  for (std::size_t i = 0; i < kept.size(); ++i) {
    long *work = static_cast<long *>(std::calloc(4, sizeof(long)));
    kept[i] = work;
    if (i % 2)
      continue;
    std::free(work);
  }
}

#pragma parcc off
int main() {
  Row out(200);
  std::vector<Row> rows;
  for (int i = 0; i < 200; ++i)
    rows.emplace_back(i * 7 % 50, i);
  fromHeap(out, 1), fromHeap(out, 20), byValue(rows, out);
  handedOn(rows), byValue(rows, out);
  SHOW_VECTOR(out);
}
