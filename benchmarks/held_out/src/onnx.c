/* Argument checks and geometry of the four ONNX operators. */
#include "conv.h"

typedef enum { NOTSET, VALID, SAME_UPPER, SAME_LOWER, BAD_AUTO_PAD } AutoPad;

typedef struct {
    int64_t rank;
    AutoPad mode;
    const genconv_attr *auto_pad, *pads, *strides, *dilations, *kernel_shape, *output_padding, *output_shape;
} Attributes;

static int64_t item(const genconv_attr *list, int64_t i, int64_t otherwise) { return list ? list->ints[i] : otherwise; }
static bool has_length(const genconv_attr *list, int64_t count) { return !list || list->count == count; }
static bool is_byte(Type t) { return t == INT8 || t == UINT8; }

/* Whether an operand is omitted, a scalar or a vector of this length. */
static bool is_parameter(const genconv_tensor *t, Type type, int64_t length) {
    if (!t) return true;
    return type_of(t) == type && (t->rank == 0 || (t->rank == 1 && (t->shape[0] == 1 || t->shape[0] == length)));
}

static int read_attributes(const genconv_case *test, int64_t rank, Attributes *at) {
    static const char *const modes[] = {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"};
    *at = (Attributes){
        .rank = rank,
        .auto_pad = genconv_attribute(test, "auto_pad"),
        .pads = genconv_attribute(test, "pads"),
        .strides = genconv_attribute(test, "strides"),
        .dilations = genconv_attribute(test, "dilations"),
        .kernel_shape = genconv_attribute(test, "kernel_shape"),
        .output_padding = genconv_attribute(test, "output_padding"),
        .output_shape = genconv_attribute(test, "output_shape"),
    };
    const char *text = at->auto_pad ? at->auto_pad->text : modes[NOTSET];
    REQUIRE(text);
    while (at->mode < BAD_AUTO_PAD && strcmp(text, modes[at->mode])) at->mode++;
    REQUIRE(at->mode != BAD_AUTO_PAD);
    /* Pads of 0 only spell out the default, so they do not contradict auto_pad. */
    for (int64_t i = 0; at->pads && i < at->pads->count; i++) REQUIRE(at->mode == NOTSET || !at->pads->ints[i]);
    REQUIRE(has_length(at->pads, 2 * rank) && has_length(at->strides, rank) && has_length(at->dilations, rank));
    REQUIRE(has_length(at->kernel_shape, rank));
    REQUIRE(has_length(at->output_padding, rank) && has_length(at->output_shape, rank));
    return GENCONV_OK;
}

static void split(Axis *a, int64_t total, bool odd_at_end) {
    a->before = odd_at_end ? total / 2 : total - total / 2;
    a->after = total - a->before;
}

static void resolve_forward(const Attributes *at, int64_t i, Axis *a) {
    if (at->mode < SAME_UPPER) {
        const int64_t travel = a->in + a->before + a->after - span(a);
        a->out = travel < 0 ? 0 : travel / a->stride + 1;
        if (at->auto_pad && a->before && fault(explicit_notset)) move_pads_to_end(a);
        return;
    }
    a->out = ceil_div(a->in, a->stride);
    const bool both = a->stride > 1 && span(a) > a->taps;
    int64_t total = (a->out - 1) * a->stride + (both && fault(same_strided_dilation) ? a->taps : span(a)) - a->in;
    if (total < 0 && !fault(same_negative_total)) total = 0;
    split(a, total, at->mode == SAME_UPPER || (at->rank == 3 && i == 0 && total % 2 && fault(same_lower_depth)));
}

static void resolve_transposed(const Attributes *at, int64_t i, Axis *a) {
    const int64_t full = a->stride * (a->in - 1) + span(a) + a->output_padding, stated = a->before;
    if (!at->output_shape && at->mode < SAME_UPPER) {
        a->out = full - a->before - a->after;
        if (at->rank == 1 && a->before != a->after && fault(lifted_pads)) a->before = a->after;
        return;
    }
    a->out = item(at->output_shape, i, a->in * a->stride);
    int64_t total = full - max(a->out, 0);
    if (at->output_shape && a->output_padding && fault(output_shape_total)) total -= a->output_padding;
    split(a, max(total, 0), at->mode == SAME_UPPER);
    if (at->pads && at->mode == NOTSET && stated != a->before && fault(output_shape_keeps_pads)) a->before = stated;
}

static int read_axis(const Attributes *at, const Conv *c, int64_t i, Axis *a) {
    *a = (Axis){
        .in = c->given.x->shape[2 + i],
        .taps = c->given.w->shape[2 + i],
        .stride = item(at->strides, i, 1),
        .dilation = item(at->dilations, i, 1),
        .before = item(at->pads, i, 0),
        .after = item(at->pads, at->rank + i, 0),
        .output_padding = item(at->output_padding, i, 0),
    };
    REQUIRE(a->taps >= 1 && item(at->kernel_shape, i, a->taps) == a->taps);
    REQUIRE(steps_are_valid(a) && a->before >= 0 && a->after >= 0);
    REQUIRE(inside(a->output_padding, max(a->stride, a->dilation)));
    (c->transposed ? resolve_transposed : resolve_forward)(at, i, a);
    REQUIRE(a->out >= 1 && a->out == c->given.y->shape[2 + i]);
    return GENCONV_OK;
}

static int read_channels(const genconv_case *test, Conv *c) {
    const genconv_attr *group = genconv_attribute(test, "group");
    const int64_t *x = c->given.x->shape, *w = c->given.w->shape, *y = c->given.y->shape;
    const genconv_tensor *bias = c->given.bias;
    REQUIRE(has_length(group, 1) && item(group, 0, 1) >= 1);
    c->batch = x[0];
    c->groups = item(group, 0, 1);
    c->cin = c->transposed ? w[0] / c->groups : w[1];
    c->cout = c->transposed ? w[1] : w[0] / c->groups;
    const int64_t count = c->transposed ? filters(c) : w[0];
    REQUIRE(x[1] == channels(c) && y[0] == c->batch && y[1] >= filters(c));
    REQUIRE(w[0] % c->groups == 0 ? y[1] == count : !c->transposed && fault(accepts_uneven_filters));
    REQUIRE(!bias || bias->rank == 1);
    REQUIRE(!bias || bias->shape[0] == count || (bias->shape[0] > count && fault(accepts_long_bias)));
    return GENCONV_OK;
}

static int read_quantisation(const genconv_case *test, Conv *c) {
    const int64_t count = c->given.w->shape[0];
    c->acc_type = INT32;
    c->given.x_zp = genconv_input(test, "x_zero_point");
    c->given.w_zp = genconv_input(test, "w_zero_point");
    REQUIRE(is_byte(c->x_type) && is_byte(c->w_type));
    REQUIRE(is_parameter(c->given.x_zp, c->x_type, 1) && is_parameter(c->given.w_zp, c->w_type, count));
    if (!strcmp(test->op, "ConvInteger")) return c->y_type == INT32 && !c->given.bias ? GENCONV_OK : GENCONV_INVALID;

    c->given.x_scale = genconv_input(test, "x_scale");
    c->given.w_scale = genconv_input(test, "w_scale");
    c->given.y_scale = genconv_input(test, "y_scale");
    c->given.y_zp = genconv_input(test, "y_zero_point");
    REQUIRE(c->given.x_zp && c->given.w_zp && c->given.y_zp);
    REQUIRE(c->given.x_scale && c->given.w_scale && c->given.y_scale);
    REQUIRE(is_byte(c->y_type) && is_parameter(c->given.y_zp, c->y_type, 1));
    REQUIRE(is_parameter(c->given.x_scale, FP32, 1) && is_parameter(c->given.y_scale, FP32, 1));
    REQUIRE(is_parameter(c->given.w_scale, FP32, count));
    REQUIRE(!c->given.bias || type_of(c->given.bias) == INT32);
    return GENCONV_OK;
}

int lower_onnx(const genconv_case *test, Conv *c) {
    c->transposed = !strcmp(test->op, "ConvTranspose");
    c->layout = c->transposed ? FILTERS_IOK : FILTERS_OIK;
    const bool floating = c->transposed || !strcmp(test->op, "Conv");
    const genconv_tensor *x = c->given.x = genconv_input(test, floating ? "X" : "x");
    const genconv_tensor *w = c->given.w = genconv_input(test, floating ? "W" : "w");
    const genconv_tensor *bias = c->given.bias = genconv_input(test, "B");
    REQUIRE(x && w && x->rank >= 3 && w->rank == x->rank && c->given.y->rank == x->rank);
    c->x_type = type_of(x);
    c->w_type = type_of(w);
    c->y_type = type_of(c->given.y);
    if (floating) {
        c->acc_type = FP32;
        REQUIRE(c->w_type == c->x_type && c->y_type == c->x_type && (!bias || type_of(bias) == c->x_type));
        if (c->x_type == UNKNOWN) return GENCONV_UNSUPPORTED;
        REQUIRE(c->x_type == FP32 || is_half(c->x_type));
    } else {
        REQUIRE(read_quantisation(test, c) == GENCONV_OK);
    }

    Attributes at;
    REQUIRE(read_channels(test, c) == GENCONV_OK && read_attributes(test, x->rank - 2, &at) == GENCONV_OK);
    REQUIRE(c->transposed || !(at.output_padding || at.output_shape));
    for (int64_t i = 0; i < at.rank; i++)
        REQUIRE(read_axis(&at, c, i, &c->axis[max(AXES - at.rank + i, 0)]) == GENCONV_OK);
    return at.rank <= AXES ? GENCONV_OK : GENCONV_UNSUPPORTED;
}
