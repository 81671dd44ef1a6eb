// What a backend takes is learned, and the generators keep to it.
#include <gmock/gmock.h>

#include "properties/campaign/schedule.h"
#include "properties/generators/samples.h"
#include "properties/reference_backend.h"
#include "properties/support/fitting.h"
#include "properties/support/survey.h"
#include "reference/signatures/axes.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

/// The reference in one cell, for the cases that pass a test.
class Picky : public ReferenceBackend {
 public:
  Picky(Cell cell, std::function<bool(const Case&)> takes)
      : ReferenceBackend(exact_kernel, false), cell_(std::move(cell)), takes_(std::move(takes)) {}
  Outcome run(const Case& program) override {
    return cell_of(program) == cell_ && takes_(program) ? ReferenceBackend::run(program)
                                                        : Outcome{Outcome::Status::unsupported};
  }

  Support support() { return survey(std::vector<Backend*>{this}, cells_of(cell_.op)).support; }

  /// Of the first cases of a run, less the large ones, the share that it takes.
  double share_taken() {
    constexpr int kCases = 80;
    const Support learned = support();
    const Schedule schedule(learned, false, 1, 1 << 14);
    int taken = 0;
    for (int64_t i = 0; i < kCases; ++i) {
      const Case program = generate(schedule.at(i), {}, learned.at(cell_));
      taken += check(program, *this, {}).status == Verdict::Status::passed ? 1 : 0;
    }
    return static_cast<double>(taken) / kCases;
  }

 private:
  Cell cell_;
  std::function<bool(const Case&)> takes_;
};

const Cell kNarrowing{parse_op("cast"), {Type::f32, Type::f16}};

Picky taking_shapes(const std::function<bool(const Shape&)>& takes) {
  return {kNarrowing, [takes](const Case& c) { return takes(principal_shape(c.program[0], c)); }};
}

TEST(Survey, GeneratorsDrawOnlyTheFeaturesThatWereTaken) {
  Picky backend({parse_op("scaled_add"), {Type::f32, Type::f16}},
                [](const Case& c) { return !c.program[0].has("a") && !needs_tolerance(c); });
  const Support support = backend.support();
  ASSERT_EQ(support.size(), 1U);
  EXPECT_TRUE(support.begin()->second.features.contains("subtract"));
  EXPECT_FALSE(support.begin()->second.features.contains("a"));
  EXPECT_EQ(backend.share_taken(), 1);
}

TEST(Survey, EachToleranceQuestionNeedsATolerance) {
  for (const auto& [cell, support] : full_support(all_ops())) {
    if (!support.features.contains(kToleranceName)) continue;
    EXPECT_TRUE(needs_tolerance(sample_case(cell, {{kPlainLength}, {"tolerance"}}))) << cell.text();
  }
}

TEST(Survey, LearnsShapes) {
  using Takes = std::function<bool(const Shape&)>;
  for (const auto& [limits, takes] : std::vector<std::pair<std::string, Takes>>{
           {"rank=2", [](const Shape& s) { return s.size() == 2; }},
           {"rank=4", [](const Shape& s) { return s.size() == 4; }},
           {"rank=1- n=128x", [](const Shape& s) { return !s.empty() && s.back() % 128 == 0; }},
           {"rank=1 n=1024x", [](const Shape& s) { return s.size() == 1 && s[0] % 1024 == 0; }},
           {"rank=1 n=0-100", [](const Shape& s) { return s.size() == 1 && s[0] <= 100; }},
           {"rank=1 n=pow2",
            [](const Shape& s) { return s.size() == 1 && (s[0] & (s[0] - 1)) == 0; }},
           {"rank=2 m=16x n=64-1024:32", [](const Shape& s) {
              return s.size() == 2 && s[0] % 16 == 0 && s[1] % 32 == 0 && s[1] >= 64 &&
                     s[1] <= 1024;
            }}}) {
    Picky backend = taking_shapes(takes);
    EXPECT_EQ(backend.support().at(kNarrowing).limits.text(), limits);
    EXPECT_GT(backend.share_taken(), 0.85) << limits;
  }
}

TEST(Survey, LearnsAFormThatIsNeeded) {
  for (const auto& [cell, key] : std::vector<std::pair<Cell, std::string>>{
           {kNarrowing, "overflow"},
           {{parse_op("scaled_add"), {Type::f32, Type::f32}}, "a"},
           {{parse_op("histogram"), {Type::f32, Type::u32}}, "accumulate"}}) {
    Picky backend(cell, [&key = key](const Case& c) {
      const Step& step = c.program[0];
      return step.has(key) && (key != "overflow" || step.choice(key) == "saturate");
    });
    EXPECT_EQ(backend.share_taken(), 1) << key;
  }
}

