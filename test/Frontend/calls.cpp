// Calls of every visible kind are inlined.
// RUN: %compare-with-serial %s --marks --fp=strict
#include "../support/show.h"
#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cmath>
#include <complex>
#include <random>
#include <ranges>
#include <string>
#include <vector>

static bool divide(int x, int by, int &quotient, int *rest) {
  if (by == 0)
    return false;
  quotient = x / by, *rest = x % by;
  return true;
}

static int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }

struct Tally {
  int &total;
  int own = 1;
  ~Tally() { total += own; }
};

void functions(std::vector<int> &v) {
  const auto twice = [offset = int(v.size())](auto x) { return 2 * x + offset; };
  for (int &x : v) { // expect: parallel
    int quotient = 0, rest = 0;
    Tally tally{x};
    if (!divide(1000, x % 7, quotient, &rest))
      continue;
    tally.own = twice(quotient) + gcd(rest, 12) + std::popcount(unsigned(x));
  }
}

void library(std::vector<int> &v) {
  const std::vector<int> edges = {3, 50, 400, 900};
  for (std::size_t i = 0; i < v.size(); ++i) { // expect: parallel
    std::minstd_rand random(i + 1);
    std::array<int, 5> few{int(random() % 99), v[i], 7, int(i), 40};
    std::sort(few.begin(), few.end());
    double whole = 0;
    const std::complex<double> z(std::modf(i / 8.0, &whole), 2);
    v[i] = few[2] + int(std::norm(z * z) + whole) +
           int(std::lower_bound(edges.begin(), edges.end(), v[i]) - edges.begin()) +
           std::any_of(edges.begin(), edges.end(), [&](int edge) { return edge == int(i); });
  }
}

void views(std::vector<int> &v) {
  int place = 0;
  for (int &x : v | std::views::drop(1) | std::views::reverse) // expect: parallel
    x += place++;
}

int text(std::vector<std::string> &words) {
  int count = 0;
  const std::string wanted = "AAAAAAAAAAAAAAAA0";
  for (std::string &word : words) { // expect: parallel
    for (char &letter : word)
      count += std::isalpha(letter = char(std::toupper(letter))) != 0;
    count += word == wanted;
  }
  return count;
}

#pragma parcc off
int main() {
  std::vector<int> v(1000);
  std::vector<std::string> words;
  for (int i = 0; i < 1000; ++i)
    v[i] = i * 37 % 1009, words.push_back(std::string(16 + i % 30, 'a') + std::to_string(i % 7));
  functions(v), library(v), views(v);
  SHOW_VECTOR(v);
  printf("%d ", text(words)), puts(words[59].c_str());
}
