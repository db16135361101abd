"""The faults that a generator may be tuned against."""

TUNING: dict[str, str] = {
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
    # Attributes and derived geometry
    "dilations_defaulted_with_strides": "Omitting strides resets dilations too",
    "end_pads_read_at_2d_offset": "3-D end pads are read from where 2-D ones would be",
    "same_total_not_clamped": "A negative SAME total shifts the windows",
    "same_lower_split_as_upper": "SAME_LOWER puts the odd pad at the end",
    "transposed_same_ignores_dilation": "ConvTranspose derives SAME's crop from the undilated kernel",
    "output_shape_odd_crop_at_end": "output_shape without auto_pad crops the odd element at the end",
    "positive_out_pad_all_at_end": "A positive top or left out_pad grows the other end",
    "unit_depth_dropped_despite_pad": "A depth of 1 is squeezed out although its one window lies in padding",
    "valid_size_ignores_dilation": "VALID derives the output size from the undilated kernel",
    "same_pad_ignores_dilation": "SAME derives its pads from the undilated kernel",
    "output_shape_total_omits_output_padding": "The crop for output_shape leaves output_padding out",
    "conv3d_dilations_y_x_swapped": "CONV3D reads its y and x dilations in the wrong order",
    "pads_kept_with_output_shape": "Explicit pads are used although output_shape overrides them",
    "output_shape_overrides_same_upper": "With output_shape, SAME_UPPER crops the odd element at the start",
    "same_total_from_zero_remainder": "SAME pads a stride too much when the stride divides the size",
    "valid_drops_output_padding": "ConvTranspose ignores output_padding under VALID",
    "equal_strides_test_skips_height": (
        "CONV3D uses one stride for all axes if those of depth and width agree"
    ),
    # Collapsing axes
    "column_as_row_keeps_dilations": (
        "An image one pixel wide is turned into a row, but its dilations are not"
    ),
    "depth_as_batch_ignores_stride": (
        "Under a kernel one slice deep, slices become images without their stride"
    ),
    "merged_plane_pad_not_scaled": "Height and width are merged without scaling the top pad by the width",
    # Element types, layouts and optional inputs
    "bf16_loaded_through_fp16": "BF16 is converted by way of FP16, and loses its range",
    "e4m3_top_exponent_is_infinite": "FP8E4M3 values from 256 up are decoded as infinite",
    "e5m2_top_exponent_is_finite": "FP8E5M2 infinities and NaNs are decoded as large numbers",
    "int4_byte_count_rounded_down": "The last of an odd number of INT4 weights is lost",
    "int4_low_nibble_not_sign_extended": "Low INT4 nibbles are read as unsigned",
    "depthwise_weights_multiplier_major": "TOSA depthwise weights are read as [KH, KW, M, C]",
    "int48_bias_read_as_int32": "An INT48 bias keeps its low 32 bits",
    "bias_broadcast_omits_multiplier": "A depthwise bias of length 1 is broadcast to C channels, not C * M",
    "inputs_end_at_first_omitted": "w_zero_point is ignored when x_zero_point is omitted",
    "weight_zero_point_typed_like_x": "A UINT8 weight zero point is read as signed when x is INT8",
    "e4m3_subnormals_get_hidden_bit": "FP8E4M3 subnormals are decoded as normal numbers",
    "int4_rows_assumed_byte_aligned": "INT4 filters of odd length are read from a byte boundary",
    "transposed_groups_interleaved": "Grouped ConvTranspose deals input channels' weights out in turn",
    "fp8_bias_packed_with_weights": "The FP16 bias of an FP8 operator is rounded to FP8",
    "rank_1_scale_taken_as_per_channel": "A w_scale of shape [1] is indexed by channel",
    "e5m2_subnormals_flushed": "FP8E5M2 subnormals are flushed to zero",
    "int48_bias_not_sign_extended": "A negative INT48 bias is read as unsigned",
    "int4_tail_offset_counted_in_weights": (
        "Past 32 INT4 weights, a filter's tail is read from twice the offset"
    ),
    "square_transposed_weights_not_reordered": "ConvTranspose reads weights as [M, C] when a group has C = M",
    "square_transpose_swaps_twice": "An ONNX input with as many channels as pixels is not transposed",
    "transpose_corner_not_copied": "Past 16 channels and 16 pixels, the corner of the two tails is lost",
    "channel_blocks_straddle_groups": (
        "Groups start on blocks of 8 channels if only the total is a multiple of 8"
    ),
    # Gathering windows
    "padding_is_literal_zero": "im2col pads with 0 instead of the zero point",
    "first_tap_rounded_down": "The first real tap of a dilated window in padding is rounded down",
    "interior_assumes_symmetric_pads": "Bounds tests stop as far from the end as they do from the start",
    "stride_in_uint8": "im2col keeps the stride in 8 bits",
    "tap_offsets_in_uint8": "im2col keeps a tap's offset within its window in 8 bits",
    "coordinates_in_int16": "im2col keeps input coordinates in int16",
    "padded_depth_slices_cleared": "Whole slices of depth padding are 0 instead of the zero point",
    "window_tile_keeps_first_image": "A tile of 64 windows that spans two images reads the first",
    "pad_in_int8": "im2col keeps the begin pad in a signed byte",
    "element_offsets_in_uint16": "im2col keeps element offsets within an image in 16 bits",
    "tap_mask_in_64_bits": "Taps after the 64th use an earlier tap's padding bit",
    "row_from_16_bit_reciprocal": "A window's row comes from a 16-bit reciprocal, which large outputs defeat",
    "band_origin_omits_stride": "Past a workspace of 32,768 elements, later bands start at the unstrided row",
    "stacked_images_gap_is_top_pad": (
        "From four small images up, a bottom pad above the top pad reads the next"
    ),
    "padding_buffer_has_fixed_length": "Padding holds the zero point for the first 128 channels only",
    "cleared_padding_misses_sign_flip": "INT8 padding acts as -128 when the input zero point is 0",
    "window_clipped_on_one_side_only": "A window that overhangs both ends is clipped at the start only",
    # GEMM blocking and tails
    "gemv_tail_only_without_main_loop": "With one output pixel, the depth tail after a multiple of 8 is lost",
    "full_last_depth_block_is_empty": "The last block is lost when the packed depth is a multiple of 256",
    "five_row_tail_aliases_fourth_row": "A last tile of five rows out of six repeats its fourth",
    "column_tail_not_shifted_after_pair": "Past 16 filters, a tail that ends in 2 + 1 lanes repeats a lane",
    "thread_split_drops_remainder": "From 4,096 output pixels, the remainder of a four-way split is lost",
    "depth_tail_reads_next_row": "The depth tail reads on into the next row, where Inf or NaN leaks",
    "column_block_offset_uses_unpadded_depth": (
        "Filters after the 64th are misplaced when the depth is padded"
    ),
    "fifth_depth_block_overwrites": "Float sums start again after a depth of 1,024",
    "unpaired_group_not_stored": "Narrow groups go two to a tile, and an odd last one is lost",
    "bf16_odd_channel_unpaired": "BF16 with several taps loses the last of an odd number of channels",
    "split_depth_corrects_every_share": (
        "Up to 6 rows at a depth from 1,024, the input zero point is folded 4 times"
    ),
    "overlapped_last_tile_adds_twice": "Past a depth of 256, filters that the last two tiles share add twice",
    "corner_tile_copied_densely": (
        "The tile with both a row tail and a filter tail is copied at the wrong pitch"
    ),
    "single_filter_widens_low_half_twice": "One FP16 filter per group reads 8 of every 16 inputs twice",
    # Accumulator width and special values
    "u8s8_pairs_saturate_int16": "Pairs of UINT8 x INT8 products saturate in int16",
    "int16_high_byte_rounds_into_overflow": (
        "INT16 inputs from 32,640 up overflow when split into signed bytes"
    ),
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
    # Zero-point folding
    "zero_point_product_uses_padded_depth": "The product of the zero points is counted over the padded depth",
    "row_sums_cover_first_depth_block": "Input sums stop after a depth of 256",
    "row_sums_in_int16": "Input sums are kept in int16",
    "zero_points_of_first_group": "Every group uses the first group's weight zero points",
    "weight_sums_in_int16": "Weight sums are kept in int16",
    "zero_points_of_first_column_tile": "Every 16 filters use the first 16 weight zero points",
    "symmetry_judged_by_first_zero_point": "All weight zero points are ignored when the first is 0",
    "skipped_zero_blocks_miss_row_sums": "Blocks of stored zeros are skipped despite a weight zero point",
    "row_sums_of_first_group": "Every group uses the first group's input sums",
    "zero_point_product_in_int16": "The product of two large UINT8 zero points wraps in int16",
    "input_zero_point_negated_in_int8": "An input zero point of -128 is its own negative",
    "fold_needs_a_bias": "QLinearConv without a bias does not fold the input zero point",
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
    "depthwise_products_in_int16": "Depthwise products of centred 8-bit values wrap in int16",
    "depthwise_5x5_stride_2_pad_capped": "Depthwise 5x5 stride 2 handles begin pads up to 2 only",
    "depthwise_stride_scaled_by_dilation": "Depthwise steps too far on an axis with both stride and dilation",
    "depthwise_channel_tail_uses_first_weights": (
        "Past 16 channels, the depthwise tail uses the first weights"
    ),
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
    "depthwise_multiplier_divides_by_shift": "Depthwise takes the multiplier for a power of two",
    "depthwise_3x3_chosen_by_width_stride": "Depthwise 3x3 uses a horizontal stride of 1 or 2 vertically too",
    "whole_image_weights_left_in_planes": "An ONNX kernel as large as the image is flattened channels-first",
    "symmetric_filter_doubles_centre": "The 1 x k path counts the centre of a symmetric filter twice",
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
    "flip_omits_depth": "Stride 1 in 3-D flips the kernel's height and width only",
    "scatter_buffers_not_cleared_on_reuse": (
        "From the third image, overlapping taps add to an earlier image's sums"
    ),
    "output_padding_appended_after_crop": (
        "output_padding appends zeros where it should uncover cropped values"
    ),
    "flipped_pad_from_undilated_kernel": "Stride 1 derives its forward pads from the undilated kernel",
    "pixel_shuffle_pitch_from_input": "Kernel = stride takes input width times stride for the output's pitch",
    "transposed_depthwise_multiplier_outermost": "Depthwise ConvTranspose orders its outputs as [M, C]",
    "negative_crop_divided_towards_zero": (
        "A positive begin out_pad that the stride does not divide loses a stride"
    ),
    "phase_taps_assume_coprime_dilation": "Taps are lost when stride and dilation have a common factor",
    "subkernel_size_rounded_down": "Stride 2 in 2-D loses the last tap of an odd kernel",
    # Bias
    "empty_input_returns_before_bias": "An empty input gives zeros, not the bias",
    "bias_only_where_scattered": "Gaps left by a stride above the kernel get no bias",
    "empty_windows_skipped": "Windows wholly in padding get no bias",
    "bias_tail_after_one_tile": "Past 32 filters, the tail reads an earlier tile's bias",
    "bias_starts_every_depth_block": "The bias is added again for each depth block after the first",
    # Requantisation
    "converted_to_int32_before_saturation": "Scaled values from 2^31 up turn negative before saturation",
    "output_bounds_from_input_type": "The output saturates to the input type's range",
    "saturated_before_zero_point": "INT8 outputs saturate before the zero point is added, as well as after",
    "scales_of_first_group": "Every group uses the first group's weight scales",
    "left_shift_dropped": "A multiplier of 1 or more loses its exponent",
    "narrowed_to_int16_without_saturation": "Scaled values wrap in int16 before saturation",
    "int8_output_range_is_symmetric": "INT8 outputs saturate at -127",
    "right_shift_taken_modulo_32": "The shift of a multiplier below 2^-32 wraps",
    "power_of_two_multiplier_truncates": "A multiplier that is a power of two shifts without rounding",
    "scale_tail_loaded_from_end": "Past 8 filters, the tail uses the scales of earlier ones",
    "fraction_rounds_into_sign_bit": "A multiplier just below a power of two turns negative",
    "channels_share_one_shift": "Per-channel multipliers far below the largest lose their bits",
}
