# For onnx/onnx-mlir, as .github/crash-triage.yml.

profile: onnx-mlir

labels:
  # The tracker has no component labels, so the bot makes each one when it is first needed.
  create: true

# Crashes inside MLIR may be known upstream. Load it with `crash-triage backfill llvm/llvm-project`.
upstreams:
  - llvm/llvm-project

# A component that the profile does not have.
components:
  - name: Docker images
    label: docker
    paths: [docker/]
