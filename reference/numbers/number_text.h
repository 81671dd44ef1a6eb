#pragma once

#include <string>
#include <string_view>

#include "reference/formats/type.h"
#include "reference/numbers/real.h"

namespace tilecheck::reference {

/// Reads a decimal, a hex float, `nan`, `inf` or `infinity`. A value too long to hold is rounded
/// to odd at 256 bits, so it still rounds to any type as its text would. Throws InputError.
Real parse_number(std::string_view text);

/// Reads a code written in hex, with or without `0x`. Throws InputError.
Bits parse_bits(std::string_view text, Type type);

/// Whole numbers of up to 64 bits in full, f64 values in the fewest digits that identify them
/// among f64s, and others to 40 digits. An inexact value gets only the digits that are certain.
std::string number_text(const Real& value);

/// The longest decimal that every value between two finite ones rounds to. It keeps its trailing
/// zeros, so that it is not taken for a short exact value.
std::string certain_digits(const Real& low, const Real& high);

/// Text that `parse_number` reads back as exactly this value: decimal where that is short.
std::string exact_text(const Real& value);

std::string bits_text(Bits bits, Type type);

/// The nearest host double, for plots and messages.
double to_double(const Real& value);

}  // namespace tilecheck::reference
