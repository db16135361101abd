"""A one-node ONNX model. Reproducers embed this source, so it uses nothing from genconv."""

from typing import Any


def build_model(
    op: str,
    inputs: list[tuple[str, Any]],
    attrs: dict[str, Any],
    output: tuple[str, Any, list[int | None]],
    constants: tuple[str, ...] = (),
) -> Any:
    """`inputs` are (name, array) in the operator's order, with None for an omitted one.

    `output` is (name, numpy dtype, dimensions). The inputs named in `constants` become initializers.
    """
    from onnx import helper, numpy_helper

    names = [name if array is not None else "" for name, array in inputs]
    while not names[-1]:
        names.pop()
    node = helper.make_node(op, names, [output[0]])
    for key, value in attrs.items():
        if isinstance(value, tuple | list):
            node.attribute.add(name=key, type="INTS", ints=value)
        else:
            node.attribute.append(helper.make_attribute(key, value))
    present = [(name, array) for name, array in inputs if array is not None]
    declared = [(name, array.dtype, array.shape) for name, array in present if name not in constants]
    *variables, result = (
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), shape)
        for name, dtype, shape in (*declared, output)
    )
    initializers = [numpy_helper.from_array(array, name) for name, array in present if name in constants]
    graph = helper.make_graph([node], "conv", variables, [result], initializers)
    # The oldest versions that do, so that old runtimes load the model. bfloat16 came with opset 22.
    ir_version, opset = (
        (10, 22) if any(array.dtype.name == "bfloat16" for _, array in present[:2]) else (8, 17)
    )
    return helper.make_model(graph, ir_version=ir_version, opset_imports=[helper.make_opsetid("", opset)])
