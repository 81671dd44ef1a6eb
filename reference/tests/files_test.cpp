// Case files, .npy files and contracts, as people write them.
#include <gmock/gmock.h>

#include "reference/case_file.h"
#include "reference/contract.h"
#include "reference/evaluator.h"
#include "reference/interpreter.h"
#include "reference/npy.h"

namespace tilecheck::reference {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

Case parsed(const std::string& text) { return read_case(Field::parse(text, "test.json")); }

std::string with_tensor(const std::string& tensor, const std::string& program = "") {
  return R"({"format": 1, "tensors": {"x": )" + tensor + R"(}, "program": [)" + program + "]}";
}

Array tensor_from(const std::string& text) { return parsed(with_tensor(text)).tensors[0].array; }

TEST(CaseFile, OrdinarySpellingsReadAlike) {
  Array expected = Array::vector_of({Type::f16}, {0x3e00, 0x8000, 0x7c00, 0x7e00});
  expected.shape = {2, 2};
  for (
      const char* text :
      {R"({"type": "f16", "shape": [2, 2], "values": [1.5, -0, "inf", "nan"]})",
       R"({"type": "float16", "shape": [2, 2], "values": [[15e-1, -0.0], ["Infinity", "NaN"]]})",
       R"({"type": "f16", "values": [[1.5, -0.0,], [Infinity, NaN], /* ", */ ], })",
       R"({"type": "torch.half", "values": [["0x1.8p0", "-0"], ["+inf", "nan"]]})",
       R"({"type": "F16", "shape": [2.0, 2], "bits": ["0X3E00", "0x8000", "7C00", "0x7e00"]})",
       ("{ // a comment\r\n\"type\": \"half\", /* another */ \"shape\": [2, 2],\r\n"
        R"("bits": ["0x3e00", "0x8000", "0x7c00", "0x7e00"], "values": ["1.5", "-0", "inf", "nan"]})")}) {
    EXPECT_EQ(tensor_from(text), expected) << text;
  }
  const std::string plain =
      with_tensor(R"({"type": "float8_e4m3fn", "shape": [3], "scale": -1, "values": [1]})");
  EXPECT_EQ(parsed(plain).tensors[0].array,
            Array::vector_of({Type::e4m3fn, -1}, {0x40, 0x40, 0x40}));
  EXPECT_EQ(parsed(R"({"note": "NaN,] \" NaN", "tensors": {}, "program": []})").note,
            "NaN,] \" NaN");
  std::string utf16 = "\xff\xfe";
  for (const char c : plain) utf16 += {c, '\0'};
  EXPECT_EQ(parsed(utf16), parsed(plain));
  EXPECT_EQ(parsed("\xef\xbb\xbf" + plain), parsed(plain));
}

TEST(CaseFile, ErrorsNameThePlaceAndTheFix) {
  const std::string x = R"({"type": "f32", "shape": [1]})";
  const std::vector<std::array<std::string, 3>> errors{
      {with_tensor(R"({"type": "f32", "shap": [1]})"),
       "test.json: tensors.x:", "did you mean \"shape\"?"},
      {with_tensor(R"({"type": "flaot16", "shape": [1]})"),
       "tensors.x.type:", "did you mean \"float16\"?"},
      {with_tensor(x, R"({"op": "scaled_ad"})"), "program[0].op:", "did you mean \"scaled_add\"?"},
      {with_tensor(x, R"({"op": "cast", "x": "x"})"), "program[0]:", "\"out\""},
      {with_tensor(x, R"({"op": "cast", "x": "x", "out": "z"})"),
       "program[0].out:", "unknown tensor \"z\""},
      {with_tensor(R"({"type": "u8", "values": [1, 256]})"),
       "values[1]:", "u8 can hold, found 256"},
      {with_tensor(R"({"type": "bool", "bits": ["0x02"]})"), "bits[0]:", "up to 0x01"},
      {with_tensor(R"({"type": "f32", "shape": [3], "values": [1, 2]})"),
       "tensors.x.values:", "3 entries"},
      {with_tensor(R"({"type": "f32", "values": [[1, 2], [3]]})"), "values[1]:", "an array of 2"},
      {with_tensor(R"({"type": "f32", "bits": ["0x0"], "values": [1]})"),
       "values:", "as \"bits\" says"},
      {with_tensor(R"({"type": "f16", "shape": [1], "scale": 2})"), "scale:", "only 8-bit floats"},
      {with_tensor(R"({"type": "f32", "type": "f16"})"), "test.json:", "repeated key \"type\""},
      {with_tensor(R"({"type": "u8", "shape": [4294967296, 4294967296]})"),
       "shape:", "at most 268435456 elements"},
      {with_tensor(R"({"type": "u8", "shape": [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]})"),
       "shape:", "rank of at most 16"},
      {std::string(100000, '['), "test.json:", "64 levels"},
      {R"({"format": 2})", "format:", "a later tilecheck"},
      {"{\n\"format\": 1\n]", "test.json:", "line 3"},
  };
  for (const auto& error : errors) {
    EXPECT_THAT([&] { parsed(error[0]); },
                ThrowsMessage<InputError>(AllOf(HasSubstr(error[1]), HasSubstr(error[2]))));
  }
}

