// Case files and .npy files, as people write them.
#include <gmock/gmock.h>

#include "reference/files/case_file.h"
#include "reference/files/npy.h"
#include "reference/programs/interpreter.h"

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

TEST(Npy, TakesAnyWhitespaceInTheHeader) {
  Array expected = Array::vector_of({Type::u8}, {1, 3, 2, 4});
  expected.shape = {2, 2};
  for (const char* header :
       {"{'descr':\t'|u1',\t'fortran_order':\tTrue,\t'shape':\t(2,\t2)}",
        "{'shape' :\r\n(\r\n2 ,\r\n2\r\n), 'descr' :\n'|u1', 'fortran_order' :\nTrue\n}",
        R"({"descr":"|u1","shape":(2,2),"fortran_order":True})"}) {
    EXPECT_EQ(parse_npy(npy_file(header, {1, 2, 3, 4})), expected) << header;
  }
}

TEST(Npy, RefusesAnOrderThatIsNeitherTrueNorFalse) {
  for (const std::string order : {"true", "1", "'True'", "Truest", "None", ""}) {
    const std::string file =
        npy_file("{'descr': '|u1', 'shape': (1,), 'fortran_order': " + order + "}", "a");
    EXPECT_THAT([&] { parse_npy(file); }, ThrowsMessage<InputError>(HasSubstr("True or False")))
        << order;
  }
}

TEST(Npy, TakesSignedIntegersAsTheCodesOfTypesThatNumpyLacks) {
  const auto one = [](const std::string& kind, const std::string& data) {
    return npy_file("{'descr': '" + kind + "', 'fortran_order': False, 'shape': (1,)}", data);
  };
  EXPECT_EQ(parse_npy(one("<i2", "\x80\xbf"), Type::bf16),
            Array::vector_of({Type::bf16}, {0xbf80}));
  EXPECT_EQ(parse_npy(one("|i1", "\xb8"), Type::e4m3fn), Array::vector_of({Type::e4m3fn}, {0xb8}));
  for (const Type type : {Type::f16, Type::u16, Type::e4m3fn})
    EXPECT_THROW(parse_npy(one("<i2", "\x80\xbf"), type), InputError) << name_of(type);
}

}  // namespace
}  // namespace tilecheck::reference
