// The one list of what a case may ask of a kernel beyond its cell. It follows from the op's
// parameters. Views, broadcasting and overlap are not in it, since any kernel can be given those,
// by copying if need be.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "reference/signatures/op.h"

namespace tilecheck::reference {

inline constexpr std::string_view kTensorScalar = "tensor_scalar";    // A scalar given as a tensor.
inline constexpr std::string_view kTensorScalars = "tensor_scalars";  // The ability for that.
inline constexpr std::string_view kScale = "scale";  // An 8-bit float's, other than 0.

struct Feature {
  std::string name;
  /// What a kernel declares in order to be asked about it: mostly the parameter's name.
  std::string_view ability;
};

/// The feature that is one of a parameter's choices, other than the first.
std::string feature_name(const Parameter& parameter, std::string_view choice);

/// Those that mean something in the cell, or in some cell of the op.
std::vector<Feature> features_of(const Cell& cell);
std::vector<Feature> features_of(Op op);

/// The names of the features of all ops.
const std::vector<std::string_view>& feature_names();

/// Some features, by name.
using Features = std::set<std::string, std::less<>>;
Features names_in(const std::vector<Feature>& features);

bool has_tensor_scalar(const Step& step);

/// The parameters by which a kernel may choose another formula, the likeliest first.
std::vector<const Parameter*> variations_of(Op op);

}  // namespace tilecheck::reference
