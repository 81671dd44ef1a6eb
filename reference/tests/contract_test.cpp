// Contract files, and the presets against the documents that they stand for.
#include "reference/contracts/contract.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "reference/files/case_file.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/interpreter.h"

namespace tilecheck::reference {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;
using testing::ThrowsMessage;

Contract contract_of(const std::string& clauses, const std::string& base = "exact") {
  return read_contract(
      Field::parse(R"({"extends": ")" + base + R"(", "clauses": [)" + clauses + "]}", "c.json"));
}

/// The codes from `first` to `last` that the contract lets the case's one-element result have.
std::vector<Bits> permitted(const Contract& contract, const std::string& tensors,
                            const std::string& step, Bits first, Bits last) {
  const Call call = first_call(read_case(Field::parse(
      R"({"tensors": {)" + tensors + R"(}, "program": [)" + step + "]}", "test.json")));
  const Terms terms = contract.terms_for(call);
  std::vector<Bits> codes;
  for (Bits code = first; code <= last; ++code) {
    const auto gives_it = [&](const Model& model) {
      return Evaluator(call, model).accepts(0, code, terms.ulps);
    };
    if (std::ranges::any_of(terms.models, gives_it)) codes.push_back(code);
  }
  return codes;
}

bool permits(const Contract& contract, const std::string& tensors, const std::string& step,
             Bits code) {
  return !permitted(contract, tensors, step, code, code).empty();
}

TEST(Contract, PresetsAllowTheirOwnRoundingOfAKnownSum) {
  const std::string tensors =
      R"("x": {"type": "f16", "values": [2048]}, "y": {"type": "f16", "bits": ["0x3bd9"]})";
  const std::string step = R"({"op": "scaled_add", "x": "x", "y": "y", "b": 1.01953125})";
  const auto allowed = [&](const char* preset) {
    return permitted(load_contract(preset), tensors, step, 0x67ff, 0x6802);
  };
  EXPECT_THAT(allowed("exact"), ElementsAre(0x6801));
  EXPECT_THAT(allowed("onnx"), ElementsAre(0x6801));
  EXPECT_THAT(allowed("f32-arithmetic"), ElementsAre(0x6800, 0x6801));
  EXPECT_THAT(allowed("ipu"), ElementsAre(0x6800));
}

TEST(Contract, IpuNarrowsATensorSubtractionButNotAnAddition) {
  // y = 1 + 2^-12 is 1 in f16.
  const std::string tensors =
      R"("x": {"type": "f16", "values": [1]}, "y": {"type": "f32", "values": ["0x1.001p0"]},
                                 "plus": {"type": "f32", "values": [1]}, "minus": {"type": "f32", "values": [-1]})";
  const Contract ipu = load_contract("ipu");
  EXPECT_TRUE(
      permits(ipu, tensors,
              R"({"op": "scaled_add", "x": "x", "y": "y", "b": "plus", "form": "subtract"})", 0));
  EXPECT_FALSE(
      permits(ipu, tensors, R"({"op": "scaled_add", "x": "x", "y": "y", "b": "minus"})", 0));
  EXPECT_TRUE(
      permits(ipu, tensors, R"({"op": "scaled_add", "x": "x", "y": "y", "b": "minus"})", 0x8c00));
}

TEST(Contract, AUlpBoundReachesNeitherNanNorInfinity) {
  const Contract loose = contract_of(R"({"ulps": 2})");
  const auto cast_permits = [&](const std::string& value, Bits code) {
    return permits(loose,
                   R"("x": {"type": "f32", "values": [")" + value +
                       R"("]}, "out": {"type": "f16", "shape": [1]})",
                   R"({"op": "cast", "x": "x", "out": "out"})", code);
  };
  EXPECT_TRUE(cast_permits("1", 0x3c02));
  EXPECT_FALSE(cast_permits("1", 0x3c03));
  EXPECT_FALSE(cast_permits("65504", 0x7c00));
  EXPECT_FALSE(cast_permits("inf", 0x7bff));
  EXPECT_FALSE(cast_permits("nan", 0x7c00));
}

