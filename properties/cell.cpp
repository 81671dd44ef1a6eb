#include "properties/cell.h"

#include <algorithm>

#include "reference/op.h"

namespace tilecheck::properties {
namespace {

using Types = std::vector<Type>;

std::vector<Types> pairs(const Types& firsts, const Types& seconds) {
  std::vector<Types> result;
  for (const Type first : firsts) {
    for (const Type second : seconds) result.push_back({first, second});
  }
  return result;
}

std::vector<Types> repeated(const Types& types, size_t times) {
  std::vector<Types> result;
  for (const Type type : types) result.emplace_back(times, type);
  return result;
}

std::vector<Types> joined(std::vector<Types> first, const std::vector<Types>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Types> combinations_of(Op op) {
  const Types all = types_where();
  const Types floats = types_where(is_arithmetic);
  const Types numbers = types_where(is_number);
  switch (op) {
    case Op::cast:
      return pairs(all, all);
    case Op::check_accuracy:
      return {{Type::f32, Type::boolean}};
    case Op::scaled_add:
      return joined(pairs(floats, all), pairs(types_where(is_integer),
                                              types_where([](Type t) { return !is_float(t); })));
    case Op::histogram:
      return pairs(types_where([](Type t) { return is_float(t) && t != Type::f64; }),
                   {Type::u32, Type::u64, Type::f32});
    case Op::add:
    case Op::subtract:
      return repeated(numbers, 2);
    case Op::multiply:
      return joined(repeated(numbers, 2), {{Type::f16, Type::f32}, {Type::f32, Type::f16}});
    case Op::divide:
      return repeated(floats, 2);
    case Op::clamp:
      return repeated(numbers, 1);
    case Op::select:
    case Op::fill:
    case Op::copy:
      return repeated(all, 1);
    case Op::variance_to_inv_std_dev:
    case Op::inv_std_dev_to_variance:
      return pairs(floats, floats);
    case Op::add_bias:
    case Op::bias_grad:
      return repeated(floats, 1);
    case Op::set_metadata:
    case Op::repeat:
    case Op::counted_loop:
    case Op::behaviour:
      break;
  }
  return {};
}

}  // namespace

std::string Cell::text(char separator) const {
  std::string result(name_of(op));
  for (const Type type : types) result.append(1, separator).append(name_of(type));
  return result;
}

Cell cell_of(const Step& step, const Case& within) {
  if (!step.body.empty()) return cell_of(step.body.back(), within);
  Cell cell{step.op};
  for (const std::string_view name : definition_of(step.op).typed) {
    cell.types.push_back(within.tensors[step.view(name).tensor].array.type());
  }
  return cell;
}

Cell cell_of(const Case& program) {
  return program.program.empty() ? Cell{Op::repeat} : cell_of(program.program.back(), program);
}

std::vector<Cell> cells_of(Op op) {
  std::vector<Cell> cells;
  for (Types& types : combinations_of(op)) cells.push_back({op, std::move(types)});
  std::ranges::stable_sort(cells, std::greater(), interest_of);
  return cells;
}

// Kernels for the types that models compute in are the hand-tuned ones, with the most paths.
int interest_of(const Cell& cell) {
  const auto all = [&](auto test) { return std::ranges::all_of(cell.types, test); };
  const bool touches_arithmetic = std::ranges::any_of(cell.types, is_arithmetic);
  if (cell.op == Op::cast) {
    const Type from = cell.types[0];
    const Type to = cell.types[1];
    const bool narrows = is_arithmetic(to) ? from == Type::f64 || is_arithmetic(from)
                                           : is_scalable(to) && from == Type::f32;
    if (narrows && from != to) return 10;
    if (touches_arithmetic && all([](Type t) { return is_arithmetic(t) || is_scalable(t); }))
      return 4;
    return touches_arithmetic || from == Type::f64 ? 2 : 1;
  }
  if (cell.op == Op::histogram) return is_arithmetic(cell.types[0]) ? 10 : 3;
  if (cell.op == Op::check_accuracy) return 8;
  const bool one_type = cell.types.front() == cell.types.back();
  if (!all(is_arithmetic))
    return cell.op == Op::scaled_add && one_type ? 6 : touches_arithmetic || one_type ? 3 : 1;
  if (cell.op != Op::scaled_add) return one_type ? 10 : 4;
  return one_type ? 40 : 12;
}

}  // namespace tilecheck::properties
