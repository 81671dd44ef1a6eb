// The scenarios of PopLibs' arithmetic tests, numbered as in docs/poplibs.md. Each runs on the
// engine, and is held to the reference's bits and to the scenario's own tolerance.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "conformance/backends/engine_backend.h"
#include "properties/laws/check.h"
#include "reference/files/case_file.h"
#include "reference/numbers/number_text.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

using Formula = std::function<double(int)>;

double column_sign(int n) { return n % 2 == 0 ? -1 : 1; }
double chessboard_sign(int n) { return (n / 10 + n) % 2 == 0 ? 1 : -1; }
double p_data(int n) { return static_cast<float>((-100 + 0.1 * n) * column_sign(n)); }
double q_data(int n) { return static_cast<float>((50 + 0.1 * n) * chessboard_sign(n)); }
double r_data(int n) { return (-100 + n) * column_sign(n); }
double qi_data(int n) { return (50 + n) * chessboard_sign(n); }
double own_index(int n) { return n; }

const Shape kSquare{10, 10};

class PopLibs : public testing::Test {
 protected:
  /// Declares a tensor, and gives the operand that names it.
  Json tensor(const std::string& type, const Shape& shape, const Formula& value = {},
              Json keys = Json::object()) {
    keys.update({{"type", type}, {"shape", shape}});
    for (int n = 0; value && n < element_count(shape); ++n) keys["values"].push_back(value(n));
    std::string name = fmt::format("t{}", tensors_.size());
    tensors_[name] = std::move(keys);
    return name;
  }

  /// A scale of this type, or a constant if the type is empty.
  Json scale(const std::string& type, double value) {
    return type.empty() ? Json(value) : tensor(type, {}, [&](int) { return value; });
  }

  Json quarters(const Shape& shape, int scale, const Formula& value = {}) {
    return tensor("e4m3fnuz", shape, value, {{"scale", scale}});
  }

  static Json view(const Json& name, const Json& transform) {
    return {{"tensor", name}, {"view", Json::array({transform})}};
  }
  static Json transposed(const Json& name) { return view(name, {{"permute", {1, 0}}}); }
  static Json part(const Json& name, int begin, int end, int step = 1) {
    return view(name, {{"slice", {{"axis", 0}, {"begin", begin}, {"end", end}, {"step", step}}}});
  }
  static Json cast_step(const Json& x, const Json& out) {
    return {{"op", "cast"}, {"x", x}, {"out", out}};
  }

  /// Runs the steps, and forgets the tensors.
  Outcome outcome_of(const std::vector<Json>& steps) {
    const Json document = {{"tensors", std::exchange(tensors_, Json::object())},
                           {"program", steps}};
    const Case program = read_case(Field::parse(dump(document), "scenario"));
    const Verdict verdict = check(program, *engine_, {});
    EXPECT_EQ(verdict.status, Verdict::Status::passed)
        << (verdict.failed() ? finding_text(verdict.finding()) : "");
    return engine_->run(program);
  }

  /// The tolerance is relative to both values.
  void expect(const std::vector<Json>& steps, const Json& result, const Formula& expected,
              double percent) {
    SCOPED_TRACE(dump(steps));
    const Outcome outcome = outcome_of(steps);
    ASSERT_EQ(outcome.rule, "");
    const Array& array = outcome.tensors.at(std::stoi(result.get<std::string>().substr(1)));
    for (int n = 0; n < array.size(); ++n) {
      const double actual = to_double(array.value(n));
      ASSERT_NEAR(actual, expected(n),
                  std::min(std::abs(actual), std::abs(expected(n))) * percent / 100)
          << n;
    }
  }

