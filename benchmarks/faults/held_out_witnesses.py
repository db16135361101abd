"""Witnesses of the held-out faults, apart so that witnesses.py can be read while tuning."""

from types import SimpleNamespace

import numpy as np

from .shorthand import conv, deconv, integer, qlinear, tosa

HELD_OUT_WITNESSES: dict[str, SimpleNamespace] = {
    # Missing argument checks
    "unchecked_depth_remainder": tosa("CONV3D", (1, 4, 1, 1, 1), (1, 1, 1, 1, 1), stride=[2, 1, 1]),
    "unchecked_long_bias": conv((1, 1, 3), (2, 1, 2), bias=(3,)),
    # Attributes and derived geometry
    "valid_size_ignores_dilation": conv((1, 1, 5), (1, 1, 2), auto_pad="VALID", dilations=[2]),
    "same_pad_ignores_dilation": conv((1, 1, 5), (1, 1, 3), auto_pad="SAME_UPPER", dilations=[2]),
    "output_shape_total_omits_output_padding": deconv(
        (1, 1, 3), (1, 1, 3), strides=[2], output_padding=[1], output_shape=[7]
    ),
    "conv3d_dilations_y_x_swapped": tosa("CONV3D", (1, 1, 3, 3, 1), (1, 1, 2, 2, 1), dilation=[1, 2, 1]),
    # Element types, layouts and optional inputs
    "e4m3_subnormals_get_hidden_bit": tosa(
        "CONV2D", np.full((1, 1, 1, 1), 2.0**-9), (1, 1, 1, 1), "FP8E4M3 FP8E4M3"
    ),
    "int4_rows_assumed_byte_aligned": tosa("CONV2D", (1, 1, 1, 3), (2, 1, 1, 3), "INT8 INT4"),
    "transposed_groups_interleaved": deconv((1, 4, 2), (4, 1, 2), group=2),
    "fp8_bias_packed_with_weights": tosa(
        "CONV2D", (1, 1, 1, 1), (1, 1, 1, 1), "FP8E5M2 FP8E5M2", bias=[1150]
    ),
    "rank_1_scale_taken_as_per_channel": qlinear((1, 1, 2), (2, 1, 1), w_scale=[1.0]),
    # Gathering windows
    "padded_depth_slices_cleared": integer(
        (1, 1, 2, 2, 2), (1, 1, 2, 2, 2), x_zero=3, pads=[1, 0, 0, 0, 0, 0]
    ),
    "window_tile_keeps_first_image": conv((2, 1, 140), (1, 1, 3), strides=[2]),
    "pad_in_int8": conv((1, 1, 4), (1, 1, 3), strides=[2], pads=[128, 0]),
    "element_offsets_in_uint16": conv((1, 8, 8400), (1, 8, 2), strides=[100]),
    # GEMM blocking and tails
    "depth_tail_reads_next_row": conv(np.array([[[1, np.nan]]]), (1, 1, 1)),
    "column_block_offset_uses_unpadded_depth": conv((1, 3, 2), (65, 3, 1)),
    "fifth_depth_block_overwrites": conv((1, 1025, 2), (1, 1025, 1)),
    "unpaired_group_not_stored": conv((1, 6, 2), (3, 2, 1), group=3),
    # Accumulator width and special values
    "s8s8_pairs_wrap_int16": integer(np.full((1, 2, 2), -128), np.full((1, 2, 1), -128)),
    "depthwise_int48_accumulator_is_int32": tosa(
        "DEPTHWISE_CONV2D", np.full((1, 1, 600, 2), 32000), np.full((1, 600, 2, 1), 127), "INT16 INT8"
    ),
    "full_tiles_use_tf32": tosa("CONV2D", np.full((1, 4, 4, 16), 1.0009), (16, 1, 1, 16), "FP32 FP32"),
    "unbounded_activation_clamp_drops_nan": conv(np.full((1, 1, 1), np.nan), (1, 1, 1)),
    # Zero-point folding
    "weight_sums_in_int16": integer((1, 130, 2), np.full((1, 130, 1), 255), "UINT8 UINT8", x_zero=3),
    "zero_points_of_first_column_tile": integer((1, 1, 2), (17, 1, 1), x_zero=0, w_zero=list(range(17))),
    # Fast paths
    "pointwise_ignores_end_pads": conv((1, 1, 3), (1, 1, 1), pads=[0, 1]),
    "patchify_ignores_dilation": conv((1, 1, 5), (1, 1, 2), strides=[2], dilations=[2]),
    "stem_7x7_assumes_pad_3": conv((1, 3, 7, 7), (1, 3, 7, 7), strides=[2, 2], pads=[2, 2, 2, 2]),
    "3x3_single_row_has_no_bottom_pad": conv((1, 1, 1, 4), (1, 1, 3, 3), pads=[1, 1, 1, 1]),
    "3x3_stride_2_left_pad_from_top": conv((1, 1, 4, 5), (1, 1, 3, 3), strides=[2, 2], pads=[1, 0, 0, 0]),
    "every_strip_gets_left_pad": conv((1, 1, 520), (1, 1, 2), pads=[1, 0]),
    "depthwise_zero_point_by_input_channel": integer(
        (1, 2, 2), (4, 1, 1), x_zero=0, w_zero=[1, 2, 3, 4], group=2
    ),
    # Transposed convolution
    "flip_omits_depth": deconv((1, 1, 2, 1, 1), (1, 1, 2, 1, 1)),
    "scatter_buffers_not_cleared_on_reuse": deconv((3, 1, 2), (1, 1, 3), strides=[2]),
    "output_padding_appended_after_crop": deconv(
        (1, 1, 3), (1, 1, 3), strides=[2], pads=[0, 1], output_padding=[1]
    ),
    # Bias
    "bias_tail_after_one_tile": conv((1, 1, 2), (35, 1, 1), bias=(35,)),
    # Requantisation
    "narrowed_to_int16_without_saturation": qlinear((1, 1, 1), (1, 1, 1), w_scale=2.0**16),
    "int8_output_range_is_symmetric": qlinear(np.full((1, 1, 1), -128), (1, 1, 1)),
    "right_shift_taken_modulo_32": qlinear(np.full((1, 1, 1), 100), (1, 1, 1), w_scale=2.0**-33),
}
