// The public API, as docs/engine.md describes it.
#include <fstream>
#include <numeric>
#include <set>
#include <thread>

#include "fixture.h"

namespace tilecheck::engine {
namespace {

using enum Type;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Regions, SplitAsPopLibsDoes) {
  EXPECT_THAT(split_regions({{0, 10}, {15, 20}, {33, 60}}, 8, {.grain = 4, .min_elements = 6}),
              ElementsAre(Regions{{0, 8}}, Regions{{8, 10}, {15, 20}, {33, 38}}, Regions{{38, 50}},
                          Regions{{50, 60}}));
  EXPECT_THAT(split_regions({{0, 10}}, 1, {.grain = 2, .max_region = 5}),
              ElementsAre(Regions{{0, 4}, {4, 8}, {8, 10}}));
  EXPECT_THAT(split_regions({}, 6), testing::IsEmpty());
}

TEST_F(EngineTest, MapsViewsToTiles) {
  const Tensor x = graph_.add_variable(f32, {2, 4});
  graph_.map_linearly(x, {.grain = 3, .min_elements_per_tile = 0, .first_tile = 2});
  EXPECT_THAT(graph_.tile_mapping(x),
              ElementsAre(Regions{{6, 8}}, Regions{}, Regions{{0, 3}}, Regions{{3, 6}}));
  graph_.map_round_robin(x, 1);
  graph_.map_to_tile(x.index(1, 3), 0);
  EXPECT_THAT(graph_.tile_mapping(x.permute({1, 0})),
              ElementsAre(Regions{{0, 2}, {6, 8}}, Regions{{2, 4}}, Regions{{4, 6}}, Regions{}));
  EXPECT_THAT(graph_.tile_mapping(graph_.add_bias_for(x)),
              ElementsAre(Regions{{0, 1}, {3, 4}}, Regions{{1, 2}}, Regions{{2, 3}}, Regions{}));
}

TEST_F(EngineTest, WorksInTheCallersMemory) {
  std::vector<float> matrix = {1, 2, 3, 4, 5, 6};
  const std::vector<float> column = {10, 20};
  scaled_add(program_, graph_.bind({f32, &matrix[4], {2}, {-3}}), graph_.bind(column), 2);
  Executable executable(graph_, program_);
  executable.run();
  EXPECT_THAT(matrix, ElementsAre(1, 42, 3, 4, 25, 6));
  matrix[1] = 0;
  executable.run();
  EXPECT_THAT(matrix, ElementsAre(1, 40, 3, 4, 45, 6));
  EXPECT_EQ(rule_broken_by([&] { fill(program_, graph_.bind(column), 0); }), "write.constant");
}

TEST(OneLineCalls, ReadOverlappingArraysAsTheyStood) {
  std::vector<int32_t> x(300, 1);
  scaled_add(std::span(x).subspan(1), std::span(x).first(299), 2);
  EXPECT_EQ(std::accumulate(x.begin(), x.end(), 0), 1 + 299 * 3);

  const std::array<float, 2> floats = {1.5F, -2};
  std::array<uint16_t, 2> halves = {};
  cast(floats, Array(f16, halves));
  EXPECT_THAT(halves, ElementsAre(0x3e00, 0xc000));
}

TEST_F(EngineTest, ReadsScalesLimitsAndMetadataWhenItRuns) {
  const Tensor total = holding<float>({}, {0}), scale = holding<float>({}, {1});
  const Tensor counter = graph_.add_variable(i32, {}), limit = holding<int32_t>({}, {4});
  const Tensor code = with_codes(e4m3fn, {}, {0x38}), metadata = holding<uint8_t>({}, {0xc0});
  Program body;
  scaled_add(body, total, counter, scale);
  set_metadata(program_, code, metadata);
  program_.counted_loop(counter, 0, limit, 1, body);
  scaled_add(program_, total, code, 100);
  Executable executable(graph_, program_);
  executable.run();
  EXPECT_THAT(total.read<float>(), ElementsAre(6 + 100));

  scale.write(std::array{2.0F});
  limit.write(std::array{3});
  metadata.write(std::array<uint8_t, 1>{0xc2});
  executable.run();
  EXPECT_THAT(total.read<float>(), ElementsAre(106 + 6 + 400));
  EXPECT_EQ(code.format(), Format(e4m3fn, 2));
}

TEST_F(EngineTest, RunsTheUsersVerticesOnAnyView) {
  const Tensor x = holding<int32_t>({3, 2}, {1, 2, 3, 4, 5, 6});
  const auto running_sum = [](std::span<const FieldData> fields) {
    const std::span<int32_t> values = fields[0].as<int32_t>();
    std::partial_sum(values.begin(), values.end(), values.begin());
  };
  ComputeSet sums("sums");
  for (const int column : {0, 1}) {
    add_vertex(
        sums,
        {"running_sum", column, {{"values", x.index(1, column), Access::update}}, running_sum});
  }
  program_.add(sums);
  run();
  EXPECT_THAT(x.read<int32_t>(), ElementsAre(1, 2, 4, 6, 9, 12));

  add_vertex(program_, {"broken", 0, {}, [](auto) { throw std::domain_error("mine"); }});
  EXPECT_THROW(run(), std::domain_error);
}

TEST_F(EngineTest, ProfilesVerticesCastsExchangeAndMemory) {
  const Tensor x = graph_.add_variable(f32, {12}), y = graph_.add_variable(f64, {12});
  graph_.set_tile_mapping(x, {{{0, 4}, {8, 12}}, {{4, 8}}});
  graph_.map_to_tile(y, 1);
  scaled_add(program_, x, y, 2);
  const Profile profile = Executable(graph_, program_).profile();
  EXPECT_EQ(profile.text(),
            "scaled_add: 2 tiles, imbalance 2.67, 64 bytes exchanged\n"
            "  scaled_add<f32,f64>: 1 1D and 2 2D vertices, pass 0\n"
            "  cast of y: f64 -> f32\n"
            "memory: 144 bytes on 4 tiles, at most 112 on tile 1\n");
  EXPECT_THAT(profile.json(), testing::AllOf(HasSubstr(R"("bytes_per_tile":[32,112,0,0])"),
                                             HasSubstr(R"("exchanged_bytes":64)")));
}

// PopLibs' scenarios 31 to 34 and 37 ask this of the graph.
TEST_F(EngineTest, NeedsNoCastForF32ScalesOnHalves) {
  const Tensor x = graph_.add_variable(f16, {4}), y = graph_.add_variable(f16, {4});
  const Tensor scale = graph_.add_variable(f32, {});
  for (const Scalar& b : {Scalar(scale), Scalar(3)}) {
    scaled_add(program_, x, y, b, {.form = Form::subtract});
    scaled_add(program_, x, y, b, {.a = b, .form = Form::subtract});
  }
  for (const auto& set : Executable(graph_, program_).profile().compute_sets) {
    EXPECT_THAT(set.inserted_casts, testing::IsEmpty());
  }
  for (const int64_t step : {1, 2}) {
    const Tensor in = x.slice(0, 0, 2 * step, step), out = y.slice(0, 0, 2 * step, step);
    Program products;
    multiply(products, in, scale, in);
    multiply(products, in, scale, out);
    multiply(products, scale, in, out);
    for (const auto& set : Executable(graph_, products).profile().compute_sets) {
      EXPECT_THAT(set.vertices, ElementsAre(testing::FieldsAre("multiply<f16,f32,f16>", step == 1,
                                                               step == 2, testing::_)));
    }
  }
}

TEST(Targets, NameTheTileThatIsTooFull) {
  Graph graph(Target::mk1());
  const Tensor x = graph.add_variable(f32, {65537});
  EXPECT_NO_THROW(Executable(graph, {}));
  graph.map_to_tile(x, 1215);
  EXPECT_THAT([&] { Executable(graph, {}); },
              testing::ThrowsMessage<TileMemoryError>(
                  "tile.memory: compile: tile 1215: required at most 262144 bytes, found 262148"));
}

TEST_F(EngineTest, ARefusedRunKeepsEarlierStepsAndCanRunAgain) {
  const Tensor x = graph_.add_variable(f32, {3}), levels = holding<float>({2}, {2, 1});
  const Tensor counts = holding<uint32_t>({3}, {7, 7, 7});
  fill(program_, x, 5);
  histogram(program_, x, levels, counts);
  Executable executable(graph_, program_);
  EXPECT_EQ(rule_broken_by<RunError>([&] { executable.run(); }), "histogram.order");
  EXPECT_THAT(x.read<float>(), ElementsAre(5, 5, 5));
  EXPECT_THAT(counts.read<uint32_t>(), ElementsAre(7, 7, 7));
  levels.write(std::array{1.0F, 9.0F});
  executable.run();
  EXPECT_THAT(counts.read<uint32_t>(), ElementsAre(0, 3, 0));
}

TEST_F(EngineTest, ExecutablesThatShareOnlyInputsRunAtOnce) {
  const Tensor ones = holding({4096}, std::vector<float>(4096, 1));
  const Tensor totals = graph_.add_variable(f32, {3, 4096});
  options_ = {.threads = 2, .thresholds = {.bytes_per_thread = 1024}};
  {
    std::vector<std::jthread> threads;
    for (int row = 0; row < 3; ++row) {
      Program step, program;
      scaled_add(step, totals.index(0, row), ones, 1);
      program.repeat(50, step);
      threads.emplace_back(
          [executable = Executable(graph_, program, options_)]() mutable { executable.run(); });
    }
  }
  EXPECT_THAT(totals.read<float>(), testing::Each(50));
}

// The rules of the semantics are tested through the refusal cases of the corpus.
TEST_F(EngineTest, BreaksEachOfItsOwnRulesAsTheManualLists) {
  const Tensor x = graph_.add_variable(f32, {4});
  ComputeSet clash("clash");
  fill(clash, x, 1);
  fill(clash, x.slice(0, 3, 4), 2);
  fill(program_, x, 1);
  std::array<float, 2> memory = {};
  const std::map<std::string, std::function<void()>> actions = {
      {"graph.shape",
       [&] {
         graph_.add_variable(f32, {1LL << 40, 1LL << 40});
       }},
      {"graph.scale",
       [&] {
         graph_.add_variable({f16, 1}, {1});
       }},
      {"graph.alignment", [&] { graph_.add_variable(f32, {1}, {.alignment = 48}); }},
      {"bind.address",
       [&] {
         graph_.bind({f64, reinterpret_cast<char*>(memory.data()) + 1, {1}});
       }},
      {"bind.strides",
       [&] {
         graph_.bind({f32, memory.data(), {2}, {1, 1}});
       }},
      {"graph.memory", [&] { graph_.add_variable(f32, {1LL << 55}); }},
      {"graph.foreign", [&] { Executable(Graph(), program_); }},
      {"mapping.range", [&] { graph_.map_to_tile(x, 4); }},
      {"host.size", [&] { x.write(memory); }},
      {"compute_set.conflict", [&] { program_.add(clash); }},
      {"vertex.compute", [&] { add_vertex(program_, {}); }},
      {"compile.option", [&] { Executable(graph_, program_, {.instruction_set = "MMX"}); }},
      {"tile.memory", [&] {
         Graph tiny({.bytes_per_tile = 1});
         tiny.add_variable(f32, {});
         Executable(tiny, {});
       }}};
  std::set<std::string> raised;
  for (const auto& [rule, action] : actions) {
    EXPECT_EQ(rule_broken_by(action), rule);
    raised.insert(rule);
  }
  std::set<std::string> documented;
  std::ifstream manual(TILECHECK_SOURCE_DIR "/docs/engine.md");
  for (std::string line; std::getline(manual, line) && line != "| Rule | Requires |";) continue;
  for (std::string line; std::getline(manual, line) && line.starts_with('|');) {
    if (line.starts_with("| `")) documented.insert(line.substr(3, line.find('`', 3) - 3));
  }
  EXPECT_EQ(documented, raised);
}

}  // namespace
}  // namespace tilecheck::engine