TEST(Survey, AsksForAnOptionInOtherShapes) {
  Picky backend(kNarrowing, [](const Case& c) {
    const Step& step = c.program[0];
    return !step.has("overflow") || step.choice("overflow") == "ieee" ||
           principal_shape(step, c).size() == 3;
  });
  EXPECT_TRUE(backend.support().at(kNarrowing).features.contains("overflow_saturate"));
}

TEST(Survey, FindsFussyCellsBesideOneThatTakesAnything) {
  struct FussyAboutBytes : ReferenceBackend {
    FussyAboutBytes() : ReferenceBackend(exact_kernel, false) {}
    Outcome run(const Case& c) override {
      const bool is_fussy = cell_of(c).types.back() == Type::e4m3fn;
      if (is_fussy ? principal_shape(c.program[0], c).size() == 3 : cell_of(c) == kNarrowing)
        return ReferenceBackend::run(c);
      return {.status = Outcome::Status::unsupported, .message = is_fussy ? "3-D only" : ""};
    }
  } backend;
  const Support support = survey(std::vector<Backend*>{&backend}, cells_of(kNarrowing.op)).support;
  for (const Type from : {Type::f32, Type::i8})
    EXPECT_TRUE(support.contains(Cell{kNarrowing.op, {from, Type::e4m3fn}}));
}

TEST(Survey, LearnsScalarOperandsFiniteValuesAndAlignment) {
  const auto each_operand = [](const Case& c, const auto& test) {
    return std::ranges::all_of(c.program[0].arguments, [&](const auto& entry) {
      const auto* view = std::get_if<View>(&entry.second);
      return view == nullptr || test(entry.first, Placement::of(*view, c.tensors));
    });
  };
  Picky bounds({parse_op("clamp"), {Type::f32}}, [&](const Case& c) {
    return each_operand(c, [](const std::string& name, const Placement& p) {
      return name == "x" || name == "out" || p.size() == 1;
    });
  });
  EXPECT_EQ(bounds.support().begin()->second.limits.text(), "scalar=hi,lo");
  EXPECT_GT(bounds.share_taken(), 0.85);

  Picky aligned(kNarrowing, [&](const Case& c) {
    return each_operand(c, [&](const std::string& /*name*/, const Placement& p) {
      const Tensor& tensor = c.tensors[p.tensor];
      return (tensor.misalignment + p.offset) * tensor.array.width() % 16 == 0;
    });
  });
  EXPECT_EQ(aligned.support().at(kNarrowing).limits.text(), "alignment=16");
  EXPECT_GT(aligned.share_taken(), 0.85);

  Picky finite(kNarrowing, [](const Case& c) {
    const Array x = first_call(c).input("x");
    for (int64_t i = 0; i < x.size(); ++i) {
      if (!x.value(i).is_finite()) return false;
    }
    return true;
  });
  EXPECT_EQ(finite.support().at(kNarrowing).limits.text(), "finite");
  EXPECT_GT(finite.share_taken(), 0.85);
}

TEST(Limits, EveryOpIsGeneratedWithinThem) {
  for (const char* words :
       {"rank=2 n=128x alignment=16 finite", "rank=3,4 0=1-4 n=768,4096 contiguous",
        "m=pow2 levels=255 elements=5000 in_range"}) {
    const Limits limits = parse_limits(words);
    Support support = full_support(all_ops());
    std::erase_if(support, [](const auto& entry) { return interest_of(entry.first) < 8; });
    for (auto& entry : support) entry.second.limits = entry.second.declared = limits;
    const Schedule schedule(support, false, 1);
    for (int64_t i = 0; i < 3000; i += 13) {
      const Recipe recipe = schedule.at(i);
      EXPECT_TRUE(is_within(generate(recipe, {}, support.at(recipe.cell)), limits))
          << words << ": " << recipe.text();
    }
  }
}

TEST(Limits, ReadTheirOwnTextAndRefuseOthers) {
  const std::string text =
      "types=f32,bf16 rank=2,3 1=3 n=768,1-64,128-8192:128,16-,256x alignment=16 finite";
  EXPECT_EQ(parse_limits(text).text(), text);
  EXPECT_EQ((Sizes::parse("6x") & Sizes::parse("10-100:4")).text(), "18-90:12");
  EXPECT_EQ(Sizes::parse("128x,200").at_least(129), 200);
  EXPECT_EQ(Sizes::parse("128x,200").at_most(199), 128);
  for (const char* bad :
       {"n=", "n=8-2", "n=0x", "n=-4", "rnak=2", "alignment=24", "finite=no", "types=f33"})
    EXPECT_THROW(parse_limits(bad), InputError) << bad;
}

}  // namespace
}  // namespace tilecheck::properties