  /// With x = Q and y = P. An `a` of 1 is left out.
  void expect_sum(const std::string& x_type, const std::string& y_type,
                  const std::string& scale_type, double a, double b, const std::string& form) {
    const Json x = tensor(x_type, kSquare, q_data);
    Json step = {{"op", "scaled_add"},
                 {"x", x},
                 {"y", tensor(y_type, kSquare, p_data)},
                 {"b", scale(scale_type, b)},
                 {"form", form}};
    if (a != 1) step["a"] = scale(scale_type, a);
    const double of_x = form == "x_minus_ax_plus_by" ? 1 - a : a;
    const double of_y = form == "subtract" ? -b : b;
    expect(
        {step}, x, [&](int n) { return of_x * q_data(n) + of_y * p_data(n); }, 1);
  }

  std::unique_ptr<Backend> engine_ = make_engine_backend();
  Json tensors_ = Json::object();
};

TEST_F(PopLibs, Scenarios1To3BroadcastAScalar) {
  const auto in_place = [&](const char* op, const char* type, const Formula& expected) {
    const Json x = tensor(type, kSquare, r_data);
    expect({{{"op", op}, {"x", x}, {"y", scale(type, 2)}, {"out", x}}}, x, expected, 0.01);
  };
  in_place("add", "f32", [](int n) { return r_data(n) + 2; });
  in_place("multiply", "f32", [](int n) { return r_data(n) * 2; });
  in_place("subtract", "f16", [](int n) { return r_data(n) - 2; });
}

TEST_F(PopLibs, Scenarios4And5MixHalvesAndFloats) {
  const Json halves = tensor("f16", kSquare, p_data);
  expect(
      {{{"op", "scaled_add"},
        {"x", halves},
        {"y", tensor("f32", kSquare, q_data)},
        {"b", scale("f16", 2)}}},
      halves, [](int n) { return p_data(n) + 2 * q_data(n); }, 1.4);
  for (const auto& [type, tolerance] :
       {std::pair("f32", 1e-6), {"f16", 1e-6}, {"", 2}, {"", 1e-6}}) {
    const Json x = tensor("f32", kSquare, p_data,
                          {{"mapping", {{"kind", "ragged"}, {"runs", {{4, 0}, {4, 1}, {92, 0}}}}}});
    expect(
        {{{"op", "scaled_add"},
          {"x", x},
          {"y", tensor("f16", kSquare, q_data)},
          {"b", scale(type, 2.1)},
          {"tolerance", tolerance}}},
        x, [](int n) { return p_data(n) + 2.1 * q_data(n); }, 1.4);
  }
}

TEST_F(PopLibs, Scenario6SelectsATinyScaleByTolerance) {
  const auto y = [](int n) { return 10000.0 * (n % 4); };
  for (const bool with_a : {false, true}) {
    for (const double tolerance : {1e-6, 2.0}) {
      const Json x = tensor("f16", {10}, [](int) { return 0x1p-10; });
      Json step = {{"op", "scaled_add"},
                   {"x", x},
                   {"y", tensor("f16", {10}, y)},
                   {"b", scale("f32", 3e-9)},
                   {"tolerance", tolerance}};
      if (with_a) step["a"] = scale("f32", 1);
      const bool halved = tolerance == 2;
      expect(
          {step}, x, [&](int n) { return 0x1p-10 + (halved ? 0 : 3e-9 * y(n)); }, halved ? 0 : 0.1);
    }
  }
}

TEST_F(PopLibs, Scenarios7To11AddThroughViews) {
  const auto through_transposes = [&](const char* type, const Formula& a, const Formula& b,
                                      const char* scale_type, int sign) {
    const Json x = tensor(type, kSquare, a);
    expect(
        {{{"op", "scaled_add"},
          {"x", transposed(x)},
          {"y", transposed(tensor(type, kSquare, b))},
          {"b", scale(scale_type, 2)},
          {"form", sign > 0 ? "add" : "subtract"}}},
        x, [&](int n) { return a(n) + sign * 2 * b(n); }, 0.01);
  };
  through_transposes("f32", p_data, q_data, "", 1);
  through_transposes("f32", p_data, q_data, "f32", 1);
  through_transposes("f32", p_data, q_data, "f32", -1);
  through_transposes("i32", r_data, qi_data, "", -1);

  constexpr int kFar = 10000;
  const auto both = [](int n) { return n < 100 ? p_data(n) : n >= kFar ? q_data(n - kFar) : 0; };
  const Json whole =
      tensor("f32", {kFar + 100}, both, {{"mapping", {{"kind", "one_tile"}, {"tile", 0}}}});
  expect(
      {{{"op", "scaled_add"},
        {"x", part(whole, 0, 100)},
        {"y", part(whole, kFar, kFar + 100)},
        {"b", 2}}},
      whole, [&](int n) { return both(n) + (n < 100 ? 2 * q_data(n) : 0); }, 0.01);
}