TEST(CaseFile, NestedLoopsPastTheLimitAreRefusedAtOnce) {
  const Case loops = parsed(with_tensor(
      R"({"type": "f32", "shape": []})",
      R"({"op": "repeat", "n": 100000, "body": [{"op": "repeat", "n": 100000, "body": []}]})"));
  EXPECT_THAT([&] { execute(loops); }, ThrowsMessage<InputError>(HasSubstr("16777216 turns")));
}

std::string npy_file(const std::string& header, const std::string& data) {
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         data;
}

TEST(Npy, ReadsEitherOrderAndByteOrder) {
  const Array array =
      parse_npy(npy_file("{'descr': '>u2', 'fortran_order': True, 'shape': (2, 3), }\n",
                         {0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 6}));
  Array expected = Array::vector_of({Type::u16}, {1, 2, 3, 4, 5, 262});
  expected.shape = {2, 3};
  EXPECT_EQ(array, expected);
  EXPECT_EQ(parse_npy(npy_bytes(expected)), expected);
}

TEST(Npy, RefusesAnotherTypeOrShortData) {
  const std::string one_float =
      npy_file("{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }\n", "abcd");
  EXPECT_THAT([&] { parse_npy(one_float, Type::f16); },
              ThrowsMessage<InputError>(HasSubstr("required f16")));
  EXPECT_THAT([&] { parse_npy(one_float.substr(0, one_float.size() - 1)); },
              ThrowsMessage<InputError>(HasSubstr("4 bytes")));
}

Contract contract_of(const std::string& clauses, const std::string& base = "exact") {
  return read_contract(
      Field::parse(R"({"extends": ")" + base + R"(", "clauses": [)" + clauses + "]}", "c.json"));
}

/// Whether the contract lets the case's one-element result have this code.
bool permits(const Contract& contract, const std::string& tensors, const std::string& step,
             Bits code) {
  const Call call =
      first_call(parsed(R"({"tensors": {)" + tensors + R"(}, "program": [)" + step + "]}"));
  const Terms terms = contract.terms_for(call);
  return std::ranges::any_of(terms.models, [&](const Model& model) {
    return Evaluator(call, model).accepts(0, code, terms.ulps);
  });
}

TEST(Contract, PresetsAllowTheirOwnRoundingOfAKnownSum) {
  const std::string tensors =
      R"("x": {"type": "f16", "values": [2048]}, "y": {"type": "f16", "bits": ["0x3bd9"]})";
  const std::string step = R"({"op": "scaled_add", "x": "x", "y": "y", "b": 1.01953125})";
  const auto allowed = [&](const char* preset) {
    std::vector<Bits> codes{0x67ff, 0x6800, 0x6801, 0x6802};
    std::erase_if(codes,
                  [&](Bits code) { return !permits(load_contract(preset), tensors, step, code); });
    return codes;
  };
  EXPECT_THAT(allowed("exact"), testing::ElementsAre(0x6801));
  EXPECT_THAT(allowed("onnx"), testing::ElementsAre(0x6801));
  EXPECT_THAT(allowed("f32-arithmetic"), testing::ElementsAre(0x6800, 0x6801));
  EXPECT_THAT(allowed("ipu"), testing::ElementsAre(0x6800));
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

}  // namespace
}  // namespace tilecheck::reference
