/* All that a C, C++ or CUDA kernel needs to be tested by tilecheck. There is nothing to link.
 * docs/backends.md has the manual, and docs/semantics.md says what each op computes. */
#ifndef TILECHECK_BACKEND_H
#define TILECHECK_BACKEND_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Members and values are only ever added at the ends; any other change raises this number. */
#define TILECHECK_ABI_VERSION 1

/* NOLINTBEGIN(performance-enum-size): C cannot choose. */

/* Floats of under 8 bits fill the low bits of a byte, and a bool is a byte of 0 or 1. */
/* clang-format off */
typedef enum {
  TILECHECK_F64, TILECHECK_F32, TILECHECK_F16, TILECHECK_BF16,
  TILECHECK_E5M2, TILECHECK_E4M3FN, TILECHECK_E4M3FNUZ, TILECHECK_E5M2FNUZ,
  TILECHECK_E2M1, TILECHECK_E2M3, TILECHECK_E3M2, TILECHECK_E8M0, TILECHECK_BOOL,
  TILECHECK_I8, TILECHECK_U8, TILECHECK_I16, TILECHECK_U16,
  TILECHECK_I32, TILECHECK_U32, TILECHECK_I64, TILECHECK_U64
} tilecheck_type;

typedef enum {
  TILECHECK_IEEE, TILECHECK_NAN, TILECHECK_SATURATE, TILECHECK_SATURATE_ALL
} tilecheck_overflow;
/* clang-format on */

typedef enum { TILECHECK_ADD, TILECHECK_SUBTRACT, TILECHECK_X_MINUS_AX_PLUS_BY } tilecheck_form;

/* What a kernel handles. With none of these it gets contiguous tensors that do not overlap the
 * output, and only cases that it can get right by ignoring the members named here. */
enum {
  TILECHECK_TAKES_A = 1 << 0,
  TILECHECK_TAKES_FORM = 1 << 1,
  TILECHECK_TAKES_TOLERANCE = 1 << 2,
  TILECHECK_TAKES_OVERFLOW = 1 << 3,
  TILECHECK_TAKES_ABSOLUTE = 1 << 4,
  TILECHECK_TAKES_ACCUMULATE = 1 << 5,
  TILECHECK_TAKES_SCALE = 1 << 6,          /* tilecheck_tensor.scale */
  TILECHECK_TAKES_TENSOR_SCALARS = 1 << 7, /* tilecheck_scalar.tensor */
  TILECHECK_TAKES_STRIDES = 1 << 8,        /* tilecheck_tensor.strides */
  TILECHECK_TAKES_OVERLAP = 1 << 9,        /* Inputs may share memory with the output. */
  TILECHECK_TAKES_MAPPING = 1 << 10        /* tilecheck_tensor.tiles */
};

#define TILECHECK_MAX_RANK 16

typedef struct {
  void* data; /* Element [0, 0, ...], aligned to its type only. Null if there is no such operand. */
  tilecheck_type type;
  int32_t scale; /* An 8-bit float stands for its code's value times 2^scale. */
  int32_t rank;
  int64_t size; /* The product of the shape. */
  int64_t shape[TILECHECK_MAX_RANK];
  int64_t strides[TILECHECK_MAX_RANK]; /* In elements. They may be zero or negative. */
  const int32_t* tiles;                /* The tile of each element, in row-major order. */
} tilecheck_tensor;

typedef struct {
  int32_t given;
  double real;             /* If the output is a float. Scales and epsilon are exact as floats. */
  int64_t integer;         /* Otherwise: the low 64 bits. */
  tilecheck_tensor tensor; /* If its data is not null, its one element replaces both. */
} tilecheck_scalar;

/* The parameters of all ops, by their names. Element-wise inputs come in the output's shape.
 * scaled_add writes x; the other ops write out. */
typedef struct {
  tilecheck_tensor x, y, out, lo, hi, condition, levels, bias;
  tilecheck_scalar a, b, epsilon, value; /* a is 1 unless given. */
  double tolerance;
  tilecheck_form form;
  tilecheck_overflow overflow;
  int32_t absolute, accumulate;
  int32_t tiles; /* How many there are. */
} tilecheck_call;

typedef enum {
  TILECHECK_OK,
  TILECHECK_UNSUPPORTED, /* Declines the case, as for types that the kernel lacks. */
  TILECHECK_FAILED       /* A finding. What the kernel printed is shown with it. */
} tilecheck_status;

/* NOLINTEND(performance-enum-size) */

typedef struct {
  const char* op; /* Such as "cast". */
  tilecheck_status (*run)(const tilecheck_call* call);
  uint32_t takes; /* TILECHECK_TAKES_ flags. */
} tilecheck_kernel;

typedef struct {
  uint32_t abi_version;
  uint32_t kernel_count;
  const tilecheck_kernel* kernels;
  const char* name;
  const char* versions; /* Null, or a line of "LIBRARY VERSION" for each library behind it. */
} tilecheck_backend;

/* The one symbol that a backend exports. It is called once in each process, with no time limit
 * to speak of, so it is the place to open a device. Null means that the backend cannot start. */
__attribute__((visibility("default"))) const tilecheck_backend* tilecheck_open(void);

/* Defines tilecheck_open from a name and kernels: TILECHECK_BACKEND("mine", {"cast", cast, 0}) */
#define TILECHECK_BACKEND(name, ...)                                                  \
  const tilecheck_backend* tilecheck_open(void) {                                     \
    static const tilecheck_kernel kernels[] = {__VA_ARGS__};                          \
    static const tilecheck_backend backend = {                                        \
        TILECHECK_ABI_VERSION, sizeof kernels / sizeof kernels[0], kernels, name, 0}; \
    return &backend;                                                                  \
  }

/* Where the element with a row-major index lies, in elements from `data`. */
static inline int64_t tilecheck_offset(const tilecheck_tensor* tensor, int64_t index) {
  int64_t offset = 0;
  for (int32_t axis = tensor->rank - 1; axis > 0; --axis) {
    offset += index % tensor->shape[axis] * tensor->strides[axis];
    index /= tensor->shape[axis];
  }
  return tensor->rank > 0 ? offset + index * tensor->strides[0] : 0;
}

#ifdef __cplusplus
}
#endif

#endif
