#include "properties/support/survey.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

#include "properties/campaign/jobs.h"
#include "properties/campaign/schedule.h"
#include "properties/generators/ladder.h"
#include "properties/generators/samples.h"
#include "properties/support/fitting.h"
#include "reference/programs/stretch.h"
#include "reference/signatures/op.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

using Status = Outcome::Status;

constexpr int64_t kHighestRank = 6;
constexpr int64_t kLargestQuestion = 1 << 20;  // In elements.
// In one cell. Further failures with the same headline would only fill memory.
constexpr int64_t kFailuresPerHeadline = 8;

/// Shapes that fussy kernels take, the likeliest first. An op may have hundreds of cells that its
/// kernel was never meant for, so most are asked in only the first few.
const std::vector<Shape>& opening_shapes() {
  static const std::vector<Shape> shapes{
      {kPlainLength},  {128, 128}, {2, 4096}, {4096}, {7680}, {2, 7680}, {2, 16, 256}, {8},
      {2, 4, 16, 128}, {256, 256}, {4, 8},    {1},    {}};
  return shapes;
}
constexpr size_t kFewShapes = 3;
// How many cells of an op are asked in all the shapes with no better ground than being likely.
constexpr size_t kLikelyCells = 16;

/// Gives an outcome that a backend has given already, and passes any later call on to it.
class Answered final : public Backend {
 public:
  Answered(Backend& backend, const Outcome& outcome) : backend_(backend), outcome_(&outcome) {}

  const Description& description() const override { return backend_.description(); }
  Outcome run(const Case& program) override {
    return outcome_ != nullptr ? *std::exchange(outcome_, nullptr) : backend_.run(program);
  }

 private:
  Backend& backend_;
  const Outcome* outcome_;
};

Verdict verdict_on(const Case& asked, const Outcome& outcome, Backend& backend,
                   const Contract& contract) {
  Answered answered(backend, outcome);
  return check(asked, answered, contract);
}

/// A trial that is judged on the outcome that it had, since a second call may go right.
Trial trial_with(Case asked, Outcome outcome) {
  if (is_stretched(asked)) return {std::move(asked)};  // Its results were only lent.
  const auto kept = std::make_shared<const std::pair<Case, Outcome>>(asked, std::move(outcome));
  return {std::move(asked), "", "", [kept](Backend& backend, const Contract& contract) {
            return verdict_on(kept->first, kept->second, backend, contract);
          }};
}

/// Learns what a backend takes in one cell.
class Interview {
 public:
  Interview(const Cell& cell, const Backend& backend, const Contract* contract)
      : cell_(cell), contract_(contract) {
    support_.limits = support_.declared = declared_limits(backend, cell.op);
    const auto& kernels = backend.description().kernels;
    const auto declares = [&](std::string_view ability) {
      return !kernels.contains(cell.op) ||
             std::ranges::count(kernels.at(cell.op).undeclared, ability) == 0;
    };
    support_.takes_strides = declares("strides");
    std::ranges::copy_if(features_of(cell), std::back_inserter(declared_),
                         [&](const Feature& feature) { return declares(feature.ability); });
  }

  const Cell& cell() const { return cell_; }
  bool is_open() const { return taken_.has_value(); }
  /// It crashed or hung. That counts as taking the case.
  bool broke() const { return broke_; }
  /// Whether it has declined every case so far, or every case with some feature.
  bool has_declined() const {
    return !assumed_ && (!taken_ || support_.features.size() < declared_.size());
  }
  bool has_named_types() const { return support_.declared.types.has_value(); }
  /// Grows with each thing that it turns out to take.
  size_t progress() const { return taken_ ? 1 + support_.features.size() : 0; }

  /// What it declines and why. Cells that say the same are likely to mind the same.
  std::string objection() const {
    if (!taken_) return reason_;
    std::string text;
    for (const auto& [feature, reason] : feature_reasons_) {
      if (!support_.features.contains(feature))
        text.append(feature).append(": ").append(reason) += '\n';
    }
    return text;
  }

