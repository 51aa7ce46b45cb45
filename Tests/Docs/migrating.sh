# shellcheck shell=bash
# The master key of the tool that is being left.
export MASTER_KEY=0F1E2D3C4B5A69788796A5B4C3D2E1F0
