#include "properties/generators/samples.h"

#include "properties/generators/generate.h"
#include "reference/signatures/op.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

Bits code_for(const Real& value, Encoding encoding) {
  return is_float(encoding.type) ? to_float(value, encoding, Overflow::saturate).bits
                                 : wrap(value, encoding.type);
}

/// Sets values whose result the tolerance changes: it turns a scalar of 1 + 2^-12 into 1, and then
/// y cancels x; or it turns one of 2^-26 into 0.
void show_tolerance(Case& sample) {
  Step& step = sample.program.front();
  step.arguments["tolerance"] = Constant::of(2);
  const Constant nearly_one = Constant::parse("0x1.001p0");
  if (step.has("b") && !step.is_tensor("b")) step.arguments["b"] = nearly_one;
  const std::map<std::string, Real> values{{"scalar", Real::power_of_two(-26)},
                                           {"b", nearly_one.value},
                                           {"x", Real::of(-1)},
                                           {"y", Real::of(1)}};
  for (Tensor& tensor : sample.tensors) {
    const auto value = values.find(tensor.name);
    tensor.array.fill(
        code_for(value != values.end() ? value->second : Real::of(256), tensor.array.encoding));
  }
}

/// The first input gets the largest value of each sign at its start, then infinity and NaN.
void set_awkward_values(Array& input, Question::Values values) {
  const Format& format = input.encoding.format();
  if (!is_float(input.type())) return;
  std::vector<Bits> codes{format.largest_code(), format.largest_code() | format.sign_bit()};
  if (values == Question::Values::special) {
    codes.insert(codes.begin(), to_float(Real::nan(), input.encoding).bits);
    codes.push_back(to_float(Real::infinity(), input.encoding).bits);
  }
  for (int64_t i = 0; i < std::min(std::ssize(codes), input.size()); ++i) input.set(i, codes[i]);
}

}  // namespace

Case sample_case(const Cell& cell, const Question& question) {
  Features drawn = question.features;
  drawn.erase(std::string(kToleranceName));
  Case sample = generate(cell,
                         {.support = {drawn, drawn, question.limits},
                          .texture = Texture::ordinary,
                          .shape = question.shape,
                          .directed = true,
                          .sample = true},
                         1);
  Step& step = sample.program.front();
  for (auto& [name, argument] : step.arguments) {
    if (std::holds_alternative<Constant>(argument) && name != "tolerance")
      argument = Constant::of(2);
    auto* view = std::get_if<View>(&argument);
    const Role role = definition_of(step.op).parameter(name).role;
    if (view == nullptr) continue;
    Tensor& tensor = sample.tensors[view->tensor];
    if (role == Role::scalar) tensor.array.fill(code_for(Real::of(2), tensor.array.encoding));
    tensor.misalignment = (question.misalignment + tensor.array.width() - 1) / tensor.array.width();
    if (name != definition_of(step.op).parameters.front().name) continue;
    if (question.values != Question::Values::ordinary)
      set_awkward_values(tensor.array, question.values);
    if (question.strided && !tensor.array.shape.empty() && tensor.stretched.empty()) {
      const int64_t last = std::ssize(tensor.array.shape) - 1;
      tensor.array.bytes.insert(tensor.array.bytes.end(), tensor.array.bytes.size(), 0);
      view->transforms = {{Transform::Kind::slice, last, 0, tensor.array.shape[last] *= 2, 2}};
    }
  }
  if (question.features.contains(kToleranceName)) show_tolerance(sample);
  return sample;
}

}  // namespace tilecheck::properties
