// Mixed-precision training of a toy model whose gradients are too small for f16. They are scaled
// up before they are stored, by a factor that a histogram of their magnitudes keeps in range.
#include <tilecheck/engine.h>

#include <algorithm>
#include <cmath>
#include <iostream>

using namespace tilecheck::engine;

namespace {

constexpr int64_t kWeights = 10000;
constexpr float kCurvature = 1e-9F;  // The gradient is kCurvature * (weight - goal).
constexpr float kRate = 0.2F / kCurvature;

// Fields: the counts below, between and above the levels; the loss scale; the update's scale.
void choose_scale(std::span<const FieldData> fields) {
  const auto counts = fields[0].as<uint32_t>();
  float& loss_scale = fields[1].as<float>()[0];
  fields[2].as<float>()[0] = -kRate / loss_scale;
  if (counts[2] > 0) {
    loss_scale /= 2;
  } else if (counts[1] == 0) {
    loss_scale *= 4;
  }
}

// Gives the worst weight's distance from its goal.
float train(bool scale_the_loss) {
  std::vector<float> weights(kWeights), goals(kWeights);
  for (int64_t i = 0; i < kWeights; ++i) goals[i] = std::sin(static_cast<float>(i));

  Graph graph(Target::mk2());
  const Tensor master = graph.bind(weights, "weights");
  const Tensor copy_for_inference = graph.add_variable(Type::bf16, {kWeights});
  const Tensor error = graph.add_temporary(Type::f32, {kWeights});
  const Tensor gradients = graph.add_variable(Type::f16, {kWeights});
  const Tensor loss_scale = graph.add_variable(Type::f32, {});
  const Tensor update_scale = graph.add_variable(Type::f32, {});
  const Tensor counts = graph.add_variable(Type::u32, {3});
  const Tensor levels = graph.add_variable(Type::f16, {2});

  Program step;
  subtract(step, master, graph.bind(goals, "goals"), error);
  multiply(step, error, graph.add_constant(Type::f32, kCurvature), error);
  multiply(step, error, loss_scale, error);
  cast(step, error, gradients, Overflow::saturate);
  if (scale_the_loss) {
    histogram(step, gradients, levels, counts, {.absolute = true});
    add_vertex(step, {.name = "choose_scale",
                      .fields = {{"counts", counts},
                                 {"loss_scale", loss_scale, Access::update},
                                 {"update_scale", update_scale, Access::write}},
                      .compute = choose_scale});
  }
  scaled_add(step, master, gradients, update_scale);
  cast(step, master, copy_for_inference);

  Program training;
  fill(training, loss_scale, 1);
  fill(training, update_scale, -kRate);
  fill(training, levels.index(0, 0), 1024);
  fill(training, levels.index(0, 1), 16384);
  training.repeat(40, step);
  Executable executable(graph, training);
  executable.run();

  float worst = 0;
  for (int64_t i = 0; i < kWeights; ++i) worst = std::max(worst, std::abs(weights[i] - goals[i]));
  std::cout << "loss scale " << loss_scale.read<float>()[0] << ": worst error " << worst << '\n';
  if (scale_the_loss) std::cout << executable.profile().text();
  return worst;
}

}  // namespace

int main() {
  try {
    const bool stuck_without_scaling = train(false) > 0.9F;
    return stuck_without_scaling && train(true) < 0.01F ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
