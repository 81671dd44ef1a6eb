#include "conformance/diagnosis/investigation.h"

#include <algorithm>
#include <set>
#include <utility>

#include "conformance/diagnosis/candidates.h"
#include "conformance/diagnosis/search.h"

#include "properties/generators/generate.h"
#include "properties/generators/samples.h"
#include "properties/laws/compare.h"
#include "properties/support/fitting.h"
#include "reference/oracle/evaluator.h"
#include "reference/programs/interpreter.h"

namespace tilecheck::conformance {

using namespace reference;
using namespace properties;

namespace {

constexpr int kConfirmations = 6;
constexpr size_t kBatchesForCloseRivals = 8;
constexpr int kCountableCalls = 4;

constexpr int64_t kLeastUnconfirmedErrors = 16;

// Each call has one value of a scalar, so ops that have one need more calls, and an op that reads
// nothing else needs the most.
constexpr int64_t kCallsPerBatch = 12;
constexpr int64_t kCallsWithAScalar = 40;
constexpr int64_t kCallsWithoutTensors = 160;
constexpr int64_t kTriesPerCall = 40;  // At drawing one in the wanted form.
// Fresh values are hard ones, but for one call in so many. The periods share no factor with those
// of the forms.
constexpr uint64_t kTurnsPerOrdinary = 7;
constexpr uint64_t kTurnsPerTelling = 3;  // Countable terms for a sum, or one long run for counts.
constexpr size_t kCallsPerQuickOne = 4;   // A quick confirmation runs one call in so many.
constexpr int64_t kLongRun = 4096;
constexpr size_t kMostLeftOver = 64;
constexpr size_t kLeftOverPerRound = 16;

using Observer = std::function<std::optional<Observation>(const Call&)>;

bool matches(const Call& call, const Traits& when) {
  const Traits traits = when.empty() ? Traits() : traits_of(call);
  return std::ranges::all_of(when, [&](const auto& wanted) {
    return coarse_trait(traits.at(wanted.first)) == wanted.second;
  });
}

bool tells_apart(const Call& call, const Model& one, const Model& other) {
  Evaluator first(call, one);
  Evaluator second(call, other);
  for (int64_t i = 0, size = call.written().size(); i < size; ++i) {
    if (!first.accepts(i, second.at(i))) return true;
  }
  return false;
}

class Investigation {
 public:
  Investigation(Backend& backend, const Cell& cell, const CellSupport& support,
                const std::vector<Observation>& known, bool thorough)
      : backend_(backend),
        support_(support),
        known_(known),
        thorough_(thorough),
        result_{cell, true} {}

  Diagnosis run() && {
    if (backend_.description().interactive) {
      account_for({});
    } else {
      account_without_asking();
    }
    return std::move(result_);
  }

 private:
  const Cell& cell() const { return result_.cell; }

  const OpDefinition& op() const { return definition_of(cell().op); }

  bool has_scalar() const {
    const Features features = names_in(features_of(cell()));
    return features.contains(kTensorScalar) || features.contains(kToleranceName);
  }

  /// Calls never made before.
  std::vector<Call> fresh_calls(const Traits& when, int64_t length, int64_t times = 1) {
    const int64_t batch = !op().reads_tensors() ? kCallsWithoutTensors
                          : has_scalar()        ? kCallsWithAScalar
                                                : kCallsPerBatch;
    const int64_t wanted = times * batch * std::ssize(op().results);
    std::vector<Call> calls;
    for (int64_t tries = 0; std::ssize(calls) < wanted && tries < kTriesPerCall * wanted;
         ++tries, ++turn_) {
      const bool ordinary = turn_ % kTurnsPerOrdinary == kTurnsPerOrdinary / 2;
      Plan plan{support_, turn_, Layout::contiguous, ordinary ? Texture::ordinary : Texture::hard,
                op().reads_tensors() ? length : 1};
      plan.directed = true;
      if (op().reduces() && turn_ % kTurnsPerTelling == 1) plan.texture = Texture::countable;
      if (op().counts() && turn_ % kTurnsPerTelling == 0)
        plan.texture = Texture::uniform, plan.count = kLongRun;
      Call call = first_call(generate(cell(), plan, turn_));
      if (matches(call, when))
        std::ranges::move(for_each_result(std::move(call)), std::back_inserter(calls));
    }
    return calls;
  }

  void show(ModelSearch& search, const Observer& observer, const Call& call) {
    if (auto seen = observer(call)) {
      search.add(*std::move(seen));
    }
  }