  std::vector<FailedQuestion>& failed() { return failed_; }

  /// Looks for one case that it takes, in the first so many opening shapes, and asks for each
  /// feature in that case. Without `in_every_form` it asks for the plain form alone.
  void open(Backend& backend, size_t shapes, bool in_every_form) {
    if (taken_) return;
    backend_ = &backend;
    for (size_t i = 0; i < shapes && !taken_; ++i) {
      const std::optional<Shape> shape = fitted(opening_shapes()[i], support_.limits, least_rank());
      if (!shape || !tried_.insert(*shape).second) continue;
      const Question plain{*shape, {}, support_.limits};
      for (const Question& question : in_every_form ? forms_of(plain) : std::vector{plain}) {
        if (!accepts(question)) continue;
        taken_ = question;
        break;
      }
    }
    if (!taken_) return;
    support_.needed = taken_->features;
    support_.limits = taken_->limits;
    ask_for_features(taken_->shape);
  }

  /// A feature may have a kernel of its own, which takes other shapes than the plain one does.
  void ask_for_features_again(Backend& backend, size_t shapes) {
    backend_ = &backend;
    for (size_t i = 0; i < shapes && taken_; ++i) {
      const std::optional<Shape> shape = fitted(opening_shapes()[i], support_.limits, least_rank());
      // With one element, a case may not show that it has the feature.
      if (shape && element_count(*shape) > 1) ask_for_features(*shape);
    }
  }

  /// Finds out what it minds, unless it takes a case that is awkward in every way.
  void learn_limits(Backend& backend) {
    backend_ = &backend;
    const auto awkward = [&](Question& q) {
      q.shape = fitted({3, 5, 7}, q.limits, least_rank()).value_or(q.shape);
      q.values = q.limits.finite ? Question::Values::largest : Question::Values::special;
      q.misalignment = q.limits.alignment;
      q.strided = !q.limits.contiguous;
    };
    if (accepts_with(awkward)) return;
    Limits learned;
    learned.in_range = !accepts_with([](Question& q) { q.values = Question::Values::largest; });
    learned.finite = learned.in_range ||
                     !accepts_with([](Question& q) { q.values = Question::Values::special; });
    learned.contiguous = !accepts_with([](Question& q) { q.strided = true; });
    while (learned.alignment < kWidestAlignment &&
           !accepts_with([&](Question& q) { q.misalignment = learned.alignment; }))
      learned.alignment *= 2;
    learned.ranks = learn_ranks();
    const auto rank = std::ssize(taken_->shape);
    for (int64_t back = 1; back <= std::min<int64_t>(rank, 2); ++back) {
      const Sizes sizes = learn_sizes(rank - back);
      if (sizes != Sizes()) learned.axes[back == 1 ? "n" : "m"] = sizes;
    }
    support_.limits = support_.limits & learned;
  }

  /// Forgets what was asked, and takes the backend at its word.
  void assume() {
    support_ = {{}, {}, support_.declared, support_.declared, support_.takes_strides};
    for (const Feature& feature : declared_) support_.features.insert(feature.name);
    taken_.reset();
    assumed_ = true;
  }

  void forget_limits() { support_.limits = taken_.value().limits; }

  void report(Survey& survey) && {
    std::ranges::move(failed_, std::back_inserter(survey.failed));
    if (taken_ || assumed_) survey.support[cell_] = support_;
    if (taken_) survey.taken[cell_] = sample_case(cell_, *taken_);
    if (!taken_ && !assumed_ && !reason_.empty()) survey.declined[cell_] = reason_;
  }

 private:
  int64_t least_rank() const { return definition_of(cell_.op).least_rank(); }

  /// The plain form, each feature alone, and the later inputs as scalars.
  std::vector<Question> forms_of(const Question& plain) const {
    std::vector<Question> forms{plain};
    for (const Feature& feature : declared_) {
      if (feature.name != kToleranceName) forms.emplace_back(plain).features.insert(feature.name);
    }
    Question scalars = plain;
    for (const Parameter& parameter : std::span(definition_of(cell_.op).parameters).subspan(1)) {
      if (parameter.role == Role::element) scalars.limits.scalars.emplace(parameter.name);
    }
    if (scalars.limits != plain.limits) forms.push_back(scalars);
    return forms;
  }

