// libFuzzer's entry point. $TILECHECK_PARSER names the parser.
#include <cstdint>
#include <cstdlib>

#include "conformance/fuzzers/parsers.h"
#include "reference/errors.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kName = std::getenv("TILECHECK_PARSER");
  static const auto& parse =
      tilecheck::conformance::parsers().at(kName != nullptr ? kName : "case");
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const tilecheck::reference::InputError&) {
    return 0;
  }
  return 0;
}
