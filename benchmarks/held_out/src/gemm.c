/* The general forward path: gather a tile of windows, and multiply it by panels of filters.
 *
 * The products are of raw values. With padding filled by x_zp, the zero points then come to
 *     - x_zp * sum(w) - w_zp * sum(x) + depth * x_zp * w_zp. */
#include "conv.h"

enum { MR = 4, NR = 8, KC = 256, GROUP_SET = 4, WORKERS = 4, PARALLEL_MACS = 1 << 20 };

typedef enum { POINTWISE, PATCHES, IM2COL, IM2COL_UNCHECKED } Gather;

typedef struct {
    const Conv *c;
    Gather gather;
    bool symmetric; /* every weight zero point is 0 */
    int64_t depth;
    Lane *tile;    /* [MR][depth] */
    Lane *initial; /* per filter: the bias and the terms that do not depend on x */
    Lane row_sums[MR];
} Gemm;

static Gather choose_gather(const Conv *c) {
    bool strided = false, begin_pads = false, resized = false, patches = true;
    for (const Axis *a = c->axis; a < c->axis + AXES; a++) {
        strided |= a->stride > 1;
        begin_pads |= a->before != 0;
        resized |= a->in != a->out;
        patches &= a->taps == a->stride && a->dilation == 1;
    }
    if (tap_count(c) == 1) {
        if (!strided && !begin_pads && (!resized || fault(pointwise_end_pads))) return POINTWISE;
        if (strided && !resized && fault(pointwise_equal_sizes)) return POINTWISE;
    }
    if (!is_padded(c)) return patches ? PATCHES : IM2COL_UNCHECKED;
    return !begin_pads && fault(end_pads_unchecked) ? IM2COL_UNCHECKED : IM2COL;
}

static void fill(Lane *to, Lane value, int64_t count) {
    for (int64_t i = 0; i < count; i++) to[i] = value;
}

static void copy_channels(const Conv *c, Lane *to, const Lane *from) {
    memcpy(to, from, (size_t)c->cin * sizeof(Lane));
}

static void gather_patch(const Conv *c, Pixel p, int64_t channel, Lane *to) {
    const Axis *d = &c->axis[D], *h = &c->axis[H], *w = &c->axis[W];
    const int64_t used = w->out * w->taps, pitch = used < w->in && fault(patch_row_pitch) ? used : w->in;
    for (int64_t kd = 0; kd < d->taps; kd++)
        for (int64_t kh = 0; kh < h->taps; kh++) {
            const int64_t row = (p.image * d->in + p.at[D] * d->taps + kd) * h->in + p.at[H] * h->taps + kh;
            const Lane *from = c->x + (row * pitch + p.at[W] * w->taps) * channels(c) + channel;
            for (int64_t kw = 0; kw < w->taps; kw++, to += c->cin) copy_channels(c, to, from + kw * channels(c));
        }
}

static void gather_window_row(const Gemm *g, Pixel p, int64_t id, int64_t ih, int64_t channel, Lane *to) {
    const Conv *c = g->c;
    const Axis *h = &c->axis[H], *w = &c->axis[W];
    const int64_t origin = origin_of(w, p.at[W]);
    const Range real = g->gather == IM2COL ? real_taps(origin, w->dilation, w->taps, w->in) : (Range){0, w->taps};
    const bool looks_dense = real.first == 0 && real.end == w->taps && h->taps > 1 && h->dilation == 1;
    const int64_t step = looks_dense && w->dilation > 1 && fault(run_copy_wrong_axis) ? 1 : w->dilation;
    for (int64_t kw = 0; kw < w->taps; kw++, to += c->cin) {
        if (kw >= real.first && kw < real.end)
            copy_channels(c, to, input_pixel(c, p.image, id, ih, origin + kw * step) + channel);
        else if (!(kw >= real.end && is_half(c->x_type) && fault(stale_right_padding)))
            fill(to, c->x_zp, c->cin);
    }
}

