# For the repository that holds your kernels, as .github/workflows/conformance.yml.
# Set the repository variables TILECHECK_REPOSITORY (owner/name) and TILECHECK_REF (a commit or
# tag), and record the failures that you accept with `tilecheck report --write-known known.json`.
name: conformance

on: [push, pull_request]

permissions:
  contents: read

jobs:
  report:
    runs-on: ubuntu-latest
    container: debian:12
    env:
      TILECHECK_PYTHON: /opt/python/bin/python
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git python3-venv
      # NumPy has bf16 and the narrower floats only with ml_dtypes. Add what your kernels import.
      - run: python3 -m venv /opt/python && /opt/python/bin/pip install numpy ml_dtypes
      - uses: actions/checkout@v7
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.TILECHECK_REPOSITORY }}
          ref: ${{ vars.TILECHECK_REF }}
          path: .tilecheck
      - name: Build tilecheck
        run: .tilecheck/scripts/run --version
      # A fixed number of cases makes every run check the same ones.
      - name: Check the kernels
        run: .tilecheck/build/tilecheck report --backend kernels.py --known known.json --cases 20000 --out conformance
      - name: Upload the report, whatever the verdict
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: conformance
          path: conformance
