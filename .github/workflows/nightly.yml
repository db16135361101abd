name: Nightly fuzz

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        kernel: [onnxruntime, onnx-reference, torch, openvino, litert, iree, tosa-reference]
        shard: [1, 2]
    env:
      KERNEL: ${{ matrix.kernel }}
      SHARD: ${{ matrix.shard }}/2
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install ".[$KERNEL]"
      - run: genconv nightly --kernel "$KERNEL" --shard "$SHARD" --time 20m --seed "$GITHUB_RUN_ID"
      - if: always()
        run: cat generated/nightly/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.kernel }}-${{ matrix.shard }}
          path: generated/nightly
