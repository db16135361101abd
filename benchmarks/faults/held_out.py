"""The faults kept for the final figure. Tuning a generator with these in view would spoil it."""

HELD_OUT: dict[str, str] = {
    # Missing argument checks
    "unchecked_filters_left_over": "Filters that the groups do not divide pass",
    "unchecked_channels_left_over": "Input channels are compared after a floored division by the groups",
    "unchecked_vector_input_zero_point": "A vector x_zero_point passes",
    "unchecked_pads_with_valid": "pads are refused together with SAME, but not with VALID",
    "unchecked_transposed_zero_stride": "TRANSPOSE_CONV2D accepts a stride of 0",
    "unchecked_fp16_accumulator": "BF16 and FP32 accept an FP16 accumulator",
    "unchecked_int16_zero_point": "A non-zero INT16 input zero point passes",
    # Attributes and derived geometry
    "output_padding_of_first_axis": "Every axis gets the first one's output_padding",
    "last_window_in_end_pad_dropped": "A last window that starts in the end pad is left out",
    "same_pad_is_half_an_odd_kernel": "SAME pads an odd kernel by half of it, whatever the stride",
    "transposed_same_lower_crops_at_end": "ConvTranspose's SAME_LOWER crops the odd element at the end",
    "conv3d_depth_pads_read_last": "CONV3D expects its depth pads after the other four",
    "dilation_dropped_on_unit_axis": "An axis of size 1 loses its dilation although it is padded",
    "stride_clamped_to_input_size": (
        "A stride above the input size is clamped although pads give more windows"
    ),
    # Collapsing axes
    "column_as_row_keeps_pads": "An image one pixel wide is turned into a row, but its pads are not",
    "depth_as_batch_slices_outermost": "Slices that become images are ordered as [D, N]",
    "merged_plane_dilation_overwritten": "Merging height and width loses the vertical dilation",
    # Element types and layouts
    "fp16_scalar_tail_has_no_specials": "FP16 Inf and NaN after the last whole vector are widened as finite",
    "e4m3_nan_decoded_as_480": "FP8E4M3's NaN is decoded as a number",
    "depthwise_fp8_weights_always_e4m3": "TOSA depthwise decodes FP8E5M2 weights as FP8E4M3",
    "e4m3_output_clamped_to_input_range": "The FP16 output of FP8E4M3 is clamped to 448",
    "int48_odd_filter_stored_from_int32": "The last of an odd number of INT48 filters keeps 32 bits",
    "staggered_planes_read_densely": "Planes of a multiple of 1,024 pixels are read without their stagger",
    "three_plane_tail_repeats_second": "Past 16 pixels, the tail of three channels repeats the second",
    "unit_width_output_not_transposed": "An ONNX output one pixel wide stays channels-last",
    # Gathering windows
    "single_channel_run_ignores_dilation": "With one channel, im2col ignores the horizontal dilation",
    "tap_index_in_uint8": "im2col indexes a window's taps with 8 bits",
    "tap_count_rounded_down": "A dilated window that overhangs the end loses its last real tap",
    "leftover_input_taken_as_end_pad": "With a begin pad, leftover input masks as much of the last window",
    "window_counter_carries_once": "Outputs narrower than four windows lose their place",
    "image_offset_in_uint16": "im2col keeps an image's offset within the batch in 16 bits",
    "padding_buffer_gets_group_offset": "Padding holds the zero point for the first group only",
    "padding_word_from_signed_byte": "A negative zero point is one too low in three of four padding bytes",
    # GEMM blocking and tails
    "pipelined_loop_runs_at_least_once": "A packed depth of exactly one turn of 32 is summed twice",
    "row_blocks_packed_for_first_panel_only": "Past 96 rows, filters after the 128th read the last rows",
    "thread_share_starts_inside_a_tile": "From 128 filters, a thread's share starts at the tile before it",
    "full_store_mask_is_empty": "With a multiple of 32 filters, the row tail loses the last 32",
    "int16_tail_of_three_loads_two": "An INT16 depth of 4n + 3 loses its last element",
    "gemv_input_of_first_group": "With one output pixel, every group reads the first group's input",
    "gemv_chunks_restart_weights": "With one output pixel, float weights start again at a depth of 2,048",
    # Accumulator width and special values
    "int4_sums_widened_too_late": "Runs of 64 INT4 products are summed in int16",
    "3x3_int48_accumulator_is_int32": "The 3x3 path sums INT16 x INT8 in 32 bits",
    "scatter_adds_in_fp16_output": "Overlapping taps are added in FP16 although acc_type is FP32",
    "nan_weights_pruned": "Packing drops NaN weights along with zeros",
    "default_activation_bounds_are_finite": "Infinite FP32 outputs are clamped to the largest finite value",
    # Zero-point folding
    "int4_weight_sums_left_scaled": "The input zero point counts 16 times with INT4 weights",
    "packed_bias_saturates": "A bias near the limit saturates when the input zero point is folded into it",
    "zero_rows_skipped_before_fold": "A window of stored zeros misses the input zero point",
    "flipped_weights_keep_zero_point_of_0": (
        "UINT8 x UINT8 without a weight zero point acts as if it were 128"
    ),
    "swapped_operands_keep_zero_points": "INT8 x UINT8 applies each zero point to the other operand",
    "pointwise_row_sums_ignore_stride": "A strided 1x1 takes its input sums from unstrided pixels",
    "single_row_summed_as_unsigned": "With one output pixel, INT8 inputs are summed as unsigned",
    "uniform_zero_points_judged_by_ends": "Weight zero points count as equal when the first and last are",
    # Depthwise
    "depthwise_chosen_by_filter_count": "Groups of one filter run as depthwise despite several channels",
    "depthwise_1x1_ignores_pads": "Depthwise with one tap ignores its begin pads",
    "depthwise_shared_columns_assume_overlap": "Depthwise caps the horizontal stride at the kernel's width",
    "depthwise_middle_pass_overwrites": "Past 33 taps, integer depthwise keeps the last two passes only",
    "depthwise_3d_filter_pitch_omits_depth": "3-D depthwise filters are taken to be one slice apart",
    "depthwise_tall_kernel_packed_by_rows": "A tall depthwise kernel is packed by rows and read by columns",
    "depthwise_doubling_stays_within_halves": "From 8 channels, a multiplier of 2 mixes the channels up",
    "depthwise_block_reads_at_output_offset": "Past 128 channels, a multiplier scales the input offset too",
    # Other fast paths
    "stem_image_pitch_counts_three_lanes": "The 3-channel stride-2 path misplaces images after the first",
    "3x3_clears_one_right_pad_column": "3x3 stride 1 reads the next row for a right pad above 1",
    "second_tap_register_repeats_first": "The 1 x k path uses its first 8 taps again for the later ones",
    "winograd_last_tile_stored_whole": "Winograd writes past the end of a row of odd width",
    "pointwise_row_pitch_is_group_width": "The grouped 1x1 path steps from pixel to pixel by one group",
    "patchify_images_abut_without_leftover": (
        "The kernel = stride path leaves leftover out of the image pitch"
    ),
    # Transposed convolution
    "1d_flip_reverses_channels": "Stride 1 in 1-D reverses the channels along with the taps",
    "int4_flip_moves_whole_bytes": "Stride 1 flips one channel of INT4 taps two at a time",
    "right_crop_spills_into_next_row": "Taps cropped on the right land in the next row",
    "single_tap_scatter_ignores_crop": "An axis with one tap ignores its begin crop",
    "scatter_chunks_clear_their_overlap": "Past 1,024 input pixels, overlapping taps are lost at the seams",
    "stride_shift_is_half_the_stride": "The scatter shifts too far for a power-of-two stride from 8 up",
    # Bias
    "transposed_bf16_bias_read_as_fp16": "ConvTranspose reads a BF16 bias as FP16",
    "int32_bias_packed_as_fp32": "A TOSA INT32 bias above 2^24 loses its low bits",
    "bias_broadcast_fills_one_tile": "A bias of length 1 reaches the first 16 filters only",
    "pruned_filters_lose_their_bias": "A filter of zeros is skipped, bias and all",
    "transposed_bias_offset_counts_input_channels": (
        "Grouped ConvTranspose steps through the bias by C / group"
    ),
    "grown_end_gets_no_bias": "Transposed outputs beyond the last tap get no bias",
    # Requantisation
    "output_zero_point_typed_like_x": "y_zero_point is read with the sign of x",
    "scale_axis_found_by_length": "Per-channel scales run along the width when that equals the filters",
    "one_filter_groups_scaled_per_tensor": "Groups of one filter all use the first scale",
    "magic_rounding_before_clamp": "Scaled values below -1.5 * 2^23 saturate at the top",
    "unit_multiplier_skips_zero_point": "A multiplier of exactly 1 skips the output zero point too",
    "uint8_tail_packed_as_signed": "Past 8 filters, the tail of a UINT8 output saturates as INT8",
}
