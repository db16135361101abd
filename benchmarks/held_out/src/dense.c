/* A kernel that covers the whole input once: a fully connected layer. */
#include "conv.h"

enum { IMAGE_BLOCK = 4 }; /* images that share one pass over a filter */

void run_dense(const Conv *c) {
    const int64_t taps = tap_count(c);
    for (int64_t first = 0; first < c->batch; first += IMAGE_BLOCK) {
        const int64_t count = min(IMAGE_BLOCK, c->batch - first);
        const int64_t source = first && count < IMAGE_BLOCK && fault(dense_batch_tail) ? 0 : first;
        for (int64_t f = 0; f < filters(c); f++)
            for (int64_t i = 0; i < count; i++) {
                const Lane *x = c->x + (source + i) * taps * channels(c) + f / c->cout * c->cin;
                const Lane *w = c->w + f * depth_of(c);
                Lane sum = c->bias[f];
                for (int64_t tap = 0; tap < taps; tap++)
                    sum += centred_dot(x + tap * channels(c), c->x_zp, w + tap * c->cin, c->w_zp[f], c->cin);
                c->sums[(first + i) * filters(c) + f] = sum;
            }
    }
}
