// A CUDA program runs a nest on CPU threads where that is the better device, or the only one.
// RUN: %parcc %s --target=cuda-emu -o %t --report=text 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: %cxx %s -o %t.serial && %t.serial > %t.expected
// DEFINE: %{run} = env PARCC_NUM_THREADS=2 PARCC_PROFILE=%t.json
// RUN: %{run} %t | diff %t.expected - && FileCheck %s --check-prefix=CHOSEN < %t.json
// RUN: %{run} PARCC_FORCE=1 PARCC_EMULATOR=gpus=0 %t | diff %t.expected -
// RUN: FileCheck %s --check-prefix=CPU < %t.json
// RUN: %{run} PARCC_FORCE=1 PARCC_EMULATOR=memory=100 %t | diff %t.expected -
// RUN: FileCheck %s --check-prefix=CPU < %t.json
// RUN: %parcc %s -o %t.cu && %parcc --target=cuda --cflags --libs > %t.flags
// RUN: %if nvcc %{ %nvcc -Werror=all-warnings %t.cu -o %t.gpu --options-file %t.flags %}
// RUN: %if nvcc %{ %t.gpu | diff %t.expected - %}
#include <cstdio>
#include <vector>

void scale(std::vector<float> &a) {
  // Copying takes longer than computing.
  // CHOSEN: :[[@LINE+2]]:3", {{.*}} "gpu_runs": 0,
  // CPU: :[[@LINE+1]]:3", "runs": 1, "parallel_runs": 1, "fallbacks": 0, {{.*}} "gpu_runs": 0,
  for (std::size_t i = 0; i < a.size(); ++i)
    a[i] = a[i] * 3 + float(i % 16) / 4;
}

void multiply(int n, const float *a, const float *b, float *c) {
  // CHOSEN: :[[@LINE+2]]:3", {{.*}} "gpu_runs": 0, {{.*}}"the GPU would not repay its start"
  // CPU: :[[@LINE+1]]:3", "runs": 1, "parallel_runs": 1, "fallbacks": 0, {{.*}} "gpu_runs": 0,
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void fill(std::vector<std::vector<long double>> &rows, int n, int m) {
  // REPORT: on CPU threads, as a GPU has no 'long double'
  // CHOSEN: :[[@LINE+2]]:3", {{.*}} "gpu_runs": 0,
  // CPU: :[[@LINE+1]]:3", "runs": 1, "parallel_runs": 1, "fallbacks": 0, {{.*}} "gpu_runs": 0,
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      rows[i][j] = (i + 1.0) / (j + 1);
}

int main() {
  constexpr int n = 170;
  std::vector<float> a(4'000'000, 1), c(n * n);
  scale(a);
  multiply(n, a.data(), a.data() + 5, c.data());
  std::vector<std::vector<long double>> rows(300, std::vector<long double>(3000));
  fill(rows, 300, 3000);
  std::printf("%g %g %g %Lg\n", a[12345], c[0], c.back(), rows[299][2998]);
}