TEST(Contract, ReadsBackWhatItWrites) {
  for (const std::string_view preset : preset_names()) {
    const Contract contract = load_contract(std::string(preset));
    EXPECT_EQ(read_contract(Field::parse(contract_text(contract), "c.json")).clauses,
              contract.clauses)
        << preset;
  }
}

TEST(Contract, RefusesWhatWouldNeverApply) {
  const auto error_with = [](const char* text) {
    return ThrowsMessage<InputError>(HasSubstr(text));
  };
  EXPECT_THAT([] { contract_of(R"({"allow": {"vai": "f32"}})"); },
              error_with("did you mean \"via\"?"));
  EXPECT_THAT([] { contract_of(R"({"ops": "cast", "allow": {"counter": "f16"}})"); },
              error_with("a policy of cast"));
  EXPECT_THAT([] { contract_of(R"({"ops": "cast", "when": {"y": "f32"}})"); },
              error_with("unknown key \"y\""));
  EXPECT_THAT([] { contract_of(R"({"when": {"form": "substract"}})"); },
              error_with("did you mean \"subtract\"?"));
  EXPECT_THAT([] { contract_of("", "f32-arithmetics"); },
              error_with("did you mean \"f32-arithmetic\"?"));
}

std::string one_element(std::string_view name, std::string_view type, std::string_view value,
                        int scale = 0) {
  return fmt::format(R"("{}": {{"type": "{}", "values": ["{}"]{}}})", name, type, value,
                     scale == 0 ? "" : fmt::format(R"(, "scale": {})", scale));
}

/// Every code that a cast may give.
std::vector<Bits> cast_codes(const Contract& contract, std::string_view from,
                             std::string_view value, std::string_view to,
                             std::string_view overflow = "ieee") {
  return permitted(
      contract, one_element("x", from, value) + ", " + one_element("out", to, "1"),
      fmt::format(R"({{"op": "cast", "x": "x", "out": "out", "overflow": "{}"}})", overflow), 0,
      format_of(parse_type(to)).mask());
}

// The table for FLOAT8E8M0 in the text of Cast-24. Its least value, 2^-127, has the code 0.
TEST(OnnxPreset, FollowsTheTableForE8m0) {
  const Contract onnx = load_contract("onnx");
  const auto codes = [&](std::string_view value, std::string_view overflow) {
    return cast_codes(onnx, "f32", value, "e8m0", overflow);
  };
  for (const char* low : {"0", "0x1p-130", "0x1p-149"}) {
    EXPECT_THAT(codes(low, "ieee"), ElementsAre(0xff)) << low;
    EXPECT_THAT(codes(low, "saturate_all"), ElementsAre(0)) << low;
  }
  for (const char* high : {"inf", "0x1.8p127"}) {
    EXPECT_THAT(codes(high, "ieee"), ElementsAre(0xff)) << high;
    EXPECT_THAT(codes(high, "saturate_all"), ElementsAre(0xfe)) << high;
  }
  for (const char* overflow : {"ieee", "saturate_all"}) {
    EXPECT_THAT(codes("nan", overflow), ElementsAre(0xff));
    EXPECT_THAT(codes("0x1p-127", overflow), ElementsAre(0));
    EXPECT_THAT(codes("0x1p127", overflow), ElementsAre(0xfe));
    for (const char* unspecified : {"-0", "-1", "-inf"})
      EXPECT_THAT(codes(unspecified, overflow), SizeIs(256)) << unspecified;
  }
  // These are out of range by the table, and in range once rounded.
  EXPECT_THAT(codes("0x1.4p127", "ieee"), ElementsAre(0xfe, 0xff));
  EXPECT_THAT(codes("0x1.cp-128", "ieee"), ElementsAre(0, 0xff));
  EXPECT_THAT(codes("0x1.4p127", "saturate_all"), ElementsAre(0xfe));
  EXPECT_THAT(codes("0x1.cp-128", "saturate_all"), ElementsAre(0));
}

