/* Breaks the rules of genconv.h in the way that FAULT selects. */
#include "genconv.h"

int genconv_kernel(const genconv_case *c) {
    char *y = c->output.data;
    if (FAULT == 1) y[c->output.bytes] = 0;
    if (FAULT == 2) y[-1] = 0;
    if (FAULT == 3) ++*(char *)c->inputs[0].data;
    return GENCONV_OK;
}
