// CUDA's conversion and FMA intrinsics: on the GPU if there is one, else by their host paths. The
// report's versions say which. Build it for your GPU, as with `nvcc -arch=native`: code for nvcc's
// default architecture emulates most of these conversions, and would test that emulation.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime.h>
#include <tilecheck_backend.h>

#include <cmath>
#include <cstdio>
#include <iterator>
#include <string>

#define ANYWHERE __host__ __device__

namespace {

bool has_gpu = false;

template <typename X, typename Out, typename Element>
__global__ void on_device(const X* x, Out* out, int64_t size, Element element) {
  const int64_t i = blockIdx.x * int64_t{blockDim.x} + threadIdx.x;
  if (i < size) out[i] = element(x[i], out[i]);
}

/// out[i] = element(x[i], out[i]).
template <typename X, typename Out, typename Element>
tilecheck_status apply(const tilecheck_tensor& x, const tilecheck_tensor& out, Element element) {
  if (!has_gpu || out.size == 0) {
    auto* results = static_cast<Out*>(out.data);
    for (int64_t i = 0; i < out.size; ++i) {
      results[i] = element(static_cast<const X*>(x.data)[i], results[i]);
    }
    return TILECHECK_OK;
  }
  constexpr int kThreads = 256;
  X* device_x = nullptr;
  Out* device_out = nullptr;
  cudaMalloc(&device_x, out.size * sizeof(X));
  cudaMalloc(&device_out, out.size * sizeof(Out));
  cudaMemcpy(device_x, x.data, out.size * sizeof(X), cudaMemcpyHostToDevice);
  cudaMemcpy(device_out, out.data, out.size * sizeof(Out), cudaMemcpyHostToDevice);
  on_device<<<(out.size + kThreads - 1) / kThreads, kThreads>>>(device_x, device_out, out.size,
                                                                element);
  cudaMemcpy(out.data, device_out, out.size * sizeof(Out), cudaMemcpyDeviceToHost);
  cudaFree(device_x);
  cudaFree(device_out);
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) std::puts(cudaGetErrorString(error));
  return error == cudaSuccess ? TILECHECK_OK : TILECHECK_FAILED;
}

/// The constructors of CUDA's float types call the `_rn` conversion intrinsics.
struct Convert {
  template <typename X, typename Out>
  ANYWHERE Out operator()(X x, Out) const {
    return static_cast<Out>(x);
  }
};

struct ToFp8 {
  __nv_saturation_t saturation;
  __nv_fp8_interpretation_t format;

  ANYWHERE uint8_t operator()(double x, uint8_t) const {
    return __nv_cvt_double_to_fp8(x, saturation, format);
  }
  ANYWHERE uint8_t operator()(float x, uint8_t) const {
    return __nv_cvt_float_to_fp8(x, saturation, format);
  }
  ANYWHERE uint8_t operator()(__half x, uint8_t) const {
    return __nv_cvt_halfraw_to_fp8(x, saturation, format);
  }
  ANYWHERE uint8_t operator()(__nv_bfloat16 x, uint8_t) const {
    return __nv_cvt_bfloat16raw_to_fp8(x, saturation, format);
  }
};

template <typename X>
tilecheck_status cast_to_16_bits(const tilecheck_call& call) {
  if (call.overflow != TILECHECK_IEEE) return TILECHECK_UNSUPPORTED;
  if (call.out.type == TILECHECK_F16) return apply<X, __half>(call.x, call.out, Convert());
  if (call.out.type == TILECHECK_BF16) return apply<X, __nv_bfloat16>(call.x, call.out, Convert());
  return TILECHECK_UNSUPPORTED;
}