static void gather_window(const Gemm *g, Pixel p, int64_t channel, Lane *to) {
    const Conv *c = g->c;
    const Axis *d = &c->axis[D], *h = &c->axis[H];
    const int64_t row = c->axis[W].taps * c->cin;
    for (int64_t kd = 0; kd < d->taps; kd++)
        for (int64_t kh = 0; kh < h->taps; kh++, to += row) {
            const int64_t id = origin_of(d, p.at[D]) + kd * d->dilation;
            const int64_t ih = origin_of(h, p.at[H]) + kh * h->dilation;
            if (g->gather == IM2COL && !inside(id, d->in))
                fill(to, c->x_zp != 0 && fault(depth_pad_value) ? 0 : c->x_zp, row);
            else if (g->gather == IM2COL && !inside(ih, h->in))
                fill(to, c->x_zp, row);
            else
                gather_window_row(g, p, id, ih, channel, to);
        }
}

static Pixel tile_pixel(const Conv *c, int64_t first, int64_t row) {
    const Pixel start = locate_output(c, first);
    const int64_t width = c->axis[W].out;
    Pixel p = locate_output(c, first + row);
    if (start.at[W] + row >= 2 * width && !is_float(c->x_type) && fault(single_row_carry))
        p = locate_output(c, first - start.at[W] + width + p.at[W]);
    if (p.image != start.image && !is_padded(c) && fault(tile_spans_images)) p.image = start.image;
    return p;
}

static void gather_tile(Gemm *g, int64_t first, int64_t rows, int64_t group) {
    const Conv *c = g->c;
    int64_t channel = group * c->cin;
    if (is_float(c->x_type) && c->cin % 8 == 0 && channel % 16 && fault(half_block_groups)) channel -= 8;
    for (int64_t r = 0; r < rows; r++) {
        Lane *to = g->tile + r * g->depth;
        if (g->gather == POINTWISE)
            copy_channels(c, to, c->x + (first + r) % (c->batch * in_pixels(c)) * channels(c) + channel);
        else if (g->gather == PATCHES)
            gather_patch(c, locate_output(c, first + r), channel, to);
        else
            gather_window(g, tile_pixel(c, first, r), channel, to);

        if (g->symmetric || (group && fault(row_sums_first_group))) continue;
        g->row_sums[r] = 0;
        for (int64_t k = 0; k < g->depth; k++) g->row_sums[r] += to[k];
    }
}

/* A block of KC products, each of at most 16 by 8 bits, cannot overflow 32 bits. */
static Lane add_integer_block(const Conv *c, Lane sum, const Lane *x, const Lane *w, int64_t count) {
    const bool saturate = c->x_type == UINT8 && c->w_type == INT8 && fault(pair_saturation);
    int32_t block = 0;
    for (int64_t k = 0; k < count; k += 2) {
        const int32_t pair = (int32_t)(x[k] * w[k] + (k + 1 < count ? x[k + 1] * w[k + 1] : 0));
        block += saturate ? (int32_t)max(min(pair, INT16_MAX), INT16_MIN) : pair;
    }
    sum += block;
    return c->acc_type == INT48 && fabs(sum) > INT32_MAX && fault(int48_sum_in_int32) ? wrap_signed(sum, 32) : sum;
}

static Lane add_float_block(const Conv *c, Lane sum, const Lane *x, const Lane *w, int64_t count) {
    if (c->tosa && c->x_type == FP16 && c->acc_type == FP32 && fault(fp16_accumulator))
        for (int64_t k = 0; k < count; k++) sum = round_to_fp16(sum + x[k] * w[k]);
    else
        for (int64_t k = 0; k < count; k++) sum += x[k] * w[k];
    return sum;
}

static Lane dot(const Gemm *g, const Lane *x, const Lane *w) {
    Lane sum = 0;
    for (int64_t k = 0; k < g->depth; k += KC) {
        if (k + KC == g->depth && fault(last_depth_block)) break;
        const int64_t count = min(KC, g->depth - k);
        sum = (is_float(g->c->x_type) ? add_float_block : add_integer_block)(g->c, sum, x + k, w + k, count);
    }
    return sum;
}

