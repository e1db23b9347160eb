// Text processing, with std::string, <cctype>, string views and a table of words.
// RUN: %compare-with-serial %s --marks
#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

static char rotate(char c, int by) {
  switch (c) {
  case ' ':
  case '.':
    return c;
  default:
    return static_cast<char>('a' + (c - 'a' + by) % 26);
  }
}

static std::uint64_t fnv(std::string_view text) {
  std::uint64_t hash = 14695981039346656037ULL;
  for (unsigned char c : text)
    hash = (hash ^ c) * 1099511628211ULL;
  return hash;
}

static int editDistance(const std::string &a, const std::string &b) {
  std::vector<int> row(b.size() + 1);
  for (std::size_t j = 0; j <= b.size(); ++j)
    row[j] = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    int diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const int above = row[j];
      row[j] = std::min({above + 1, row[j - 1] + 1, diagonal + (a[i - 1] != b[j - 1])});
      diagonal = above;
    }
  }
  return row.back();
}

int main() {
  std::string text;
  for (unsigned k = 0, seed = 1; k < 20000; ++k)
    text += (seed = seed * 69069 + 1) >> 29 ? char('a' + (seed >> 16) % 26) : ' ';
  const std::string key = "lemon";
  for (std::size_t i = 0; i < text.length(); ++i) // expect: parallel
    text[i] = rotate(text[i], key[i % key.size()] - 'a');
  std::array<int, 256> frequency{};
  for (unsigned char c : text) // expect: parallel
    frequency[c]++;
  int wordCount = 0;
  for (std::size_t i = 1; i < text.size(); ++i) // expect: parallel
    if (std::isalpha(static_cast<unsigned char>(text[i])) && text[i - 1] == ' ')
      ++wordCount;
  std::vector<std::string> words;
  for (std::size_t at = 0; at + 30 < text.size(); at += 50)
    words.push_back(text.substr(at, 3 + at % 23));
  std::vector<std::uint64_t> hashes(words.size());
  for (std::size_t w = 0; w < words.size(); ++w) // expect: parallel
    hashes[w] = fnv(words[w]);
  const std::string query = "parallel";
  int nearest = 1000;
  for (const std::string &word : words) // expect: parallel
    nearest = std::min(nearest, editDistance(word, query));
  std::printf("%d %d %d %llu\n", frequency['e'], wordCount, nearest,
              static_cast<unsigned long long>(hashes[5] ^ hashes.back()));
}
