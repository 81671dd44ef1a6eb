#include "conformance/diagnosis/position.h"

#include <fmt/format.h>

#include "properties/laws/compare.h"
#include "reference/signatures/op.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

// A multiple of every likely vector width and unrolling, yet too short to be shared among threads.
constexpr int64_t kAllWidths = int64_t{512} * 3 * 5;

/// Where the results differ from the one given.
std::optional<std::vector<int64_t>> others_in(const std::optional<Observation>& seen, Bits usual) {
  if (!seen) return std::nullopt;
  Array uniform = seen->actual;
  uniform.fill(usual);
  return differences(uniform, seen->actual);
}

/// Runs a call as a case that lays its operands out some other way.
std::optional<Observation> observe_as(Backend& backend, const Call& call, const Case& laid_out) {
  const Outcome outcome = backend.run(laid_out);
  if (outcome.status != Outcome::Status::ran) return std::nullopt;
  const View& written = laid_out.program.front().view(call.result().name);
  return Observation{call, Placement::of(written, laid_out.tensors).gather(outcome.tensors)};
}

}  // namespace

std::string SecondPath::words() const {
  if (broadcast) return "broadcast";
  if (width == 0 && last == 0) return "strided";
  return fmt::format("{}={}{}", width != 0 ? "tail" : "last", width != 0 ? width : last,
                     strided ? " strided" : "");
}

std::string SecondPath::around(const std::string& clause) const {
  if (broadcast) return "in some elements of a call whose y is broadcast, " + clause;
  if (width == 0 && last == 0) return "in strided views " + clause;
  const std::string where = width != 0  ? fmt::format("(length mod {}) elements", width)
                            : last == 1 ? "element"
                                        : fmt::format("{} elements", last);
  return fmt::format("in the last {} {}{}", where, clause,
                     strided ? ", and likewise in strided views" : "");
}

Call repeated(const Call& single, int64_t count) {
  return groups_holding(single, std::vector<int64_t>(count, 0));
}

std::optional<Observation> observe_strided(Backend& backend, const Call& call) {
  std::vector<int64_t> twice(2 * call.written().size());
  for (size_t i = 0; i < twice.size(); ++i) twice[i] = static_cast<int64_t>(i / 2);
  Case spread = plain_case(groups_holding(call, twice));
  Step& step = spread.program.front();
  for (auto& [name, argument] : step.arguments) {
    auto* view = std::get_if<View>(&argument);
    if (view == nullptr || spread.tensors[view->tensor].array.size() != std::ssize(twice)) continue;
    view->transforms = {{Transform::Kind::slice, 0, 0, std::ssize(twice), 2}};
  }
  return observe_as(backend, call, spread);
}

std::optional<Observation> observe_broadcast(Backend& backend, Call call) {
  if (!call.inputs.contains("y") || call.input("y").size() == 0) return std::nullopt;
  Array& y = call.inputs["y"];
  y.fill(y.get(0));
  Case shared = plain_case(call);
  View& view = std::get<View>(shared.program.front().arguments["y"]);
  shared.tensors[view.tensor].array = Array::vector_of(y.encoding, {y.get(0)});
  view.transforms = {{.kind = Transform::Kind::broadcast, .dims = y.shape}};
  return observe_as(backend, call, shared);
}

std::optional<SecondPath> find_broadcast_path(Backend& backend, const Call& single) {
  const auto body = observe(backend, repeated(single, kAllWidths));
  if (!body) return std::nullopt;
  const auto others =
      others_in(observe_broadcast(backend, repeated(single, kRaggedLength)), body->actual.get(0));
  return others && !others->empty() ? std::optional(SecondPath{.broadcast = true}) : std::nullopt;
}

std::optional<SecondPath> find_second_path(Backend& backend, const Call& single) {
  const auto body = observe(backend, repeated(single, kAllWidths));
  if (!body) return std::nullopt;
  const Bits usual = body->actual.get(0);
  // How many results at the end differ; -1 if others do too.
  const auto tail_at = [&](int64_t length) -> int64_t {
    const auto others = others_in(observe(backend, repeated(single, length)), usual);
    return others && (others->empty() || others->front() == length - std::ssize(*others))
               ? std::ssize(*others)
               : -1;
  };

  SecondPath path{.last = tail_at(kAllWidths)};
  const int64_t longest = tail_at(kAllWidths - 1);
  if (path.last < 0 || longest < 0) return std::nullopt;
  if (path.last == 0 && longest > 0) path.width = longest + 1;
  const int64_t unit = longest + 1;
  for (const int64_t length : {unit + 1, 2 * unit, 3 * unit + unit / 2, 8 * unit + 3}) {
    if (tail_at(length) != (path.width != 0 ? length % path.width : path.last)) return std::nullopt;
  }
  const auto strided = others_in(observe_strided(backend, repeated(single, 256)), usual);
  path.strided = strided && strided->size() == 256;
  return longest > 0 || path.strided ? std::optional(path) : std::nullopt;
}

}  // namespace tilecheck::conformance
