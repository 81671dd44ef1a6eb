#pragma once

#include "reference/signatures/op.h"

namespace tilecheck::conformance {

/// A constant in a form that any language can hold.
struct PortableConstant {
  reference::Real value;    // An i64 or a u64 if `is_integer`, and an f64 otherwise.
  bool is_integer = false;  // It is for an op whose output is not a float.
};

/// The number that outside code is given for a constant of a valid step whose output has type
/// `out`. Used in place of the constant as written, it leaves the step's result the same.
PortableConstant portable_constant(const reference::Step& step,
                                   const reference::Parameter& parameter, reference::Type first);

}  // namespace tilecheck::conformance
