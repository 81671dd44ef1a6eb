// Builds a table of kernels for each Highway target that the CPU runs.

#include <string>
#include <vector>

#include "kernels/kernels.h"
#include "refusal.h"
#include "tilecheck/engine/executable.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dispatch.cpp"
#include <hwy/foreach_target.h>

// Only for the name of each target's namespace.
#include <hwy/highway.h>

namespace tilecheck::engine::HWY_NAMESPACE {

void install_arithmetic(Kernels& kernels);
void install_byte_floats(Kernels& kernels);
void install_conversions(Kernels& kernels);
void install_moves(Kernels& kernels);
void install_reductions(Kernels& kernels);
void install_scaled_add(Kernels& kernels);
void install_variance(Kernels& kernels);

void install(Kernels& kernels) {
  kernels.name = hwy::TargetName(HWY_TARGET);
  install_arithmetic(kernels);
  install_byte_floats(kernels);
  install_conversions(kernels);
  install_moves(kernels);
  install_reductions(kernels);
  install_scaled_add(kernels);
  install_variance(kernels);
}

}  // namespace tilecheck::engine::HWY_NAMESPACE

#if HWY_ONCE
namespace tilecheck::engine {

HWY_EXPORT(install);

namespace {

// Highway's own choice of target is process-wide, so it is left alone.
const std::vector<Kernels>& tables() {
  static const std::vector<Kernels> kTables = [] {
    const auto& installers = HWY_DISPATCH_TABLE(install);
    std::vector<Kernels> found;
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::ChosenTarget choice;
      choice.Update(target);
      installers[std::size(installers) == 1 ? 0 : choice.GetIndex()](found.emplace_back());
    }
    return found;
  }();
  return kTables;
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Kernels& kernels : tables()) names.push_back(kernels.name);
  return names;
}

const Kernels& kernels_for(std::string_view instruction_set) {
  std::string names;
  for (const Kernels& kernels : tables()) {
    if (instruction_set.empty() || instruction_set == kernels.name) return kernels;
    names += (names.empty() ? "one of " : ", ") + kernels.name;
  }
  refuse("compile.option", "compile", "instruction_set", names, instruction_set);
}

}  // namespace tilecheck::engine
#endif