TEST(OnnxPreset, AllowsWhatOnnxItselfGivesAndNoMore) {
  const Contract onnx = load_contract("onnx");
  EXPECT_THAT(cast_codes(onnx, "f32", "nan", "e2m1"), ElementsAre(0x7, 0x8));
  // 2^24 + 2^16 + 1 is a tie once it is in f32.
  EXPECT_THAT(cast_codes(onnx, "i64", "16842753", "bf16"), ElementsAre(0x4b80, 0x4b81));
  // For the 8-bit floats the table says RNE, and tests the rounded value.
  EXPECT_THAT(cast_codes(onnx, "f64", "0x1.10000000001p0", "e4m3fn"), ElementsAre(0x39));
  EXPECT_THAT(cast_codes(onnx, "f32", "449", "e4m3fn"), ElementsAre(0x7e));
}

TEST(Contract, AnUnspecifiedValueLeavesAllOfTheLowEndOfE8m0Open) {
  const Contract open = contract_of(R"({"allow": {"no_such_value": "unspecified"}})");
  EXPECT_THAT(cast_codes(open, "f32", "0", "e8m0"), SizeIs(256));
}

// In e4m3fnuz 1 is 0x40, 1.125 is 0x41, 240 is 0x7f and NaN is 0x80.
TEST(IpuPreset, LetsEightBitFloatsPassThroughF16) {
  const Contract ipu = load_contract("ipu");
  const auto codes = [&](const std::string& tensors, const std::string& step) {
    return permitted(ipu, tensors, step, 0, 0xff);
  };
  const std::string out = one_element("out", "e4m3fnuz", "0");
  EXPECT_THAT(codes(out, R"({"op": "fill", "out": "out", "value": 1.0626})"),
              ElementsAre(0x40, 0x41));
  EXPECT_THAT(cast_codes(ipu, "f32", "1.0626", "e4m3fnuz"), ElementsAre(0x41));

  // At scale 16, 2^20 is stored as 16. In f16 it overflows, to a value that is stored as 1 or NaN.
  const std::string scaled = one_element("out", "e4m3fnuz", "0", 16);
  const std::string cast = R"({"op": "cast", "x": "x", "out": "out"})";
  EXPECT_THAT(codes(scaled, R"({"op": "fill", "out": "out", "value": 1048576})"),
              ElementsAre(0x40, 0x60, 0x80));
  EXPECT_THAT(codes(one_element("x", "e5m2fnuz", "-1048576", 10) + ", " + scaled, cast),
              ElementsAre(0x80, 0xc0, 0xe0));
  EXPECT_THAT(codes(one_element("x", "e5m2fnuz", "0x1p-30", -30) + ", " +
                        one_element("out", "e4m3fnuz", "0", -30),
                    cast),
              ElementsAre(0, 0x40));
}

TEST(IpuPreset, CastsToEightBitFloatsObeyNanOnOverflow) {
  const Contract ipu = load_contract("ipu");
  EXPECT_THAT(cast_codes(ipu, "f32", "512", "e4m3fnuz"), ElementsAre(0x7f, 0x80));
  EXPECT_THAT(cast_codes(ipu, "f32", "512", "e4m3fnuz", "nan"), ElementsAre(0x80));
  EXPECT_THAT(cast_codes(ipu, "f32", "512", "e4m3fnuz", "saturate"), ElementsAre(0x7f));
  EXPECT_THAT(cast_codes(ipu, "f32", "inf", "e4m3fnuz"), ElementsAre(0x80));
}

TEST(Contract, FrameworkPresetsLetClampPassOnANanBoundAndTakeEitherOfTwoZeros) {
  for (const char* preset : {"f32-arithmetic", "onnx"}) {
    const auto gives = [&](const char* x, const char* lo, Bits code) {
      return permits(load_contract(preset),
                     one_element("x", "f16", x) + ", " + one_element("lo", "f16", lo) + ", " +
                         one_element("hi", "f16", "2"),
                     R"({"op": "clamp", "x": "x", "lo": "lo", "hi": "hi", "out": "x"})", code);
    };
    SCOPED_TRACE(preset);
    EXPECT_TRUE(gives("1", "nan", 0x7e00));
    EXPECT_TRUE(gives("1", "nan", 0x3c00));
    EXPECT_FALSE(gives("nan", "1", 0x3c00));
    EXPECT_TRUE(gives("-0", "0", 0));
    EXPECT_TRUE(gives("-0", "0", 0x8000));
    EXPECT_FALSE(gives("-0", "-1", 0));
  }
}

}  // namespace
}  // namespace tilecheck::reference
