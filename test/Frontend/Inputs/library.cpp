#include "../../support/show.h"
#include <tuple>
#include <vector>
constexpr int N = 300;
long out[N];

int main() {
  std::vector<std::tuple<char, long>> pairs(N, {2, 1000});
  std::vector<std::vector<int>> rows(N, std::vector<int>(4, 3));
  for (int i = 0; i < N; ++i)
    out[i] = std::get<0>(pairs[i]) * i + std::get<1>(pairs[i]) + rows[i][i % 4];
  SHOW(out);
}
