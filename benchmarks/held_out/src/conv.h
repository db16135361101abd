/* The one problem that all eight operators are lowered to, and the stages that solve it. */
#ifndef CONV_H
#define CONV_H

#include <math.h>
#include <stdlib.h>

#include "genconv.h"
#include "switches.h"

typedef enum { INT4, INT8, UINT8, INT16, INT32, INT48, FP8E4M3, FP8E5M2, FP16, BF16, FP32, UNKNOWN } Type;

/* Every type is widened to this, so one set of loops serves them all. It holds each INT48 exactly. */
typedef double Lane;

enum { D, H, W, AXES };

/* `before` and `after` pad the input of a forward convolution, and crop the output of a transposed one. */
typedef struct {
    int64_t in, out, taps, stride, dilation, before, after, output_padding;
} Axis;

typedef enum { FILTERS_OKI, FILTERS_KO, FILTERS_OIK, FILTERS_IOK } FilterLayout; /* K is the taps */

typedef struct {
    bool tosa, transposed;
    Axis axis[AXES];                  /* lower ranks have leading unit axes */
    int64_t batch, groups, cin, cout; /* channels per group */
    Type x_type, w_type, acc_type, y_type;
    FilterLayout layout;
    struct {
        const genconv_tensor *x, *w, *bias, *x_zp, *w_zp, *x_scale, *w_scale, *y_scale, *y_zp, *y;
    } given; /* NULL where omitted */

    /* Set by pack(). */
    Lane *x;           /* [image][pixel][group][cin], zero point not subtracted */
    Lane *w;           /* [group][cout][tap][cin], zero point not subtracted */
    Lane *bias, *w_zp; /* [group][cout] */
    Lane x_zp;
    Lane *sums; /* [image][pixel][group][cout], with the bias; starts as zeros */
} Conv;

typedef struct {
    int64_t image, at[AXES];
} Pixel;

typedef struct {
    int64_t first, end;
} Range;

/* tosa.c and onnx.c: check a case and describe it. They return a GENCONV_ status. */
int lower_tosa(const genconv_case *test, Conv *c);
int lower_onnx(const genconv_case *test, Conv *c);

/* elements.c */
Type type_named(const char *name);
int64_t element_count(const genconv_tensor *t);
Lane load(const genconv_tensor *t, Type type, int64_t index);
void store(const genconv_tensor *t, Type type, int64_t index, Lane value);
Lane round_to_fp16(Lane value);
Lane wrap_signed(Lane value, int bits);

/* geometry.c */
bool steps_are_valid(const Axis *a);
bool is_padded(const Conv *c);
Pixel locate_output(const Conv *c, int64_t index);
Range real_taps(int64_t origin, int64_t dilation, int64_t taps, int64_t size);
const Lane *input_pixel(const Conv *c, int64_t image, int64_t d, int64_t h, int64_t w);

/* Those that return bool return false when memory runs out. */
bool pack(Conv *c);
bool run_gemm(const Conv *c);
bool run_winograd(const Conv *c);
bool run_transposed(const Conv *c);
void run_dense(const Conv *c);
void run_depthwise(const Conv *c);
void run_direct(const Conv *c);
void write_output(const Conv *c);

#define REQUIRE(condition)                        \
    do {                                          \
        if (!(condition)) return GENCONV_INVALID; \
    } while (0)

#define UNIT_AXIS ((Axis){.in = 1, .out = 1, .taps = 1, .stride = 1, .dilation = 1})

static inline int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t ceil_div(int64_t a, int64_t b) { return a > 0 ? (a + b - 1) / b : a / b; }
static inline int64_t wrap(int64_t index, int64_t count) { return (index % count + count) % count; }
static inline bool inside(int64_t index, int64_t count) { return index >= 0 && index < count; }
static inline Lane clamp(Lane v, Lane low, Lane high) { return fmin(fmax(v, low), high); }
static inline Lane *new_lanes(int64_t count) { return calloc((size_t)count + 1, sizeof(Lane)); }

static inline bool is_float(Type t) { return t >= FP8E4M3 && t <= FP32; }
static inline bool is_half(Type t) { return t == FP16 || t == BF16; }
static inline Type type_of(const genconv_tensor *t) { return type_named(t->dtype); }

static inline int64_t span(const Axis *a) { return (a->taps - 1) * a->dilation + 1; }
static inline int64_t origin_of(const Axis *a, int64_t out) { return out * a->stride - a->before; }
static inline int64_t in_pixels(const Conv *c) { return c->axis[D].in * c->axis[H].in * c->axis[W].in; }
static inline int64_t out_pixels(const Conv *c) { return c->axis[D].out * c->axis[H].out * c->axis[W].out; }
static inline int64_t tap_count(const Conv *c) { return c->axis[D].taps * c->axis[H].taps * c->axis[W].taps; }
static inline int64_t channels(const Conv *c) { return c->groups * c->cin; }
static inline int64_t filters(const Conv *c) { return c->groups * c->cout; }
static inline int64_t depth_of(const Conv *c) { return tap_count(c) * c->cin; }

/* Keeps the sum of the pads, which the unchecked paths rely on to stay inside the input. */
static inline void move_pads_to_end(Axis *a) {
    a->after += a->before;
    a->before = 0;
}

static inline int64_t tap_index(const Conv *c, int64_t d, int64_t h, int64_t w) {
    return (d * c->axis[H].taps + h) * c->axis[W].taps + w;
}

/* The sum of (x - x_zp) * (w - w_zp). */
static inline Lane centred_dot(const Lane *x, Lane x_zp, const Lane *w, Lane w_zp, int64_t count) {
    Lane sum = 0;
    for (int64_t i = 0; i < count; i++) sum += (x[i] - x_zp) * (w[i] - w_zp);
    return sum;
}

#endif
