#include "properties/generators/programs.h"

#include <algorithm>

#include "properties/generators/op_generator.h"
#include "properties/generators/views.h"
#include "reference/signatures/op.h"

namespace tilecheck::properties {

using namespace reference;

namespace {

constexpr int64_t kMostSteps = 8;

/// A cell that can read the type, if the op has one.
Cell draw_next_cell(Draw& draw, const std::vector<Op>& ops, Type last) {
  static const Support all = full_support(all_ops());
  const Op op = draw.pick(ops);
  std::vector<const Cell*> own;
  std::vector<const Cell*> reading;
  for (auto at = all.lower_bound({op}); at != all.end() && at->first.op == op; ++at) {
    own.push_back(&at->first);
    if (at->first.operand_type() == last)
      reading.insert(reading.end(), interest_of(at->first), &at->first);
  }
  return *draw.pick(reading.empty() ? own : reading);
}

Step draw_behaviour(Draw& draw) {
  Step step{parse_op("behaviour")};
  if (draw.one_in(3)) step.arguments["overflow"] = std::string(draw.pick(kOverflowNames));
  if (draw.one_in(2)) {
    step.arguments["rounding"] = std::string(draw.one_in(8) ? "nearest_even" : "stochastic");
    if (!draw.one_in(8)) step.arguments["seed"] = Constant::of(Real{draw.bulk().next()});
  }
  const bool traps = draw.one_in(2);
  for (const char* trap : {"trap_invalid", "trap_divide_by_zero", "trap_overflow"}) {
    if (traps && draw.one_in(2)) step.arguments[trap] = !draw.one_in(6);
  }
  return step;
}

Step draw_counted_loop(Builder& b) {
  Draw& draw = b.draw();
  const Type type = draw.pick({Type::i16, Type::u16, Type::i32, Type::u32});
  const Format& format = format_of(type);
  const int64_t stride = draw.pick({1, 1, 2, 7, 1000});
  const int64_t span = stride * draw.between(0, 3);
  // At the ends of the counter's range, where adding a step too many would wrap.
  const int64_t low = draw.pick<int64_t>({0, 5, -static_cast<int64_t>(format.sign_bit()),
                                          static_cast<int64_t>(format.magnitude_mask()) - span});
  const bool down = draw.one_in(3);
  const Real limit = Real::of(down ? low : low + span);

  const View counter = add_tensor(b.result(), "counter", noise({type}, {}, draw.bulk()));
  Step step{parse_op("counted_loop"),
            {{"counter", counter},
             {"initial", Constant::of(down ? low + span : low)},
             {"limit", Constant::of(limit)},
             {"step", Constant::of(down ? -stride : stride)}}};
  if (draw.one_in(2))
    step.arguments["limit"] =
        add_tensor(b.result(), "limit", Array::vector_of({type}, {wrap(limit, type)}));
  b.offer(counter);
  return step;
}

class ProgramDrawer {
 public:
  ProgramDrawer(Cell first, const std::vector<Op>& ops, Builder& builder)
      : next_(std::move(first)), ops_(ops), builder_(builder), draw_(builder.draw()) {}

  std::vector<Step> steps(int64_t count, int depth) {
    std::vector<Step> result;
    while (count > 0) {
      if (depth >= 2 || !draw_.one_in(depth == 0 ? 2 : 5)) {
        result.push_back(op_step());
        --count;
        continue;
      }
      const int64_t inside = draw_.between(1, count);
      result.push_back(wrapper());
      result.back().body = steps(inside, depth + 1);
      count -= inside;
    }
    return result;
  }

 private:
  Step wrapper() {
    const size_t kind = draw_.weighted({3, 1, 1});
    if (kind == 0) return draw_behaviour(draw_);
    return kind == 1 ? Step{parse_op("repeat"), {{"n", Constant::of(draw_.between(0, 3))}}}
                     : draw_counted_loop(builder_);
  }

  Step op_step() {
    Step step = draw_step(next_, builder_);
    const std::vector<std::string_view>& results = definition_of(step.op).results;
    for (const std::string_view name : results) builder_.offer(step.view(name));
    const View& written = step.view(results.front());
    next_ = draw_next_cell(draw_, ops_, builder_.result().tensors[written.tensor].array.type());
    return step;
  }

  Cell next_;
  const std::vector<Op>& ops_;
  Builder& builder_;
  Draw& draw_;
};

}  // namespace

void draw_program(const Cell& first, const std::vector<Op>& ops, Builder& builder) {
  const int64_t count = builder.draw().log_uniform(kMostSteps);
  std::vector<Step> steps = ProgramDrawer(first, ops, builder).steps(count, 0);
  builder.result().program = std::move(steps);
  for (const Op op : all_ops()) {
    const auto insert = generator_of(op).insert;
    if (insert != nullptr && builder.draw().one_in(2)) insert(builder.draw(), builder.result());
  }
}

}  // namespace tilecheck::properties