  void ask_for_features(const Shape& shape) {
    if (!tried_with_features_.insert(shape).second) return;
    for (const Feature& feature : declared_) {
      if (support_.features.contains(feature.name)) continue;
      const auto with_it = [&](Question& q) {
        q.shape = shape;
        // It takes the place of another value of the same parameter.
        for (const Feature& other : declared_) {
          if (other.ability == feature.ability) q.features.erase(other.name);
        }
        q.features.insert(feature.name);
      };
      if (accepts_with(with_it)) {
        support_.features.insert(feature.name);
      } else {
        feature_reasons_.try_emplace(feature.name, last_message_);
      }
    }
  }

  /// The kernel is asked before the reference, so that a question which it declines costs little.
  bool accepts(const Question& question) {
    if (broke_) return true;
    Case asked = sample_case(cell_, question);
    if (contract_ != nullptr && is_stretched(asked) && !backend_->description().takes_stretched)
      asked = unfolded(asked);
    Outcome outcome = backend_->run(asked);
    last_message_ = outcome.message;
    broke_ = outcome.status == Status::hung || outcome.status == Status::crashed;
    if (outcome.status == Status::unsupported && reason_.empty()) reason_ = outcome.message;
    if (outcome.is_void()) return false;
    if (contract_ != nullptr) judge(std::move(asked), std::move(outcome));
    return true;
  }

  void judge(Case asked, Outcome outcome) {
    Verdict verdict = verdict_on(asked, outcome, *backend_, *contract_);
    if (!verdict.failed()) return;
    const auto is_alike = [&](const FailedQuestion& earlier) {
      return earlier.verdict.finding().headline() == verdict.finding().headline();
    };
    if (std::ranges::count_if(failed_, is_alike) < kFailuresPerHeadline)
      failed_.push_back({trial_with(std::move(asked), std::move(outcome)), std::move(verdict)});
  }

  /// Asks the question that it took, with one change.
  template <typename Change>
  bool accepts_with(const Change& change) {
    Question question = taken_.value();
    change(question);
    return accepts(question);
  }

  Sizes learn_ranks() {
    std::vector<int64_t> ranks;
    for (int64_t rank = least_rank(); rank <= kHighestRank; ++rank) {
      const auto at_rank = [rank](Question& q) {
        const int64_t more = rank - std::ssize(q.shape);
        q.shape.insert(q.shape.begin(), std::max<int64_t>(more, 0), 2);
        q.shape.erase(q.shape.begin(), q.shape.end() - rank);
      };
      if (accepts_with(at_rank)) ranks.push_back(rank);
    }
    if (ranks.empty()) return {};
    if (ranks.back() - ranks.front() + 1 != std::ssize(ranks)) return Sizes::of(ranks);
    if (ranks.back() < kHighestRank) return Sizes::range(ranks.front(), ranks.back());
    return Sizes::range(ranks.front() == least_rank() ? 0 : ranks.front(), Sizes::kUnbounded);
  }

  Sizes learn_sizes(int64_t axis) {
    const int64_t known = taken_->shape[axis];
    if (known == 0) return {};
    const int64_t longest =
        std::max(kLargestQuestion / element_count(taken_->shape), int64_t{4}) * known;
    const auto takes = [&](int64_t extent) {
      return accepts_with([&](Question& q) { q.shape[axis] = extent; });
    };
    // An odd multiple of a step, other than itself, shows that no more is needed than the step.
    const auto is_step = [&](int64_t step) {
      const int64_t odd = known / step | 1;
      return known % step == 0 &&
             (takes(std::max<int64_t>(odd, 3) * step) || (odd > 3 && takes((odd - 2) * step)));
    };
    int64_t step = 1;
    while (step <= known && !is_step(step)) ++step;
    if (step > known || (known / step % 2 == 1 && !takes(known + step) && !takes(known - step)))
      return listed(known, longest, takes);

    // The last multiple that it takes on the way from one that it does to one that it does not.
    const auto edge = [&](int64_t inside, int64_t outside) {
      while (std::abs(outside - inside) > step) {
        const int64_t middle = inside + (outside - inside) / step / 2 * step;
        (takes(middle) ? inside : outside) = middle;
      }
      return inside;
    };
    const int64_t least = takes(step) ? step : edge(known, step);
    return Sizes::range(least == 1 ? 0 : least,
                        takes(longest) ? Sizes::kUnbounded : edge(known, longest), step);
  }

