// Graph analytics, with adjacency lists, a compressed form behind a view, and pairs.
// RUN: %compare-with-serial %s --marks --fp=strict
#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>
#include <vector>
using namespace std;

struct Neighbours {
  const int *first, *last;
  const int *begin() const { return first; }
  const int *end() const { return last; }
};

struct Graph {
  vector<int> offsets{0}, sources;
  int size() const { return offsets.size() - 1; }
  Neighbours into(int v) const {
    return {sources.data() + offsets[v], sources.data() + offsets[v + 1]};
  }
};

long long triangles(const vector<vector<int>> &adjacent) {
  long long count = 0;
  for (int u = 0; u < (int)adjacent.size(); u++) // expect: parallel
    for (int v : adjacent[u]) {
      size_t i = 0, j = 0;
      while (i < adjacent[u].size() && j < adjacent[v].size()) {
        if (adjacent[u][i] < adjacent[v][j])
          i++;
        else if (adjacent[u][i] > adjacent[v][j])
          j++;
        else
          count++, i++, j++;
      }
    }
  return count;
}

int main() {
  const int n = 2000;
  vector<pair<int, int>> edges(8 * n);
  for (int e = 0; e < (int)edges.size(); e++) // expect: parallel
    edges[e] = make_pair(e % n, (e * 7 + e / n * 13 + 1) % n);
  vector<int> degree(n);
  for (auto &[from, to] : edges) // expect: parallel
    degree[from]++;
  vector<vector<int>> adjacent(n);
  for (auto &edge : edges)
    adjacent[edge.second].push_back(edge.first);
  Graph graph;
  for (auto &list : adjacent) {
    sort(list.begin(), list.end());
    graph.sources.insert(graph.sources.end(), list.begin(), list.end());
    graph.offsets.push_back(graph.sources.size());
  }
  vector<double> rank(n, 1.0 / n), next(n);
  double change;
  do {
    change = 0;
    for (int v = 0; v < graph.size(); v++) { // expect: parallel
      double sum = 0;
      for (int u : graph.into(v))
        sum += rank[u] / degree[u];
      next[v] = 0.15 * (v % 3) / n + 0.85 * sum;
      change = max(change, fabs(next[v] - rank[v]));
    }
    rank.swap(next);
  } while (change > 1e-7);
  cout.precision(15);
  cout << rank[17] << ' ' << triangles(adjacent) << endl;
}
