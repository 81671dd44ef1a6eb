// Release 0.1.0 saved causes only as sentences. This reads them, so its words never change.
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <regex>
#include <vector>

#include "conformance/report/cause.h"

namespace tilecheck::conformance {
namespace {

constexpr size_t kLongestCause = 2000;

using Table = std::vector<std::pair<std::regex, std::string>>;

/// Each phrase, and the departures that it stands for.
const Table& released_phrases() {
  static const std::vector<std::pair<const char*, const char*>> phrases{
      {"(a|b|y) is rounded to (.*)", "$1=$2"},
      {"(a|b|y) is not (narrowed|cast to f32)", "$1=exact"},
      {"(the scalar|epsilon) is rounded to (.*)", "b=$2"},
      {"(the scalar|epsilon) is not narrowed", "b=exact"},
      {"a\\*x is rounded to (.*)", "ax=$1"},
      {"a\\*x is not rounded", "ax=exact"},
      {"(the product|b\\*y) is rounded to (.*)", "by=$2"},
      {"(the product|b\\*y) is not rounded", "by=exact"},
      {"the product is rounded too", "by=b"},
      {"(the first sum|the running sum|each step) is rounded to (.*)", "steps=$2"},
      {"(the first sum|the running sum|each step) is not rounded", "steps=exact"},
      {"rounds to (.*) first>.*", "via=$1"},
      {"the result is rounded to (.*)", "via=$1"},
      {"rounds once", "via=exact"},
      {"counts stop at 256", "counter=bf16"},
      {"counts stop at 2048", "counter=f16"},
      {"counts stop at 16777216", "counter=f32"},
      {"counts are exact", "counter=exact"},
      {"the three terms are added at once", "grouping=none"},
      {"x - a\\*x is rounded before b\\*y is added", "grouping=x_minus_ax_first"},
      {"b\\*y - a\\*x is rounded before x is added", "grouping=products_first"},
      {"1 - a is rounded first", "grouping=one_minus_a_first"},
      {"the reciprocal root is one step", "root=reciprocal"},
      {"the root is rounded before it is inverted", "root=then_divide"},
      {"the reciprocal root is an estimate, good to 22 bits", "root=estimate"},
      {"terms are added in order", "sum_order=index"},
      {"sums in an order of its own, .*", "sum_order=any"},
      {"rounds ties to even", "rounding=nearest_even"},
      {"rounds ties away from zero", "rounding=nearest_away"},
      {"truncates instead of rounding to nearest", "rounding=toward_zero"},
      {"rounds (up|down) instead of to nearest", "rounding=$1"},
      {"overflows as the mode asks, .*", "overflow=requested"},
      {"ignores the overflow mode", "overflow=ieee"},
      {"overflows to NaN", "overflow=nan"},
      {"saturates on finite overflow", "overflow=saturate"},
      {"saturates whatever is out of range", "overflow=saturate_all"},
      {"tests the range (after|before) rounding", "range_test=$1_rounding"},
      {"the first rounding overflows to infinity", "via_overflow=ieee"},
      {"the first rounding saturates", "via_overflow=saturate"},
      {"keeps subnormals", "flush_inputs=none flush_results=none"},
      {"keeps subnormal (inputs|results)", "flush_$1=none"},
      {"flushes subnormals to zero", "flush_inputs=wide flush_results=wide"},
      {"flushes subnormals to zero, in narrow formats too", "flush_inputs=all flush_results=all"},
      {"flushes subnormal (inputs|results) to zero", "flush_$1=wide"},
      {"flushes subnormal (inputs|results) to zero, in narrow formats too", "flush_$1=all"},
      {"judges a result subnormal (after|before) rounding", "tiny=$1_rounding"},
      {"judges a result subnormal once it is stored", "tiny=when_stored"},
      {"keeps the sign of zero", "zero_sign=specified"},
      {"gives \\+0 for -0", "zero_sign=positive"},
      {"gives either sign for zero", "zero_sign=any"},
      {"multiplies by a zero scale", "zero_scale=multiplies"},
      {"skips a term whose scale is zero", "zero_scale=skips"},
      {"truncates to an integer", "to_integer=truncate"},
      {"rounds to the nearest integer instead of truncating", "to_integer=nearest_even"},
      {"out-of-range values saturate", "out_of_range=saturate"},
      {"out-of-range values wrap instead of saturating", "out_of_range=wrap"},
      {"NaN does not give 0", "out_of_range=nan_unspecified"},
      {"out-of-range values or NaN give other integers .*", "out_of_range=unspecified"},
      {"integers wrap", "narrowing=wrap"},
      {"integers saturate instead of wrapping", "narrowing=saturate"},
      {"stores what the type lacks as specified", "no_such_value=specified"},
      {"NaN gives -0", "no_such_value=negative_zero"},
      {"drops the sign of a negative value", "no_such_value=magnitude"},
      {"has its own codes for values that the type lacks", "no_such_value=unspecified"},
      {"keeps a NaN x", "clamp_nan=kept"},
      {"a NaN x becomes (lo|hi)", "clamp_nan=$1"},
      {"ignores a NaN bound", "nan_bound=ignored"},
      {"a NaN bound gives NaN", "nan_bound=propagates"},
      {"lo > hi gives (lo|hi)", "crossed_bounds=$1"},
      {"NaN is counted in the (last|first) bin", "histogram_nan=$1"},
      {"NaN is not counted", "histogram_nan=dropped"},
      {"a value on a level goes in the bin above", "on_level=up"},
      {"a value on a level goes in the bin below", "on_level=down"},
      {"they differ from the body's", "="}};
  static const Table table(phrases.begin(), phrases.end());
  return table;
}

/// The words before a phrase that start a place. The place holds for the phrases after it too.
const Table& released_places() {
  static const std::vector<std::pair<const char*, const char*>> places{
      {R"(in the last \(length mod (\d+)\) elements (.*))", "tail=$1|$2"},
      {R"(in the last (\d+) elements (.*))", "last=$1|$2"},
      {"in the last element (.*)", "last=1|$1"},
      {"in strided views (.*)", "strided|$1"},
      {"in some elements of a call whose y is broadcast, (.*)", "broadcast|$1"}};
  static const Table table(places.begin(), places.end());
  return table;
}

const Table& released_conditions() {
  static const std::vector<std::pair<const char*, const char*>> conditions{
      {R"(without (\w+))", "$1 absent false"},
      {R"(with (\w+))", "$1 constant tensor true"},
      {R"(with a (constant|tensor) (\w+))", "$2 $1"},
      {"(?:in|with) (.*)", "$1"}};
  static const Table table(conditions.begin(), conditions.end());
  return table;
}

std::string translated(const std::string& text, const Table& table) {
  for (const auto& [pattern, meaning] : table) {
    if (std::smatch match; std::regex_match(text, match, pattern)) return match.format(meaning);
  }
  return "";
}

std::vector<std::string> pieces_of(const std::string& text, const char* separator) {
  std::vector<std::string> pieces;
  return boost::iter_split(pieces, text, boost::first_finder(separator));
}

/// Adds phrases that are joined by "and". False if one is none of the release's.
bool add_phrases(const std::string& phrases, NamedDeparture context, Departures& departures) {
  constexpr std::string_view kAlsoStrided = ", and likewise in strided views";
  const bool also_strided = phrases.find(kAlsoStrided) != std::string::npos;
  const std::string plain =
      boost::replace_all_copy(boost::erase_all_copy(phrases, kAlsoStrided), ", then to ", ">");
  for (std::string phrase : pieces_of(plain, " and ")) {
    if (const std::string placed = translated(phrase, released_places()); !placed.empty()) {
      context.place = placed.substr(0, placed.find('|'));
      if (also_strided && context.place != "broadcast") context.place += " strided";
      phrase = placed.substr(placed.find('|') + 1);
    }
    const std::string words = translated(phrase, released_phrases());
    if (words.empty()) return false;
    for (const std::string& word : pieces_of(words, " ")) {
      context.policy = word.substr(0, word.find('='));
      context.value = word.substr(word.find('=') + 1);
      const auto scale = std::ranges::find(departures, "b", &NamedDeparture::policy);
      if (context.value == "b" && scale != departures.end()) context.value = scale->value;
      departures.insert(context);
    }
  }
  return true;
}

}  // namespace

Departures departures_in_released_words(const std::string& cause) {
  Departures departures;
  if (cause.size() > kLongestCause) return {};
  for (const std::string& part : pieces_of(cause, "; ")) {
    const std::vector<std::string> halves = pieces_of(part, ": ");
    for (const std::string& forms : pieces_of(halves.size() == 2 ? halves[0] : "", ", or ")) {
      NamedDeparture context;
      for (const std::string& condition : pieces_of(forms, ", ")) {
        const std::vector<std::string> words =
            pieces_of(translated(condition, released_conditions()), " ");
        if (words.size() < 2 && !forms.empty()) return {};
        for (size_t i = 1; i < words.size(); ++i) {
          if (words[i] != "or") context.when[words[0]].insert(words[i]);
        }
      }
      if (!add_phrases(halves.size() == 2 ? halves[1] : part, context, departures)) return {};
    }
  }
  return departures;
}

}  // namespace tilecheck::conformance
