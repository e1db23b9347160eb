// Counts the triangles of a graph: each is six closed walks of three steps.
#include "graph.h"
#include <cstdio>
#include <linalg/matrix.h>

int main() {
  const linalg::Matrix<long> links = band(100);
  const linalg::Matrix<long> walks = links * links * links;
  std::printf("%ld triangles\n", trace(&walks(0, 0), walks.rows()) / 6);
}
