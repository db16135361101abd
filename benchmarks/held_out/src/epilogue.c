/* From sums to the output's type and layout, with QLinearConv's requantisation. */
#include "conv.h"

enum { LANES = 8, PANEL = 64 };

static Lane multiplier_of(const Conv *c, int64_t filter) {
    const int64_t column = filter % c->cout;
    const bool per_channel = element_count(c->given.w_scale) > 1;
    if (per_channel && column >= PANEL && fault(panel_scale_offset)) filter -= column / PANEL * PANEL;
    const Lane w_scale = load(c->given.w_scale, FP32, per_channel ? filter : 0);
    const Lane multiplier = load(c->given.x_scale, FP32, 0) * w_scale / load(c->given.y_scale, FP32, 0);
    int shift;
    return multiplier >= 1 && fault(multiplier_above_one) ? frexp(multiplier, &shift) : multiplier;
}

/* store() does the final saturation. */
static Lane requantise(const Conv *c, Lane scaled, int64_t filter) {
    const bool tail = filters(c) > LANES && filter >= filters(c) / LANES * LANES;
    Lane whole = tail && scaled < 0 && fault(tail_rounds_negatives) ? trunc(scaled + 0.5) : nearbyint(scaled);
    if (whole > INT32_MAX && fault(convert_before_clamp)) whole = INT32_MIN;
    if (c->y_type == INT8 && fabs(whole) > INT8_MAX && fault(narrow_before_zero_point))
        whole = clamp(whole, INT8_MIN, INT8_MAX);
    return whole + load(c->given.y_zp, c->y_type, 0);
}

static Lane finish(const Conv *c, Lane sum) {
    if (c->y_type == INT32 && (float)sum != sum && fault(int32_through_fp32)) return (float)sum;
    return isnan(sum) && fault(clamp_drops_nan) ? -INFINITY : sum;
}

void write_output(const Conv *c) {
    const int64_t pixels = out_pixels(c), count = filters(c);
    for (int64_t f = 0; f < count; f++) {
        const Lane multiplier = c->given.y_scale ? multiplier_of(c, f) : 1;
        for (int64_t image = 0; image < c->batch; image++)
            for (int64_t pixel = 0; pixel < pixels; pixel++) {
                const int64_t packed = (image * pixels + pixel) * count + f;
                const Lane sum = c->sums[packed];
                store(c->given.y, c->y_type, c->tosa ? packed : (image * count + f) * pixels + pixel,
                      c->given.y_scale ? requantise(c, sum * multiplier, f) : finish(c, sum));
            }
    }
}
