// Division and functions of complex numbers keep their bits, also at infinities and zeros.
// RUN: %compare-with-serial %s --marks --fp=strict
// RUN: env CXX=clang++-22 %compare-with-serial %s --marks --fp=strict
// RUN: %compare-with-serial %s --marks --fp=strict --target=cuda-emu
// RUN: %if nvcc %{ %parcc %s --target=cuda -o %t.o %}
#include <complex>
#include <cstdio>
#include <vector>

template <class T> void run(int n) {
  using Complex = std::complex<T>;
  const T special[] = {0, -T(0), 1.5, -3, 88.9, 709.9, 1e-40, 1e30, INFINITY};
  std::vector<Complex> in(n), spectrum(n), quotients(n), others(n);
  for (int i = 0; i < n; i++)
    in[i] = {special[i % 9], special[i / 9 % 9]};
  for (int k = 0; k < n; k++) // expect: parallel on threads
    for (int t = 0; t < n; t++)
      spectrum[k] += T(t % 7) * std::exp(Complex(0, -2 * M_PI * k * t / n));
  std::puts("quotients");
  for (int i = 0; i < n; i++) { // expect: parallel on threads
    quotients[i] = in[i] / in[i / 3];
    others[i] = i % 4 == 0   ? std::exp(in[i])
                : i % 4 == 1 ? std::sqrt(in[i])
                : i % 4 == 2 ? std::log(in[i]) + std::tanh(in[i])
                             : T(2) / std::cos(in[i]);
  }
  // The sign of a NaN is not promised.
  const auto print = [](T x) { x == x ? std::printf("%a ", x) : std::printf("nan "); };
  for (int i = 0; i < n; i++)
    for (const Complex &z : {spectrum[i], quotients[i], others[i]})
      print(z.real()), print(z.imag());
}

int main() { run<double>(324), run<float>(324); }
