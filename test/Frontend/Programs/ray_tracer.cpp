// Graphics, with small value types, std::optional and range-for over a scene.
// RUN: %compare-with-serial %s --marks --fp=strict
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <optional>
#include <vector>

struct Vec {
  float x, y, z;
  constexpr Vec(float x = 0, float y = 0, float z = 0) : x(x), y(y), z(z) {}
  Vec operator+(Vec o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec operator-(Vec o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec operator*(float s) const { return {x * s, y * s, z * s}; }
  float dot(Vec o) const { return x * o.x + y * o.y + z * o.z; }
  Vec unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

struct Ray {
  Vec origin, direction;
  Vec at(float t) const { return origin + direction * t; }
};

struct Sphere {
  Vec centre;
  float radius;
  Vec colour;
  std::optional<float> hit(const Ray &ray) const {
    const Vec oc = ray.origin - centre;
    const float b = oc.dot(ray.direction), d = b * b - oc.dot(oc) + radius * radius;
    if (d < 0)
      return std::nullopt;
    const float t = -b - std::sqrt(d);
    return t > 1e-3f ? std::optional<float>(t) : std::nullopt;
  }
};

class Scene {
public:
  void add(const Sphere &sphere) { spheres.push_back(sphere); }

  Vec trace(const Ray &ray) const {
    const Sphere *nearest = nullptr;
    float distance = std::numeric_limits<float>::infinity();
    for (const auto &sphere : spheres)
      if (auto t = sphere.hit(ray); t && *t < distance) {
        distance = *t;
        nearest = &sphere;
      }
    if (!nearest)
      return {0.2f, 0.3f, 0.5f};
    const Vec point = ray.at(distance), normal = (point - nearest->centre).unit();
    const Ray toLight{point, (light - point).unit()};
    const bool shaded = std::any_of(spheres.begin(), spheres.end(),
                                    [&](const Sphere &s) { return s.hit(toLight).has_value(); });
    return nearest->colour * (shaded ? 0.1f : std::max(0.1f, normal.dot(toLight.direction)));
  }

private:
  std::vector<Sphere> spheres;
  Vec light{5, 8, 0};
};

struct Pixel {
  std::uint8_t r, g, b;
};

static std::uint8_t toByte(float v) { return std::uint8_t(255 * std::clamp(v, 0.0f, 1.0f)); }

int main() {
  constexpr int width = 96, height = 64;
  Scene scene;
  for (int k = 0; k < 7; ++k)
    scene.add({{k - 3.0f, (k % 3) - 1.0f, 6.0f + k % 2}, 0.7f, {0.1f * k, 0.9f, 1 - 0.1f * k}});
  std::vector<Vec> frame(width * height);
  for (int y = 0; y < height; ++y) // expect: parallel
    for (int x = 0; x < width; ++x)
      frame[y * width + x] =
          scene.trace({{}, Vec((x - width / 2.0f) / height, 0.5f - float(y) / height, 1).unit()});
  std::vector<Pixel> image(frame.size());
  for (std::size_t i = 0; i < frame.size(); ++i) // expect: parallel
    image[i] = {toByte(frame[i].x), toByte(frame[i].y), toByte(frame[i].z)};
  unsigned long hash = 0;
  for (auto [r, g, b] : image)
    hash = hash * 31 + r + 3 * g + 7 * b;
  std::printf("%lu\n", hash);
}
