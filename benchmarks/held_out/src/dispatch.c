/* The entry point: lower the case, simplify its axes and choose a path. */
#include "conv.h"

int held_out_active = -1;
bool held_out_consulted[FAULT_COUNT];

enum { DIRECT_CHANNELS = 4, WINOGRAD_CHANNELS = 4 };

static bool is_unit(const Axis *a) { return a->in == 1 && a->out == 1 && a->taps == 1 && !a->before; }

/* Rewrites that leave the packed buffers as they are. */
static void simplify_forward(Conv *c) {
    Axis *d = &c->axis[D], *h = &c->axis[H], *w = &c->axis[W];
    if (h->in == 1 && h->taps == 1 && h->before && fault(squeeze_padded_height)) move_pads_to_end(h);

    /* Planes that no window spans are so many more images. */
    if (d->in > 1 && d->taps == 1 && !d->before && !d->after && (d->stride == 1 || fault(fold_strided_depth))) {
        c->batch *= d->out;
        *d = UNIT_AXIS;
    }

    /* The width is the unrolled axis, so a single column is better run as a row. */
    if (is_unit(w) && !is_unit(h)) {
        *w = *h;
        *h = UNIT_AXIS;
        if (w->dilation > 1 && fault(column_kernel_dilation)) w->dilation = 1;
    }
}

static bool suits_dense(const Conv *c) {
    bool padded = false;
    for (const Axis *a = c->axis; a < c->axis + AXES; a++) {
        if (a->out != 1 || a->taps != a->in || a->dilation != 1) return false;
        padded |= a->before != 0;
    }
    return !padded || fault(dense_padded);
}

/* Integers only: the transforms are exact for them, but would spread a float's Inf and rounding error. */
static bool suits_winograd(const Conv *c) {
    const Axis *h = &c->axis[H], *w = &c->axis[W];
    if (is_float(c->x_type) || c->cin < WINOGRAD_CHANNELS || !is_unit(&c->axis[D])) return false;
    if (h->taps != 3 || w->taps != 3 || h->stride != 1 || w->stride != 1) return false;
    return (h->dilation == 1 && w->dilation == 1) || fault(winograd_dilated);
}

/* Takes a copy, since the output is written by the axes as they were given. */
static bool compute(Conv c) {
    if (!element_count(c.given.x)) {
        for (int64_t i = 0; i < c.batch * out_pixels(&c) * filters(&c); i++) c.sums[i] = c.bias[i % filters(&c)];
        return true;
    }
    for (int i = 0; i < AXES; i++)
        if (c.axis[i].taps == 1) c.axis[i].dilation = 1;
    if (c.transposed) return run_transposed(&c);

    simplify_forward(&c);
    if (c.groups > 1 && (c.cin == 1 || (c.cout == 1 && fault(one_filter_groups))))
        run_depthwise(&c);
    else if (suits_dense(&c))
        run_dense(&c);
    else if (suits_winograd(&c))
        return run_winograd(&c);
    else if (c.groups == 1 && c.cin <= DIRECT_CHANNELS && tap_count(&c) > 1)
        run_direct(&c);
    else
        return run_gemm(&c);
    return true;
}

/* Larger attributes could overflow the 64-bit geometry. */
static bool attributes_fit(const genconv_case *test) {
    for (const genconv_attr *a = test->attrs; a < test->attrs + test->attr_count; a++)
        for (int64_t i = 0; strncmp(a->name, "axis_", 5) && i < a->count; i++)
            if (a->ints[i] > (int64_t)1 << 32) return false;
    return true;
}

static int lower(const genconv_case *test, Conv *c) {
    static const char *const tosa[] = {"CONV2D", "CONV3D", "DEPTHWISE_CONV2D", "TRANSPOSE_CONV2D"};
    static const char *const onnx[] = {"Conv", "ConvTranspose", "ConvInteger", "QLinearConv"};
    for (int i = 0; i < 4; i++) {
        if (!strcmp(test->op, tosa[i])) return lower_tosa(test, c);
        if (!strcmp(test->op, onnx[i])) return lower_onnx(test, c);
    }
    return GENCONV_UNSUPPORTED;
}

int genconv_kernel(const genconv_case *test) {
    Conv c = {.axis = {UNIT_AXIS, UNIT_AXIS, UNIT_AXIS}, .given.y = &test->output};
    const int status = attributes_fit(test) ? lower(test, &c) : GENCONV_UNSUPPORTED;
    if (status != GENCONV_OK || !c.batch || !c.cout) return status;

    const bool done = pack(&c) && compute(c);
    if (done) write_output(&c);
    free(c.x);
    free(c.w);
    free(c.bias);
    free(c.w_zp);
    free(c.sums);
    return done ? GENCONV_OK : GENCONV_UNSUPPORTED;
}
