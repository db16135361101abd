/* Winograd F(2x2, 3x3) for integers. The filter transform is doubled per axis, so that it stays whole. */
#include "conv.h"

enum { SIDE = 4, AREA = SIDE * SIDE };

static const Lane FILTER[SIDE][SIDE] = {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}};
static const Lane INPUT[SIDE][SIDE] = {{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}};
static const Lane OUTPUT[SIDE][SIDE] = {{1, 1, 1, 0}, {0, 1, -1, -1}};

/* tile = m * tile * transpose(m) */
static void transform(const Lane m[SIDE][SIDE], Lane *tile) {
    for (int pass = 0; pass < 2; pass++) {
        Lane turned[AREA] = {0};
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                for (int k = 0; k < SIDE; k++) turned[j * SIDE + i] += m[i][k] * tile[k * SIDE + j];
        memcpy(tile, turned, sizeof turned);
    }
}

static void transform_filters(const Conv *c, Lane *to) {
    for (int64_t f = 0; f < filters(c); f++)
        for (int64_t channel = 0; channel < c->cin; channel++, to += AREA) {
            for (int tap = 0; tap < 9; tap++)
                to[tap / 3 * SIDE + tap % 3] = c->w[(f * 9 + tap) * c->cin + channel] - c->w_zp[f];
            transform(FILTER, to);
        }
}

static void transform_inputs(const Conv *c, int64_t image, int64_t oh, int64_t ow, Lane *to) {
    const Axis *h = &c->axis[H], *w = &c->axis[W];
    for (int i = 0; i < AREA; i++) {
        const int64_t ih = origin_of(h, oh) + i / SIDE, iw = origin_of(w, ow) + i % SIDE;
        const Lane *x = inside(ih, h->in) && inside(iw, w->in) ? input_pixel(c, image, 0, ih, iw) : NULL;
        for (int64_t channel = 0; channel < channels(c); channel++)
            to[channel * AREA + i] = x ? x[channel] - c->x_zp : 0;
    }
    for (int64_t channel = 0; channel < channels(c); channel++) transform(INPUT, to + channel * AREA);
}

static void run_tile(const Conv *c, int64_t image, int64_t oh, int64_t ow, const Lane *weights, Lane *inputs) {
    const int64_t height = c->axis[H].out, width = c->axis[W].out;
    const int64_t rows = min(2, height - oh), columns = min(2, width - ow);
    if (oh && ow && rows == 1 && columns == 1 && fault(winograd_corner)) return;
    transform_inputs(c, image, oh, ow, inputs);
    for (int64_t f = 0; f < filters(c); f++) {
        const Lane *x = inputs + f / c->cout * c->cin * AREA, *w = weights + f * c->cin * AREA;
        Lane tile[AREA] = {0};
        for (int64_t i = 0; i < c->cin * AREA; i++) tile[i % AREA] += x[i] * w[i];
        transform(OUTPUT, tile);
        for (int64_t i = 0; i < rows; i++)
            for (int64_t j = 0; j < columns; j++)
                c->sums[((image * height + oh + i) * width + ow + j) * filters(c) + f] =
                    tile[i * SIDE + j] / 4 + c->bias[f];
    }
}

bool run_winograd(const Conv *c) {
    Lane *weights = new_lanes((filters(c) * c->cin + channels(c)) * AREA);
    if (!weights) return false;
    transform_filters(c, weights);
    for (int64_t image = 0; image < c->batch; image++)
        for (int64_t oh = 0; oh < c->axis[H].out; oh += 2)
            for (int64_t ow = 0; ow < c->axis[W].out; ow += 2)
                run_tile(c, image, oh, ow, weights, weights + filters(c) * c->cin * AREA);
    free(weights);
    return true;
}
