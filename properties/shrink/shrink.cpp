#include "properties/shrink/shrink.h"

#include <algorithm>
#include <bit>

#include "properties/shrink/passes.h"
#include "reference/errors.h"
#include "reference/programs/operands.h"
#include "reference/programs/stretch.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

// The budget, in the time that one element takes; a case costs some even when empty.
constexpr int64_t kBudget = 40'000'000;
constexpr int64_t kCostOfACase = 20'000;
constexpr int64_t kCostOfAHang = kBudget / 4;
// A stretched element goes at the speed of memory, and even the largest case gets a few tries.
constexpr int64_t kStretchedElementsPerCost = 200;
constexpr int64_t kMostCostOfAStretchedCase = kBudget / 8;

void drop_unused_tensors(Case& program) {
  std::vector<bool> used(program.tensors.size());
  for_each_operand(program.program, [&](const View& view) {
    for (const size_t tensor : view.sources()) used[tensor] = true;
  });
  std::vector<size_t> position(used.size());
  std::vector<Tensor> kept;
  for (size_t t = 0; t < used.size(); ++t) {
    position[t] = kept.size();
    if (used[t]) kept.push_back(std::move(program.tensors[t]));
  }
  program.tensors = std::move(kept);
  for_each_operand(program.program, [&](View& view) {
    follow_tensors(view, [&](size_t t) { return position[t]; });
  });
}

int64_t links_in(const View& view) {
  int64_t links = std::ssize(view.transforms);
  for (const Transform& transform : view.transforms) {
    for (const View& other : transform.others) links += 1 + links_in(other);
  }
  return links;
}

/// What shrinking lowers, the weightiest first.
struct Size {
  int64_t steps = 0;
  int64_t links = 0;
  int64_t elements = 0;
  int64_t ranks = 0;
  int64_t stretched_tensors = 0;
  int64_t stored_elements = 0;
  int64_t settings = 0;
  int64_t varied_tensors = 0;
  int64_t digits = 0;

  auto operator<=>(const Size&) const = default;
};

int64_t digits_of(const Array& array) {
  const Format& format = array.encoding.format();
  // The exponent is counted from that of 1, so that ordinary numbers are the simple ones.
  const Bits one =
      is_float(array.type()) ? static_cast<Bits>(format.bias) << format.fraction_bits : 0;
  int64_t digits = 0;
  for (int64_t i = 0, size = array.is_uniform() ? 1 : array.size(); i < size; ++i) {
    if (array.get(i) != 0) digits += 1 + std::popcount(array.get(i) ^ one);
  }
  return digits;
}

Size size_of(const Case& program) {
  Size size;
  const Machine& machine = program.machine;
  size.settings = (machine.tiles == Machine{}.tiles ? 0 : machine.tiles) + machine.threads +
                  std::ssize(machine.tuning) + (machine.instruction_set.empty() ? 0 : 1) +
                  (machine.fence == Fence::none ? 0 : 1);
  for_each_step(program.program, [&](const Step& step) {
    ++size.steps;
    size.settings += std::ssize(step.arguments);
    for (const auto& [name, argument] : step.arguments) {
      if (const auto* view = std::get_if<View>(&argument)) {
        size.links += links_in(*view);
        for (const Transform& transform : view->transforms) size.digits += transform.begin;
      }
      if (const auto* constant = std::get_if<Constant>(&argument))
        size.digits += std::ssize(constant->text);
    }
  });
  for (const Tensor& tensor : program.tensors) {
    const Array& array = tensor.array;
    size.elements += tensor.full_size();
    size.stretched_tensors += tensor.stretched.empty() ? 0 : 1;
    size.stored_elements += array.size();
    for (const int64_t extent : array.shape) size.ranks += 1 + (array.size() == 0 ? extent : 0);
    size.settings += 1 + (tensor.constant ? 1 : 0) + tensor.misalignment +
                     (array.encoding.scale != 0 ? 1 : 0) +
                     (tensor.mapping == Mapping{} ? 0 : 1 + std::ssize(tensor.mapping.runs));
    size.varied_tensors += array.size() > 1 && !array.is_uniform() ? 1 : 0;
    size.digits += digits_of(array);
  }
  return size;
}

