// Legal programs that would break a careless rule for work arrays, last values or searches.
// RUN: %compare-with-serial --marks %s
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <numeric>

constexpr int count = 200;
static long out[count];
static int f(int n) { return n < 2 ? n : f(n / 2) + f(n / 3) + 1; }
static void show(const long *values, int n) {
  unsigned long hash = 0;
  for (int i = 0; i < n; ++i)
    hash = hash * 31 + values[i];
  std::printf("%lu\n", hash);
}

static void readByIterators() {
  long work[20] = {};
  for (int i = 0; i < count; ++i) { // expect: serial
    const int n = 1 + f(count - i) % 20;
    for (int k = 0; k < n; ++k)
      work[k] = f(i + k);
    out[i] = work[0];
  }
  std::printf("%ld\n", std::accumulate(work, work + 20, 0L));
}

static void swapsRoles(long *work, const long *in) {
  for (int i = 0; i < count; ++i) { // expect: serial
    const int n = 1 + f(count - i) % 20;
    for (int k = 0; k < n; ++k)
      work[k] = in[k] + i;
    out[i] = work[0] + in[19];
  }
  show(out, count);
}

static void tally(long *bins, int size) {
  for (int i = 0; i < 20 * count; ++i) // expect: parallel
    bins[f(i % 500) % size] += i;
  show(bins, size);
}

/// The results lie between the two parts of the work array that an iteration uses.
static void aroundResults(long *work, long *results, int n) {
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < n; ++k)
      work[k] = f(i + k);
    results[i] = work[n / 2] + work[1000];
  }
  show(work, 1001);
}

static void withoutLimit(long limit) {
  static long bins[64];
  for (int i = 0; i < count; ++i)
    for (long k = 0; k < limit; ++k) {
      if (k > f(i) % 50)
        break;
      bins[k + 2] += i;
    }
  show(bins, 64);
}

static long *shared, cells[16];
constexpr long *firstCell() { return cells; }
static void otherNames() {
  for (int i = 0; i < count; ++i) { // expect: serial
    decltype(shared) next = shared;
    for (int k = 0; k < 16; ++k)
      *next++ = f(i + k);
    out[i] = shared[3];
  }
  show(out, count);
  long *const same = firstCell();
  for (int i = 0; i < count; ++i) { // expect: serial
    for (int k = 0; k < 16; ++k)
      cells[k] = f(i + k);
    out[i] = same[3];
  }
  show(out, count);
}

static int checked(int i) { return i > 100 ? throw i : f(i); }
static void lastValues() {
  int last = -1, masked = -1;
  for (int i = 0; i < count; ++i) // expect: parallel
    if (i % 7 == 0)
      last = __extension__({
        if (i > 100)
          continue;
        f(i);
      });
  for (int i = 0; i < count; ++i) { // expect: serial
    if (i < 50)
      masked = checked(i);
    if (i == 150)
      masked &= 0;
  }
  std::printf("%d %d\n", last, masked);
}

static void rangeChanges() {
  static long rows[2][count];
  std::iota(rows[0], rows[0] + count, 0);
  int which = 0;
  long found = -1;
  for (const long each : rows[which]) { // expect: serial
    if (f(int(each)) > 50) {
      found = each;
      break;
    }
    which = 1;
  }
  std::printf("%ld\n", found);
}

int main(int argc, char **) {
  static long first[20], second[20], few[8], many[64], block[1001];
  readByIterators();
  swapsRoles(first, second), swapsRoles(second, first);
  tally(few, 8), tally(many, 64);
  aroundResults(block, block + 100, 7 + argc);
  withoutLimit(LONG_MAX);
  shared = static_cast<long *>(std::calloc(16, sizeof(long)));
  otherNames();
  lastValues();
  rangeChanges();
  for (int t = 0; t < count; ++t)
    out[t / (count >> argc) * argc + t % (count >> argc)] = f(t);
  show(out, count);
}
