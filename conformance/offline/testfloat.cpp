#include "conformance/offline/testfloat.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "conformance/backends/words.h"
#include "reference/errors.h"
#include "reference/numbers/number_text.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {
namespace {

using namespace reference;

constexpr size_t kLinesPerCase = 4096;

struct Function {
  std::string name;
  Op op;
  std::vector<std::string> operands;  // Our name for each column before the result.
  Type from;
  Type to;

  /// Whether a column is a scalar, which has to be the same throughout a case.
  bool is_scalar(size_t column) const {
    return definition_of(op).parameter(operands[column]).role == Role::scalar;
  }
};

std::vector<Function> shared_functions() {
  std::vector<Function> functions;
  for (const Op op : all_ops()) {
    const TestFloatFunction& own = definition_of(op).testfloat;
    const auto add = [&](Type from, Type to) {
      std::string full = fmt::format("{}_{}", name_of(from), own.name);
      if (full[0] == 'u') full.insert(1, "i");
      if (from != to) full += fmt::format("_{}", name_of(to));
      functions.push_back({full, op, {own.operands.begin(), own.operands.end()}, from, to});
    };
    if (own.name.empty()) continue;
    if (!definition_of(op).converts) {
      for (const Type type : {Type::f16, Type::f32}) add(type, type);
      continue;
    }
    for (const Type to : {Type::f16, Type::bf16, Type::f32, Type::f64}) {
      for (const Type from : {Type::f16, Type::bf16, Type::f32, Type::f64, Type::i32, Type::u32,
                              Type::i64, Type::u64}) {
        if (from != to) add(from, to);
      }
    }
  }
  return functions;
}

Function find_function(std::string_view name) {
  const std::vector<Function> functions = shared_functions();
  std::vector<std::string_view> names(functions.size());
  std::ranges::transform(functions, names.begin(), &Function::name);
  return functions[find_name("TestFloat function", name, names)];
}

/// The operands, then the result.
using Row = std::array<Bits, 4>;

Row parse_row(std::string_view line, const Function& function) {
  const std::string_view whole = line;
  const size_t operands = function.operands.size();
  const auto take = [&](Type type) {
    const std::string_view word = take_word(line);
    // A column of another width means that the file is for another function.
    if (std::ssize(word) != 2 * format_of(type).bytes()) {
      throw InputError(
          function.name,
          fmt::format("{} operand(s) of {} hex digits, a result of {} and flags of 2", operands,
                      2 * format_of(function.from).bytes(), 2 * format_of(function.to).bytes()),
          quoted_excerpt(whole));
    }
    return parse_bits(word, type);
  };
  Row row{};
  for (size_t i = 0; i < operands; ++i) row[i] = take(function.from);
  row[operands] = take(function.to);
  take(Type::u8);
  if (!line.empty())
    throw InputError(function.name, "nothing after the flags", quoted_excerpt(line));
  return row;
}

Answer answer_of(const Function& function, const std::vector<Row>& rows,
                 const std::string& source) {
  const auto column = [&](size_t which, Type type) {
    Array array = Array::zeros({type}, {std::ssize(rows)});
    for (int64_t i = 0; i < std::ssize(rows); ++i) array.set(i, rows[i][which]);
    return array;
  };
  Case single{.program = {{function.op}}};
  auto& arguments = single.program.front().arguments;
  const auto add = [&](const std::string& name, Array array) {
    arguments[name] = View{single.tensors.size()};
    single.tensors.push_back({name, std::move(array)});
  };
  for (size_t i = 0; i < function.operands.size(); ++i) {
    if (function.is_scalar(i)) {
      arguments[function.operands[i]] = Constant::of(decode(rows.front()[i], {function.from}));
      arguments["tolerance"] = Constant::of(0);
    } else {
      add(function.operands[i], column(i, function.from));
    }
  }
  const std::string result(definition_of(function.op).results.front());
  if (!arguments.contains(result)) add(result, Array::zeros({function.to}, {std::ssize(rows)}));
  properties::Outcome outcome =
      outcome_with(single, {column(function.operands.size(), function.to)});
  return {std::move(single), std::move(outcome), source};
}

}  // namespace

void read_testfloat(std::string_view function_name, std::string_view text,
                    const std::string& source, const AnswerSink& sink) {
  const Function function = find_function(function_name);
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::map<Bits, std::vector<Row>> waiting;  // By the scalar, if there is one.
  for (int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (std::string_view rest = line; take_word(rest).empty()) continue;
    Row row;
    try {
      row = parse_row(line, function);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", source, number, error.what()));
    }
    std::vector<Row>& rows = waiting[function.is_scalar(0) ? row[0] : 0];
    rows.push_back(row);
    if (rows.size() < kLinesPerCase) continue;
    sink(answer_of(function, rows, source));
    rows.clear();
  }
  for (const auto& [first, rows] : waiting) {
    if (!rows.empty()) sink(answer_of(function, rows, source));
  }
}

}  // namespace tilecheck::conformance