  /// The simplest model that survives a round of fresh calls, chosen to set it against its rivals.
  std::optional<Model> confirmed(ModelSearch& search, const Observer& observer,
                                 const std::function<std::vector<Call>()>& fresh,
                                 const Model& base) {
    std::optional<Model> model;
    for (int round = 0; round < kConfirmations; ++round) {
      // One that has grown too long for a search from the base may be a step from the last.
      const std::optional<Model> last = std::exchange(model, search.simplest(base));
      if (!model && last) model = search.simplest(*last);
      if (!model) break;
      std::vector<Call> pool = fresh();
      const size_t first_batch = pool.size();
      std::set<size_t> chosen;
      for (size_t i = 0; i < first_batch; ++i) {
        if (thorough_ || i / op().results.size() % kCallsPerQuickOne == 0) chosen.insert(i);
      }
      for (const Model& rival : search.rivals_of(*model)) {
        // One about as simple, such as the same step rounded twice, may differ on very few inputs.
        // So may one more rounding in a formula that has some already.
        const bool close = thorough_ && (cost_of(rival) <= cost_of(*model) + kCloseCost ||
                                         (has_scalar() && *model != Model{}));
        const size_t reach = first_batch * (close ? kBatchesForCloseRivals : 1);
        for (size_t i = 0; i < reach; ++i) {
          if (i == pool.size()) std::ranges::move(fresh(), std::back_inserter(pool));
          if (!tells_apart(pool.at(i), *model, rival)) continue;
          chosen.insert(i);
          break;
        }
      }
      const int64_t before = search.results();
      for (const size_t i : chosen) show(search, observer, pool[i]);
      if (search.results() == before) break;
      if (!search.explains(*model)) continue;
      return model;
    }
    return std::nullopt;
  }

  /// The known results that no model gives: single elements, if the op is element-wise.
  std::vector<Observation> left_over(const std::vector<Observation>& seen, const Traits& when,
                                     std::vector<Model> models) const {
    std::vector<Observation> left;
    const Terms terms{std::move(models)};
    for (const Observation& observation : seen) {
      if (!matches(observation.call, when)) continue;
      for (const int64_t i : rejected(observation, terms)) {
        if (!op().is_element_wise()) {
          left.push_back(observation);
          break;
        }
        left.push_back(part_of(observation, {i}));
        if (left.size() >= kMostLeftOver) return left;
      }
    }
    return left;
  }

  /// The known results, and if thorough those of tails and strided views.
  std::vector<Observation> to_explain(const Traits& when) {
    std::vector<Observation> all = known_;
    const auto keep = [&](std::optional<Observation> seen) {
      if (seen) all.push_back(*std::move(seen));
    };
    if (thorough_ && op().is_element_wise() && op().reads_tensors()) {
      for (const Call& call : fresh_calls(when, kPlainLength - 1)) keep(observe(backend_, call));
      for (const Call& call : fresh_calls(when, kPlainLength))
        keep(observe_strided(backend_, call));
    }
    if (thorough_ && op().counts() && is_arithmetic(cell().types[0]) && when.empty()) {
      const Plan plan{.support = support_, .directed = true, .long_fill = true};
      keep(observe(backend_, first_call(generate(cell(), plan, 0))));
    }
    return all;
  }

  /// The one element of an element-wise call, in about `count` places of a shape that is taken.
  Call throughout(const Call& single, int64_t count) const {
    const Shape shape = fitted({count}, support_.limits, 0).value_or(Shape{count});
    return reshaped(repeated(single, element_count(shape)), shape);
  }

  /// Reductions of the same shape whose answers no order of adding can change.
  std::vector<Call> countable_like(const Call& call) {
    std::vector<Call> calls;
    for (int n = 0; n < kCountableCalls && op().reduces() && call.stretched.empty(); ++n) {
      const Plan plan{.support = support_,
                      .texture = Texture::countable,
                      .shape = call.input(op().principal().name).shape,
                      .directed = true};
      calls.emplace_back(first_call(generate(cell(), plan, ++turn_))).asked = call.asked;
    }
    return calls;
  }

  /// A wide enough error bound takes in any sum, so results that it could not have rejected are no
  /// reason to adopt it.
  static bool rests_on_open_sums(const Model& refined, const Model& before,
                                 const std::vector<Observation>& left) {
    if (!refined.has(kSumOrder["any"])) return false;
    return std::ranges::all_of(left, [&](const Observation& seen) {
      Evaluator evaluator(seen.call, refined);
      return std::ranges::all_of(rejected(seen, {{before}}),
                                 [&](int64_t i) { return evaluator.leaves_open(i); });
    });
  }

