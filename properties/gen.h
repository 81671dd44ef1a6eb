// tilecheck's generators, for properties written with RapidCheck. docs/properties.md explains them.
#pragma once

#include <rapidcheck.h>

#include <ostream>
#include <string_view>
#include <vector>

#include "reference/programs/case.h"

namespace tilecheck::gen {

/// One element.
struct Value {
  reference::Encoding encoding;
  reference::Bits bits = 0;

  reference::Real real() const { return reference::decode(bits, encoding); }
};

/// A view, with the tensors that it is made from.
struct ViewedTensors {
  std::vector<reference::Tensor> tensors;
  reference::View view;

  /// The elements that the view names, in its row-major order.
  reference::Array elements() const;
};

/// Codes of `source` that are hard to store in `target`: its midpoints and their neighbours, its
/// thresholds, every binade of the source, and the special values. They shrink towards 0, towards 1
/// and towards fewer bits.
rc::Gen<Value> values(reference::Encoding source, reference::Encoding target);

/// Vectors of such codes, alone or among ordinary ones. They shrink in length and then in value.
rc::Gen<reference::Array> arrays(reference::Encoding source, reference::Encoding target);

/// The same in one shape, which shrinking keeps.
rc::Gen<reference::Array> arrays(reference::Encoding source, reference::Encoding target,
                                 const reference::Shape& shape);

/// Shapes of rank 0 to 6, some of them empty. They shrink to fewer and shorter axes.
rc::Gen<reference::Shape> shapes();

/// Chains of up to three transforms over tensors of any codes. They shrink to fewer transforms,
/// shorter axes, less padding and simpler values.
rc::Gen<ViewedTensors> views(reference::Encoding encoding);

/// Mappings of every kind, which suit a tensor of any size on any number of tiles. They shrink to
/// the linear one, to fewer runs and to lower numbers.
rc::Gen<reference::Mapping> mappings();

/// Valid cases of one op, with any of its options, layouts and mappings. They shrink as the
/// failures of `tilecheck fuzz` do, and stay valid. Throws InputError if the op computes nothing.
rc::Gen<reference::Case> cases(std::string_view op);

/// The same for one combination of types, in the order that reports name them. Throws InputError if
/// the op does not take them.
rc::Gen<reference::Case> cases(std::string_view op, const std::vector<reference::Type>& types);

void showValue(const Value& value, std::ostream& out);
/// Prints the case file that copies the view.
void showValue(const ViewedTensors& viewed, std::ostream& out);

}  // namespace tilecheck::gen

// RapidCheck looks for `showValue` in the namespace of the type that it prints.
namespace tilecheck::reference {

void showValue(const Array& array, std::ostream& out);
void showValue(const Mapping& mapping, std::ostream& out);
/// Prints the case file, which `tilecheck replay` takes.
void showValue(const Case& program, std::ostream& out);

}  // namespace tilecheck::reference
