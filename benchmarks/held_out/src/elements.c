/* Reading and writing single elements of each type. */
#include "conv.h"

Type type_named(const char *name) {
    static const char *const names[] = {"INT4",    "INT8",    "UINT8", "INT16", "INT32", "INT48",
                                        "FP8E4M3", "FP8E5M2", "FP16",  "BF16",  "FP32"};
    Type type = INT4;
    while (type < UNKNOWN && !(name && !strcmp(name, names[type]))) type++;
    return type;
}

int64_t element_count(const genconv_tensor *t) {
    int64_t count = 1;
    for (int64_t i = 0; i < t->rank; i++) count *= t->shape[i];
    return count;
}

static Lane decode(unsigned bits, int exponent_bits, int fraction_bits, bool has_infinity) {
    const int top = (1 << exponent_bits) - 1, one = 1 << fraction_bits;
    const int exponent = (int)(bits >> fraction_bits) & top, fraction = (int)bits & (one - 1);
    Lane value = ldexp(exponent ? one + fraction : fraction, (exponent ? exponent : 1) - top / 2 - fraction_bits);
    if (exponent == top && has_infinity) value = fraction ? NAN : INFINITY;
    if (exponent == top && fraction == one - 1) value = NAN;
    return bits >> (exponent_bits + fraction_bits) ? -value : value;
}

/* To a 16-bit float, rounding to nearest even. */
static uint16_t encode(Lane value, int fraction_bits) {
    const int top = (1 << (15 - fraction_bits)) - 1, lowest = 1 - top / 2;
    const int64_t sign = signbit(value) ? 0x8000 : 0, infinity = top << fraction_bits;
    if (isnan(value)) return 0x7FFF;
    if (isinf(value)) return (uint16_t)(sign | infinity);
    const int exponent = value == 0 ? lowest : (int)max(ilogb(value), lowest);
    const int64_t significand = llrint(ldexp(fabs(value), fraction_bits - exponent));
    return (uint16_t)(sign | min(((int64_t)(exponent - lowest) << fraction_bits) + significand, infinity));
}

Lane round_to_fp16(Lane value) { return decode(encode(value, 10), 5, 10, true); }

/* What a two's-complement register of this width keeps of an integer. */
Lane wrap_signed(Lane value, int bits) {
    const int64_t half = (int64_t)1 << (bits - 1);
    return (Lane)(wrap((int64_t)value + half, 2 * half) - half);
}

Lane load(const genconv_tensor *t, Type type, int64_t index) {
    switch (type) {
    case INT4:
    case INT8: return ((const int8_t *)t->data)[index];
    case UINT8: return ((const uint8_t *)t->data)[index];
    case INT16: return ((const int16_t *)t->data)[index];
    case INT32: return ((const int32_t *)t->data)[index];
    case INT48: return (Lane)((const int64_t *)t->data)[index];
    case FP8E4M3: return decode(((const uint8_t *)t->data)[index], 4, 3, false);
    case FP8E5M2: return decode(((const uint8_t *)t->data)[index], 5, 2, true);
    case FP16: return decode(((const uint16_t *)t->data)[index], 5, 10, true);
    case BF16: return decode(((const uint16_t *)t->data)[index], 8, 7, true);
    case FP32: return ((const float *)t->data)[index];
    default: return 0;
    }
}

void store(const genconv_tensor *t, Type type, int64_t index, Lane value) {
    switch (type) {
    case INT8: ((int8_t *)t->data)[index] = (int8_t)clamp(value, INT8_MIN, INT8_MAX); break;
    case UINT8: ((uint8_t *)t->data)[index] = (uint8_t)clamp(value, 0, UINT8_MAX); break;
    case INT32: ((int32_t *)t->data)[index] = (int32_t)clamp(value, INT32_MIN, INT32_MAX); break;
    case INT48: ((int64_t *)t->data)[index] = (int64_t)value; break;
    case FP16: ((uint16_t *)t->data)[index] = encode(value, 10); break;
    case BF16: ((uint16_t *)t->data)[index] = encode(value, 7); break;
    case FP32: ((float *)t->data)[index] = (float)value; break;
    default: break;
    }
}
