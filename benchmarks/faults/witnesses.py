"""For each fault, a small case on which it shows. Only those for missing checks are invalid."""

from types import SimpleNamespace

import numpy as np

from .shorthand import conv, declaring, deconv, integer, qlinear, tosa

WITNESSES: dict[str, SimpleNamespace] = {
    # Missing argument checks
    "unchecked_int4_zero_point": tosa("CONV2D", (1, 2, 2, 1), (1, 1, 1, 1), "INT8 INT4", zero_points=(0, 1)),
    "unchecked_negative_end_pad": tosa("CONV2D", (1, 3, 3, 1), (1, 2, 2, 1), pad=[0, 0, 0, -1]),
    "unchecked_out_pad_at_limit": tosa("TRANSPOSE_CONV2D", (1, 3, 3, 1), (1, 2, 2, 1), out_pad=[-2, 0, 0, 0]),
    "unchecked_kernel_shape": conv((1, 1, 4), (1, 1, 2), kernel_shape=[3]),
    "unchecked_depth_remainder": tosa("CONV3D", (1, 4, 1, 1, 1), (1, 1, 1, 1, 1), stride=[2, 1, 1]),
    "unchecked_long_bias": conv((1, 1, 3), (2, 1, 2), bias=(3,)),
    "unchecked_output_padding_at_limit": deconv((1, 1, 3), (1, 1, 3), strides=[2], output_padding=[2]),
    "unchecked_depthwise_bias_per_input_channel": tosa(
        "DEPTHWISE_CONV2D", (1, 1, 1, 2), (1, 1, 2, 2), bias=[1, 2]
    ),
    "unchecked_oversized_transposed_output": declaring(
        (1, 3, 4, 1), tosa("TRANSPOSE_CONV2D", (1, 2, 2, 1), (1, 2, 2, 1))
    ),
    "unchecked_dilation_of_single_tap": tosa("CONV2D", (1, 2, 2, 1), (1, 1, 2, 1), dilation=[0, 1]),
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
    "same_total_not_clamped": conv((1, 1, 8), (1, 1, 2), auto_pad="SAME_UPPER", strides=[4]),
    "transposed_same_ignores_dilation": deconv((1, 1, 3), (1, 1, 3), auto_pad="SAME_UPPER", dilations=[2]),
    "unit_depth_dropped_despite_pad": conv(
        (1, 1, 1, 2, 2), (1, 1, 1, 2, 2), strides=[2, 1, 1], pads=[1, 0, 0, 0, 0, 0]
    ),
    "valid_size_ignores_dilation": conv((1, 1, 5), (1, 1, 2), auto_pad="VALID", dilations=[2]),
    "output_shape_total_omits_output_padding": deconv(
        (1, 1, 3), (1, 1, 3), strides=[2], output_padding=[1], output_shape=[7]
    ),
    "pads_kept_with_output_shape": deconv((1, 1, 3), (1, 1, 3), strides=[2], pads=[2, 0], output_shape=[5]),
    "output_shape_overrides_same_upper": deconv(
        (1, 1, 3), (1, 1, 3), strides=[2], auto_pad="SAME_UPPER", output_shape=[6]
    ),
    "valid_drops_output_padding": deconv(
        (1, 1, 3), (1, 1, 3), strides=[2], auto_pad="VALID", output_padding=[1]
    ),
    "output_padding_of_first_axis": deconv((1, 1, 2, 2), (1, 1, 2, 2), strides=[2, 2], output_padding=[1, 0]),
    "transposed_same_lower_crops_at_end": deconv((1, 1, 3), (1, 1, 3), strides=[2], auto_pad="SAME_LOWER"),
    "dilation_dropped_on_unit_axis": conv((1, 1, 1), (1, 1, 3), dilations=[2], pads=[2, 2]),
    # Collapsing axes
    "column_as_row_keeps_dilations": conv((1, 1, 5, 1), (1, 1, 2, 1), dilations=[2, 1]),
    "depth_as_batch_ignores_stride": conv((1, 1, 3, 2, 2), (1, 1, 1, 2, 2), strides=[2, 1, 1]),
    "merged_plane_pad_not_scaled": conv((1, 1, 2, 3, 2), (1, 1, 2, 2, 1), pads=[0, 1, 0, 0, 0, 0]),
    "column_as_row_keeps_pads": conv((1, 1, 4, 1), (1, 1, 2, 1), pads=[1, 0, 0, 0]),
    "depth_as_batch_slices_outermost": conv((2, 1, 2, 2, 2), (1, 1, 1, 2, 2)),
    "merged_plane_dilation_overwritten": conv((1, 1, 2, 3, 2), (1, 1, 2, 2, 1), dilations=[1, 2, 1]),
    # Element types, layouts and optional inputs
    "bf16_loaded_through_fp16": conv(np.full((1, 1, 1), 2.0**20), (1, 1, 1), "BF16"),
    "e4m3_top_exponent_is_infinite": tosa(
        "CONV2D", np.full((1, 1, 1, 1), 256), (1, 1, 1, 1), "FP8E4M3 FP8E4M3"
    ),
    "e5m2_top_exponent_is_finite": tosa(
        "CONV2D", np.full((1, 1, 1, 1), np.nan), (1, 1, 1, 1), "FP8E5M2 FP8E5M2"
    ),
    "int4_byte_count_rounded_down": tosa("CONV2D", (1, 1, 1, 3), (1, 1, 1, 3), "INT8 INT4"),
    "int48_bias_read_as_int32": tosa("CONV2D", (1, 1, 1, 1), (1, 1, 1, 1), "INT16 INT8", bias=[2**33]),
    "weight_zero_point_typed_like_x": integer((1, 1, 2), (1, 1, 1), "INT8 UINT8", x_zero=0, w_zero=200),
    "e4m3_subnormals_get_hidden_bit": tosa(
        "CONV2D", np.full((1, 1, 1, 1), 2.0**-9), (1, 1, 1, 1), "FP8E4M3 FP8E4M3"
    ),
    "int4_rows_assumed_byte_aligned": tosa("CONV2D", (1, 1, 1, 3), (2, 1, 1, 3), "INT8 INT4"),
    "rank_1_scale_taken_as_per_channel": qlinear((1, 1, 2), (2, 1, 1), w_scale=[1.0]),
    "e5m2_subnormals_flushed": tosa(
        "CONV2D", np.full((1, 1, 1, 1), 2.0**-15), np.full((1, 1, 1, 1), 1024), "FP8E5M2 FP8E5M2"
    ),
    "square_transposed_weights_not_reordered": deconv((1, 2, 3), (2, 2, 2)),
    "square_transpose_swaps_twice": conv((1, 3, 3), (1, 3, 2)),
    "fp16_scalar_tail_has_no_specials": conv(np.full((1, 1, 1), np.nan), (1, 1, 1), "FP16"),
    "e4m3_nan_decoded_as_480": tosa("CONV2D", np.full((1, 1, 1, 1), np.nan), (1, 1, 1, 1), "FP8E4M3 FP8E4M3"),
    "e4m3_output_clamped_to_input_range": tosa(
        "CONV2D", np.full((1, 1, 1, 1), 64), np.full((1, 1, 1, 1), 64), "FP8E4M3 FP8E4M3"
    ),
    "int48_odd_filter_stored_from_int32": tosa(
        "CONV2D", (1, 1, 1, 1), (3, 1, 1, 1), "INT16 INT8", bias=[2**33]
    ),
    "staggered_planes_read_densely": conv((1, 2, 32, 32), (1, 2, 1, 1)),
    # Gathering windows
    "stride_in_uint8": conv((1, 1, 260), (1, 1, 2), strides=[257]),
    "tap_offsets_in_uint8": conv((1, 1, 260), (1, 1, 2), dilations=[257]),
    "coordinates_in_int16": conv((1, 1, 33_000), (1, 1, 2), strides=[100]),
    "pad_in_int8": conv((1, 1, 4), (1, 1, 3), strides=[2], pads=[128, 0]),
    "element_offsets_in_uint16": conv((1, 8, 8400), (1, 8, 2), strides=[100]),
    "row_from_16_bit_reciprocal": conv((1, 1, 61, 61), (1, 1, 2, 2)),
    "band_origin_omits_stride": conv((1, 32, 40, 40), (1, 32, 2, 2), strides=[2, 1]),
    "stacked_images_gap_is_top_pad": conv((4, 1, 3, 3), (1, 1, 2, 2), pads=[0, 0, 1, 0]),
    "padding_buffer_has_fixed_length": integer((1, 129, 3), (1, 129, 2), x_zero=3, pads=[1, 0]),
    "cleared_padding_misses_sign_flip": integer((1, 1, 3), (1, 1, 2), pads=[1, 0]),
    "tap_index_in_uint8": conv((1, 1, 18, 17), (1, 1, 17, 17)),
    "leftover_input_taken_as_end_pad": conv((1, 1, 5), (1, 1, 3), strides=[2], pads=[1, 0]),
    "image_offset_in_uint16": conv((3, 8, 4100), (1, 8, 2), strides=[100]),
    # GEMM blocking and tails
    "gemv_tail_only_without_main_loop": conv((1, 9, 1), (1, 9, 1)),
    "full_last_depth_block_is_empty": conv((1, 256, 2), (1, 256, 1)),
    "five_row_tail_aliases_fourth_row": conv((1, 2, 11), (1, 2, 1)),
    "thread_split_drops_remainder": conv((1, 1, 4097), (1, 1, 1)),
    "depth_tail_reads_next_row": conv(np.array([[[1, np.nan]]]), (1, 1, 1)),
    "fifth_depth_block_overwrites": conv((1, 1025, 2), (1, 1025, 1)),
    "split_depth_corrects_every_share": integer((1, 1024, 2), (1, 1024, 1), x_zero=3),
    "overlapped_last_tile_adds_twice": conv((1, 260, 2), (17, 260, 1)),
    "int16_tail_of_three_loads_two": tosa("CONV2D", (1, 1, 2, 7), (1, 1, 1, 7), "INT16 INT8"),
    "gemv_input_of_first_group": conv((1, 4, 1), (2, 2, 1), group=2),
    "gemv_chunks_restart_weights": conv((1, 2100, 1), np.repeat([0, 1], [2048, 52]).reshape(1, -1, 1)),
    # Accumulator width and special values
    "int48_accumulator_is_int32": tosa(
        "CONV2D", np.full((1, 1, 1, 600), 32000), np.full((1, 1, 1, 600), 127), "INT16 INT8"
    ),
    "integer_sums_pass_through_fp32": integer(
        np.full((1, 301, 1), 255), np.full((1, 301, 1), 255), "UINT8 UINT8"
    ),
    "fp32_accumulator_is_fp16": tosa(
        "CONV2D", np.ones((1, 1, 2, 64)), np.array([2048] + [1] * 63).reshape(1, 1, 1, 64), "FP16 FP16"
    ),
    "zero_weights_skipped": conv(np.array([[[np.nan, 1]]]), np.zeros((1, 1, 1))),
    "fp16_store_saturates": conv(np.full((1, 1, 1), np.inf), (1, 1, 1), "FP16"),
    "s8s8_pairs_wrap_int16": integer(np.full((1, 2, 2), -128), np.full((1, 2, 1), -128)),
    "depthwise_int48_accumulator_is_int32": tosa(
        "DEPTHWISE_CONV2D", np.full((1, 1, 600, 2), 32000), np.full((1, 600, 2, 1), 127), "INT16 INT8"
    ),
    "full_tiles_use_tf32": tosa("CONV2D", np.full((1, 4, 4, 16), 1.0009), (16, 1, 1, 16), "FP32 FP32"),
    "unbounded_activation_clamp_drops_nan": conv(np.full((1, 1, 1), np.nan), (1, 1, 1)),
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
    "row_sums_in_int16": integer(np.full((1, 130, 2), 255), (1, 130, 1), "UINT8 UINT8", x_zero=0, w_zero=3),
    "weight_sums_in_int16": integer((1, 130, 2), np.full((1, 130, 1), 255), "UINT8 UINT8", x_zero=3),
    "zero_points_of_first_column_tile": integer((1, 1, 2), (17, 1, 1), x_zero=0, w_zero=list(range(17))),
    "symmetry_judged_by_first_zero_point": integer((1, 1, 2), (2, 1, 1), x_zero=0, w_zero=[0, 3]),
    "skipped_zero_blocks_miss_row_sums": integer((1, 4, 2), np.zeros((1, 4, 1)), x_zero=0, w_zero=3),
    "input_zero_point_negated_in_int8": integer((1, 1, 2), (1, 1, 1), x_zero=-128),
    "packed_bias_saturates": tosa(
        "CONV2D", np.full((1, 1, 2, 1), -100), (1, 1, 1, 1), bias=[2**31 - 10], zero_points=(-100, 0)
    ),
    "zero_rows_skipped_before_fold": integer(np.zeros((1, 2, 3)), (1, 2, 1), x_zero=3),
    "swapped_operands_keep_zero_points": integer((1, 2, 3), (1, 2, 1), "INT8 UINT8", x_zero=2, w_zero=9),
    "pointwise_row_sums_ignore_stride": integer((1, 1, 5), (1, 1, 1), x_zero=0, w_zero=3, strides=[2]),
    "single_row_summed_as_unsigned": integer(np.full((1, 2, 1), -3), (1, 2, 1), x_zero=0, w_zero=3),
    "uniform_zero_points_judged_by_ends": integer((1, 1, 2), (3, 1, 1), x_zero=0, w_zero=[1, 2, 1]),
    # Fast paths
    "pointwise_same_size_taken_as_dense": conv((1, 1, 3), (1, 1, 1), strides=[2], pads=[1, 1]),
    "strided_pointwise_pitch_from_output": conv((1, 1, 3, 3), (1, 1, 1, 1), strides=[2, 2]),
    "whole_image_path_ignores_pads": conv((1, 1, 3), (1, 1, 3), strides=[2], pads=[1, 0]),
    "patchify_pitch_omits_leftover": conv((1, 1, 4, 5), (1, 1, 2, 2), strides=[2, 2]),
    "patchify_taps_split_by_height": conv((1, 1, 2, 6), (1, 1, 2, 3), strides=[2, 3]),
    "stem_spare_lane_keeps_zero_points": integer(
        (1, 3, 5, 5), (1, 3, 3, 3), x_zero=2, w_zero=3, strides=[2, 2]
    ),
    "3x3_ignores_width_dilation": conv((1, 1, 3, 5), (1, 1, 3, 3), dilations=[1, 2]),
    "3x3_centred_weights_in_int8": integer((1, 1, 4, 4), np.full((1, 1, 3, 3), 100), x_zero=0, w_zero=-100),
    "3x3_single_column_tail_skipped": conv((1, 1, 3, 11), (1, 1, 3, 3)),
    "3x3_stride_2_odd_width_reads_next_row": conv(
        (1, 1, 5, 5), (1, 1, 3, 3), strides=[2, 2], pads=[1, 1, 1, 1]
    ),
    "strip_halo_ignores_dilation": conv((1, 1, 520), (1, 1, 2), dilations=[2]),
    "depthwise_partial_last_pass_dropped": conv((1, 2, 27), (2, 1, 26), group=2),
    "depthwise_5x5_stride_2_pad_capped": conv(
        (1, 2, 5, 5), (2, 1, 5, 5), group=2, strides=[2, 2], pads=[3, 0, 0, 0]
    ),
    "pointwise_ignores_end_pads": conv((1, 1, 3), (1, 1, 1), pads=[0, 1]),
    "patchify_ignores_dilation": conv((1, 1, 5), (1, 1, 2), strides=[2], dilations=[2]),
    "stem_7x7_assumes_pad_3": conv((1, 3, 7, 7), (1, 3, 7, 7), strides=[2, 2], pads=[2, 2, 2, 2]),
    "3x3_single_row_has_no_bottom_pad": conv((1, 1, 1, 4), (1, 1, 3, 3), pads=[1, 1, 1, 1]),
    "3x3_stride_2_left_pad_from_top": conv((1, 1, 4, 5), (1, 1, 3, 3), strides=[2, 2], pads=[1, 0, 0, 0]),
    "every_strip_gets_left_pad": conv((1, 1, 520), (1, 1, 2), pads=[1, 0]),
    "depthwise_zero_point_by_input_channel": integer(
        (1, 2, 2), (4, 1, 1), x_zero=0, w_zero=[1, 2, 3, 4], group=2
    ),
    "depthwise_3x3_chosen_by_width_stride": conv((1, 2, 5, 5), (2, 1, 3, 3), group=2, strides=[2, 1]),
    "whole_image_weights_left_in_planes": conv((1, 2, 3), (1, 2, 3)),
    "symmetric_filter_doubles_centre": conv((1, 1, 70), np.array([[[1, 2, 1]]])),
    "depthwise_1x1_ignores_pads": conv((1, 2, 3), (2, 1, 1), group=2, pads=[1, 0]),
    "depthwise_shared_columns_assume_overlap": conv((1, 2, 5), (2, 1, 2), group=2, strides=[3]),
    "depthwise_middle_pass_overwrites": integer((1, 2, 36), (2, 1, 35), group=2),
    "depthwise_doubling_stays_within_halves": tosa("DEPTHWISE_CONV2D", (1, 1, 1, 8), (1, 1, 8, 2)),
    "depthwise_block_reads_at_output_offset": tosa("DEPTHWISE_CONV2D", (1, 1, 1, 133), (1, 1, 133, 2)),
    "stem_image_pitch_counts_three_lanes": conv((2, 3, 5, 5), (1, 3, 3, 3), strides=[2, 2]),
    "3x3_clears_one_right_pad_column": conv((1, 1, 4, 4), (1, 1, 3, 3), pads=[0, 0, 0, 2]),
    "second_tap_register_repeats_first": conv((1, 1, 80), (1, 1, 11)),
    "winograd_last_tile_stored_whole": integer((1, 8, 4, 5), (8, 8, 3, 3)),
    "pointwise_row_pitch_is_group_width": conv((1, 4, 3), (4, 2, 1), group=2),
    "patchify_images_abut_without_leftover": conv((2, 1, 5), (1, 1, 2), strides=[2]),
    # Transposed convolution
    "flipped_pad_clamped_at_zero": deconv((1, 1, 5), (1, 1, 2), pads=[2, 0]),
    "transposed_folds_zero_point_over_all_taps": tosa(
        "TRANSPOSE_CONV2D", (1, 2, 2, 1), (1, 2, 2, 1), stride=[2, 2], zero_points=(3, 0)
    ),
    "no_overlap_path_ignores_dilation": deconv((1, 1, 3), (1, 1, 2), strides=[2], dilations=[2]),
    "crop_kept_only_as_phase": deconv((1, 1, 3), (1, 1, 3), strides=[2], pads=[2, 0]),
    "scatter_coordinates_in_int16": deconv((1, 1, 330), (1, 1, 2), strides=[100]),
    "output_padding_appended_after_crop": deconv(
        (1, 1, 3), (1, 1, 3), strides=[2], pads=[0, 1], output_padding=[1]
    ),
    "flipped_pad_from_undilated_kernel": deconv((1, 1, 3), (1, 1, 2), dilations=[2]),
    "pixel_shuffle_pitch_from_input": deconv(
        (1, 1, 2, 2), (1, 1, 2, 2), strides=[2, 2], output_padding=[0, 1]
    ),
    "phase_taps_assume_coprime_dilation": deconv((1, 1, 3), (1, 1, 3), strides=[2], dilations=[2]),
    "subkernel_size_rounded_down": deconv((1, 1, 2, 2), (1, 1, 3, 3), strides=[2, 2]),
    "int4_flip_moves_whole_bytes": tosa("TRANSPOSE_CONV2D", (1, 2, 2, 1), (1, 2, 2, 1), "INT8 INT4"),
    "scatter_chunks_clear_their_overlap": deconv((1, 1, 1030), (1, 1, 3), strides=[2]),
    "stride_shift_is_half_the_stride": deconv((1, 1, 3), (1, 1, 2), strides=[8]),
    # Bias
    "empty_input_returns_before_bias": conv((1, 0, 2), (1, 0, 1), bias=(1,)),
    "bias_tail_after_one_tile": conv((1, 1, 2), (35, 1, 1), bias=(35,)),
    "transposed_bf16_bias_read_as_fp16": deconv((1, 1, 2), (1, 1, 1), dtype="BF16", bias=np.array([64])),
    "int32_bias_packed_as_fp32": tosa("CONV2D", (1, 1, 1, 1), (1, 1, 1, 1), bias=[2**25 + 1]),
    "pruned_filters_lose_their_bias": conv((1, 1, 2), np.zeros((1, 1, 1)), bias=(1,)),
    # Requantisation
    "converted_to_int32_before_saturation": qlinear((1, 1, 1), (1, 1, 1), w_scale=2.0**31),
    "saturated_before_zero_point": qlinear(np.full((1, 1, 1), 100), np.full((1, 1, 1), 2), y_zero=-100),
    "left_shift_dropped": qlinear((1, 1, 1), (1, 1, 1), w_scale=2.0),
    "narrowed_to_int16_without_saturation": qlinear((1, 1, 1), (1, 1, 1), w_scale=2.0**16),
    "right_shift_taken_modulo_32": qlinear(np.full((1, 1, 1), 100), (1, 1, 1), w_scale=2.0**-33),
    "power_of_two_multiplier_truncates": qlinear(np.full((1, 1, 1), 15), np.ones((1, 1, 1)), w_scale=2.0**-4),
    "fraction_rounds_into_sign_bit": qlinear((1, 1, 2), (1, 1, 1), w_scale=1 - 2.0**-20),
    "scale_axis_found_by_length": qlinear((1, 1, 2), (2, 1, 1), w_scale=[1.0, 3.0]),
    "one_filter_groups_scaled_per_tensor": qlinear((1, 2, 3), (2, 1, 1), w_scale=[1.0, 3.0], group=2),
    "magic_rounding_before_clamp": qlinear(np.full((1, 1, 1), -1), np.ones((1, 1, 1)), w_scale=2.0**24),
    "unit_multiplier_skips_zero_point": qlinear((1, 1, 2), (1, 1, 1), y_zero=10),
    "uint8_tail_packed_as_signed": qlinear((1, 1, 2), (9, 1, 1), "UINT8", y_zero=150),
}
