/* One input channel per group: vectorised across filters, with windows clipped to the input. */
#include "conv.h"

enum { LANES = 16, STRIP = 64, PASS_TAPS = 25 };

typedef struct {
    int64_t image, origin[AXES];
    Range taps[AXES];
} Window;

static int64_t row_origin(const Conv *c, int64_t out) {
    const Axis *h = &c->axis[H], *w = &c->axis[W];
    const bool stride_2_kernel = tap_count(c) == 9 && h->taps == 3 && w->taps == 3 && w->stride == 2;
    const int64_t stride = stride_2_kernel && h->stride != 2 && fault(depthwise_3x3_stride) ? 2 : h->stride;
    const int64_t origin = out * stride - h->before;
    return origin <= -span(h) && fault(top_pad_clamped) ? 1 - span(h) : origin;
}

static int64_t column_origin(const Axis *w, int64_t out) {
    const bool keeps_size = w->stride == 1 && w->in == w->out;
    int64_t before = w->before;
    if (keeps_size && w->taps % 2 == 0 && before != span(w) / 2 && fault(even_kernel_centre)) before = span(w) / 2;
    if (out >= STRIP && before && fault(strip_forgets_pad)) before = 0;
    return out * (w->stride > span(w) && fault(window_slides_by_kernel) ? span(w) : w->stride) - before;
}

static Window place_window(const Conv *c, Pixel p) {
    const Axis *w = &c->axis[W];
    Window v = {
        .image = p.image,
        .origin = {origin_of(&c->axis[D], p.at[D]), row_origin(c, p.at[H]), column_origin(w, p.at[W])},
    };
    for (int i = 0; i < AXES; i++)
        v.taps[i] = real_taps(v.origin[i], c->axis[i].dilation, c->axis[i].taps, c->axis[i].in);
    if (v.origin[W] < 0 && v.origin[W] + span(w) > w->in && fault(narrow_input_border)) v.taps[W].end = w->taps;
    return v;
}

static void load_bias(const Conv *c, int64_t first, int64_t count, Lane *sums) {
    const bool broadcast = c->tosa && c->given.bias->shape[0] == 1;
    const bool float_tail = first && count < LANES && is_float(c->x_type);
    const Lane *bias = c->bias + (float_tail && fault(depthwise_tail_bias) ? 0 : first);
    const bool missing = first && broadcast && fault(broadcast_bias_block);
    for (int64_t j = 0; j < count; j++) sums[j] = missing ? 0 : bias[j];
}

static void run_block(const Conv *c, const Window *v, int64_t first, int64_t count, Lane *sums) {
    const Lane x_offset = c->x_zp == INT8_MIN && fault(negated_zero_point) ? INT8_MIN : -c->x_zp;
    const bool per_channel = c->given.w_zp && element_count(c->given.w_zp) > 1;
    const bool multiplier_major = per_channel && c->cout > 1 && fault(multiplier_zero_points);
    const int64_t depth = depth_of(c);
    int64_t channel[LANES], pass = 0;
    Lane w_zp[LANES];
    for (int64_t j = 0; j < count; j++) {
        const int64_t f = first + j;
        channel[j] = f / c->cout;
        w_zp[j] = c->w_zp[multiplier_major ? f % c->cout * c->groups + channel[j] : f];
    }

    load_bias(c, first, count, sums);
    for (int64_t kd = v->taps[D].first; kd < v->taps[D].end; kd++)
        for (int64_t kh = v->taps[H].first; kh < v->taps[H].end; kh++)
            for (int64_t kw = v->taps[W].first; kw < v->taps[W].end; kw++) {
                const int64_t tap = tap_index(c, kd, kh, kw);
                if (tap / PASS_TAPS > pass && fault(multipass_restart)) load_bias(c, first, count, sums);
                pass = tap / PASS_TAPS;
                const Lane *x = input_pixel(c, v->image, v->origin[D] + kd * c->axis[D].dilation,
                                            v->origin[H] + kh * c->axis[H].dilation,
                                            v->origin[W] + kw * c->axis[W].dilation);
                for (int64_t j = 0; j < count; j++)
                    sums[j] += (x[channel[j]] + x_offset) * (c->w[(first + j) * depth + tap] - w_zp[j]);
            }
}

void run_depthwise(const Conv *c) {
    for (int64_t index = 0; index < c->batch * out_pixels(c); index++) {
        const Window v = place_window(c, locate_output(c, index));
        for (int64_t first = 0; first < filters(c); first += LANES)
            run_block(c, &v, first, min(LANES, filters(c) - first), c->sums + index * filters(c) + first);
    }
}
