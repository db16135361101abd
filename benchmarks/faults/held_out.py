"""The faults kept for the final figure. Tuning a generator with these in view would spoil it."""

HELD_OUT: dict[str, str] = {
    # Missing argument checks
    "unchecked_depth_remainder": "CONV3D checks the stride's remainder on height and width only",
    "unchecked_long_bias": "An ONNX bias longer than the output channels passes",
    # Attributes and derived geometry
    "valid_size_ignores_dilation": "VALID derives the output size from the undilated kernel",
    "same_pad_ignores_dilation": "SAME derives its pads from the undilated kernel",
    "output_shape_total_omits_output_padding": "The crop for output_shape leaves output_padding out",
    "conv3d_dilations_y_x_swapped": "CONV3D reads its y and x dilations in the wrong order",
    # Element types, layouts and optional inputs
    "e4m3_subnormals_get_hidden_bit": "FP8E4M3 subnormals are decoded as normal numbers",
    "int4_rows_assumed_byte_aligned": "INT4 filters of odd length are read from a byte boundary",
    "transposed_groups_interleaved": "Grouped ConvTranspose deals input channels' weights out in turn",
    "fp8_bias_packed_with_weights": "The FP16 bias of an FP8 operator is rounded to FP8",
    "rank_1_scale_taken_as_per_channel": "A w_scale of shape [1] is indexed by channel",
    # Gathering windows
    "padded_depth_slices_cleared": "Whole slices of depth padding are 0 instead of the zero point",
    "window_tile_keeps_first_image": "A tile of 64 windows that spans two images reads the first",
    "pad_in_int8": "im2col keeps the begin pad in a signed byte",
    "element_offsets_in_uint16": "im2col keeps element offsets within an image in 16 bits",
    # GEMM blocking and tails
    "depth_tail_reads_next_row": "The depth tail reads on into the next row, where Inf or NaN leaks",
    "column_block_offset_uses_unpadded_depth": (
        "Filters after the 64th are misplaced when the depth is padded"
    ),
    "fifth_depth_block_overwrites": "Float sums start again after a depth of 1,024",
    "unpaired_group_not_stored": "Narrow groups go two to a tile, and an odd last one is lost",
    # Accumulator width and special values
    "s8s8_pairs_wrap_int16": "Pairs of INT8 products wrap in int16, which takes four values of -128",
    "depthwise_int48_accumulator_is_int32": "The depthwise path sums INT16 x INT8 in 32 bits",
    "full_tiles_use_tf32": "FP32 keeps ten fraction bits once every GEMM extent reaches 16",
    "unbounded_activation_clamp_drops_nan": "A clamp to plus and minus infinity replaces NaN",
    # Zero-point folding
    "weight_sums_in_int16": "Weight sums are kept in int16",
    "zero_points_of_first_column_tile": "Every 16 filters use the first 16 weight zero points",
    # Fast paths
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
    # Transposed convolution
    "flip_omits_depth": "Stride 1 in 3-D flips the kernel's height and width only",
    "scatter_buffers_not_cleared_on_reuse": (
        "From the third image, overlapping taps add to an earlier image's sums"
    ),
    "output_padding_appended_after_crop": (
        "output_padding appends zeros where it should uncover cropped values"
    ),
    # Bias
    "bias_tail_after_one_tile": "Past 32 filters, the tail reads an earlier tile's bias",
    # Requantisation
    "narrowed_to_int16_without_saturation": "Scaled values wrap in int16 before saturation",
    "int8_output_range_is_symmetric": "INT8 outputs saturate at -127",
    "right_shift_taken_modulo_32": "The shift of a multiplier below 2^-32 wraps",
}
