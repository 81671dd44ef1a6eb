// Eigen 3.4 overlooks these instructions under GCC.
#ifdef __F16C__
#define EIGEN_HAS_FP16_C
#endif

#include <cblas.h>
#include <fmt/format.h>

#include <Eigen/Core>
#include <map>

#include "rivals.h"

namespace tilecheck::engine::bench {
namespace {

using Eigen::bfloat16;
using Eigen::half;

// Some rows of an instance, as Eigen sees them.
struct Rows {
  template <class T>
  T* data(size_t slot) const {
    return static_cast<T*>(instance.arrays()[slot].data);
  }
  template <class T>
  auto flat(size_t slot) const {
    return Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>(data<T>(slot) + begin * columns,
                                                          count * columns);
  }

  const Instance& instance;
  int64_t begin;
  int64_t count;
  int64_t columns;
};

using Function = void (*)(const Rows&);

template <class From, class To>
void cast_rows(const Rows& rows) {
  rows.flat<To>(1) = rows.flat<From>(0).template cast<To>();
}

template <class X, class Y, bool kTwoScales>
void scaled_add_rows(const Rows& rows) {
  auto x = rows.flat<X>(0);
  const auto y = rows.flat<Y>(1);
  if constexpr (kTwoScales) {
    x = (kA * x.template cast<float>() + kB * y.template cast<float>()).template cast<X>();
  } else {
    x = (x.template cast<float>() + kB * y.template cast<float>()).template cast<X>();
  }
}

template <class T>
void native_scaled_add_rows(const Rows& rows) {
  rows.flat<T>(0) += T(kB) * rows.flat<T>(1);
}

void native_two_scale_rows(const Rows& rows) {
  auto x = rows.flat<half>(0);
  x = half(kA) * x + half(kB) * rows.flat<half>(1);
}

void transposed_rows(const Rows& rows) {
  using Matrix = Eigen::Map<Eigen::ArrayXXf>;
  const int64_t all_rows = rows.instance.shape()[0];
  Matrix(rows.data<float>(0), rows.columns, all_rows).middleCols(rows.begin, rows.count) +=
      kB * Matrix(rows.data<float>(1), all_rows, rows.columns)
               .middleRows(rows.begin, rows.count)
               .transpose();
}

template <class T, int kInner>
void bias_rows(const Rows& rows) {
  const Eigen::Array<T, kInner, 1> bias(rows.data<T>(1));
  Eigen::Map<Eigen::Array<T, kInner, Eigen::Dynamic>>(rows.flat<T>(0).data(), kInner, rows.count)
      .colwise() += bias;
}

void clamp_rows(const Rows& rows) {
  rows.flat<float>(3) = rows.flat<float>(0).max(-1.0F).min(1.0F);
}

void select_rows(const Rows& rows) {
  rows.flat<float>(3) = rows.flat<bool>(2).select(rows.flat<float>(0), rows.flat<float>(1));
}

template <bool kTwoScales>
void blas_rows(const Rows& rows) {
  auto x = rows.flat<float>(0);
  const auto count = static_cast<blasint>(x.size());
  const float* y = rows.flat<float>(1).data();
  kTwoScales ? cblas_saxpby(count, kB, y, 1, kA, x.data(), 1)
             : cblas_saxpy(count, kB, y, 1, x.data(), 1);
}

// Where a peer has two ways, the faster counts.
const std::multimap<std::string, std::pair<const char*, Function>> kPeers = {
    {"f32 x += b*y", {"Eigen", native_scaled_add_rows<float>}},
    {"f32 x += b*y", {"OpenBLAS", blas_rows<false>}},
    {"f32 a*x + b*y", {"Eigen", scaled_add_rows<float, float, true>}},
    {"f32 a*x + b*y", {"OpenBLAS", blas_rows<true>}},
    {"f16 x += b*y", {"Eigen", scaled_add_rows<half, half, false>}},
    {"f16 x += b*y", {"Eigen", native_scaled_add_rows<half>}},
    {"bf16 x += b*y", {"Eigen", scaled_add_rows<bfloat16, bfloat16, false>}},
    {"bf16 x += b*y", {"Eigen", native_scaled_add_rows<bfloat16>}},
    {"f32 x += b*(f16 y)", {"Eigen", scaled_add_rows<float, half, false>}},
    {"f16 a*x + b*y", {"Eigen", scaled_add_rows<half, half, true>}},
    {"f16 a*x + b*y", {"Eigen", native_two_scale_rows}},
    {"f32 x += b*y, y transposed", {"Eigen", transposed_rows}},
    {"f32 -> f16", {"Eigen", cast_rows<float, half>}},
    {"f16 -> f32", {"Eigen", cast_rows<half, float>}},
    {"f32 -> bf16", {"Eigen", cast_rows<float, bfloat16>}},
    {"f32 -> i8", {"Eigen", cast_rows<float, int8_t>}},
    {"bias f32, inner 3", {"Eigen", bias_rows<float, 3>}},
    {"bias f32, inner 64", {"Eigen", bias_rows<float, 64>}},
    {"bias f16, inner 3", {"Eigen", bias_rows<half, 3>}},
    {"bias f16, inner 64", {"Eigen", bias_rows<half, 64>}},
    {"clamp f32", {"Eigen", clamp_rows}},
    {"select f32", {"Eigen", select_rows}},
};

}  // namespace

std::vector<Rival> peers_for(const Workload& workload) {
  // The harness splits the rows among threads, which costs less than OpenBLAS's own pool.
  openblas_set_num_threads(1);
  std::vector<Rival> peers;
  for (auto [at, end] = kPeers.equal_range(workload.name); at != end; ++at) {
    peers.push_back({at->second.first, [function = at->second.second](const Instance& instance,
                                                                      int64_t first, int64_t last) {
                       function({instance, first, last - first, instance.shape()[1]});
                     }});
  }
  return peers;
}

std::string peer_versions() {
  return fmt::format("Eigen {}.{}.{} ({}), {}", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION,
                     EIGEN_MINOR_VERSION, Eigen::SimdInstructionSetsInUse(), openblas_get_config());
}

}  // namespace tilecheck::engine::bench
