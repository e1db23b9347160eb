// Only a container that owns its elements bounds what its data pointer reaches.
// RUN: %compare-with-serial %s --marks
// RUN: %compare-with-serial %s --marks --target=cuda-emu
#include "../support/show.h"
#include <span>
#include <string_view>
#include <vector>

void aroundSpan(std::span<int> fromZero, const std::vector<signed char> &errors) {
  for (std::size_t i = 0; i < errors.size(); i++) // expect: parallel on threads
    fromZero.data()[errors[i]]++;
}

void aroundElement(std::span<int> fromZero, const std::vector<int> &errors) {
  for (std::size_t i = 0; i < errors.size(); i++)
    (&fromZero[0])[errors[i]]++;
}

void beforeView(std::string_view rest, const std::vector<int> &back, std::vector<char> &out) {
  for (std::size_t i = 0; i < out.size(); i++) // expect: parallel on threads
    out[i] = rest.data()[back[i]] + 1;
}

struct Entry {
  std::vector<int> owned;
  int *plain;
  long spare;
};

// The size of the vector says nothing about the row beside it.
void besideContainer(std::vector<Entry> &entries, int n) {
  for (std::size_t i = 0; i < entries.size(); i++) // expect: parallel on threads
    for (int j = 0; j < n; j++)
      entries[i].plain[j] = entries[i].plain[j] * 3 % 1009 + entries[i].owned.size();
}

#pragma parcc off
int main() {
  std::vector<int> bins(300), errors(21000), back(21000), shared(40 * 500);
  std::vector<signed char> small(21000);
  std::vector<char> text(21000, 'a');
  for (int i = 0; i < 21000; i++)
    small[i] = errors[i] = i % 21 - 10, back[i] = i - 21000;
  aroundSpan(std::span(bins).subspan(150), small), SHOW_VECTOR(bins);
  aroundElement(std::span(bins).subspan(150), errors), SHOW_VECTOR(bins);
  std::vector<char> out(20990);
  const std::string_view rest(text.data() + 20999, 1);
  for (int &each : back)
    each += 1;
  beforeView(rest, back, out), SHOW_VECTOR(out);
  back[0] = 0;
  for (int i = 1; i < 21000; i++)
    back[i] = i - 21000;
  beforeView(rest, back, text), SHOW_VECTOR(text);
  std::vector<Entry> entries(40);
  for (const int pitch : {500, 0}) {
    for (int i = 0; i < 40; i++)
      entries[i] = {std::vector<int>(i), shared.data() + i * pitch, 0};
    besideContainer(entries, 500), SHOW_VECTOR(shared);
  }
}