class Shrinker {
 public:
  Shrinker(FailingCase failing, const Checker& checker, std::function<bool()> stop)
      : best_(std::move(failing)),
        size_(size_of(best_.program)),
        checker_(checker),
        stop_(std::move(stop)) {}

  /// Repeats each pass while it gains, and all of them until none does.
  FailingCase run(std::initializer_list<Pass> passes) && {
    for (Size before; !spent() && before != size_;) {
      before = size_;
      for (const Pass pass : passes) {
        while (!spent() &&
               pass(best_, [this](Case candidate) { return offer(std::move(candidate)); })) {
          if (taken_) best_ = *std::exchange(taken_, std::nullopt);
        }
      }
    }
    return std::move(best_);
  }

 private:
  bool spent() const { return budget_ <= 0 || (stop_ && stop_()); }

  bool offer(Case candidate) {
    drop_unused_tensors(candidate);
    const Size size = size_of(candidate);
    if (size >= size_) return false;
    const bool stretched = size.stretched_tensors > 0;
    if (stretched && std::ranges::count(refused_, candidate) > 0) return false;
    Verdict verdict;
    try {
      validate_stretching(candidate);
      verdict = checker_(candidate);
    } catch (const InputError&) {
      return false;  // The candidate is past a limit.
    }
    // Very long cases that are not stretched are fills, which cost far less for each element.
    const int64_t cost =
        stretched ? std::min(size.elements / kStretchedElementsPerCost, kMostCostOfAStretchedCase)
                  : std::min(size.elements / 4, kBudget / 60);
    budget_ -= verdict.hung ? kCostOfAHang : kCostOfACase + cost;
    if (!verdict.failed() || !is_same_fault(verdict.finding())) {
      if (stretched) refused_.push_back(std::move(candidate));
      return spent();
    }
    taken_ = {std::move(candidate), std::move(verdict)};
    size_ = size;
    return true;
  }

  bool is_same_fault(const Finding& found) const {
    const Finding& original = best_.verdict.finding();
    if (only_op(best_.program) != nullptr && found.cell != original.cell) return false;
    if (original.law <= Law::counts_add_up)
      return found.law <= Law::counts_add_up || size_.steps > 1;
    return found.law == original.law && found.headline() == original.headline();
  }

  FailingCase best_;
  std::optional<FailingCase> taken_;
  std::vector<Case> refused_;  // Stretched cases, which are too dear to try twice.
  Size size_;
  const Checker& checker_;
  std::function<bool()> stop_;
  int64_t budget_ = kBudget;
};

}  // namespace

const Step* only_op(const Case& program) {
  const std::vector<Step>* steps = &program.program;
  while (steps->size() == 1 && definition_of(steps->front().op).has_body)
    steps = &steps->front().body;
  return steps->size() == 1 && computes_elements(steps->front().op) ? &steps->front() : nullptr;
}

bool has_valid_views(const Step& step, const Case& within) {
  try {
    const Operands resolved(step, within.tensors);
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

FailingCase shrink_steps(FailingCase failing, const Checker& checker) {
  return Shrinker(std::move(failing), checker, {}).run({fewer_steps});
}

FailingCase shrink(FailingCase failing, const Checker& checker, const std::function<bool()>& stop) {
  if (is_stretched(failing.program)) {
    failing = Shrinker(std::move(failing), checker, stop)
                  .run({less_stretched, smaller_core, plainer_machine, simpler_arguments,
                        simpler_values});
    if (is_stretched(failing.program)) return failing;
  }
  return Shrinker(std::move(failing), checker, stop)
      .run({fewer_steps, one_group, shorter_axes, plainer_views, without_reshapes, plainer_machine,
            shorter_axes, fewer_terms, less_padding, simpler_arguments, simpler_values});
}

}  // namespace tilecheck::properties