TEST_F(PopLibs, Scenarios12To14And25And30To34UseTwoScales) {
  for (const char* type : {"f16", "f32", ""}) expect_sum("f16", "f16", type, 2, 0.0007, "add");
  expect_sum("f16", "f16", "f32", 2, 3, "add");
  const auto by_tensors_and_constants = [&](const char* x, const char* y, const char* form) {
    expect_sum(x, y, y, 2, 3, form);
    expect_sum(x, y, "", -2, -3, form);
  };
  for (const char* form : {"add", "subtract"}) {
    by_tensors_and_constants("f16", "f16", form);
    by_tensors_and_constants("f32", "f16", form);
    by_tensors_and_constants("f32", "f32", form);
  }
  by_tensors_and_constants("f16", "f16", "x_minus_ax_plus_by");
  expect_sum("f32", "f32", "", 2, 3, "subtract");
  for (const char* type : {"f32", ""}) {
    for (const double a : {2, 1}) expect_sum("f16", "f16", type, a, 3, "subtract");
  }
}

TEST_F(PopLibs, Scenarios15To23Cast) {
  const auto expect_kept = [&](const std::vector<Json>& chain) {
    std::vector<Json> steps;
    for (size_t i = 1; i < chain.size(); ++i) steps.push_back(cast_step(chain[i - 1], chain[i]));
    expect(steps, chain.back(), own_index, 0);
  };
  constexpr int64_t kPastOneVertex = 4 * 6 * 4096;
  expect_kept({tensor("f32", {kPastOneVertex}, own_index), tensor("i32", {kPastOneVertex})});
  expect_kept({tensor("f16", {10}, own_index), quarters({10}, -1)});
  for (const char* type : {"f16", "f32"}) {
    expect_kept({quarters({10}, 0, own_index), tensor(type, {10})});
    expect_kept({tensor(type, {10}, own_index), quarters({10}, 0)});
  }
  expect_kept({tensor("f32", {10}, own_index), tensor("f16", {10})});
  expect_kept({tensor("i8", {10}, own_index), quarters({10}, -1), tensor("i8", {10})});

  const Json spread = quarters({26}, 2, [](int n) { return (n < 16 ? n : n - 11) % 8; });
  Json slices = part(spread, 0, 5);
  slices["view"].push_back(
      {{"concatenate", {{"axis", 0}, {"with", Json::array({part(spread, 16, 21)})}}}});
  const Json other = tensor("e5m2fnuz", {10}, {}, {{"scale", -1}}), back = quarters({10}, 2);
  expect(
      {cast_step(slices, other), cast_step(other, back)}, back, [](int n) { return n % 8; }, 0);
}

TEST_F(PopLibs, Scenario24RefusesOnlyTheShapes) {
  const Json from = tensor("f32", {10}, own_index), to = tensor("u64", {10});
  expect({cast_step(from, to)}, to, own_index, 0);
  EXPECT_EQ(outcome_of({cast_step(tensor("f32", {10}), tensor("f16", {20}))}).rule, "cast.shape");
}

