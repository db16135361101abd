"""The name and description of every planted fault."""

FAULTS: dict[str, str] = {
    # Missing argument checks
    "unchecked_int4_zero_point": "A non-zero INT4 weight zero point passes, since INT4 is stored in int8",
    "unchecked_negative_end_pad": "Only TOSA's begin pads are checked for being negative",
    "unchecked_out_pad_at_limit": "An out_pad of exactly minus the kernel size passes",
    "unchecked_kernel_shape": "kernel_shape is not compared with the weights",
    "unchecked_depth_remainder": "CONV3D checks the stride's remainder on height and width only",
    "unchecked_long_bias": "An ONNX bias longer than the output channels passes",
    "unchecked_output_padding_at_limit": (
        "An output_padding equal to the larger of stride and dilation passes"
    ),
    "unchecked_depthwise_bias_per_input_channel": "A depthwise bias of length C passes despite a multiplier",
    "unchecked_oversized_transposed_output": "TRANSPOSE_CONV2D accepts an output larger than the formula's",
    "unchecked_dilation_of_single_tap": "A TOSA dilation below 1 passes on an axis with one tap",
    "unchecked_filters_left_over": "Filters that the groups do not divide pass",
    "unchecked_channels_left_over": "Input channels are compared after a floored division by the groups",
    "unchecked_vector_input_zero_point": "A vector x_zero_point passes",
    "unchecked_pads_with_valid": "pads are refused together with SAME, but not with VALID",
    "unchecked_transposed_zero_stride": "TRANSPOSE_CONV2D accepts a stride of 0",
    "unchecked_fp16_accumulator": "BF16 and FP32 accept an FP16 accumulator",
    "unchecked_int16_zero_point": "A non-zero INT16 input zero point passes",
    # Attributes and derived geometry
    "same_total_not_clamped": "A negative SAME total shifts the windows",
    "transposed_same_ignores_dilation": "ConvTranspose derives SAME's crop from the undilated kernel",
    "unit_depth_dropped_despite_pad": "A depth of 1 is squeezed out although its one window lies in padding",
    "valid_size_ignores_dilation": "VALID derives the output size from the undilated kernel",
    "output_shape_total_omits_output_padding": "The crop for output_shape leaves output_padding out",
    "pads_kept_with_output_shape": "Explicit pads are used although output_shape overrides them",
    "output_shape_overrides_same_upper": "With output_shape, SAME_UPPER crops the odd element at the start",
    "valid_drops_output_padding": "ConvTranspose ignores output_padding under VALID",
    "output_padding_of_first_axis": "Every axis gets the first one's output_padding",
    "transposed_same_lower_crops_at_end": "ConvTranspose's SAME_LOWER crops the odd element at the end",
    "dilation_dropped_on_unit_axis": "An axis of size 1 loses its dilation although it is padded",
    # Collapsing axes
    "column_as_row_keeps_dilations": (
        "An image one pixel wide is turned into a row, but its dilations are not"
    ),
    "depth_as_batch_ignores_stride": (
        "Under a kernel one slice deep, slices become images without their stride"
    ),
    "merged_plane_pad_not_scaled": "Height and width are merged without scaling the top pad by the width",
    "column_as_row_keeps_pads": "An image one pixel wide is turned into a row, but its pads are not",
    "depth_as_batch_slices_outermost": "Slices that become images are ordered as [D, N]",
    "merged_plane_dilation_overwritten": "Merging height and width loses the vertical dilation",
    # Element types, layouts and optional inputs
    "bf16_loaded_through_fp16": "BF16 is converted by way of FP16, and loses its range",
    "e4m3_top_exponent_is_infinite": "FP8E4M3 values from 256 up are decoded as infinite",
    "e5m2_top_exponent_is_finite": "FP8E5M2 infinities and NaNs are decoded as large numbers",
    "int4_byte_count_rounded_down": "The last of an odd number of INT4 weights is lost",
    "int48_bias_read_as_int32": "An INT48 bias keeps its low 32 bits",
    "weight_zero_point_typed_like_x": "A UINT8 weight zero point is read as signed when x is INT8",
    "e4m3_subnormals_get_hidden_bit": "FP8E4M3 subnormals are decoded as normal numbers",
    "int4_rows_assumed_byte_aligned": "INT4 filters of odd length are read from a byte boundary",
    "rank_1_scale_taken_as_per_channel": "A w_scale of shape [1] is indexed by channel",
    "e5m2_subnormals_flushed": "FP8E5M2 subnormals are flushed to zero",
    "square_transposed_weights_not_reordered": "ConvTranspose reads weights as [M, C] when a group has C = M",
    "square_transpose_swaps_twice": "An ONNX input with as many channels as pixels is not transposed",
    "fp16_scalar_tail_has_no_specials": "FP16 Inf and NaN after the last whole vector are widened as finite",
    "e4m3_nan_decoded_as_480": "FP8E4M3's NaN is decoded as a number",
    "e4m3_output_clamped_to_input_range": "The FP16 output of FP8E4M3 is clamped to 448",
    "int48_odd_filter_stored_from_int32": "The last of an odd number of INT48 filters keeps 32 bits",
    "staggered_planes_read_densely": "Planes of a multiple of 1,024 pixels are read without their stagger",
    # Gathering windows
    "stride_in_uint8": "im2col keeps the stride in 8 bits",
    "tap_offsets_in_uint8": "im2col keeps a tap's offset within its window in 8 bits",
    "coordinates_in_int16": "im2col keeps input coordinates in int16",
    "pad_in_int8": "im2col keeps the begin pad in a signed byte",
    "element_offsets_in_uint16": "im2col keeps element offsets within an image in 16 bits",
    "row_from_16_bit_reciprocal": "A window's row comes from a 16-bit reciprocal, which large outputs defeat",
    "band_origin_omits_stride": "Past a workspace of 32,768 elements, later bands start at the unstrided row",
    "stacked_images_gap_is_top_pad": (
        "From four small images up, a bottom pad above the top pad reads the next"
    ),
    "padding_buffer_has_fixed_length": "Padding holds the zero point for the first 128 channels only",
    "cleared_padding_misses_sign_flip": "INT8 padding acts as -128 when the input zero point is 0",
    "tap_index_in_uint8": "im2col indexes a window's taps with 8 bits",
    "leftover_input_taken_as_end_pad": "With a begin pad, leftover input masks as much of the last window",
    "image_offset_in_uint16": "im2col keeps an image's offset within the batch in 16 bits",
    # GEMM blocking and tails
    "gemv_tail_only_without_main_loop": "With one output pixel, the depth tail after a multiple of 8 is lost",
    "full_last_depth_block_is_empty": "The last block is lost when the packed depth is a multiple of 256",
    "five_row_tail_aliases_fourth_row": "A last tile of five rows out of six repeats its fourth",
    "thread_split_drops_remainder": "From 4,096 output pixels, the remainder of a four-way split is lost",
    "depth_tail_reads_next_row": "The depth tail reads on into the next row, where Inf or NaN leaks",
    "fifth_depth_block_overwrites": "Float sums start again after a depth of 1,024",
    "split_depth_corrects_every_share": (
        "Up to 6 rows at a depth from 1,024, the input zero point is folded 4 times"
    ),
    "overlapped_last_tile_adds_twice": "Past a depth of 256, filters that the last two tiles share add twice",
    "int16_tail_of_three_loads_two": "An INT16 depth of 4n + 3 loses its last element",
    "gemv_input_of_first_group": "With one output pixel, every group reads the first group's input",
    "gemv_chunks_restart_weights": "With one output pixel, float weights start again at a depth of 2,048",
    # Accumulator width and special values
    "int48_accumulator_is_int32": "The GEMM sums INT16 x INT8 in 32 bits",
    "integer_sums_pass_through_fp32": "INT32 sums above 2^24 lose their low bits",
    "fp32_accumulator_is_fp16": "FP16 is summed in FP16 although acc_type is FP32",
    "zero_weights_skipped": "Zero weights are skipped, so Inf or NaN times 0 gives no NaN",
    "fp16_store_saturates": "FP16 outputs are clamped to the largest finite value",
    "s8s8_pairs_wrap_int16": "Pairs of INT8 products wrap in int16, which takes four values of -128",
    "depthwise_int48_accumulator_is_int32": "The depthwise path sums INT16 x INT8 in 32 bits",
    "full_tiles_use_tf32": "FP32 keeps ten fraction bits once every GEMM extent reaches 16",
    "unbounded_activation_clamp_drops_nan": "A clamp to plus and minus infinity replaces NaN",
    "gemv_sign_moved_onto_weights": "With one output pixel, a negative input times -128 has the wrong sign",
    "compensated_sum_turns_inf_to_nan": "An infinite FP32 sum becomes NaN in the next depth block",
    "depthwise_bf16_sums_in_output": "TOSA depthwise sums BF16 in BF16",
    "winograd_input_transform_in_int16": "Winograd adds and subtracts INT16 inputs in 16 bits",
    "winograd_fourfold_sums_in_int32": "Winograd's sums are scaled by 4, so they wrap from 2^29 up",
    "int4_sums_widened_too_late": "Runs of 64 INT4 products are summed in int16",
    "3x3_int48_accumulator_is_int32": "The 3x3 path sums INT16 x INT8 in 32 bits",
    "scatter_adds_in_fp16_output": "Overlapping taps are added in FP16 although acc_type is FP32",
    "nan_weights_pruned": "Packing drops NaN weights along with zeros",
    "default_activation_bounds_are_finite": "Infinite FP32 outputs are clamped to the largest finite value",
    # Zero-point folding
    "row_sums_in_int16": "Input sums are kept in int16",
    "weight_sums_in_int16": "Weight sums are kept in int16",
    "zero_points_of_first_column_tile": "Every 16 filters use the first 16 weight zero points",
    "symmetry_judged_by_first_zero_point": "All weight zero points are ignored when the first is 0",
    "skipped_zero_blocks_miss_row_sums": "Blocks of stored zeros are skipped despite a weight zero point",
    "input_zero_point_negated_in_int8": "An input zero point of -128 is its own negative",
    "packed_bias_saturates": "A bias near the limit saturates when the input zero point is folded into it",
    "zero_rows_skipped_before_fold": "A window of stored zeros misses the input zero point",
    "swapped_operands_keep_zero_points": "INT8 x UINT8 applies each zero point to the other operand",
    "pointwise_row_sums_ignore_stride": "A strided 1x1 takes its input sums from unstrided pixels",
    "single_row_summed_as_unsigned": "With one output pixel, INT8 inputs are summed as unsigned",
    "uniform_zero_points_judged_by_ends": "Weight zero points count as equal when the first and last are",
    # Fast paths
    "pointwise_same_size_taken_as_dense": (
        "A strided, padded 1x1 whose output is as large as its input runs as dense"
    ),
    "strided_pointwise_pitch_from_output": (
        "The strided 1x1 path takes output width times stride for the row pitch"
    ),
    "whole_image_path_ignores_pads": (
        "A kernel as large as the image with one output runs as dense despite pads"
    ),
    "patchify_pitch_omits_leftover": "The kernel = stride path leaves unused columns out of the row pitch",
    "patchify_taps_split_by_height": (
        "The kernel = stride path misnumbers the taps of a kernel that is not square"
    ),
    "stem_spare_lane_keeps_zero_points": (
        "The 3-channel stride-2 path adds the zero points' product in lane four"
    ),
    "3x3_ignores_width_dilation": "The 3x3 path is ruled out by vertical dilation only",
    "3x3_centred_weights_in_int8": "The 3x3 path stores weights less their zero point in int8",
    "3x3_single_column_tail_skipped": "3x3 stride 1 loses the last column of a width of 8n + 1",
    "3x3_stride_2_odd_width_reads_next_row": (
        "3x3 stride 2 on an odd width reads the next row for the right pad"
    ),
    "strip_halo_ignores_dilation": (
        "The 1 x k path's strips of 512 outputs have too short a halo when dilated"
    ),
    "depthwise_partial_last_pass_dropped": "Past 25 taps, depthwise loses a last pass of fewer than 8",
    "depthwise_5x5_stride_2_pad_capped": "Depthwise 5x5 stride 2 handles begin pads up to 2 only",
    "pointwise_ignores_end_pads": "The 1x1 path is ruled out by begin pads only",
    "patchify_ignores_dilation": "The kernel = stride path is not ruled out by dilation",
    "stem_7x7_assumes_pad_3": "The 3-channel 7x7 stride-2 path takes any left pad to be 3",
    "3x3_single_row_has_no_bottom_pad": (
        "3x3 stride 1 on one row with pads of 1 reads data for the bottom pad"
    ),
    "3x3_stride_2_left_pad_from_top": "3x3 stride 2 uses the top pad on the left too",
    "every_strip_gets_left_pad": "The 1 x k path pads the start of each strip of 512 outputs",
    "depthwise_zero_point_by_input_channel": (
        "Depthwise with a multiplier indexes zero points by input channel"
    ),
    "depthwise_3x3_chosen_by_width_stride": "Depthwise 3x3 uses a horizontal stride of 1 or 2 vertically too",
    "whole_image_weights_left_in_planes": "An ONNX kernel as large as the image is flattened channels-first",
    "symmetric_filter_doubles_centre": "The 1 x k path counts the centre of a symmetric filter twice",
    "depthwise_1x1_ignores_pads": "Depthwise with one tap ignores its begin pads",
    "depthwise_shared_columns_assume_overlap": "Depthwise caps the horizontal stride at the kernel's width",
    "depthwise_middle_pass_overwrites": "Past 33 taps, integer depthwise keeps the last two passes only",
    "depthwise_doubling_stays_within_halves": "From 8 channels, a multiplier of 2 mixes the channels up",
    "depthwise_block_reads_at_output_offset": "Past 128 channels, a multiplier scales the input offset too",
    "stem_image_pitch_counts_three_lanes": "The 3-channel stride-2 path misplaces images after the first",
    "3x3_clears_one_right_pad_column": "3x3 stride 1 reads the next row for a right pad above 1",
    "second_tap_register_repeats_first": "The 1 x k path uses its first 8 taps again for the later ones",
    "winograd_last_tile_stored_whole": "Winograd writes past the end of a row of odd width",
    "pointwise_row_pitch_is_group_width": "The grouped 1x1 path steps from pixel to pixel by one group",
    "patchify_images_abut_without_leftover": (
        "The kernel = stride path leaves leftover out of the image pitch"
    ),
    # Transposed convolution
    "flipped_pad_clamped_at_zero": (
        "Stride 1 runs as a forward convolution though the crop exceeds the kernel"
    ),
    "transposed_folds_zero_point_over_all_taps": (
        "The input zero point is folded as if every tap reached every output"
    ),
    "no_overlap_path_ignores_dilation": "Taps are stored, not added, when kernel <= stride, even if dilated",
    "crop_kept_only_as_phase": "A begin crop of a stride or more is taken modulo the stride",
    "scatter_coordinates_in_int16": "The scatter keeps output coordinates in int16",
    "output_padding_appended_after_crop": (
        "output_padding appends zeros where it should uncover cropped values"
    ),
    "flipped_pad_from_undilated_kernel": "Stride 1 derives its forward pads from the undilated kernel",
    "pixel_shuffle_pitch_from_input": "Kernel = stride takes input width times stride for the output's pitch",
    "phase_taps_assume_coprime_dilation": "Taps are lost when stride and dilation have a common factor",
    "subkernel_size_rounded_down": "Stride 2 in 2-D loses the last tap of an odd kernel",
    "int4_flip_moves_whole_bytes": "Stride 1 flips one channel of INT4 taps two at a time",
    "scatter_chunks_clear_their_overlap": "Past 1,024 input pixels, overlapping taps are lost at the seams",
    "stride_shift_is_half_the_stride": "The scatter shifts too far for a power-of-two stride from 8 up",
    # Bias
    "empty_input_returns_before_bias": "An empty input gives zeros, not the bias",
    "bias_tail_after_one_tile": "Past 32 filters, the tail reads an earlier tile's bias",
    "transposed_bf16_bias_read_as_fp16": "ConvTranspose reads a BF16 bias as FP16",
    "int32_bias_packed_as_fp32": "A TOSA INT32 bias above 2^24 loses its low bits",
    "pruned_filters_lose_their_bias": "A filter of zeros is skipped, bias and all",
    # Requantisation
    "converted_to_int32_before_saturation": "Scaled values from 2^31 up turn negative before saturation",
    "saturated_before_zero_point": "INT8 outputs saturate before the zero point is added, as well as after",
    "left_shift_dropped": "A multiplier of 1 or more loses its exponent",
    "narrowed_to_int16_without_saturation": "Scaled values wrap in int16 before saturation",
    "right_shift_taken_modulo_32": "The shift of a multiplier below 2^-32 wraps",
    "power_of_two_multiplier_truncates": "A multiplier that is a power of two shifts without rounding",
    "fraction_rounds_into_sign_bit": "A multiplier just below a power of two turns negative",
    "scale_axis_found_by_length": "Per-channel scales run along the width when that equals the filters",
    "one_filter_groups_scaled_per_tensor": "Groups of one filter all use the first scale",
    "magic_rounding_before_clamp": "Scaled values below -1.5 * 2^23 saturate at the top",
    "unit_multiplier_skips_zero_point": "A multiplier of exactly 1 skips the output zero point too",
    "uint8_tail_packed_as_signed": "Past 8 filters, the tail of a UINT8 output saturates as INT8",
}
