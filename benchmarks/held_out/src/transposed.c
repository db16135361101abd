/* Transposed convolution: a pixel shuffle, a scatter for unit strides, or else one gather per phase. */
#include "conv.h"

/* The taps of one axis that reach one output position. */
typedef struct {
    int64_t first, end, step;
    int64_t reach;  /* tap t meets the input at (reach - t * dilation) / stride */
    bool untouched; /* no tap has this phase, wherever the input ends */
} Phase;

static void add_tap(const Conv *c, const Lane *x, Lane x_zp, int64_t tap, Lane *sums) {
    const int64_t depth = depth_of(c);
    for (int64_t group = 0, f = 0; group < c->groups; group++)
        for (int64_t j = 0; j < c->cout; j++, f++)
            sums[f] += centred_dot(x + group * c->cin, x_zp, c->w + f * depth + tap * c->cin, c->w_zp[f], c->cin);
}

static Lane *start_pixel(const Conv *c, int64_t index) {
    return memcpy(c->sums + index * filters(c), c->bias, (size_t)filters(c) * sizeof(Lane));
}

static bool suits_shuffle(const Conv *c) {
    bool cropped = false;
    for (const Axis *a = c->axis; a < c->axis + AXES; a++) {
        if (a->taps != a->stride || a->dilation != 1 || a->before < 0 || a->after < 0) return false;
        if (a->out + a->before > a->in * a->stride) return false;
        cropped |= a->before > 0;
    }
    return !cropped || fault(shuffle_cropped);
}

/* With kernel = stride, each output has exactly one tap. */
static void run_shuffle(const Conv *c) {
    const int64_t sd = c->axis[D].stride, sh = c->axis[H].stride, sw = c->axis[W].stride;
    for (int64_t index = 0; index < c->batch * out_pixels(c); index++) {
        const Pixel p = locate_output(c, index);
        const Lane *x = input_pixel(c, p.image, p.at[D] / sd, p.at[H] / sh, p.at[W] / sw);
        add_tap(c, x, c->x_zp, tap_index(c, p.at[D] % sd, p.at[H] % sh, p.at[W] % sw), start_pixel(c, index));
    }
}

static void scatter_pixel(const Conv *c, int64_t image, int64_t pixel, Lane x_zp, Lane *plane) {
    const Axis *d = &c->axis[D], *h = &c->axis[H], *w = &c->axis[W];
    const int64_t od = pixel / w->in / h->in - d->before;
    const int64_t oh = pixel / w->in % h->in - h->before, ow = pixel % w->in - w->before;
    const Range planes = real_taps(od, d->dilation, d->taps, d->out);
    const Range rows = real_taps(oh, h->dilation, h->taps, h->out);
    const Range columns = real_taps(ow, w->dilation, w->taps, w->out);
    const Lane *x = c->x + (image * in_pixels(c) + pixel) * channels(c);
    for (int64_t kd = planes.first; kd < planes.end; kd++)
        for (int64_t kh = rows.first; kh < rows.end; kh++)
            for (int64_t kw = columns.first; kw < columns.end; kw++) {
                const int64_t row = (od + kd * d->dilation) * h->out + oh + kh * h->dilation;
                const int64_t target = row * w->out + ow + kw * w->dilation;
                add_tap(c, x, x_zp, tap_index(c, kd, kh, kw), plane + target * filters(c));
            }
}

