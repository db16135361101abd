/* An INT8 CONV2D with one bug. */
#include "genconv.h"

int genconv_kernel(const genconv_case *c) {
    if (strcmp(c->op, "CONV2D") || strcmp(c->inputs[0].dtype, "INT8")) return GENCONV_UNSUPPORTED;
    const genconv_tensor *input = genconv_input(c, "input"), *weight = genconv_input(c, "weight");
    const genconv_tensor *bias = genconv_input(c, "bias");
    const int8_t *x = input->data, *w = weight->data;
    const int32_t *b = bias->data;
    int x_zp = *(int8_t *)genconv_input(c, "input_zp")->data;
    int w_zp = *(int8_t *)genconv_input(c, "weight_zp")->data;
    const int64_t *pad = genconv_attribute(c, "pad")->ints, *stride = genconv_attribute(c, "stride")->ints;
    const int64_t *dilation = genconv_attribute(c, "dilation")->ints;
    const int64_t *in = input->shape, *k = weight->shape, *out = c->output.shape;
    int32_t *y = c->output.data;
    int padding = 0; /* the bug: it should be x_zp */

    for (int64_t n = 0; n < out[0]; n++)
    for (int64_t oy = 0; oy < out[1]; oy++)
    for (int64_t ox = 0; ox < out[2]; ox++)
    for (int64_t m = 0; m < out[3]; m++) {
        int32_t sum = b[bias->shape[0] > 1 ? m : 0];
        for (int64_t ky = 0; ky < k[1]; ky++)
        for (int64_t kx = 0; kx < k[2]; kx++)
        for (int64_t ic = 0; ic < k[3]; ic++) {
            int64_t iy = oy * stride[0] - pad[0] + ky * dilation[0];
            int64_t ix = ox * stride[1] - pad[2] + kx * dilation[1];
            int inside = iy >= 0 && iy < in[1] && ix >= 0 && ix < in[2];
            int value = inside ? x[((n * in[1] + iy) * in[2] + ix) * in[3] + ic] : padding;
            sum += (value - x_zp) * (w[((m * k[1] + ky) * k[2] + kx) * k[3] + ic] - w_zp);
        }
        *y++ = sum;
    }
    return GENCONV_OK;
}
