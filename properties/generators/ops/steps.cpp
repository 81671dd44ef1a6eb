#include "properties/generators/ops/steps.h"

namespace tilecheck::properties {

const OpGenerator& generator_of(Op op) {
#define TILECHECK_GENERATOR(name) steps::name(),
  static const std::vector<OpGenerator> generators{TILECHECK_ELEMENT_OPS(TILECHECK_GENERATOR)
                                                       OpGenerator()};
#undef TILECHECK_GENERATOR
  return generators[std::min(static_cast<size_t>(op), generators.size() - 1)];
}

namespace steps {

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

}  // namespace steps
}  // namespace tilecheck::properties