  void account_for(const Traits& when) {
    const Observer contiguous = [this](const Call& call) {
      return observe(backend_, call, support_.limits);
    };
    const auto fresh = [&] { return fresh_calls(when, kPlainLength); };
    ModelSearch body(cell());
    for (const Call& call : fresh()) show(body, contiguous, call);
    std::optional<Model> model = confirmed(body, contiguous, fresh, {});
    if (!model) return split(when);

    // A result that is left over is either a rare value's, which the body shows too, or another
    // path's.
    const std::vector<Observation> seen = to_explain(when);
    std::vector<Observation> left = left_over(seen, when, {*model});
    for (int round = 0; round < kConfirmations && !left.empty(); ++round) {
      for (const Observation& odd :
           std::span(left).first(std::min(left.size(), kLeftOverPerRound))) {
        if (op().is_element_wise()) {
          show(body, contiguous, throughout(odd.call, op().reads_tensors() ? kPlainLength : 1));
        } else {
          body.add(odd);
          for (const Call& call : countable_like(odd.call)) show(body, contiguous, call);
        }
      }
      if (body.explains(*model)) break;
      std::optional<Model> refined = confirmed(body, contiguous, fresh, {});
      if (!refined) refined = confirmed(body, contiguous, fresh, *model);
      if (!refined || rests_on_open_sums(*refined, *model, left)) break;
      model = refined;
      left = left_over(seen, when, {*model});
    }

    result_.fresh_results += body.results_that_test(*model);
    Account account{when, *model};
    if (left.empty() && op().converts && model->value_of(kOutOfRange) != 0)
      add_open_path(account, seen);
    for (const auto find_path : {find_second_path, find_broadcast_path}) {
      if (left.empty() || !op().is_element_wise()) break;
      // Those left over may come from both paths, so a few are tried.
      for (size_t i = 0; i < left.size(); i += left.size() / 4 + 1) {
        const std::optional<SecondPath> path = find_path(backend_, left[i].call);
        if (!path) continue;
        add_path(account, *path, left);
        break;
      }
      left = left_over(seen, when, account.models());
    }
    if (!left.empty()) result_.explained = false;
    result_.accounts.push_back(std::move(account));
  }

  void add_path(Account& account, const SecondPath& path, const std::vector<Observation>& left) {
    // Only results of that path are observed.
    const int64_t length = path.broadcast    ? kRaggedLength
                           : path.strided    ? kPlainLength
                           : path.width != 0 ? path.width - 1
                                             : path.last;
    const Observer observer = [&](const Call& call) -> std::optional<Observation> {
      if (!path.broadcast)
        return path.strided ? observe_strided(backend_, call) : observe(backend_, call);
      const std::optional<Observation> seen = observe_broadcast(backend_, call);
      if (!seen) return std::nullopt;
      return part_of(*seen, rejected(*seen, {{account.model}}));
    };
    const auto fresh = [&] {
      return fresh_calls(account.when, length,
                         path.broadcast ? 4 : std::clamp<int64_t>(64 / length, 1, 16));
    };

    ModelSearch second(cell());
    for (const Observation& odd : left) show(second, observer, repeated(odd.call, length));
    for (const Call& call : fresh()) show(second, observer, call);
    const std::optional<Model> model = confirmed(second, observer, fresh, account.model);
    if (!model || *model == account.model) return;
    account.other_paths.push_back({path, model});
    result_.fresh_results += second.results_that_test(*model);
  }

  /// Results that a model leaves open may still follow the position.
  void add_open_path(Account& account, const std::vector<Observation>& seen) {
    const Model strict = account.model.with(kOutOfRange["saturate"]);
    const std::vector<Observation> open = left_over(seen, account.when, {strict});
    if (open.empty()) return;
    // One call with all of them in the body, and one with all in a tail, find one that differs.
    std::vector<Bits> codes;
    for (const Observation& odd : open) codes.push_back(odd.call.input("x").get(0));
    codes.resize(kPlainLength, codes.front());
    Call all = repeated(open.front().call, kPlainLength);
    all.inputs["x"] = Array::vector_of(all.input("x").encoding, codes);
    const auto body = observe(backend_, all);
    for (int64_t i = 0; body && i < std::ssize(open); ++i) {
      const auto alone = observe(backend_, groups_holding(all, {i}));
      if (!alone || alone->actual.get(0) == body->actual.get(i)) continue;
      if (const auto path = find_second_path(backend_, alone->call))
        account.other_paths.push_back({*path});
      return;
    }
  }

  /// No one model fits these forms, so try each value of the next trait that varies among them.
  void split(const Traits& when) {
    const std::vector<Call> calls = fresh_calls(when, 1, 2);
    for (const Parameter* parameter : variations_of(cell().op)) {
      const std::string key(parameter->name);
      std::set<std::string> values;
      for (const Call& call : calls) values.insert(coarse_trait(traits_of(call).at(key)));
      if (values.size() < 2) continue;
      for (const std::string& value : values) {
        Traits narrower = when;
        narrower[key] = value;
        if (result_.explained) account_for(narrower);
      }
      return;
    }
    result_.explained = false;
  }

  void account_without_asking() {
    ModelSearch search(cell());
    int64_t errors = 0;
    for (const Observation& observation : known_) {
      search.add(observation);
      errors += std::ssize(rejected(observation, {}));
    }
    const std::optional<Model> model =
        errors >= kLeastUnconfirmedErrors ? search.simplest() : std::nullopt;
    result_.explained = model.has_value();
    if (model) result_.accounts.push_back({{}, *model});
  }

  Backend& backend_;
  const CellSupport& support_;
  const std::vector<Observation>& known_;
  bool thorough_;
  uint64_t turn_ = 0;
  Diagnosis result_;
};

}  // namespace

Diagnosis diagnose(Backend& backend, const Cell& cell, const CellSupport& support,
                   const std::vector<Observation>& known, bool thorough) {
  return Investigation(backend, cell, support, known, thorough).run();
}

}  // namespace tilecheck::conformance
