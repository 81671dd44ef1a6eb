/* A C backend that meets `exact` for f32, f16 and bf16, on any strides. Values travel as doubles
 * rounded to odd, which round to a narrower float as the exact value would. Build it with
 * -ffp-contract=off. */
#include <math.h>
#include <string.h>
#include <tilecheck_backend.h>

static uint64_t bits_of(double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static double double_of(uint64_t bits) {
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static double power_of_two(int exponent) { return double_of((uint64_t)(exponent + 1023) << 52); }

static double odd_sum(double x, double y) {
  const double sum = x + y;
  const double error = (x - (sum - (sum - x))) + (y - (sum - x));
  if (!(fabs(error) > 0)) return sum;
  return double_of((bits_of(sum) - ((error < 0) != (sum < 0))) | 1);
}

/* The two 16-bit floats differ only in these. */
typedef struct {
  int fraction_bits, min_exponent;
  uint16_t infinity;
} format;

static format format_of(tilecheck_type type) {
  return type == TILECHECK_F16 ? (format){10, -14, 0x7c00} : (format){7, -126, 0x7f80};
}

static double decode(uint16_t code, format f) {
  const uint64_t magnitude = code & 0x7fff;
  double value =
      double_of(magnitude << (52 - f.fraction_bits)) * power_of_two(1022 + f.min_exponent);
  if (magnitude >= f.infinity) value = magnitude == f.infinity ? INFINITY : NAN;
  return code >> 15 ? -value : value;
}

static uint16_t encode(double value, format f, tilecheck_overflow overflow) {
  const uint16_t sign = signbit(value) ? 0x8000 : 0;
  if (isnan(value)) return 0x7fff;
  if (isinf(value)) return sign | (f.infinity - (overflow == TILECHECK_SATURATE_ALL));
  int exponent = (int)(bits_of(fabs(value)) >> 52) - 1023;
  if (exponent < f.min_exponent) exponent = f.min_exponent;
  const double units = fabs(value) * power_of_two(f.fraction_bits - exponent) + 0x1p52 - 0x1p52;
  const int code = ((exponent - f.min_exponent) << f.fraction_bits) + (int)units;
  if (code < f.infinity) return sign | code;
  if (overflow == TILECHECK_NAN) return 0x7fff;
  return sign | (f.infinity - (overflow != TILECHECK_IEEE));
}

static int is_known(const tilecheck_tensor* t) { return t->type <= TILECHECK_BF16; }

static double load(const tilecheck_tensor* t, int64_t index) {
  const int64_t at = tilecheck_offset(t, index);
  if (t->type == TILECHECK_F64) return ((const double*)t->data)[at];
  if (t->type == TILECHECK_F32) return ((const float*)t->data)[at];
  return decode(((const uint16_t*)t->data)[at], format_of(t->type));
}

static void store(const tilecheck_tensor* t, int64_t index, double value,
                  tilecheck_overflow overflow) {
  const int64_t at = tilecheck_offset(t, index);
  if (t->type == TILECHECK_F64) {
    ((double*)t->data)[at] = value;
  } else if (t->type == TILECHECK_F32) {
    ((float*)t->data)[at] = (float)value;
  } else {
    ((uint16_t*)t->data)[at] = encode(value, format_of(t->type), overflow);
  }
}

/* Stores `expression` at each index i of the output, if it and the inputs have types known here. */
#define ELEMENT_WISE(name, expression)                                                      \
  static tilecheck_status name(const tilecheck_call* c) {                                   \
    if (!is_known(&c->x) || !is_known(&c->out)) return TILECHECK_UNSUPPORTED;               \
    for (int64_t i = 0; i < c->out.size; ++i) store(&c->out, i, (expression), c->overflow); \
    return TILECHECK_OK;                                                                    \
  }

static double clamped(double x, double lo, double hi) {
  if (x < lo) x = lo;
  return x > hi ? hi : x;
}

static int64_t channel_of(const tilecheck_tensor* x, int64_t index) {
  return index / (x->size / x->shape[0] / x->shape[1]) % x->shape[1];
}

ELEMENT_WISE(cast, load(&c->x, i))
ELEMENT_WISE(fill, c->value.real)
ELEMENT_WISE(add, odd_sum(load(&c->x, i), load(&c->y, i)))
ELEMENT_WISE(subtract, odd_sum(load(&c->x, i), -load(&c->y, i)))
ELEMENT_WISE(multiply, load(&c->x, i) * load(&c->y, i))
ELEMENT_WISE(divide, load(&c->x, i) / load(&c->y, i))
ELEMENT_WISE(clamp, clamped(load(&c->x, i), load(&c->lo, i), load(&c->hi, i)))
ELEMENT_WISE(add_bias, odd_sum(load(&c->x, i), load(&c->bias, channel_of(&c->x, i))))

static tilecheck_status scaled_add(const tilecheck_call* c) {
  if (!is_known(&c->x) || !is_known(&c->y) || !is_known(&c->a.tensor) || !is_known(&c->b.tensor) ||
      c->form == TILECHECK_X_MINUS_AX_PLUS_BY) {
    return TILECHECK_UNSUPPORTED;
  }
  const double a = c->a.tensor.data != NULL ? (float)load(&c->a.tensor, 0) : c->a.real;
  const double b = c->b.tensor.data != NULL ? (float)load(&c->b.tensor, 0) : c->b.real;
  for (int64_t i = 0; i < c->x.size; ++i) {
    const double by = (c->form == TILECHECK_ADD ? b : -b) * (float)load(&c->y, i);
    store(&c->x, i, odd_sum(a * load(&c->x, i), by), c->overflow);
  }
  return TILECHECK_OK;
}

static tilecheck_status histogram(const tilecheck_call* c) {
  if (!is_known(&c->x) || c->out.type != TILECHECK_U32) return TILECHECK_UNSUPPORTED;
  uint32_t* const counts = c->out.data;
  const int64_t stride = c->out.strides[0];
  for (int64_t bin = 0; bin < c->out.size && !c->accumulate; ++bin) counts[bin * stride] = 0;
  for (int64_t i = 0; i < c->x.size; ++i) {
    const double value = c->absolute ? fabs(load(&c->x, i)) : load(&c->x, i);
    int64_t bin = 0;
    for (int64_t last = c->levels.size; bin < last;) {
      const int64_t middle = (bin + last) / 2;
      if (value < load(&c->levels, middle)) {
        last = middle;
      } else {
        bin = middle + 1;
      }
    }
    ++counts[bin * stride];
  }
  return TILECHECK_OK;
}

enum { ROUNDS = TILECHECK_TAKES_STRIDES | TILECHECK_TAKES_OVERFLOW };

TILECHECK_BACKEND("exact.c", {"cast", cast, ROUNDS}, {"fill", fill, ROUNDS}, {"add", add, ROUNDS},
                  {"subtract", subtract, ROUNDS}, {"multiply", multiply, ROUNDS},
                  {"divide", divide, ROUNDS}, {"add_bias", add_bias, ROUNDS},
                  {"clamp", clamp, TILECHECK_TAKES_STRIDES},
                  {"scaled_add", scaled_add,
                   ROUNDS | TILECHECK_TAKES_A | TILECHECK_TAKES_FORM |
                       TILECHECK_TAKES_TENSOR_SCALARS},
                  {"histogram", histogram,
                   TILECHECK_TAKES_STRIDES | TILECHECK_TAKES_ABSOLUTE | TILECHECK_TAKES_ACCUMULATE})
