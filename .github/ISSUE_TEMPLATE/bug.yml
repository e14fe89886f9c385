name: Bug
description: A wrong answer, a wrong refusal, a crash or a slow layer
body:
  - type: textarea
    id: case
    attributes:
      label: Case line
      description: >
        The call as one line of a case file (see docs/tools.md), with the answer that you expected. For a slow layer,
        leave out the data. For a build failure, give the command instead.
      placeholder: >
        {"name":"mine","source":"PyTorch 2.10","op":"max","dtype":"f32","layout":"channels_first","shape":[1,1,4],
        "kernel":[2],"stride":[2],"input":[1,5,2,0],"output_shape":[1,1,2],"output":[5,2]}
      render: json
    validations:
      required: true
  - type: textarea
    id: output
    attributes:
      label: What happened
      description: The output of nnpool-check, or of nnpool-bench --layers, on that line.
      render: text
    validations:
      required: true
  - type: input
    id: build
    attributes:
      label: Build
      description: Versions of nnpool and xsimd, compiler and flags, CPU, and nnpool::nnpool or nnpool::dispatch.
    validations:
      required: true
