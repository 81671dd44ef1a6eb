// Eigen's arrays, with OpenBLAS for f32 x += b·y, each called as its users call it.
#include <cblas.h>
#include <tilecheck_backend.h>

#include <Eigen/Core>
#include <iterator>
#include <string>

namespace {

template <typename T>
auto array_of(const tilecheck_tensor& tensor) {
  return Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>(static_cast<T*>(tensor.data), tensor.size);
}

/// Calls `use` with a value of the tensor's element type, if that is an arithmetic float.
template <typename Use>
tilecheck_status with_float(const tilecheck_tensor& tensor, Use use) {
  if (tensor.type == TILECHECK_F32) return use(float{});
  if (tensor.type == TILECHECK_F16) return use(Eigen::half{});
  if (tensor.type == TILECHECK_BF16) return use(Eigen::bfloat16{});
  return TILECHECK_UNSUPPORTED;
}

tilecheck_status cast(const tilecheck_call* call) {
  return with_float(call->out, [&]<typename To>(To) {
    const auto from = [&]<typename From>(From) {
      array_of<To>(call->out) = array_of<From>(call->x).template cast<To>();
      return TILECHECK_OK;
    };
    if (call->x.type == TILECHECK_F64) return from(double{});
    if (call->x.type == TILECHECK_I32) return from(int32_t{});
    return with_float(call->x, from);
  });
}

tilecheck_status scaled_add(const tilecheck_call* call) {
  if (call->y.type != call->x.type) return TILECHECK_UNSUPPORTED;
  const auto b = static_cast<float>(call->b.real);
  if (call->x.type == TILECHECK_F32) {
    cblas_saxpy(static_cast<blasint>(call->x.size), b, static_cast<float*>(call->y.data), 1,
                static_cast<float*>(call->x.data), 1);
    return TILECHECK_OK;
  }
  return with_float(call->x, [&]<typename T>(T) {
    array_of<T>(call->x) += T(b) * array_of<T>(call->y);
    return TILECHECK_OK;
  });
}

template <typename Operation>
tilecheck_status binary(const tilecheck_call* call) {
  if (call->y.type != call->x.type) return TILECHECK_UNSUPPORTED;
  return with_float(call->out, [&]<typename T>(T) {
    array_of<T>(call->out) = Operation()(array_of<T>(call->x), array_of<T>(call->y));
    return TILECHECK_OK;
  });
}

tilecheck_status clamp(const tilecheck_call* call) {
  return with_float(call->out, [&]<typename T>(T) {
    array_of<T>(call->out) =
        array_of<T>(call->x).max(array_of<T>(call->lo)).min(array_of<T>(call->hi));
    return TILECHECK_OK;
  });
}

}  // namespace

const tilecheck_backend* tilecheck_open() {
  openblas_set_num_threads(1);
  static const tilecheck_kernel kernels[] = {{"cast", cast},
                                             {"scaled_add", scaled_add},
                                             {"add", binary<std::plus<>>},
                                             {"multiply", binary<std::multiplies<>>},
                                             {"divide", binary<std::divides<>>},
                                             {"clamp", clamp}};
  // OpenBLAS's text starts with its name and version.
  static const std::string versions =
      "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) +
      "." + std::to_string(EIGEN_MINOR_VERSION) + "\n" + openblas_get_config();
  static const tilecheck_backend backend{TILECHECK_ABI_VERSION, std::size(kernels), kernels,
                                         "eigen_blas", versions.c_str()};
  return &backend;
}
