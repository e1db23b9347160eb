// A call through a pointer to a member does not blur the object's members, unless the program has
// such a pointer that moves `this`.
// RUN: %compare-with-serial --marks %s
// RUN: %compare-with-serial %s -DDISPLACED
// RUN: %parcc --report=text %s -o %t.cpp -DDISPLACED 2>&1 | FileCheck %s
#include <cmath>
#include <cstdio>

struct Source {
  double *values;
  double half(int i) const { return values[i / 2] + 1; }
  double wave(int i) const { return std::sin(values[(i * 7) % 1000]); }
};
struct Target {
  double *results, *spare;
};
#ifdef DISPLACED
struct Filter : Target, Source {
#else
struct Filter : Source {
  double *results, *spare;
#endif
  double *buffers[2];
  double (Filter::*apply)(int) const;
  double *buffer(int turn) const { return buffers[turn]; }
  void run(int n) {
    // CHECK: member-pointers.cpp:{{[0-9]+}}:{{[0-9]+}}: remark: left serial: {{.*}}is written
    for (int i = 0; i < n; i++) // expect: parallel
      spare[i] = (this->*apply)(i);
  }
};

// A constant pointer to a virtual member leaves only a load from the table.
static long calls, numbers[1000];
struct Base {
  virtual long next(int i) { return i; }
  long twice(int i) { return 2 * i; }
};
struct Counter : Base {
  long next(int) override { return calls++; }
};
long (Base::*other)(int) = &Base::twice;
static void countAll(Base *base) {
  for (int i = 0; i < 1000; i++) // expect: serial
    numbers[i] = (base->*&Base::next)(i);
  std::printf("%ld %ld\n", calls, numbers[777]);
}

int main(int count, char **) {
  Filter filter;
  filter.values = new double[1000];
  filter.results = new double[1000];
  filter.spare = filter.results;
#ifdef DISPLACED
  filter.spare = filter.values; // read at the wrong offset, `values` would seem to be `results`
#endif
  filter.buffers[0] = new double[1000], filter.buffers[1] = filter.values;
  filter.buffer(count - 1)[0] = 0;
  filter.apply = count > 5 ? &Source::wave : &Source::half;
  double x = 0, sum = 0;
  for (int i = 0; i < 1000; i++)
    filter.values[i] = x = x / 2 + i;
  filter.run(1000);
  for (int i = 0; i < 1000; i++)
    sum = sum / 2 + filter.spare[i];
  std::printf("%.17g\n", sum);
  for (int i = 0; i < 1000; i++) // expect: serial
    filter.buffer(count)[i] = (filter.*filter.apply)(i);
  std::printf("%.17g\n", filter.values[999]);
  countAll(new Counter);
}
