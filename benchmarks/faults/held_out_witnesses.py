"""Witnesses of the held-out faults, apart so that witnesses.py can be read while tuning."""

from types import SimpleNamespace

import numpy as np

from .shorthand import conv, deconv, integer, qlinear, tosa

HELD_OUT_WITNESSES: dict[str, SimpleNamespace] = {
    # Missing argument checks
    "unchecked_filters_left_over": conv((1, 2, 3), (3, 1, 2), group=2),
    "unchecked_channels_left_over": conv((1, 5, 3), (2, 2, 2), group=2),
    "unchecked_vector_input_zero_point": integer((1, 2, 3), (1, 2, 2), x_zero=[1, 2]),
    "unchecked_pads_with_valid": conv((1, 1, 3), (1, 1, 2), auto_pad="VALID", pads=[1, 0]),
    "unchecked_transposed_zero_stride": tosa("TRANSPOSE_CONV2D", (1, 2, 2, 1), (1, 2, 2, 1), stride=[0, 1]),
    "unchecked_fp16_accumulator": tosa("CONV2D", (1, 1, 1, 1), (1, 1, 1, 1), "BF16 BF16", acc_type="FP16"),
    "unchecked_int16_zero_point": tosa(
        "CONV2D", (1, 1, 1, 1), (1, 1, 1, 1), "INT16 INT8", zero_points=(1, 0)
    ),
    # Attributes and derived geometry
    "output_padding_of_first_axis": deconv((1, 1, 2, 2), (1, 1, 2, 2), strides=[2, 2], output_padding=[1, 0]),
    "last_window_in_end_pad_dropped": conv((1, 1, 3), (1, 1, 2), pads=[0, 2]),
    "same_pad_is_half_an_odd_kernel": conv((1, 1, 4), (1, 1, 3), strides=[2], auto_pad="SAME_UPPER"),
    "transposed_same_lower_crops_at_end": deconv((1, 1, 3), (1, 1, 3), strides=[2], auto_pad="SAME_LOWER"),
    "conv3d_depth_pads_read_last": tosa("CONV3D", (1, 2, 2, 2, 1), (1, 2, 2, 2, 1), pad=[1, 0, 0, 0, 0, 0]),
    "dilation_dropped_on_unit_axis": conv((1, 1, 1), (1, 1, 3), dilations=[2], pads=[2, 2]),
    "stride_clamped_to_input_size": conv((1, 1, 2), (1, 1, 2), strides=[3], pads=[2, 1]),
    # Collapsing axes
    "column_as_row_keeps_pads": conv((1, 1, 4, 1), (1, 1, 2, 1), pads=[1, 0, 0, 0]),
    "depth_as_batch_slices_outermost": conv((2, 1, 2, 2, 2), (1, 1, 1, 2, 2)),
    "merged_plane_dilation_overwritten": conv((1, 1, 2, 3, 2), (1, 1, 2, 2, 1), dilations=[1, 2, 1]),
    # Element types and layouts
    "fp16_scalar_tail_has_no_specials": conv(np.full((1, 1, 1), np.nan), (1, 1, 1), "FP16"),
    "e4m3_nan_decoded_as_480": tosa("CONV2D", np.full((1, 1, 1, 1), np.nan), (1, 1, 1, 1), "FP8E4M3 FP8E4M3"),
    "depthwise_fp8_weights_always_e4m3": tosa(
        "DEPTHWISE_CONV2D", (1, 1, 1, 2), np.full((1, 1, 2, 1), 16), "FP8E5M2 FP8E5M2"
    ),
    "e4m3_output_clamped_to_input_range": tosa(
        "CONV2D", np.full((1, 1, 1, 1), 64), np.full((1, 1, 1, 1), 64), "FP8E4M3 FP8E4M3"
    ),
    "int48_odd_filter_stored_from_int32": tosa(
        "CONV2D", (1, 1, 1, 1), (3, 1, 1, 1), "INT16 INT8", bias=[2**33]
    ),
    "staggered_planes_read_densely": conv((1, 2, 32, 32), (1, 2, 1, 1)),
    "three_plane_tail_repeats_second": conv((1, 3, 19), (1, 3, 1)),
    "unit_width_output_not_transposed": conv((1, 1, 3, 2), (2, 1, 1, 2)),
    # Gathering windows
    "single_channel_run_ignores_dilation": conv((1, 1, 6), (1, 1, 2), dilations=[2]),
    "tap_index_in_uint8": conv((1, 1, 18, 17), (1, 1, 17, 17)),
    "tap_count_rounded_down": conv((1, 1, 5), (1, 1, 2), dilations=[2], pads=[0, 1]),
    "leftover_input_taken_as_end_pad": conv((1, 1, 5), (1, 1, 3), strides=[2], pads=[1, 0]),
    "window_counter_carries_once": conv((1, 1, 5, 3), (1, 1, 2, 2)),
    "image_offset_in_uint16": conv((3, 8, 4100), (1, 8, 2), strides=[100]),
    "padding_buffer_gets_group_offset": integer((1, 4, 3), (2, 2, 2), x_zero=3, group=2, pads=[1, 0]),
    "padding_word_from_signed_byte": integer((1, 4, 3), (1, 4, 2), x_zero=-3, pads=[1, 0]),
    # GEMM blocking and tails
    "pipelined_loop_runs_at_least_once": conv((1, 32, 2), (1, 32, 1)),
    "row_blocks_packed_for_first_panel_only": conv((1, 1, 100), (129, 1, 1)),
    "thread_share_starts_inside_a_tile": conv((1, 1, 2), (132, 1, 1)),
    "full_store_mask_is_empty": conv((1, 1, 7), (32, 1, 1)),
    "int16_tail_of_three_loads_two": tosa("CONV2D", (1, 1, 2, 7), (1, 1, 1, 7), "INT16 INT8"),
    "gemv_input_of_first_group": conv((1, 4, 1), (2, 2, 1), group=2),
    "gemv_chunks_restart_weights": conv((1, 2100, 1), np.repeat([0, 1], [2048, 52]).reshape(1, -1, 1)),
    # Accumulator width and special values
    "int4_sums_widened_too_late": tosa(
        "CONV2D", np.full((1, 1, 2, 40), 127), np.full((1, 1, 1, 40), 7), "INT8 INT4"
    ),
    "3x3_int48_accumulator_is_int32": tosa(
        "CONV2D", np.full((1, 3, 4, 64), 32000), np.full((1, 3, 3, 64), 127), "INT16 INT8"
    ),
    "scatter_adds_in_fp16_output": tosa(
        "TRANSPOSE_CONV2D",
        np.ones((1, 1, 64, 1)),
        np.array([2048] + [1] * 63).reshape(1, 1, 64, 1),
        "FP16 FP16",
        stride=[2, 1],
    ),
    "nan_weights_pruned": conv((1, 1, 2), np.full((1, 1, 1), np.nan)),
    "default_activation_bounds_are_finite": conv(np.full((1, 1, 1), np.inf), (1, 1, 1)),
    # Zero-point folding
    "int4_weight_sums_left_scaled": tosa(
        "CONV2D", (1, 1, 2, 2), (1, 1, 1, 2), "INT8 INT4", zero_points=(3, 0)
    ),
    "packed_bias_saturates": tosa(
        "CONV2D", np.full((1, 1, 2, 1), -100), (1, 1, 1, 1), bias=[2**31 - 10], zero_points=(-100, 0)
    ),
    "zero_rows_skipped_before_fold": integer(np.zeros((1, 2, 3)), (1, 2, 1), x_zero=3),
    "flipped_weights_keep_zero_point_of_0": integer((1, 1, 2), (1, 1, 1), "UINT8 UINT8"),
    "swapped_operands_keep_zero_points": integer((1, 2, 3), (1, 2, 1), "INT8 UINT8", x_zero=2, w_zero=9),
    "pointwise_row_sums_ignore_stride": integer((1, 1, 5), (1, 1, 1), x_zero=0, w_zero=3, strides=[2]),
    "single_row_summed_as_unsigned": integer(np.full((1, 2, 1), -3), (1, 2, 1), x_zero=0, w_zero=3),
    "uniform_zero_points_judged_by_ends": integer((1, 1, 2), (3, 1, 1), x_zero=0, w_zero=[1, 2, 1]),
    # Depthwise
    "depthwise_chosen_by_filter_count": conv((1, 4, 3), (2, 2, 2), group=2),
    "depthwise_1x1_ignores_pads": conv((1, 2, 3), (2, 1, 1), group=2, pads=[1, 0]),
    "depthwise_shared_columns_assume_overlap": conv((1, 2, 5), (2, 1, 2), group=2, strides=[3]),
    "depthwise_middle_pass_overwrites": integer((1, 2, 36), (2, 1, 35), group=2),
    "depthwise_3d_filter_pitch_omits_depth": conv((1, 2, 2, 2, 2), (2, 1, 2, 2, 2), group=2),
    "depthwise_tall_kernel_packed_by_rows": conv((1, 2, 4, 3), (2, 1, 3, 2), group=2),
    "depthwise_doubling_stays_within_halves": tosa("DEPTHWISE_CONV2D", (1, 1, 1, 8), (1, 1, 8, 2)),
    "depthwise_block_reads_at_output_offset": tosa("DEPTHWISE_CONV2D", (1, 1, 1, 133), (1, 1, 133, 2)),
    # Other fast paths
    "stem_image_pitch_counts_three_lanes": conv((2, 3, 5, 5), (1, 3, 3, 3), strides=[2, 2]),
    "3x3_clears_one_right_pad_column": conv((1, 1, 4, 4), (1, 1, 3, 3), pads=[0, 0, 0, 2]),
    "second_tap_register_repeats_first": conv((1, 1, 80), (1, 1, 11)),
    "winograd_last_tile_stored_whole": integer((1, 8, 4, 5), (8, 8, 3, 3)),
    "pointwise_row_pitch_is_group_width": conv((1, 4, 3), (4, 2, 1), group=2),
    "patchify_images_abut_without_leftover": conv((2, 1, 5), (1, 1, 2), strides=[2]),
    # Transposed convolution
    "1d_flip_reverses_channels": deconv((1, 2, 3), (2, 1, 2)),
    "int4_flip_moves_whole_bytes": tosa("TRANSPOSE_CONV2D", (1, 2, 2, 1), (1, 2, 2, 1), "INT8 INT4"),
    "right_crop_spills_into_next_row": deconv((1, 1, 2, 2), (1, 1, 3, 3), strides=[2, 2], pads=[0, 0, 0, 1]),
    "single_tap_scatter_ignores_crop": deconv((1, 1, 3), (1, 1, 1), strides=[2], pads=[1, 0]),
    "scatter_chunks_clear_their_overlap": deconv((1, 1, 1030), (1, 1, 3), strides=[2]),
    "stride_shift_is_half_the_stride": deconv((1, 1, 3), (1, 1, 2), strides=[8]),
    # Bias
    "transposed_bf16_bias_read_as_fp16": deconv((1, 1, 2), (1, 1, 1), dtype="BF16", bias=np.array([64])),
    "int32_bias_packed_as_fp32": tosa("CONV2D", (1, 1, 1, 1), (1, 1, 1, 1), bias=[2**25 + 1]),
    "bias_broadcast_fills_one_tile": tosa("CONV2D", (1, 1, 1, 1), (17, 1, 1, 1), bias=[5]),
    "pruned_filters_lose_their_bias": conv((1, 1, 2), np.zeros((1, 1, 1)), bias=(1,)),
    "transposed_bias_offset_counts_input_channels": deconv((1, 2, 2), (2, 2, 1), bias=np.arange(4), group=2),
    "grown_end_gets_no_bias": deconv((1, 1, 2), (1, 1, 2), bias=(1,), strides=[2], output_padding=[1]),
    # Requantisation
    "output_zero_point_typed_like_x": qlinear((1, 1, 2), (1, 1, 1), "UINT8", y_zero=150),
    "scale_axis_found_by_length": qlinear((1, 1, 2), (2, 1, 1), w_scale=[1.0, 3.0]),
    "one_filter_groups_scaled_per_tensor": qlinear((1, 2, 3), (2, 1, 1), w_scale=[1.0, 3.0], group=2),
    "magic_rounding_before_clamp": qlinear(np.full((1, 1, 1), -1), np.ones((1, 1, 1)), w_scale=2.0**24),
    "unit_multiplier_skips_zero_point": qlinear((1, 1, 2), (1, 1, 1), y_zero=10),
    "uint8_tail_packed_as_signed": qlinear((1, 1, 2), (9, 1, 1), "UINT8", y_zero=150),
}
