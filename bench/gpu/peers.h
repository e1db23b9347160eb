// Kernel times, in seconds. The peers read the same data as parcc's kernels.
#pragma once

// From the start of the first generated kernel since the last call to the end of the last one.
// Ends the program if there was none.
double takeKernelTime();

double timeSgemm(int n, const float *a, const float *b);
double timeCubSum(long n, const float *x);
double timeCubScan(long n, const int *x);
double timeCubHistogram(long n, const unsigned char *keys);
double timeCopy(long n, const float *x);

// The first run warms up; the fastest counts.
constexpr int repeats = 5;
