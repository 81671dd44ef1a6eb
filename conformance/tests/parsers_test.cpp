// The fuzzers' inputs: files that must read, and `refused-*` ones that once broke a parser.
#include "conformance/fuzzers/parsers.h"

#include <gtest/gtest.h>

#include "reference/errors.h"
#include "reference/files/files.h"

namespace tilecheck::conformance {
namespace {

TEST(Parsers, ReadOrRefuseTheFuzzersInputs) {
  const std::filesystem::path inputs = TILECHECK_SOURCE_DIR "/conformance/fuzzers/inputs";
  for (const auto& [name, parse] : parsers()) {
    for (const auto& file : std::filesystem::directory_iterator(inputs / name)) {
      const std::string bytes = reference::read_file(file);
      if (file.path().filename().string().starts_with("refused-")) {
        EXPECT_THROW(parse(bytes), reference::InputError) << file;
      } else {
        EXPECT_NO_THROW(parse(bytes)) << file;
      }
    }
  }
}

}  // namespace
}  // namespace tilecheck::conformance