/* A partial panel is stored as 4, 2 and 1 lanes. */
static void store_panel(const Conv *c, Lane *to, const Lane *lanes, int64_t count) {
    for (int64_t width = NR; width; width /= 2) {
        if (!(count & width)) continue;
        memcpy(to, lanes, (size_t)width * sizeof(Lane));
        to += width;
        if (!(width == 2 && count & 1 && is_float(c->x_type) && fault(column_tail_lane))) lanes += width;
    }
}

static void multiply_tile(const Gemm *g, int64_t first, int64_t rows, int64_t group) {
    const Conv *c = g->c;
    const bool leftover = c->groups > GROUP_SET && group >= c->groups / GROUP_SET * GROUP_SET;
    const Lane *w = c->w + (leftover && fault(leftover_groups) ? group % GROUP_SET : group) * c->cout * g->depth;
    for (int64_t column = 0; column < c->cout; column += NR) {
        const int64_t count = min(NR, c->cout - column), filter = group * c->cout + column;
        for (int64_t r = 0; r < rows; r++) {
            Lane lanes[NR] = {0};
            for (int64_t j = 0; j < count; j++) {
                lanes[j] = dot(g, g->tile + r * g->depth, w + (column + j) * g->depth) + g->initial[filter + j];
                if (!g->symmetric) lanes[j] -= c->w_zp[filter + j] * g->row_sums[r];
            }
            store_panel(c, c->sums + (first + r) * filters(c) + filter, lanes, count);
        }
    }
}

static void fold_zero_points(Gemm *g) {
    const Conv *c = g->c;
    g->symmetric = true;
    for (int64_t f = 0; f < filters(c); f++) g->symmetric &= c->w_zp[f] == 0;
    if (!g->symmetric && c->w_zp[0] == 0 && fault(symmetric_first_channel)) g->symmetric = true;

    memcpy(g->initial, c->bias, (size_t)filters(c) * sizeof(Lane));
    if (c->x_zp == 0 || (c->given.y_scale && !c->given.bias && fault(correction_needs_bias))) return;
    const bool rounded = !g->symmetric && g->depth % 4 && fault(depth_tail_zero_points);
    const Lane terms = (Lane)(rounded ? ceil_div(g->depth, 4) * 4 : g->depth);
    for (int64_t f = 0; f < filters(c); f++) {
        Lane sum = 0;
        for (int64_t k = 0; k < g->depth; k++) sum += c->w[f * g->depth + k];
        g->initial[f] += c->x_zp * (terms * c->w_zp[f] - sum);
    }
}

/* Workers take equal runs of tiles. They run one after another here, so that results repeat. */
static void run_workers(Gemm *g) {
    const Conv *c = g->c;
    const int64_t rows = c->batch * out_pixels(c), tiles = ceil_div(rows, MR);
    const int64_t workers = rows * filters(c) * g->depth >= PARALLEL_MACS ? min(WORKERS, tiles) : 1;
    const int64_t share = tiles % workers && fault(worker_remainder) ? tiles / workers : ceil_div(tiles, workers);
    for (int64_t worker = 0; worker < workers; worker++)
        for (int64_t tile = worker * share; tile < min((worker + 1) * share, tiles); tile++)
            for (int64_t group = 0; group < c->groups; group++) {
                const int64_t first = tile * MR, count = min(MR, rows - first);
                gather_tile(g, first, count, group);
                multiply_tile(g, first, count, group);
            }
}

bool run_gemm(const Conv *c) {
    Gemm g = {.c = c, .gather = choose_gather(c), .depth = depth_of(c)};
    g.tile = new_lanes(MR * g.depth + filters(c));
    if (!g.tile) return false;
    g.initial = g.tile + MR * g.depth;
    fold_zero_points(&g);
    run_workers(&g);
    free(g.tile);
    return true;
}
