name: NTAG 424 DNA vectors
description: Test your own SUN verifier with genuine and forged taps, by running `ntag424 vectors --against`
inputs:
  against:
    description: The shell command that runs your verifier's adapter
    required: true
  junit:
    description: Where to write the results as JUnit XML
    required: false
  package:
    description: The path or URL of the ntag424 wheel; by default, the wheel of this action's own release
    required: false
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action"'
      env:
        AGAINST: ${{ inputs.against }}
        JUNIT: ${{ inputs.junit }}
        PACKAGE: ${{ inputs.package }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