  /// For an axis with no step: the powers of two and the usual widths that it takes.
  template <typename Takes>
  static Sizes listed(int64_t known, int64_t longest, const Takes& takes) {
    std::set<int64_t> asked(kModelWidths.begin(), kModelWidths.end());
    for (int64_t power = 1; power <= longest; power *= 2) asked.insert(power);
    std::vector<int64_t> members;
    std::ranges::copy_if(asked, std::back_inserter(members), [&](int64_t extent) {
      return extent == known || (extent <= longest && takes(extent));
    });
    if (!asked.contains(known)) members.push_back(known);
    const auto is_power = [](int64_t n) { return std::has_single_bit(static_cast<uint64_t>(n)); };
    if (std::ranges::all_of(members, is_power) && 2 * members.back() > longest)
      return Sizes::powers_of_two() & Sizes::range(members.front(), Sizes::kUnbounded);
    return Sizes::of(members);
  }

  Cell cell_;
  const Contract* contract_;
  Backend* backend_ = nullptr;
  std::vector<Feature> declared_;
  CellSupport support_;
  std::set<Shape> tried_;
  std::set<Shape> tried_with_features_;
  std::optional<Question> taken_;
  std::string reason_;
  std::string last_message_;
  std::map<std::string, std::string> feature_reasons_;
  std::vector<FailedQuestion> failed_;
  bool broke_ = false;
  bool assumed_ = false;
};

class Surveyor {
 public:
  Surveyor(std::span<Backend* const> backends, const std::vector<Cell>& cells,
           const Contract* contract)
      : backends_(backends) {
    const Backend& first = *backends.front();
    for (const Cell& cell : cells) {
      const auto& kernels = first.description().kernels;
      if ((kernels.empty() || kernels.contains(cell.op)) &&
          declared_limits(first, cell.op).allows(cell.types))
        interviews_.emplace_back(cell.op, Interview(cell, first, contract));
    }
  }

  Survey run() && {
    if (backends_.front()->description().whole_programs) {
      for (auto& [op, interview] : interviews_) interview.assume();
    } else {
      ask();
    }
    Survey result;
    for (auto& [op, interview] : interviews_) std::move(interview).report(result);
    return result;
  }

 private:
  void ask() {
    const auto has_declined = std::mem_fn(&Interview::has_declined);
    stage(has_declined, &Interview::assume,
          [](Op, Interview& interview, Backend& backend) { interview.open(backend, 1, true); });
    std::set<Op> opened;
    for (const auto& [op, interview] : interviews_) {
      if (interview.is_open()) opened.insert(op);
    }
    stage(has_declined, &Interview::assume, [&](Op op, Interview& interview, Backend& backend) {
      interview.open(backend, opened.contains(op) ? kFewShapes : opening_shapes().size(), true);
      interview.ask_for_features_again(backend, kFewShapes);
    });
    ask_in_all_shapes();
    stage([](const Interview& interview) { return interview.is_open(); }, &Interview::forget_limits,
          [](Op, Interview& interview, Backend& backend) { interview.learn_limits(backend); });
  }

