"""For each fault, a case on which it breaks the spec."""

from functools import partial

import numpy as np

from .builders import onnx, tosa

conv2d = partial(tosa, "CONV2D")
conv3d = partial(tosa, "CONV3D")
depthwise = partial(tosa, "DEPTHWISE_CONV2D")
transpose2d = partial(tosa, "TRANSPOSE_CONV2D")
conv = partial(onnx, "Conv")
transpose = partial(onnx, "ConvTranspose")
integer = partial(onnx, "ConvInteger")
qlinear = partial(onnx, "QLinearConv")

WITNESSES = {
    # Channel tails
    "column_tail_lane": conv((1, 5, 4), (3, 5, 2)),
    "depth_tail_zero_points": integer((1, 5, 4), (1, 5, 2), x_zero_point=3, w_zero_point=4),
    "depthwise_tail_bias": depthwise((1, 2, 2, 17), (1, 1, 17, 1), "fp32"),
    "panel_scale_offset": qlinear(
        (1, 2, 8), (65, 2, 1), w_scale=np.linspace(0.3, 1.1, 65), w_zero_point=[0] * 65
    ),
    "last_depth_block": conv2d((1, 2, 3, 64), (1, 2, 2, 64)),
    "int4_odd_rows": conv2d((1, 2, 2, 5), (2, 1, 1, 5), "int4"),
    "transpose_corner": conv((1, 9, 9), (1, 9, 1), "FP16", X=1, W=1),
    "half_block_groups": conv((1, 16, 3), (4, 8, 1), group=2),
    # Spatial tails
    "winograd_corner": conv2d((1, 5, 5, 4), (1, 3, 3, 4)),
    "narrow_input_border": depthwise((1, 2, 1, 2), (1, 3, 2, 1), pad=(0, 0, 1, 1)),
    "column_tail_stride": conv((1, 1, 12), (1, 1, 2), strides=(2,)),
    "single_row_carry": conv2d((1, 5, 2, 5), (1, 2, 2, 5)),
    "strip_forgets_pad": conv((1, 2, 70), (2, 1, 3), group=2, pads=(1, 1)),
    "squeeze_padded_height": conv2d((1, 1, 3, 1), (1, 1, 2, 1), pad=(1, 0, 0, 0)),
    # Padding
    "end_pads_unchecked": conv((1, 5, 4), (1, 5, 2), pads=(0, 1)),
    "padding_window_bias": conv((1, 1, 3), (1, 1, 2), pads=(2, 0), B=...),
    "top_pad_clamped": depthwise((1, 2, 2, 2), (2, 1, 2, 1), pad=(2, 0, 0, 0)),
    "left_pad_past_tile": conv((1, 1, 8), (1, 1, 6), pads=(5, 0)),
    "grown_output_phase": transpose2d((1, 2, 2, 1), (1, 3, 3, 1), stride=(2, 2), out_pad=(1, 0, 0, 0)),
    "even_kernel_centre": conv((1, 2, 5), (2, 1, 2), group=2, auto_pad="SAME_UPPER"),
    # Stride and dilation
    "first_tap_floor": conv((1, 1, 6), (1, 1, 2), dilations=(2,), pads=(1, 0)),
    "window_slides_by_kernel": conv((1, 2, 8), (2, 1, 2), group=2, strides=(3,)),
    "patch_row_pitch": conv((1, 5, 4, 5), (1, 5, 2, 2), strides=(2, 2)),
    "phase_common_factor": transpose((1, 1, 4), (1, 1, 3), strides=(2,), dilations=(2,)),
    "run_copy_wrong_axis": conv2d((1, 3, 4, 5), (1, 2, 2, 5), dilation=(1, 2)),
    "empty_phase_bias": transpose((1, 1, 3), (1, 1, 2), strides=(3,), B=...),
    "wide_stride_load": conv((1, 1, 12), (1, 1, 2), strides=(5,)),
    # Derived geometry
    "same_lower_depth": conv((1, 1, 3, 2, 2), (1, 1, 2, 1, 1), auto_pad="SAME_LOWER"),
    "same_negative_total": conv((1, 1, 6), (1, 1, 1), strides=(3,), auto_pad="SAME_UPPER"),
    "same_strided_dilation": conv((1, 1, 7), (1, 1, 3), strides=(2,), dilations=(2,), auto_pad="SAME_UPPER"),
    "output_shape_keeps_pads": transpose((1, 1, 4), (1, 1, 3), output_shape=(4,), pads=(0, 2)),
    "output_shape_total": transpose(
        (1, 1, 3), (1, 1, 3), strides=(2,), output_padding=(1,), output_shape=(7,)
    ),
    "output_padding_blank": transpose((1, 1, 3), (1, 1, 3), strides=(2,), output_padding=(1,), pads=(1, 1)),
    "explicit_notset": conv((1, 1, 4), (1, 1, 3), auto_pad="NOTSET", pads=(1, 1)),
    # Fast paths
    "pointwise_end_pads": conv((1, 2, 3), (1, 2, 1), pads=(0, 1)),
    "pointwise_equal_sizes": conv((1, 2, 3), (1, 2, 1), pads=(1, 1), strides=(2,)),
    "winograd_dilated": conv2d((1, 6, 6, 4), (1, 3, 3, 4), dilation=(2, 2)),
    "depthwise_3x3_stride": depthwise((1, 5, 5, 2), (3, 3, 2, 1), stride=(1, 2)),
    "stem_odd_width": conv2d((1, 9, 9, 3), (1, 7, 7, 3), stride=(2, 2)),
    "column_kernel_dilation": conv2d((1, 5, 1, 1), (1, 2, 1, 1), dilation=(2, 1)),
    "shuffle_cropped": transpose((1, 1, 3), (1, 1, 2), strides=(2,), pads=(1, 0)),
    "dense_padded": conv((1, 1, 3), (1, 1, 3), strides=(3,), pads=(1, 1)),
    # Groups
    "multiplier_zero_points": integer((1, 2, 3), (4, 1, 2), group=2, w_zero_point=[1, 2, 3, 4]),
    "transposed_group_offset": transpose((1, 4, 3), (4, 1, 2), group=2),
    "row_sums_first_group": integer((1, 4, 3), (4, 2, 2), group=2, w_zero_point=5),
    "one_filter_groups": conv((1, 4, 3), (2, 2, 2), group=2),
    "leftover_groups": conv((1, 10, 3), (10, 2, 2), group=5),
    "scatter_group_bias": transpose((1, 2, 3), (2, 1, 2), group=2, B=[1, 2]),
    # Rank and batch
    "depth_dilation": conv3d((1, 4, 3, 2, 1), (1, 2, 2, 1, 1), dilation=(2, 1, 1)),
    "lifted_pads": transpose((1, 1, 3), (1, 1, 3), pads=(1, 0)),
    "tile_spans_images": conv((2, 5, 4), (1, 5, 2)),
    "dense_batch_tail": conv((5, 2, 3), (1, 2, 3)),
    "fold_strided_depth": conv3d((1, 3, 2, 2, 2), (1, 1, 1, 1, 2), stride=(2, 1, 1)),
    # Quantisation
    "depth_pad_value": conv3d((1, 2, 2, 2, 5), (1, 2, 1, 1, 5), pad=(1, 0, 0, 0, 0, 0), input_zp=9),
    "mixed_sign_zero_point": integer((1, 1, 3), (1, 1, 2), "INT8 UINT8 INT32", w_zero_point=200),
    "symmetric_first_channel": integer((1, 5, 3), (2, 5, 2), w_zero_point=[0, 7]),
    "negated_zero_point": depthwise((1, 2, 2, 2), (1, 1, 2, 1), input_zp=-128),
    "multiplier_above_one": qlinear((1, 1, 2), (1, 1, 1), x=3, w=2, y_scale=0.25),
    "convert_before_clamp": qlinear((1, 1, 2), (1, 1, 1), x=100, w=100, y_scale=1e-6),
    "narrow_before_zero_point": qlinear((1, 1, 2), (1, 1, 1), x=15, w=10, y_scale=1, y_zero_point=-100),
    "tail_rounds_negatives": qlinear((1, 1, 2), (9, 1, 1), x=-3, w=2, y_scale=1),
    "scatter_border_correction": transpose2d((1, 2, 2, 1), (1, 2, 2, 1), input_zp=5),
    # Optional inputs
    "lone_weight_zero_point": integer((1, 1, 3), (1, 1, 2), w_zero_point=5),
    "one_element_vector": integer((1, 1, 3), (2, 1, 2), w_zero_point=[5]),
    "broadcast_bias_block": depthwise((1, 2, 2, 17), (1, 1, 17, 1), bias=[9]),
    "correction_needs_bias": qlinear((1, 5, 3), (2, 5, 2), x_zero_point=60),
    # Magnitude
    "pair_saturation": integer((1, 2, 2), (1, 2, 1), "UINT8 INT8 INT32", x=255, w=127),
    "int48_sum_in_int32": conv2d((1, 1, 2, 600), (1, 1, 1, 600), "int16", input=32767, weight=127),
    "int48_bias_in_int32": conv2d((1, 1, 2, 1), (1, 1, 1, 1), "int16", bias=2**33),
    "int32_through_fp32": conv2d((1, 1, 2, 1), (1, 1, 1, 1), input=1, weight=1, bias=2**24),
    "fp16_accumulator": conv2d((1, 1, 2, 3000), (1, 1, 1, 3000), "fp16", input=1, weight=1),
    "clamp_drops_nan": conv((1, 1, 2), (1, 1, 1), X=[[[1, np.nan]]]),
    "fp8_subnormal_weights": conv2d((1, 1, 2, 1), (1, 1, 1, 1), "fp8e4m3", input=64, weight=2**-7),
    "fourth_lane_leak": conv((1, 3, 3), (1, 3, 2), X=[[[1, 1, np.inf], [1, 1, 1], [1, 1, 1]]]),
    # Execution
    "worker_remainder": conv2d((1, 10, 10, 105), (105, 1, 1, 105)),
    "stale_right_padding": conv((1, 5, 8), (1, 5, 3), "FP16", X=1, W=1, pads=(1, 1)),
    "plane_cleared_short": transpose((2, 1, 3), (1, 1, 2)),
    # Size
    "offsets_in_uint16": integer((1, 1, 66000), (1, 1, 2)),
    "taps_in_uint8": integer((1, 1, 302), (1, 1, 300)),
    "multipass_restart": depthwise((1, 7, 8, 2), (7, 7, 2, 1)),
    # Missing validation
    "accepts_depth_remainder": conv3d((1, 5, 2, 2, 1), (1, 2, 1, 1, 1), stride=(2, 1, 1)),
    "accepts_weight_zero_point": conv2d((1, 2, 2, 1), (1, 1, 1, 1), "int4", weight_zp=1),
    "accepts_long_bias": conv((1, 1, 3), (2, 1, 2), B=[1, 2, 3]),
    "accepts_uneven_filters": conv((1, 2, 3), (3, 1, 2), group=2),
    "accepts_idle_dilation": conv2d((1, 3, 3, 1), (1, 1, 2, 1), dilation=(0, 1)),
}
