// The corpus, the rules and the manual agree with the reference.
#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "reference/contracts/contract.h"
#include "reference/files/case_file.h"
#include "reference/files/files.h"
#include "reference/programs/interpreter.h"
#include "reference/programs/operands.h"
#include "reference/signatures/op.h"

namespace tilecheck::reference {
namespace {

namespace fs = std::filesystem;

const fs::path kRoot = TILECHECK_SOURCE_DIR;

std::vector<fs::path> files_under(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(kRoot / folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  return files;
}

TEST(Corpus, EveryCaseReadsBackFromItsOwnText) {
  const std::vector<fs::path> files = files_under("corpus", ".json");
  ASSERT_GT(files.size(), 90U);
  for (const fs::path& file : files) {
    const Case original = load_case(file);
    EXPECT_TRUE(read_case(Field::parse(case_text(original), "text")) == original) << file;
  }
}

TEST(Rules, EachHasACaseThatIsRefusedByNameAndARowInTheManual) {
  std::set<std::string> raised;
  for (const fs::path& file : files_under("corpus/refusals", ".json")) {
    const Case refused = load_case(file);
    const std::optional<Refusal> refusal = execute(refused).refusal;
    ASSERT_TRUE(refusal.has_value()) << file;
    EXPECT_THAT(refusal.value().what(),
                testing::ContainsRegex("^" + refused.refused + ": .*required .*, found "));
    raised.insert(refusal.value().rule());
  }
  // The rules that follow from a signature share their code, which the extending test covers.
  for (const Op op : all_ops()) {
    if (definition_of(op).validate != require_signature) continue;
    raised.insert(definition_of(op).rules.begin(), definition_of(op).rules.end());
  }
  EXPECT_THAT(raised, testing::UnorderedElementsAreArray(rule_ids()));

  // A rule is a name with a dot, in backticks, alone in a table's cell.
  std::set<std::string> documented;
  const std::string manual = read_file(kRoot / "docs/semantics.md");
  for (size_t at = 0; (at = manual.find("| `", at)) != std::string::npos; at += 3) {
    const std::string name = manual.substr(at + 3, manual.find('`', at + 3) - at - 3);
    if (name.find('.') != std::string::npos) documented.insert(name);
  }
  EXPECT_THAT(documented, testing::UnorderedElementsAreArray(rule_ids()));
}

TEST(Manual, NamesEveryOpPolicyAndValue) {
  const std::string semantics = read_file(kRoot / "docs/semantics.md");
  for (const Op op : all_ops())
    EXPECT_THAT(semantics, testing::HasSubstr("`" + std::string(name_of(op)))) << name_of(op);
  const std::string contracts = read_file(kRoot / "docs/contracts.md");
  for (const Op op : all_ops()) {
    for (const Policy* policy : definition_of(op).policies) {
      EXPECT_THAT(contracts, testing::HasSubstr("`" + std::string(policy->name) + "`"));
      // A contract's clause may cover several ops, and reads a policy's values once.
      EXPECT_EQ(policy->values.data(), policy_named(policy->name).values.data()) << policy->name;
      for (const PolicyValue& value : policy->values)
        EXPECT_THAT(contracts, testing::HasSubstr("`" + std::string(value.name) + "`"));
    }
  }
}

TEST(Interpreter, DoesNotJudgeAComputedNanThatIsReadInAnotherFormat) {
  const auto run = [](const std::string& value) {
    return execute(read_case(Field::parse(
        R"({"tensors": {"x": {"type": "e5m2", "shape": [1]}, "m": {"type": "u8", "values": [192]}},
        "program": [{"op": "fill", "out": "x", "value": {"value": ")" +
            value + R"("}}, {"op": "set_metadata", "x": "x", "metadata": "m"}]})",
        "text")));
  };
  EXPECT_TRUE(run("nan").indeterminate);
  EXPECT_FALSE(run("1").indeterminate);
}

}  // namespace
}  // namespace tilecheck::reference
