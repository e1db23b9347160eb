// Another thread writes between the fields that the ranks store, so they may not take those gaps.
// RUN: %compare-with-serial %s --target=mpi --marks
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

struct Record {
  unsigned value, tag;
  std::string name;
};

void step(std::vector<Record> &records, int t) {
  for (size_t i = 0; i < records.size(); i++) // expect: parallel
    records[i].value = records[i].value * 3 + i + t;
}

int main() {
  const size_t n = 200000;
  std::vector<Record> records(n);
  step(records, 0);
  records[n - 1].name = "short";
  step(records, 1);
  std::thread other([first = records.data()] {
    for (int round = 0; round < 60; round++)
      for (size_t i = 0; i < n; i++)
        *(volatile unsigned *)&first[i].tag = first[i].tag + 1;
  });
  for (int t = 0; t < 8; t++) {
    step(records, t);
    std::printf(".");
  }
  other.join();
  step(records, 9);
  unsigned long values = 0, tags = 0;
  for (const Record &record : records)
    values = values * 31 + record.value, tags += record.tag;
  std::printf("%lu %lu %s\n", values, tags, records[n - 1].name.c_str());
}
