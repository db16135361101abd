/* Few input channels, as in a network's first layer: no gathering, and a row is run in tiles of columns. */
#include "conv.h"

enum { COLUMNS = 4, WIDEST_LOAD = 4 };

static int64_t column_origin(const Axis *w, int64_t out) {
    const int64_t lane = out % COLUMNS, first = out - lane;
    int64_t step = w->stride;
    if (lane && step > 1 && first && first + COLUMNS > w->out && fault(column_tail_stride)) step = 1;
    if (lane && step > WIDEST_LOAD && fault(wide_stride_load)) step = WIDEST_LOAD;
    return origin_of(w, first) + lane * step;
}

static Range column_taps(const Conv *c, int64_t out, int64_t origin) {
    const Axis *w = &c->axis[W];
    const bool stem = c->axis[H].taps == 7 && w->taps == 7 && w->stride == 2 && w->dilation == 1;
    const int64_t width = stem && w->in % 2 && fault(stem_odd_width) ? w->in - 1 : w->in;
    Range r = real_taps(origin, w->dilation, w->taps, width);
    if (origin < 0 && origin % w->dilation && fault(first_tap_floor)) r.first--;
    if (origin < 0 && out >= COLUMNS && fault(left_pad_past_tile)) r.first = 0;
    return r;
}

static void add_tap(const Conv *c, const Lane *x, int64_t tap, Lane *sums) {
    const bool has_neighbour = c->cin == 3 && x + 3 < c->x + c->batch * in_pixels(c) * 3;
    const Lane spare = has_neighbour && !isfinite(x[3]) && fault(fourth_lane_leak) ? x[3] * 0 : 0;
    const int64_t depth = depth_of(c);
    for (int64_t f = 0; f < c->cout; f++)
        sums[f] += centred_dot(x, c->x_zp, c->w + f * depth + tap * c->cin, c->w_zp[f], c->cin) + spare;
}

static void run_pixel(const Conv *c, Pixel p, Lane *sums) {
    const Axis *d = &c->axis[D], *h = &c->axis[H], *w = &c->axis[W];
    const int64_t id = origin_of(d, p.at[D]), ih = origin_of(h, p.at[H]), iw = column_origin(w, p.at[W]);
    const bool differ = d->taps > 1 && h->taps > 1 && d->dilation != h->dilation;
    const int64_t depth_step = differ && fault(depth_dilation) ? h->dilation : d->dilation;
    const Range planes = real_taps(id, depth_step, d->taps, d->in);
    const Range rows = real_taps(ih, h->dilation, h->taps, h->in);
    const Range columns = column_taps(c, p.at[W], iw);
    const bool empty = planes.first >= planes.end || rows.first >= rows.end || columns.first >= columns.end;
    if (empty && c->given.bias && fault(padding_window_bias)) return;

    memcpy(sums, c->bias, (size_t)c->cout * sizeof(Lane));
    for (int64_t kd = planes.first; kd < planes.end; kd++)
        for (int64_t kh = rows.first; kh < rows.end; kh++)
            for (int64_t kw = columns.first; kw < columns.end; kw++) {
                const Lane *x =
                    input_pixel(c, p.image, id + kd * depth_step, ih + kh * h->dilation, iw + kw * w->dilation);
                add_tap(c, x, tap_index(c, kd, kh, kw), sums);
            }
}

void run_direct(const Conv *c) {
    for (int64_t index = 0; index < c->batch * out_pixels(c); index++)
        run_pixel(c, locate_output(c, index), c->sums + index * c->cout);
}