TEST_F(PopLibs, Scenario26TestsAccuracyWithoutTrapping) {
  for (const auto& [value, accurate] :
       {std::pair(1.0, 1), {65500, 1}, {80000, 0}, {3e-7, 0}, {0x1p-15, 1}}) {
    const Json out = tensor("bool", {2});
    const Json test = {{"op", "check_accuracy"},
                       {"x", tensor("f32", {2}, [v = value](int n) { return n == 0 ? v : -v; })},
                       {"out", out},
                       {"tolerance", value == 65500 ? 1e-4 : 1e-6}};
    expect(
        {{{"op", "behaviour"},
          {"trap_invalid", true},
          {"trap_divide_by_zero", true},
          {"trap_overflow", true},
          {"body", Json::array({test})}}},
        out, [wanted = accurate](int) { return wanted; }, 0);
  }
}

TEST_F(PopLibs, Scenarios27To29ConvertVariances) {
  const auto convert = [&](bool to_inverse, const char* from, const char* to, double step,
                           bool constant, const Json& mapping) {
    const auto x = [&](int n) { return step * (to_inverse ? n : n + 1); };
    const Json out = tensor(to, {10});
    expect(
        {{{"op", to_inverse ? "variance_to_inv_std_dev" : "inv_std_dev_to_variance"},
          {"x", tensor(from, {10}, x, {{"mapping", mapping}})},
          {"epsilon", scale(constant ? "" : from, 0.001)},
          {"out", out}}},
        out,
        [&](int n) { return to_inverse ? 1 / std::sqrt(x(n) + 0.001) : 1 / (x(n) * x(n)) - 0.001; },
        1);
  };
  const auto on_tile_1 = [](int begin, int end) -> Json {
    return {{"kind", "ragged"}, {"runs", {{begin, 0}, {end - begin, 1}, {10 - end, 0}}}};
  };
  convert(true, "f32", "f16", 500, false, "linear");
  convert(false, "f16", "f32", 0.001, false, "linear");
  convert(true, "f32", "f16", 500, true, on_tile_1(1, 4));
  convert(false, "f16", "f32", 0.001, true, on_tile_1(7, 8));
  convert(true, "f32", "f32", 10, true, "linear");
  convert(false, "f16", "f16", 10, true, "linear");
}

TEST_F(PopLibs, Scenarios35And36MixTypesOnlyForAnF32Scalar) {
  const std::vector<std::pair<std::string, Shape>> operands{
      {"f16", {1}}, {"f16", {2, 2}}, {"f32", {1}}, {"f32", {2, 2}}};
  for (const auto& first : operands) {
    for (const auto& second : operands) {
      if (first.first == second.first) continue;
      const bool halves_first = first.first == "f16";
      const bool has_scalar = (halves_first ? second : first).second == Shape{1};
      for (const bool in_place : {false, true}) {
        const Json x = tensor(first.first, first.second), y = tensor(second.first, second.second);
        const Json out = in_place ? x : tensor("f16", (halves_first ? first : second).second);
        EXPECT_EQ(outcome_of({{{"op", "multiply"}, {"x", x}, {"y", y}, {"out", out}}}).rule,
                  has_scalar && (halves_first || !in_place) ? "" : "elementwise.type");
      }
    }
  }
}

TEST_F(PopLibs, Scenario38MultipliesHalvesByAnF32Scalar) {
  for (const Json& mapping :
       {Json("linear"), Json{{"kind", "ragged"}, {"runs", {{1, 0}, {1, 1}}}}}) {
    for (const std::string way : {"in order", "swapped", "in place"}) {
      const Json halves =
          tensor("f16", {2, 2}, [](int n) { return n + 1; }, {{"mapping", mapping}});
      const Json five = scale("f32", 5), out = way == "in place" ? halves : tensor("f16", {2, 2});
      const Json product = {{"op", "multiply"},
                            {"x", way == "swapped" ? five : halves},
                            {"y", way == "swapped" ? halves : five},
                            {"out", out}};
      expect(
          {{{"op", "behaviour"}, {"trap_divide_by_zero", true}, {"body", Json::array({product})}}},
          out, [](int n) { return 5 * (n + 1); }, 0);
    }
  }
}

}  // namespace
}  // namespace tilecheck::conformance
