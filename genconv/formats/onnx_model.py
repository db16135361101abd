"""Export in the layout of ONNX's backend tests: `model.onnx` and a data set."""

from genconv.dtypes import DTYPES
from genconv.formats.onnx_graph import build_model
from genconv.formats.onnx_write import tolerances
from genconv.formats.rendering import Templates
from genconv.formats.stored import Piece, Stored, safe_name
from genconv.translate import with_scalars


def render(test: Stored, templates: Templates, part: str) -> Piece:
    from onnx.numpy_helper import from_array

    case, op = with_scalars(test.case), test.case.operator
    inputs = [(name, case.inputs.get(name)) for name in op.inputs]
    model = build_model(
        op.name, inputs, dict(case.attrs), (op.y, DTYPES[case.dtypes[op.y]].numpy, [*case.output_shape])
    )
    files = {"model.onnx": model.SerializeToString()}
    for i, (name, values) in enumerate(case.inputs.items()):
        files[f"test_data_set_0/input_{i}.pb"] = from_array(values, name).SerializeToString()
    if (output := test.output) is not None:
        files["test_data_set_0/output_0.pb"] = from_array(output, op.y).SerializeToString()
        allowed = tolerances(test)
        text = templates.render(
            "onnx-model.json.j2", atol=allowed["tolerance"], rtol=allowed.get("relTolerance", 0)
        )
        files["data.json"] = text.encode()
    # The layout has no word for an expected error, so negatives sit apart.
    folder = f"onnx-model/{'errorif' if test.truth.broken else 'node'}/test_{safe_name(case.name)}"
    return Piece(folder, {f"{folder}/{name}": data for name, data in files.items()})
