"""The faults kept for the final figure. Tuning a generator with these in view would spoil it."""

HELD_OUT: dict[str, str] = {
    # Missing argument checks
    "unchecked_output_padding_at_limit": (
        "An output_padding equal to the larger of stride and dilation passes"
    ),
    "unchecked_depthwise_bias_per_input_channel": "A depthwise bias of length C passes despite a multiplier",
    "unchecked_oversized_transposed_output": "TRANSPOSE_CONV2D accepts an output larger than the formula's",
    "unchecked_dilation_of_single_tap": "A TOSA dilation below 1 passes on an axis with one tap",
    # Attributes and derived geometry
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
    # Element types and layouts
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
    "gemv_sign_moved_onto_weights": "With one output pixel, a negative input times -128 has the wrong sign",
    "compensated_sum_turns_inf_to_nan": "An infinite FP32 sum becomes NaN in the next depth block",
    "depthwise_bf16_sums_in_output": "TOSA depthwise sums BF16 in BF16",
    "winograd_input_transform_in_int16": "Winograd adds and subtracts INT16 inputs in 16 bits",
    "winograd_fourfold_sums_in_int32": "Winograd's sums are scaled by 4, so they wrap from 2^29 up",
    # Zero-point folding
    "symmetry_judged_by_first_zero_point": "All weight zero points are ignored when the first is 0",
    "skipped_zero_blocks_miss_row_sums": "Blocks of stored zeros are skipped despite a weight zero point",
    "row_sums_of_first_group": "Every group uses the first group's input sums",
    "zero_point_product_in_int16": "The product of two large UINT8 zero points wraps in int16",
    "input_zero_point_negated_in_int8": "An input zero point of -128 is its own negative",
    "fold_needs_a_bias": "QLinearConv without a bias does not fold the input zero point",
    # Fast paths
    "depthwise_multiplier_divides_by_shift": "Depthwise takes the multiplier for a power of two",
    "depthwise_3x3_chosen_by_width_stride": "Depthwise 3x3 uses a horizontal stride of 1 or 2 vertically too",
    "whole_image_weights_left_in_planes": "An ONNX kernel as large as the image is flattened channels-first",
    "symmetric_filter_doubles_centre": "The 1 x k path counts the centre of a symmetric filter twice",
    # Transposed convolution
    "flipped_pad_from_undilated_kernel": "Stride 1 derives its forward pads from the undilated kernel",
    "pixel_shuffle_pitch_from_input": "Kernel = stride takes input width times stride for the output's pitch",
    "transposed_depthwise_multiplier_outermost": "Depthwise ConvTranspose orders its outputs as [M, C]",
    "negative_crop_divided_towards_zero": (
        "A positive begin out_pad that the stride does not divide loses a stride"
    ),
    "phase_taps_assume_coprime_dilation": "Taps are lost when stride and dilation have a common factor",
    "subkernel_size_rounded_down": "Stride 2 in 2-D loses the last tap of an odd kernel",
    # Bias
    "bias_starts_every_depth_block": "The bias is added again for each depth block after the first",
    # Requantisation
    "power_of_two_multiplier_truncates": "A multiplier that is a power of two shifts without rounding",
    "scale_tail_loaded_from_end": "Past 8 filters, the tail uses the scales of earlier ones",
    "fraction_rounds_into_sign_bit": "A multiplier just below a power of two turns negative",
    "channels_share_one_shift": "Per-channel multipliers far below the largest lose their bits",
}
