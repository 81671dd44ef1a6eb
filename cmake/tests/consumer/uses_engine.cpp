#include <tilecheck/engine.h>

#include <array>
#include <cstdint>

int main() {
  namespace engine = tilecheck::engine;
  const std::array<float, 2> x{1, -2};
  std::array<uint16_t, 2> out{};
  engine::cast(x, {engine::Type::f16, out});
  return out[0] == 0x3c00 && out[1] == 0xc000 ? 0 : 1;
}
