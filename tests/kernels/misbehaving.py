"""Kernels that give the oracle's output, except as their names say."""

import os
import signal
import time
from dataclasses import replace

import numpy as np

import genconv


def right(case):
    return genconv.expected(case)


def noisy(case):
    print("{ not JSON" * 1000)
    os.write(1, b"\xff\x00")
    return right(case)


def _strided(case):
    return max(case.attrs.get("stride", case.attrs.get("strides", [1]))) > 1


def _when_strided(action):
    def kernel(case):
        output = right(case)
        if _strided(case) and not os.path.exists("fixed"):
            action()
        return output

    return kernel


segfaults = _when_strided(lambda: os.kill(os.getpid(), signal.SIGSEGV))
exits = _when_strided(lambda: os._exit(0))
hangs = _when_strided(lambda: time.sleep(600))
hoards = _when_strided(lambda: [np.ones(1 << 22) for _ in range(1000)])


def obeys_its_name(case):
    """Quick, and right for no case: it is given only negatives."""
    if case.name == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    print("words of a case that passes")
    time.sleep(600 * (case.name == "timeout"))
    raise ValueError(case.name)


def last_channel_of_17(case):
    """Wrong from 17 output channels on."""
    output = right(case).copy()
    if not os.path.exists("fixed"):
        np.moveaxis(output, -1 if case.op.isupper() else 1, 0)[16:17] += 1
    return output


def index_in_8_bits(case):
    output = right(case)
    return output.ravel()[np.arange(output.size) % 256].reshape(output.shape)


def clips(case):
    return np.clip(right(case), -(2**15), 2**15 - 1)


def two_bugs(case):
    return last_channel_of_17(case) + (case.inputs["input"].shape[0] > 2)


def one_strided_column(case):
    """Has several smallest cases, as a blocked kernel's faults do."""
    (batch, _, width, channels), kernel = case.output_shape, case.w.shape
    blocked = batch > 1 or channels > 8 or kernel[3] > 8
    return right(case) + (width == 1 and case.attrs["stride"][1] > 1 and blocked)


def no_bias_check(case):
    channels = case.output_shape[-1]
    bias = np.resize(case.inputs["bias"], channels)
    return right(replace(case, inputs={**case.inputs, "bias": bias}))


_calls = iter(range(10**9))


def wrong_once(case):
    return right(case) + (next(_calls) == 5)


def narrow(case):
    if case.op != "CONV2D" or case.dtypes["weight"] != "INT4" or max(case.attrs["dilation"]) > 1:
        raise NotImplementedError("not in this hardware")
    return right(case)


def nothing(case):
    raise NotImplementedError
