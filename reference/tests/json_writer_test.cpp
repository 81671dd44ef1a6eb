#include "reference/files/json_writer.h"

#include <gtest/gtest.h>

#include <cmath>

#include "reference/contracts/contract.h"

namespace tilecheck::reference {
namespace {

TEST(JsonWriter, KeepsWhatTheLibrarysTreeWouldLose) {
  const auto list = JsonValue::list({-0.0,
                                     -std::nan(""),
                                     -HUGE_VAL,
                                     UINT64_MAX,
                                     JsonValue::verbatim("0.10000000000000000001"),
                                     "a\"\n\xff",
                                     true,
                                     {}});
  EXPECT_EQ(list.text(),
            "[-0, \"nan\", \"-inf\", 18446744073709551615, 0.10000000000000000001, "
            "\"a\\\"\\n\xef\xbf\xbd\", true, null]");
}

TEST(JsonWriter, BreaksLinesOnlyWhereAsked) {
  const auto pair_at = [](int64_t i) { return JsonValue::list({i, i + 1}); };
  auto json = JsonValue::object({{"rows", JsonValue::lazy_list(2, pair_at).on_lines()},
                                 {"none", JsonValue::list().on_lines()}});
  json.add_unless_empty({{"a", 0}, {"b", ""}, {"c", JsonValue::object()}, {"d", "0"}});
  EXPECT_EQ(std::move(json).document(), R"({
  "rows": [
    [0, 1],
    [1, 2]
  ],
  "none": [],
  "d": "0"
}
)");
}

TEST(JsonWriter, KeepsTheContractTextOfWhichReportsHoldADigest) {
  EXPECT_TRUE(contract_text(Contract{}).ends_with("\"clauses\": [\n  ]\n}\n"));
}

}  // namespace
}  // namespace tilecheck::reference