  /// The cells that are worth all the opening shapes: those whose types were named, and a few more
  /// of each op. Each objection has its likeliest cell among those before any has a second.
  std::set<Cell> likely_cells() const {
    std::vector<const Interview*> declining;
    for (const auto& [op, interview] : interviews_) {
      if (interview.has_declined()) declining.push_back(&interview);
    }
    std::ranges::stable_sort(declining, std::greater(),
                             [](const Interview* one) { return interest_of(one->cell()); });
    std::set<Cell> cells;
    std::map<std::pair<Op, std::string>, int64_t> turns;
    std::multimap<int64_t, Cell> by_turn;
    for (const Interview* one : declining) {
      if (one->has_named_types()) cells.insert(one->cell());
      by_turn.emplace(turns[{one->cell().op, one->objection()}]++, one->cell());
    }
    std::map<Op, size_t> chosen;
    for (const auto& [turn, cell] : by_turn) {
      if (chosen[cell.op]++ < kLikelyCells) cells.insert(cell);
    }
    return cells;
  }

  /// Asks the likely cells, and then any that made the same objection as one that gave way.
  void ask_in_all_shapes() {
    const auto ask_one = [](Op, Interview& interview, Backend& backend) {
      interview.open(backend, opening_shapes().size(), false);
      interview.ask_for_features_again(backend, opening_shapes().size());
    };
    std::map<Cell, std::pair<std::string, size_t>> before;
    for (const auto& [op, one] : interviews_)
      before[one.cell()] = {one.objection(), one.progress()};
    const std::set<Cell> likely = likely_cells();
    stage([&](const Interview& one) { return likely.contains(one.cell()); }, &Interview::assume,
          ask_one);

    std::set<std::pair<Op, std::string>> overcome;
    for (const auto& [op, one] : interviews_) {
      const auto& [objection, progress] = before.at(one.cell());
      if (one.progress() > progress) overcome.emplace(op, objection);
    }
    stage(
        [&](const Interview& one) {
          return one.has_declined() && overcome.contains({one.cell().op, one.objection()});
        },
        &Interview::assume, ask_one);
  }

  /// Once a cell has crashed or hung, the op's later cells are asked no more, since each question
  /// could cost a timeout or a restart. They are given `instead`, even if a job that ran ahead has
  /// asked them, so that the number of jobs makes no difference.
  template <typename Applies, typename Ask>
  void stage(const Applies& applies, void (Interview::*instead)(), const Ask& ask_one) {
    std::vector<int64_t> chosen;
    for (int64_t i = 0; i < std::ssize(interviews_); ++i) {
      const Op op = interviews_[i].first;
      if (applies(interviews_[i].second) && (!first_break_.contains(op) || first_break_[op] >= i))
        chosen.push_back(i);
    }
    std::map<int64_t, size_t> failed_before;
    for (const int64_t i : chosen) failed_before[i] = interviews_[i].second.failed().size();
    std::mutex mutex;
    const auto follows_a_break = [&](int64_t i) {
      const std::lock_guard lock(mutex);
      const auto found = first_break_.find(interviews_[i].first);
      return found != first_break_.end() && found->second < i;
    };
    share_among(backends_, std::ssize(chosen), [&](Backend& backend, int64_t n) {
      auto& [op, interview] = interviews_[chosen[n]];
      if (!follows_a_break(chosen[n])) ask_one(op, interview, backend);
      const std::lock_guard lock(mutex);
      if (interview.broke()) {
        int64_t& first = first_break_.try_emplace(op, chosen[n]).first->second;
        first = std::min(first, chosen[n]);
      }
      return true;
    });
    for (const int64_t i : chosen) {
      if (!follows_a_break(i)) continue;
      (interviews_[i].second.*instead)();
      interviews_[i].second.failed().resize(failed_before.at(i));
    }
  }

  std::span<Backend* const> backends_;
  std::vector<std::pair<Op, Interview>> interviews_;
  std::map<Op, int64_t> first_break_;
};

}  // namespace

Survey survey(std::span<Backend* const> backends, const std::vector<Cell>& cells,
              const Contract* contract) {
  return Surveyor(backends, cells, contract).run();
}

}  // namespace tilecheck::properties
