"""Witnesses of the held-out faults, apart so that witnesses.py can be read while tuning."""

from types import SimpleNamespace

import numpy as np

from .shorthand import conv, deconv, integer, qlinear, tosa


def _declaring(output_shape: tuple[int, ...], case: SimpleNamespace) -> SimpleNamespace:
    return SimpleNamespace(**{**vars(case), "output_shape": output_shape})


HELD_OUT_WITNESSES: dict[str, SimpleNamespace] = {
    # Missing argument checks
    "unchecked_output_padding_at_limit": deconv((1, 1, 3), (1, 1, 3), strides=[2], output_padding=[2]),
    "unchecked_depthwise_bias_per_input_channel": tosa(
        "DEPTHWISE_CONV2D", (1, 1, 1, 2), (1, 1, 2, 2), bias=[1, 2]
    ),
    "unchecked_oversized_transposed_output": _declaring(
        (1, 3, 4, 1), tosa("TRANSPOSE_CONV2D", (1, 2, 2, 1), (1, 2, 2, 1))
    ),
    "unchecked_dilation_of_single_tap": tosa("CONV2D", (1, 2, 2, 1), (1, 1, 2, 1), dilation=[0, 1]),
    # Attributes and derived geometry
    "pads_kept_with_output_shape": deconv((1, 1, 3), (1, 1, 3), strides=[2], pads=[2, 0], output_shape=[5]),
    "output_shape_overrides_same_upper": deconv(
        (1, 1, 3), (1, 1, 3), strides=[2], auto_pad="SAME_UPPER", output_shape=[6]
    ),
    "same_total_from_zero_remainder": conv((1, 1, 4), (1, 1, 3), strides=[2], auto_pad="SAME_UPPER"),
    "valid_drops_output_padding": deconv(
        (1, 1, 3), (1, 1, 3), strides=[2], auto_pad="VALID", output_padding=[1]
    ),
    "equal_strides_test_skips_height": tosa("CONV3D", (1, 2, 4, 2, 1), (1, 2, 2, 2, 1), stride=[1, 2, 1]),
    # Collapsing axes
    "column_as_row_keeps_dilations": conv((1, 1, 5, 1), (1, 1, 2, 1), dilations=[2, 1]),
    "depth_as_batch_ignores_stride": conv((1, 1, 3, 2, 2), (1, 1, 1, 2, 2), strides=[2, 1, 1]),
    "merged_plane_pad_not_scaled": conv((1, 1, 2, 3, 2), (1, 1, 2, 2, 1), pads=[0, 1, 0, 0, 0, 0]),
    # Element types and layouts
    "e5m2_subnormals_flushed": tosa(
        "CONV2D", np.full((1, 1, 1, 1), 2.0**-15), np.full((1, 1, 1, 1), 1024), "FP8E5M2 FP8E5M2"
    ),
    "int48_bias_not_sign_extended": tosa("CONV2D", (1, 1, 1, 1), (1, 1, 1, 1), "INT16 INT8", bias=[-5]),
    "int4_tail_offset_counted_in_weights": tosa("CONV2D", (1, 1, 1, 37), (2, 1, 1, 37), "INT8 INT4"),
    "square_transposed_weights_not_reordered": deconv((1, 2, 3), (2, 2, 2)),
    "square_transpose_swaps_twice": conv((1, 3, 3), (1, 3, 2)),
    "transpose_corner_not_copied": conv((1, 17, 17), (1, 17, 1)),
    "channel_blocks_straddle_groups": conv((1, 8, 2), (2, 4, 1), group=2),
    # Gathering windows
    "tap_mask_in_64_bits": conv((1, 1, 9, 9), (1, 1, 9, 9), pads=[1, 0, 0, 0]),
    "row_from_16_bit_reciprocal": conv((1, 1, 61, 61), (1, 1, 2, 2)),
    "band_origin_omits_stride": conv((1, 32, 40, 40), (1, 32, 2, 2), strides=[2, 1]),
    "stacked_images_gap_is_top_pad": conv((4, 1, 3, 3), (1, 1, 2, 2), pads=[0, 0, 1, 0]),
    "padding_buffer_has_fixed_length": integer((1, 129, 3), (1, 129, 2), x_zero=3, pads=[1, 0]),
    "cleared_padding_misses_sign_flip": integer((1, 1, 3), (1, 1, 2), pads=[1, 0]),
    "window_clipped_on_one_side_only": conv((1, 1, 2), (1, 1, 4), pads=[1, 1]),
    # GEMM blocking and tails
    "bf16_odd_channel_unpaired": conv((1, 3, 4), (1, 3, 2), "BF16"),
    "split_depth_corrects_every_share": integer((1, 1024, 2), (1, 1024, 1), x_zero=3),
    "overlapped_last_tile_adds_twice": conv((1, 260, 2), (17, 260, 1)),
    "corner_tile_copied_densely": conv((1, 2, 8), (17, 2, 1)),
    "single_filter_widens_low_half_twice": conv((1, 16, 2), (1, 16, 1), "FP16"),
    # Accumulator width and special values
    "gemv_sign_moved_onto_weights": integer(np.full((1, 1, 1), -3), np.full((1, 1, 1), -128)),
    "compensated_sum_turns_inf_to_nan": conv(np.full((1, 260, 2), np.inf), (1, 260, 1)),
    "depthwise_bf16_sums_in_output": tosa(
        "DEPTHWISE_CONV2D",
        np.ones((1, 1, 16, 2)),
        np.repeat([256] + [1] * 15, 2).reshape(1, 16, 2, 1),
        "BF16 BF16",
    ),
    "winograd_input_transform_in_int16": tosa(
        "CONV2D", np.full((1, 4, 4, 8), 10_000), (8, 3, 3, 8), "INT16 INT8"
    ),
    "winograd_fourfold_sums_in_int32": integer(
        np.full((1, 920, 4, 4), 255), np.full((8, 920, 3, 3), 255), "UINT8 UINT8"
    ),
    # Zero-point folding
    "symmetry_judged_by_first_zero_point": integer((1, 1, 2), (2, 1, 1), x_zero=0, w_zero=[0, 3]),
    "skipped_zero_blocks_miss_row_sums": integer((1, 4, 2), np.zeros((1, 4, 1)), x_zero=0, w_zero=3),
    "row_sums_of_first_group": integer((1, 4, 3), (2, 2, 1), x_zero=0, w_zero=3, group=2),
    "zero_point_product_in_int16": integer((1, 1, 2), (1, 1, 1), "UINT8 UINT8", x_zero=200, w_zero=200),
    "input_zero_point_negated_in_int8": integer((1, 1, 2), (1, 1, 1), x_zero=-128),
    "fold_needs_a_bias": qlinear((1, 1, 2), (1, 1, 1), x_zero=3),
    # Fast paths
    "depthwise_multiplier_divides_by_shift": tosa("DEPTHWISE_CONV2D", (1, 1, 1, 2), (1, 1, 2, 3)),
    "depthwise_3x3_chosen_by_width_stride": conv((1, 2, 5, 5), (2, 1, 3, 3), group=2, strides=[2, 1]),
    "whole_image_weights_left_in_planes": conv((1, 2, 3), (1, 2, 3)),
    "symmetric_filter_doubles_centre": conv((1, 1, 70), np.array([[[1, 2, 1]]])),
    # Transposed convolution
    "flipped_pad_from_undilated_kernel": deconv((1, 1, 3), (1, 1, 2), dilations=[2]),
    "pixel_shuffle_pitch_from_input": deconv(
        (1, 1, 2, 2), (1, 1, 2, 2), strides=[2, 2], output_padding=[0, 1]
    ),
    "transposed_depthwise_multiplier_outermost": deconv((1, 2, 3), (2, 2, 2), group=2, strides=[2]),
    "negative_crop_divided_towards_zero": tosa(
        "TRANSPOSE_CONV2D", (1, 2, 2, 1), (1, 2, 2, 1), stride=[2, 2], out_pad=[1, 0, 0, 0]
    ),
    "phase_taps_assume_coprime_dilation": deconv((1, 1, 3), (1, 1, 3), strides=[2], dilations=[2]),
    "subkernel_size_rounded_down": deconv((1, 1, 2, 2), (1, 1, 3, 3), strides=[2, 2]),
    # Bias
    "bias_starts_every_depth_block": conv((1, 260, 2), (1, 260, 1), bias=np.array([100])),
    # Requantisation
    "power_of_two_multiplier_truncates": qlinear(np.full((1, 1, 1), 15), np.ones((1, 1, 1)), w_scale=2.0**-4),
    "scale_tail_loaded_from_end": qlinear((1, 1, 2), (9, 1, 1), w_scale=[1.0] * 8 + [2.0]),
    "fraction_rounds_into_sign_bit": qlinear((1, 1, 2), (1, 1, 1), w_scale=1 - 2.0**-20),
    "channels_share_one_shift": qlinear(
        np.full((1, 8, 1), 100), np.full((2, 8, 1), 100), w_scale=[64.0, 0.0007]
    ),
}
