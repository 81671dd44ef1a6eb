// What a backend tells of its kernels and of each call, and how it takes large cases.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>

#include "conformance/backends/arena.h"
#include "conformance/backends/command_backend.h"
#include "conformance/backends/engine_backend.h"
#include "conformance/backends/memory_shortage.h"
#include "conformance/backends/protocol.h"
#include "reference/files/case_file.h"

namespace tilecheck::conformance {

using namespace properties;

namespace {

using properties::Outcome;
using testing::ElementsAre;
using testing::IsEmpty;

const std::filesystem::path kBuildFolder = std::filesystem::path(TILECHECK_PROGRAM).parent_path();
const std::filesystem::path kFixtures = kBuildFolder / "conformance/tests/program";

/// The f32 `copy` of faulty.c, with these variables set.
std::unique_ptr<properties::Backend> faulty_copy(std::vector<std::string> words = {}) {
  words.insert(words.begin(), "env");
  words.insert(words.end(), {kBuildFolder / "tilecheck-host", kFixtures / "faulty.so"});
  return make_command_backend({words, "faulty"});
}

reference::Case case_from(const std::string& text) {
  return reference::read_case(reference::Field::parse(text, "case"));
}

reference::Case copy_case(const std::string& type, const std::string& x,
                          const std::string& op = "copy") {
  return case_from(R"({"tensors": {"x": {"type": ")" + type + R"(", "values": [1, 2, 3, 4, 5]},
      "out": {"type": ")" +
                   type + R"(", "shape": [5]}},
      "program": [{"op": ")" +
                   op + R"(", "out": "out", "x": )" + x + "}]}");
}

reference::Case stretched_copy(int64_t rows, int64_t columns, const std::string& x = R"("x")") {
  const std::string stretch = "\"stretch_to\": " + reference::shape_text({rows, columns});
  return case_from(R"({"tensors": {"x": {"type": "f32", "values": [[1, 2], [3, 4]], )" + stretch +
                   R"(}, "out": {"type": "f32", "shape": [2, 2], )" + stretch +
                   R"(}}, "program": [{"op": "copy", "out": "out", "x": )" + x + "}]}");
}

TEST(EngineBackend, HasEveryOpThatItIsMeantTo) {
  std::vector<std::string_view> names;
  const auto engine = make_engine_backend();
  for (const auto& entry : engine->description().kernels) names.push_back(name_of(entry.first));
  EXPECT_THAT(names, testing::UnorderedElementsAre(
                         "cast", "check_accuracy", "scaled_add", "histogram", "add", "subtract",
                         "multiply", "divide", "clamp", "select", "fill", "copy", "add_bias",
                         "bias_grad", "variance_to_inv_std_dev", "inv_std_dev_to_variance"));
}

TEST(CommandBackend, DescribesEachKernel) {
  const auto backend = faulty_copy({"KERNEL=copy rank=1 scale"});
  ASSERT_EQ(backend->description().kernels.size(), 1U);
  const properties::Declaration& copy =
      backend->description().kernels.at(reference::parse_op("copy"));
  EXPECT_EQ(copy.limits.text(), "rank=1");
  EXPECT_THAT(copy.undeclared, ElementsAre("strides", "overlap"));
  EXPECT_EQ(backend->run(copy_case("f32", R"("x")")).status, Outcome::Status::ran);
}

TEST(CommandBackend, TellsWhatItNeverOfferedFromWhatTheKernelDeclined) {
  const auto backend = faulty_copy();
  EXPECT_EQ(backend->run(copy_case("f32", R"("x")", "cast")).status, Outcome::Status::not_offered);
  const Outcome declined = backend->run(copy_case("f16", R"("x")"));
  EXPECT_EQ(declined.status, Outcome::Status::unsupported);
  EXPECT_EQ(declined.message, "f32 only");
}

