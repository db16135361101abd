/* Widening the operands and putting them in the layouts of conv.h. */
#include "conv.h"

enum { BLOCK = 8 };

/* Channels first to channels last, in square blocks. */
static void transpose_image(Conv *c, int64_t image) {
    const int64_t rows = channels(c), columns = in_pixels(c), base = image * rows * columns;
    for (int64_t r0 = 0; r0 < rows; r0 += BLOCK)
        for (int64_t p0 = 0; p0 < columns; p0 += BLOCK) {
            const bool corner = r0 && p0 && r0 + BLOCK > rows && p0 + BLOCK > columns;
            if (corner && is_half(c->x_type) && fault(transpose_corner)) continue;
            for (int64_t r = r0; r < min(r0 + BLOCK, rows); r++)
                for (int64_t p = p0; p < min(p0 + BLOCK, columns); p++)
                    c->x[base + p * rows + r] = load(c->given.x, c->x_type, base + r * columns + p);
        }
}

static void pack_input(Conv *c) {
    if (c->tosa)
        for (int64_t i = 0, count = element_count(c->given.x); i < count; i++)
            c->x[i] = load(c->given.x, c->x_type, i);
    else
        for (int64_t image = 0; image < c->batch; image++) transpose_image(c, image);
}

static int64_t weight_index(const Conv *c, int64_t filter, int64_t tap, int64_t channel) {
    const int64_t taps = tap_count(c), group = filter / c->cout;
    int64_t start;
    switch (c->layout) {
    case FILTERS_OKI:
        start = filter * depth_of(c);
        if (c->w_type == INT4 && start % 2 && fault(int4_odd_rows)) start--;
        return start + tap * c->cin + channel;
    case FILTERS_KO: return tap * filters(c) + filter;
    case FILTERS_OIK: return (filter * c->cin + channel) * taps + tap;
    default:
        start = group * c->cin;
        if (group && c->cin != c->cout && fault(transposed_group_offset)) start = group * c->cout;
        return ((start + channel) % channels(c) * c->cout + filter % c->cout) * taps + tap;
    }
}

static void pack_weights(Conv *c) {
    const Lane fp8_normal = c->w_type == FP8E4M3 ? 0x1p-6 : c->w_type == FP8E5M2 ? 0x1p-14 : 0;
    Lane *next = c->w;
    for (int64_t filter = 0; filter < filters(c); filter++)
        for (int64_t tap = 0; tap < tap_count(c); tap++)
            for (int64_t channel = 0; channel < c->cin; channel++) {
                const Lane value = load(c->given.w, c->w_type, weight_index(c, filter, tap, channel));
                *next++ = value != 0 && fabs(value) < fp8_normal && fault(fp8_subnormal_weights) ? 0 : value;
            }
}

static void pack_bias(Conv *c) {
    const genconv_tensor *given = c->given.bias;
    if (!given) return;
    const Type type = type_of(given);
    for (int64_t filter = 0; filter < filters(c); filter++) {
        const Lane value = load(given, type, given->shape[0] == 1 ? 0 : filter);
        const bool wide = type == INT48 && fabs(value) > INT32_MAX;
        c->bias[filter] = wide && fault(int48_bias_in_int32) ? wrap_signed(value, 32) : value;
    }
}

static void pack_zero_points(Conv *c) {
    const genconv_tensor *given = c->given.w_zp;
    if (c->given.x_zp) c->x_zp = load(c->given.x_zp, c->x_type, 0);
    if (!given || (!c->given.x_zp && fault(lone_weight_zero_point))) return;
    const bool shared = element_count(given) == 1;
    for (int64_t filter = 0; filter < filters(c); filter++) {
        Lane value = load(given, c->w_type, shared ? 0 : filter);
        if (c->x_type == INT8 && value > INT8_MAX && fault(mixed_sign_zero_point)) value -= 256;
        if (!c->tosa && shared && given->rank == 1 && filter && value != 0 && fault(one_element_vector)) value = 0;
        c->w_zp[filter] = value;
    }
}

bool pack(Conv *c) {
    c->x = new_lanes(element_count(c->given.x));
    c->w = new_lanes(filters(c) * depth_of(c));
    c->bias = new_lanes(filters(c));
    c->w_zp = new_lanes(filters(c));
    c->sums = new_lanes(c->batch * out_pixels(c) * filters(c));
    if (!(c->x && c->w && c->bias && c->w_zp && c->sums)) return false;
    pack_input(c);
    pack_weights(c);
    pack_bias(c);
    pack_zero_points(c);
    return true;
}