static bool run_scatter(const Conv *c) {
    const int64_t size = out_pixels(c) * filters(c);
    Lane *plane = new_lanes(size + filters(c));
    if (!plane) return false;

    Lane *initial = plane + size;
    const bool folded = c->x_zp != 0 && fault(scatter_border_correction);
    const bool local = c->groups > 1 && c->given.bias && fault(scatter_group_bias);
    for (int64_t f = 0; f < filters(c); f++) {
        initial[f] = c->bias[local ? f % c->cout : f];
        for (int64_t k = 0; folded && k < depth_of(c); k++)
            initial[f] -= c->x_zp * (c->w[f * depth_of(c) + k] - c->w_zp[f]);
    }
    for (int64_t image = 0; image < c->batch; image++) {
        const bool partly = image && in_pixels(c) < out_pixels(c) && fault(plane_cleared_short);
        memset(plane, 0, (size_t)(partly ? in_pixels(c) * filters(c) : size) * sizeof(Lane));
        for (int64_t pixel = 0; pixel < in_pixels(c); pixel++)
            scatter_pixel(c, image, pixel, folded ? 0 : c->x_zp, plane);
        for (int64_t i = 0; i < size; i++) c->sums[image * size + i] = plane[i] + initial[i % filters(c)];
    }
    free(plane);
    return true;
}

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : a; }

static Phase phase_of(const Axis *a, int64_t out) {
    Phase p = {.step = a->stride / gcd(a->stride, a->dilation), .reach = out + a->before};
    if (a->before < 0 && a->before % a->stride && fault(grown_output_phase)) p.reach -= 2 * (a->before % a->stride);

    const int64_t tried = min(p.step, a->taps);
    while (p.first < tried && (p.reach - p.first * a->dilation) % a->stride) p.first++;
    p.untouched = p.first == tried;
    if (p.untouched) return p;
    if (a->after > 0 && out >= a->out - a->output_padding && fault(output_padding_blank)) return p;

    const int64_t last = (a->in - 1) * a->stride;
    const Range real = real_taps(last - p.reach, a->dilation, a->taps, last + 1);
    if (p.step < a->stride && fault(phase_common_factor)) p.step = a->stride;
    p.first += max(ceil_div(real.first - p.first, p.step), 0) * p.step;
    p.end = real.end;
    return p;
}

static int64_t source_of(const Axis *a, const Phase *p, int64_t tap) {
    return (p->reach - tap * a->dilation) / a->stride;
}

static void gather_pixel(const Conv *c, int64_t index, int64_t image, const Phase *d, const Phase *h, const Phase *w) {
    if ((d->untouched || h->untouched || w->untouched) && c->given.bias && fault(empty_phase_bias)) return;
    Lane *sums = start_pixel(c, index);
    for (int64_t kd = d->first; kd < d->end; kd += d->step)
        for (int64_t kh = h->first; kh < h->end; kh += h->step)
            for (int64_t kw = w->first; kw < w->end; kw += w->step) {
                const Lane *x = input_pixel(c, image, source_of(&c->axis[D], d, kd), source_of(&c->axis[H], h, kh),
                                            source_of(&c->axis[W], w, kw));
                add_tap(c, x, c->x_zp, tap_index(c, kd, kh, kw), sums);
            }
}

static bool run_phases(const Conv *c) {
    Phase *phases[AXES];
    phases[D] = calloc((size_t)(c->axis[D].out + c->axis[H].out + c->axis[W].out), sizeof(Phase));
    if (!phases[D]) return false;
    phases[H] = phases[D] + c->axis[D].out;
    phases[W] = phases[H] + c->axis[H].out;
    for (int i = 0; i < AXES; i++)
        for (int64_t out = 0; out < c->axis[i].out; out++) phases[i][out] = phase_of(&c->axis[i], out);
    for (int64_t index = 0; index < c->batch * out_pixels(c); index++) {
        const Pixel p = locate_output(c, index);
        gather_pixel(c, index, p.image, phases[D] + p.at[D], phases[H] + p.at[H], phases[W] + p.at[W]);
    }
    free(phases[D]);
    return true;
}

bool run_transposed(const Conv *c) {
    if (c->axis[D].stride == 1 && c->axis[H].stride == 1 && c->axis[W].stride == 1) return run_scatter(c);
    if (!suits_shuffle(c)) return run_phases(c);
    run_shuffle(c);
    return true;
}
