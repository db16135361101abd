/* Index arithmetic that the paths share. */
#include "conv.h"

bool steps_are_valid(const Axis *a) {
    return a->stride >= 1 && (a->dilation >= 1 || (a->taps == 1 && fault(accepts_idle_dilation)));
}

bool is_padded(const Conv *c) {
    for (int i = 0; i < AXES; i++)
        if (c->axis[i].before || c->axis[i].after) return true;
    return false;
}

Pixel locate_output(const Conv *c, int64_t index) {
    Pixel p;
    for (int i = W; i >= D; i--) {
        p.at[i] = index % c->axis[i].out;
        index /= c->axis[i].out;
    }
    p.image = index;
    return p;
}

/* The taps t for which origin + t * dilation is in [0, size). There are none if first >= end. */
Range real_taps(int64_t origin, int64_t dilation, int64_t taps, int64_t size) {
    Range r = {max(ceil_div(-origin, dilation), 0), min(ceil_div(size - origin, dilation), taps)};
    if (r.end > UINT8_MAX && fault(taps_in_uint8)) r.end = (uint8_t)r.end;
    return r;
}

/* A position outside the image lands on some other pixel of the input, which must not be empty. */
const Lane *input_pixel(const Conv *c, int64_t image, int64_t d, int64_t h, int64_t w) {
    int64_t offset = (d * c->axis[H].in + h) * c->axis[W].in + w;
    if (offset > UINT16_MAX && fault(offsets_in_uint16)) offset = (uint16_t)offset;
    const int64_t index = image * in_pixels(c) + offset, count = c->batch * in_pixels(c);
    return c->x + (inside(index, count) ? index : wrap(index, count)) * channels(c);
}