TEST(CommandBackend, NamesTheOperandsThatItCopied) {
  const auto backend = faulty_copy();
  EXPECT_THAT(backend->run(copy_case("f32", R"("x")")).copied, IsEmpty());
  EXPECT_THAT(backend->run(copy_case("f32", R"("out")")).copied, ElementsAre("x"));
  EXPECT_THAT(backend->run(copy_case("f32", R"({"tensor": "x", "view": [{"reverse": 0}]})")).copied,
              ElementsAre("x"));
}

TEST(CommandBackend, GivesTheResultsOfAKernelThatStrayed) {
  reference::Case program = copy_case("f32", R"("x")");
  program.machine.fence = reference::Fence::after;
  const Outcome outcome = faulty_copy({"FAULT=read"})->run(program);
  EXPECT_EQ(outcome.status, Outcome::Status::strayed);
  EXPECT_THAT(outcome.tensors, ElementsAre(program.tensors[0].array, program.tensors[0].array));
}

TEST(StretchedCase, IsLentBackInFullByEveryKindOfBackend) {
  constexpr int64_t kRows = 3;
  constexpr int64_t kColumns = 400'001;
  std::vector<float> expected;
  for (int64_t i = 0; i < kRows * kColumns; ++i) {
    expected.push_back(static_cast<float>(1 + i / kColumns % 2 * 2 + i % kColumns % 2));
  }
  for (const auto& backend :
       {faulty_copy(), faulty_copy({"-u", "TILECHECK_MEMORY"}),
        make_command_backend({{kFixtures / "plain_backend"}, "plain"}), make_engine_backend()}) {
    const Outcome outcome = backend->run(stretched_copy(kRows, kColumns));
    ASSERT_EQ(outcome.lent.size(), 2U) << outcome.message;
    for (const std::span<const uint8_t> bytes : outcome.lent) {
      EXPECT_TRUE(std::ranges::equal(std::as_bytes(bytes), std::as_bytes(std::span(expected))));
    }
  }
}

TEST(StretchedCase, IsNeverCopied) {
  const Outcome outcome =
      faulty_copy()->run(stretched_copy(9, 9, R"({"tensor": "x", "view": [{"permute": [1, 0]}]})"));
  EXPECT_EQ(outcome.status, Outcome::Status::not_offered);
}

TEST(StretchedCase, IsUnjudgedIfMemoryRunsOut) {
  const auto backend = faulty_copy({"FAULT=killed"});
  const Outcome outcome = backend->run(stretched_copy(9, 9));
  EXPECT_EQ(outcome.status, Outcome::Status::unjudged);
  EXPECT_THAT(outcome.message, testing::StartsWith("runs out of memory\n"));
  EXPECT_EQ(backend->run(copy_case("f32", R"("x")")).message, "crashes with SIGKILL");
}

TEST(StretchedCase, IsExcusedOnlyForAnErrorAboutMemory) {
  const auto status_after = [](const char* message) {
    return excusing_shortage(stretched_copy(9, 9),
                             {.status = Outcome::Status::raised, .message = message})
        .status;
  };
  EXPECT_EQ(status_after("raises MemoryError: Unable to allocate N GiB"),
            Outcome::Status::unjudged);
  EXPECT_EQ(status_after("raises RuntimeError: an illegal memory access"), Outcome::Status::raised);
}

TEST(Arena, RefusesMoreThanAnyMachineHasBeforeFillingAny) {
  Arena arena(true);
  EXPECT_THROW(arena.fit(std::vector(kMostWindows, Arena::kSpacing / 2)), OutOfMemory);
}

TEST(Arena, KeepsPagesForTheNextCallUnlessTheyAreVeryMany) {
  constexpr size_t kMebibyte = 1 << 20;
  Arena arena(true);
  arena.fit({20 * kMebibyte});
  arena.fit({1});
  EXPECT_GE(arena.windows()[0].size(), 20 * kMebibyte);
  arena.fit({400 * kMebibyte});
  arena.windows()[0].back() = 1;
  arena.fit({});
  struct stat file {};
  ASSERT_EQ(fstat(arena.file().get(), &file), 0);
  EXPECT_LE(file.st_blocks * 512, 2 * kMebibyte);
}

}  // namespace
}  // namespace tilecheck::conformance
