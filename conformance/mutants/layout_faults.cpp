// Faults that need a length, a view, an alignment, a mapping or threads.
#include <algorithm>

#include "conformance/mutants/fault.h"
#include "reference/oracle/evaluator.h"

namespace tilecheck::conformance {

using namespace reference;

namespace {

int64_t inner_stride(const Placement& p) {
  return p.table || p.shape.empty() || p.shape.back() < 2 ? 1 : p.strides.back();
}

std::function<void(Scene&)> in_tail(int64_t width, std::string_view model) {
  return [=](Scene& s) {
    if (s.size() > width) s.redo(model, s.size() / width * width);
  };
}

std::function<void(Scene&)> last_skipped_if(bool (*trigger)(Scene&)) {
  return [trigger](Scene& s) {
    if (s.size() > 0 && trigger(s)) s.skip(s.size() - 1, s.size());
  };
}

/// Zeroes the element after the output's last, or before its first.
std::function<void(Scene&)> tramples(int64_t side, bool (*trigger)(Scene&)) {
  return [=](Scene& s) {
    const Placement& written = s.call().written();
    if (s.size() == 0 || !written.is_contiguous() || !trigger(s)) return;
    const int64_t at = side > 0 ? written.offset + s.size() : written.offset - 1;
    if (at >= 0 && at < s.memory()[written.tensor].size()) s.memory()[written.tensor].set(at, 0);
  };
}

void workers_share_a_word(Scene& s) {
  const int64_t half = s.size() / 2;
  if (s.program().machine.threads > 1 && s.size() >= 12 && half % 2 == 1) s.skip(half, half + 1);
}

// Division by 6 as a multiplication by 10923 / 2^16, which is first too high at 32771.
void fixed_point_split(Scene& s) {
  const int64_t n = s.size();
  if ((n * 10923 >> 16) != n / 6 && s.call().written().is_contiguous()) s.skip(n / 6, n / 6 + 1);
}

/// Reads an operand through an altered walk, where that stays inside its tensor.
std::function<void(Scene&)> misreads(const char* name, bool (*alter)(Placement&)) {
  return [=](Scene& s) {
    Placement walk = s.placement(name).broadcast_to(s.input(name).shape);
    if (walk.table || walk.size() == 0 || !alter(walk)) return;
    const Array& source = s.tensor(name).array;
    const std::vector<Address> addresses = walk.addresses();
    s.redo_with([&](Call& call) {
      for (int64_t i = 0; i < std::ssize(addresses); ++i)
        call.inputs[name].set(i, source.get(addresses[i].index % source.size()));
    });
  };
}

bool stride_in_11_bits(Placement& p) {
  for (int64_t& stride : p.strides) stride = stride >= 2048 ? stride % 2048 : stride;
  return !p.is_contiguous() && p.shape.size() == 1;
}

bool stride_sign_dropped(Placement& p) {
  if (p.shape.size() < 2 || p.strides[0] >= 0) return false;
  p.offset += (p.shape[0] - 1) * p.strides[0];
  p.strides[0] *= -1;
  return true;
}

bool broadcast_on_wrong_axis(Placement& p) {
  if (p.shape.size() != 2 || p.strides[1] != 0 || p.strides[0] == 0) return false;
  std::swap(p.strides[0], p.strides[1]);
  return true;
}

bool square_transpose_missed(Placement& p) {
  if (p.shape.size() != 2 || p.shape[0] != p.shape[1] || p.strides[0] != 1) return false;
  std::swap(p.strides[0], p.strides[1]);
  return true;
}

/// Goes element by element through live memory, as a plain loop does.
std::function<void(Scene&)> reads_after_writing(const char* name) {
  return [name](Scene& s) {
    if (!s.step().is_tensor(name) || s.step().view(name).tensor != s.call().written().tensor)
      return;
    const std::vector<Address> written = s.call().written().addresses();
    const std::vector<Address> read =
        s.placement(name).broadcast_to(s.call().written().shape).addresses();
    std::map<Address, int64_t> writer;
    for (int64_t i = 0; i < s.size(); ++i) writer[written[i]] = i;
    for (int64_t i = 0; i < s.size(); ++i) {
      const auto earlier = writer.find(read[i]);
      if (earlier == writer.end() || earlier->second >= i) continue;
      Call one = properties::groups_holding(s.call(), {i});
      one.inputs[name].set(0, s.out().get(earlier->second));
      s.out().set(i, Evaluator(one).at(0));
    }
  };
}

// A whole vector is loaded, and the lanes past the end are counted.
void reads_past_the_end(Scene& s) {
  const Placement x = s.placement("x");
  const Array& source = s.tensor("x").array;
  if (!x.is_contiguous() || x.size() % 4 != 3 || x.offset + x.size() >= source.size()) return;
  s.redo_with([&](Call& call) {
    call.inputs["x"] = Placement{{x.size() + 1}, {1}, x.offset}.gather({&source, 1});
  });
}

void bias_on_last_axis(Scene& s) {
  const Shape& shape = s.input("x").shape;
  if (shape.size() != 3 || shape[1] != shape[2]) return;
  s.redo_with([&](Call& call) {
    call.inputs["x"].shape = call.result().placement.shape = {shape[0] * shape[1], shape[2]};
  });
}

void empty_sum_unwritten(Scene& s) {
  if (s.input("x").size() == 0) s.skip(0, s.size());
}

void block_edge_skipped(Scene& s) {
  const Placement y = s.placement("y");
  if (y.shape.size() == 2 && inner_stride(y) > 1 && y.strides[0] == 1 && y.shape[0] > 16 &&
      y.shape[1] % 8 != 0)
    s.skip(s.size() - 1, s.size());
}

void input_used_as_scratch(Scene& s) {
  const Placement y = s.placement("y");
  if (s.step().choice("form") != "subtract" || y.size() < 64 || y.table ||
      y.tensor == s.call().written().tensor)
    return;
  s.memory()[y.tensor].set(y.offset,
                           s.input("y").get(0) ^ s.input("y").encoding.format().sign_bit());
}

}  // namespace

std::vector<Fault> layout_faults() {
  return {
      {"tail-rounds-product", "scaled_add f16 f16", 33, in_tail(32, "by=f16")},
      {"tail-truncates", "cast f32 bf16", 9, in_tail(8, "rounding=toward_zero")},
      {"tail-flushes", "cast f16 f32", 17, in_tail(16, "flush_inputs=all")},
      {"tail-of-15-short", "cast f32 e4m3fn", 15,
       last_skipped_if([](Scene& s) { return s.size() % 16 == 15; })},
      {"exact-block-short", "cast f32 f16", 1024,
       last_skipped_if([](Scene& s) { return s.size() % 1024 == 0; })},
      {"peeled-loop-at-length-1", "scaled_add f32 f16", 1,
       last_skipped_if([](Scene& s) { return s.size() == 1; })},
      {"length-in-16-bits", "cast i32 f32", 65536,
       last_skipped_if([](Scene& s) { return s.size() >= 65536; })},
      {"rank-5-short", "add f32 f32", 1,
       last_skipped_if([](Scene& s) { return s.call().written().shape.size() >= 5; })},
      {"misaligned-short", "cast f16 f32", 8, last_skipped_if([](Scene& s) {
         return s.size() >= 8 && s.tensor("x").misalignment % 2 == 1;
       })},
      {"ragged-mapping-short", "scaled_add bf16 bf16", 1, last_skipped_if([](Scene& s) {
         return s.tensor("x").mapping.kind == Mapping::Kind::ragged;
       })},
      {"concatenated-short", "cast bf16 f16", 1,
       last_skipped_if([](Scene& s) { return s.step().view("out").sources().size() > 2; })},
      {"strided-output-short", "multiply bf16 bf16", 2,
       last_skipped_if([](Scene& s) { return inner_stride(s.call().written()) == 2; })},
      {"trampled-after-odd-length", "scaled_add f16 f16", 1,
       tramples(1, [](Scene& s) { return s.size() % 2 == 1; })},
      {"trampled-after-three-bytes", "cast f32 e5m2", 3,
       tramples(1, [](Scene& s) { return s.size() % 4 == 3; })},
      {"trampled-before-odd-start", "fill f16", 1,
       tramples(-1, [](Scene& s) { return s.call().written().offset % 2 == 1; })},
      {"workers-share-a-word", "cast f32 f16", 14, workers_share_a_word},
      {"fixed-point-split", "scaled_add f32 f32", 32771, fixed_point_split},
      {"stride-in-11-bits", "scaled_add f32 f32", 2, misreads("y", stride_in_11_bits)},
      {"stride-sign-dropped", "cast f32 f16", 2, misreads("x", stride_sign_dropped)},
      {"broadcast-on-wrong-axis", "add f16 f16", 2, misreads("y", broadcast_on_wrong_axis)},
      {"square-transpose-missed", "scaled_add f32 f32", 4, misreads("y", square_transpose_missed)},
      {"transpose-block-edge", "scaled_add f32 f32", 34, block_edge_skipped},
      {"overlap-read-after-write", "scaled_add f32 f32", 2, reads_after_writing("y")},
      {"overlapping-copy-forwards", "copy u8", 2, reads_after_writing("x")},
      {"scale-read-after-write", "scaled_add f16 f16", 2, reads_after_writing("b")},
      {"reads-past-the-end", "histogram f32 u32", 3, reads_past_the_end},
      {"bias-on-last-axis", "add_bias f32", 4, bias_on_last_axis},
      {"empty-sum-unwritten", "bias_grad f16", 1, empty_sum_unwritten},
      {"input-used-as-scratch", "scaled_add bf16 f32", 64, input_used_as_scratch},
  };
}

}  // namespace tilecheck::conformance
