// Chemistry, with arrays behind unique_ptr, a functor, an enum class and tuples.
// RUN: %compare-with-serial %s --marks --fp=strict
#include <cmath>
#include <cstdio>
#include <memory>
#include <tuple>

enum class Element : unsigned char { Argon, Neon };

struct LennardJones {
  double epsilon[2][2], cutoff2;
  std::pair<double, double> operator()(Element a, Element b, double r2) const noexcept {
    if (r2 > cutoff2)
      return {0.0, 0.0};
    const double e = epsilon[static_cast<int>(a)][static_cast<int>(b)], s6 = std::pow(r2, -3);
    return {4 * e * s6 * (s6 - 1), 24 * e * s6 * (2 * s6 - 1) / r2};
  }
};

struct System {
  explicit System(int n, double box)
      : n{n}, box{box}, position{std::make_unique<double[][3]>(n)},
        velocity{std::make_unique<double[][3]>(n)}, force{std::make_unique<double[][3]>(n)},
        energy{std::make_unique<double[]>(n)}, kind{std::make_unique<Element[]>(n)} {}

  auto separation(int i, int j) const {
    auto wrap = [this](double d) { return d - box * std::round(d / box); };
    return std::tuple{wrap(position[i][0] - position[j][0]), wrap(position[i][1] - position[j][1]),
                      wrap(position[i][2] - position[j][2])};
  }

  template <typename Potential> void computeForces(Potential &&potential) {
    for (int i = 0; i < n; ++i) { // expect: parallel
      double f[3] = {};
      energy[i] = 0;
      for (int j = 0; j < n; ++j) {
        if (i == j)
          continue;
        const auto [dx, dy, dz] = separation(i, j);
        double u, scale;
        std::tie(u, scale) = potential(kind[i], kind[j], dx * dx + dy * dy + dz * dz);
        f[0] += scale * dx, f[1] += scale * dy, f[2] += scale * dz;
        energy[i] += u / 2;
      }
      std::copy(std::begin(f), std::end(f), force[i]);
    }
  }

  template <typename F> void forEachAtom(F f) {
    for (int i = 0; i < n; ++i) // expect: parallel
      f(i);
  }

  int n;
  double box;
  std::unique_ptr<double[][3]> position, velocity, force;
  std::unique_ptr<double[]> energy;
  std::unique_ptr<Element[]> kind;
};

int main() {
  const auto system = std::make_shared<System>(125, 6.0);
  for (int i = 0; i < system->n; ++i) { // expect: parallel
    for (int d = 0, rest = i; d < 3; ++d, rest /= 5)
      system->position[i][d] = 1.2 * (rest % 5) + 0.01 * ((i * 7 + d) % 5);
    system->kind[i] = i % 4 ? Element::Argon : Element::Neon;
  }
  const LennardJones potential{{{1, 0.6}, {0.6, 0.3}}, 6.25};
  const double dt = 0.002;
  for (int step = 0; step < 5; ++step) {
    system->computeForces(potential);
    system->forEachAtom([&s = *system, dt](int i) {
      for (int d : {0, 1, 2})
        s.position[i][d] += dt * (s.velocity[i][d] += dt * s.force[i][d]);
    });
    std::printf("%.15g\n", system->energy[step * 20]);
  }
}
