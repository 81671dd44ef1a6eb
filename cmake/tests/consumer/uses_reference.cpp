#include <reference/encoding.h>
#include <reference/number_text.h>

int main() {
  using namespace tilecheck::reference;
  // f16 has 2048 and 2050, so this is just past a tie.
  return to_float(parse_number("2049.0000000000000000001"), {Type::f16}).bits == 0x6801 ? 0 : 1;
}
