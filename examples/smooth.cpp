// Blurs an image and corrects its gamma, over and over. docs/tutorial.md works on this file.
#include <cmath>
#include <cstdio>
#include <vector>

struct Image {
  int width, height;
  std::vector<double> pixels = std::vector<double>(width * height);
  double &at(int x, int y) { return pixels[y * width + x]; }
};

void blur(Image &from, Image &to) {
  for (int y = 1; y < from.height - 1; ++y)
    for (int x = 1; x < from.width - 1; ++x)
      to.at(x, y) =
          (from.at(x - 1, y) + from.at(x + 1, y) + from.at(x, y - 1) + from.at(x, y + 1)) / 4;
}

double correct(Image &from, Image &to, double gamma) {
  double total = 0;
  for (std::size_t i = 0; i < from.pixels.size(); ++i) {
    if (from.pixels[i] > 1) std::printf("pixel %zu is too bright\n", i);
    to.pixels[i] = std::pow(from.pixels[i], gamma);
    total += to.pixels[i];
  }
  return total / from.pixels.size();
}

int main() {
  Image image{1000, 1000}, blurred{1000, 1000};
  for (std::size_t i = 0; i < image.pixels.size(); ++i)
    image.pixels[i] = i % 97 / 97.0;
  for (int round = 0; round < 40; ++round) {
    blur(image, blurred);
    std::printf("mean %.6f\n", correct(blurred, image, 0.99));
  }
}
