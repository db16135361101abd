/* The interface between genconv and a C kernel. SPDX-License-Identifier: Apache-2.0 */
#ifndef GENCONV_H
#define GENCONV_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Row-major, in the spec's layout. INT4 is unpacked in int8_t and INT48 in int64_t.
 * FP16 and BF16 are their bits in uint16_t, and FP8 in uint8_t. */
typedef struct {
    const char *name;  /* the spec's: "input", "weight", "x", "w_zero_point", ... */
    const char *dtype; /* "INT8", "FP16", ... */
    int64_t rank;
    const int64_t *shape;
    void *data; /* only the output's may be written */
    int64_t bytes;
} genconv_tensor;

/* A list of integers, or text. Besides the spec's own attributes, a valid case has these, with one value for
 * each spatial axis and with defaults and auto_pad resolved: "axis_stride", "axis_dilation", "axis_before" and
 * "axis_after". The last two pad the input of a forward convolution and crop the output of a transposed one. */
typedef struct {
    const char *name;
    int64_t count;
    const int64_t *ints;
    const char *text;
} genconv_attr;

typedef struct {
    const char *name;
    const char *op; /* "CONV2D", "ConvInteger", ... */
    int64_t input_count;
    const genconv_tensor *inputs;
    int64_t attr_count;
    const genconv_attr *attrs;
    genconv_tensor output;
} genconv_case;

enum {
    GENCONV_OK = 0,         /* the output is written */
    GENCONV_INVALID = 2,    /* the case breaks a rule of the spec */
    GENCONV_UNSUPPORTED = 3 /* the kernel does not implement this case */
};

/* You write this. */
int genconv_kernel(const genconv_case *c);

/* NULL for an optional input that is omitted. */
static inline const genconv_tensor *genconv_input(const genconv_case *c, const char *name) {
    for (int64_t i = 0; i < c->input_count; i++)
        if (!strcmp(c->inputs[i].name, name)) return &c->inputs[i];
    return NULL;
}

/* NULL for an attribute that the case does not set. */
static inline const genconv_attr *genconv_attribute(const genconv_case *c, const char *name) {
    for (int64_t i = 0; i < c->attr_count; i++)
        if (!strcmp(c->attrs[i].name, name)) return &c->attrs[i];
    return NULL;
}

#ifdef __cplusplus
}
#endif
#endif