template <typename X>
tilecheck_status cast_float(const tilecheck_call& call) {
  const tilecheck_type to = call.out.type;
  const bool saturates = call.overflow == TILECHECK_SATURATE_ALL;
  if ((to == TILECHECK_E4M3FN || to == TILECHECK_E5M2) &&
      (saturates || call.overflow == TILECHECK_IEEE)) {
    const ToFp8 element{saturates ? __NV_SATFINITE : __NV_NOSAT,
                        to == TILECHECK_E5M2 ? __NV_E5M2 : __NV_E4M3};
    return apply<X, uint8_t>(call.x, call.out, element);
  }
  if (to == TILECHECK_F32) return apply<X, float>(call.x, call.out, Convert());
  return cast_to_16_bits<X>(call);
}

template <typename X>
tilecheck_status cast_fp8(const tilecheck_call& call) {
  if (call.out.type != TILECHECK_F32) return TILECHECK_UNSUPPORTED;
  return apply<X, float>(call.x, call.out, Convert());
}

tilecheck_status cast(const tilecheck_call* call) {
  // clang-format off
  switch (call->x.type) {
    case TILECHECK_F64: return cast_float<double>(*call);
    case TILECHECK_F32: return cast_float<float>(*call);
    case TILECHECK_F16: return cast_float<__half>(*call);
    case TILECHECK_BF16: return cast_float<__nv_bfloat16>(*call);
    case TILECHECK_E4M3FN: return cast_fp8<__nv_fp8_e4m3>(*call);
    case TILECHECK_E5M2: return cast_fp8<__nv_fp8_e5m2>(*call);
    case TILECHECK_I32: return cast_to_16_bits<int>(*call);
    case TILECHECK_I64: return cast_to_16_bits<long long>(*call);
    default: return TILECHECK_UNSUPPORTED;
  }
  // clang-format on
}

/// An f32 FMA, narrowed: the usual mixed-precision update. __hfma has no host path.
struct Fma {
  float b;

  template <typename T>
  ANYWHERE T operator()(T y, T x) const {
#ifdef __CUDA_ARCH__
    return T(__fmaf_rn(b, static_cast<float>(y), static_cast<float>(x)));
#else
    return T(std::fmaf(b, static_cast<float>(y), static_cast<float>(x)));
#endif
  }
};

tilecheck_status scaled_add(const tilecheck_call* call) {
  const Fma fma{static_cast<float>(call->b.real)};
  const tilecheck_type type = call->x.type;
  if (call->y.type != type) return TILECHECK_UNSUPPORTED;
  if (type == TILECHECK_F32) return apply<float, float>(call->y, call->x, fma);
  if (type == TILECHECK_F16) return apply<__half, __half>(call->y, call->x, fma);
  if (type == TILECHECK_BF16) return apply<__nv_bfloat16, __nv_bfloat16>(call->y, call->x, fma);
  return TILECHECK_UNSUPPORTED;
}

/// The GPU, and the architecture of the code that it runs.
std::string device_text(const cudaDeviceProp& device) {
  cudaFuncAttributes code{};
  cudaFuncGetAttributes(&code, on_device<float, float, Fma>);
  return std::string(device.name) + " (sm_" + std::to_string(device.major * 10 + device.minor) +
         ", running code for compute_" + std::to_string(code.ptxVersion) + ")";
}

}  // namespace

const tilecheck_backend* tilecheck_open() {
  cudaDeviceProp device{};
  has_gpu = cudaGetDeviceProperties(&device, 0) == cudaSuccess && cudaFree(nullptr) == cudaSuccess;
  static const tilecheck_kernel kernels[] = {{"cast", cast, TILECHECK_TAKES_OVERFLOW},
                                             {"scaled_add", scaled_add, 0}};
  static const std::string versions = "CUDA " + std::to_string(CUDART_VERSION / 1000) + "." +
                                      std::to_string(CUDART_VERSION % 1000 / 10) + "\ndevice " +
                                      (has_gpu ? device_text(device) : "none (host paths)");
  static const tilecheck_backend backend{TILECHECK_ABI_VERSION, std::size(kernels), kernels,
                                         "cuda_intrinsics", versions.c_str()};
  return &backend;
}
