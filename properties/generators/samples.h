#pragma once

#include "properties/support/support.h"

namespace tilecheck::properties {

/// A multiple of the usual vector widths and unrollings. Surveys and diagnosis share it, since some
/// backends compile anew for each shape.
inline constexpr int64_t kPlainLength = 384;

/// A case with which to ask a backend whether it takes something. All else about it is ordinary.
struct Question {
  enum class Values : uint8_t { ordinary, largest, special };

  reference::Shape shape;        // Of the principal operand.
  reference::Features features;  // It uses each of these, and no other.
  Limits limits;
  Values values = Values::ordinary;
  int64_t misalignment = 0;  // In bytes.
  bool strided = false;
};

reference::Case sample_case(const reference::Cell& cell, const Question& question);

}  // namespace tilecheck::properties
