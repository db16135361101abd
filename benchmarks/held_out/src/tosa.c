/* Argument checks and geometry of the four TOSA 1.0 operators. */
#include "conv.h"

static bool is_mode(const Conv *c) {
    static const Type modes[][4] = {
        {INT8, INT8, INT32, INT32}, {INT8, INT4, INT32, INT32},     {INT16, INT8, INT48, INT48},
        {FP16, FP16, FP16, FP16},   {FP16, FP16, FP32, FP16},       {BF16, BF16, FP32, BF16},
        {FP32, FP32, FP32, FP32},   {FP8E4M3, FP8E4M3, FP16, FP16}, {FP8E5M2, FP8E5M2, FP16, FP16},
    };
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        const Type *m = modes[i];
        if (m[0] == c->x_type && m[1] == c->w_type && m[2] == c->acc_type && m[3] == c->y_type) return true;
    }
    return false;
}

static bool has_rank(const genconv_tensor *t, int64_t rank) {
    if (!t || t->rank != rank) return false;
    for (int64_t i = 0; i < rank; i++)
        if (t->shape[i] < 1) return false;
    return true;
}

static int check_types(const genconv_case *test, Conv *c) {
    const genconv_attr *acc_type = genconv_attribute(test, "acc_type");
    const genconv_tensor *x_zp = c->given.x_zp, *w_zp = c->given.w_zp;
    c->x_type = type_of(c->given.x);
    c->w_type = type_of(c->given.w);
    c->y_type = type_of(c->given.y);
    c->acc_type = type_named(acc_type ? acc_type->text : NULL);
    REQUIRE(is_mode(c) && type_of(c->given.bias) == c->y_type);
    REQUIRE(has_rank(x_zp, 1) && x_zp->shape[0] == 1 && type_of(x_zp) == c->x_type);
    REQUIRE(has_rank(w_zp, 1) && w_zp->shape[0] == 1 && type_of(w_zp) == c->w_type);
    REQUIRE(c->x_type == INT8 || load(x_zp, c->x_type, 0) == 0);
    REQUIRE(c->w_type == INT8 || load(w_zp, c->w_type, 0) == 0 ||
            (c->x_type == INT8 && fault(accepts_weight_zero_point)));
    return GENCONV_OK;
}

static int check_forward_axis(const Axis *a, bool is_depth) {
    REQUIRE(a->before >= 0 && a->after >= 0);
    const int64_t travel = a->in + a->before + a->after - span(a);
    REQUIRE(travel >= 0 && a->out == travel / a->stride + 1);
    REQUIRE(travel % a->stride == 0 || (is_depth && fault(accepts_depth_remainder)));
    return GENCONV_OK;
}

/* Also turns out_pad, which grows the output, into a crop. */
static int check_transposed_axis(Axis *a) {
    REQUIRE(a->before > -a->taps && a->after > -a->taps);
    REQUIRE(a->out == (a->in - 1) * a->stride + a->before + a->after + a->taps);
    a->before = -a->before;
    a->after = -a->after;
    return GENCONV_OK;
}

static int read_axes(const genconv_case *test, Conv *c, int rank) {
    const genconv_attr *pad = genconv_attribute(test, c->transposed ? "out_pad" : "pad");
    const genconv_attr *stride = genconv_attribute(test, "stride");
    const genconv_attr *dilation = genconv_attribute(test, "dilation");
    REQUIRE(pad && pad->count == 2 * rank && stride && stride->count == rank);
    REQUIRE(c->transposed || (dilation && dilation->count == rank));
    for (int i = 0; i < rank; i++) {
        Axis *a = &c->axis[AXES - rank + i];
        *a = (Axis){
            .in = c->given.x->shape[1 + i],
            .out = c->given.y->shape[1 + i],
            .taps = c->given.w->shape[c->layout == FILTERS_KO ? i : 1 + i],
            .stride = stride->ints[i],
            .dilation = c->transposed ? 1 : dilation->ints[i],
            .before = pad->ints[2 * i],
            .after = pad->ints[2 * i + 1],
        };
        REQUIRE(steps_are_valid(a));
        REQUIRE((c->transposed ? check_transposed_axis(a) : check_forward_axis(a, a == c->axis)) == GENCONV_OK);
    }
    return GENCONV_OK;
}

int lower_tosa(const genconv_case *test, Conv *c) {
    const int rank = strcmp(test->op, "CONV3D") ? 2 : 3, last = rank + 1;
    const bool depthwise = !strcmp(test->op, "DEPTHWISE_CONV2D");
    const genconv_tensor *x = c->given.x = genconv_input(test, "input");
    const genconv_tensor *w = c->given.w = genconv_input(test, "weight");
    const genconv_tensor *bias = c->given.bias = genconv_input(test, "bias");
    const genconv_tensor *y = c->given.y;
    c->given.x_zp = genconv_input(test, "input_zp");
    c->given.w_zp = genconv_input(test, "weight_zp");
    c->tosa = true;
    c->transposed = !strcmp(test->op, "TRANSPOSE_CONV2D");
    c->layout = depthwise ? FILTERS_KO : FILTERS_OKI;
    REQUIRE(has_rank(x, rank + 2) && has_rank(w, rank + 2) && has_rank(y, rank + 2) && has_rank(bias, 1));
    REQUIRE(check_types(test, c) == GENCONV_OK);

    c->batch = x->shape[0];
    c->groups = depthwise ? w->shape[2] : 1;
    c->cin = depthwise ? 1 : w->shape[last];
    c->cout = depthwise ? w->shape[3] : w->shape[0];
    REQUIRE(x->shape[last] == channels(c) && y->shape[0] == c->batch && y->shape[last] == filters(c));
    REQUIRE(bias->shape[0] == 1 || bias->shape[0] == filters(c));
    return read_axes(test, c, rank);
}
