// Signal processing, with std::complex, std::valarray and std::span.
// RUN: %compare-with-serial %s --marks --fp=strict
#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>
#include <span>
#include <valarray>
#include <vector>

using Complex = std::complex<double>;

void applyWindow(std::valarray<double> &signal) {
  const auto n = signal.size();
  for (auto i = 0u; i < n; ++i) // expect: parallel
    signal[i] *= 0.5 - 0.5 * std::cos(2 * std::numbers::pi * i / (n - 1));
}

std::vector<double> filter(std::span<const double> x, std::span<const double> taps) {
  std::vector<double> y(x.size() - taps.size() + 1);
  for (std::size_t i = 0; i < y.size(); ++i) { // expect: parallel
    const auto window = x.subspan(i, taps.size());
    for (std::size_t k = 0; k < window.size(); ++k)
      y[i] += window[k] * taps[k];
  }
  return y;
}

std::vector<Complex> transform(const std::vector<double> &x) {
  const int n = int(x.size());
  std::vector<Complex> spectrum(n);
  for (int k = 0; k < n; ++k) { // expect: parallel
    Complex sum = 0;
    for (int t = 0; t < n; ++t)
      sum += x[t] * std::polar(1.0, -2 * std::numbers::pi * k * t / n);
    spectrum[k] = sum;
  }
  return spectrum;
}

void delay(std::vector<Complex> &spectrum, double phase) {
  using namespace std::complex_literals;
  int k = 0;
  for (Complex &bin : spectrum) // expect: parallel
    bin *= std::exp(1i * (phase * k++));
}

int main() {
  std::valarray<double> signal(300);
  for (std::size_t i = 0; i < signal.size(); i++) // expect: parallel
    signal[i] = std::sin(0.3 * i) + 0.5 * std::sin(1.1 * i);
  applyWindow(signal);
  const double taps[] = {0.1, 0.2, 0.4, 0.2, 0.1};
  auto spectrum = transform(filter({&signal[0], signal.size()}, taps));
  delay(spectrum, 0.01);
  std::size_t peak = 0;
  for (std::size_t k = 1; k < spectrum.size() / 2; k++) // expect: parallel
    if (std::abs(spectrum[k]) > std::abs(spectrum[peak]))
      peak = k;
  std::printf("%zu %.12g %.12g\n", peak, spectrum[peak].real(), spectrum[peak].imag());
}
