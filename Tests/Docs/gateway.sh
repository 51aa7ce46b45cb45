# shellcheck shell=bash
# shellcheck source=Tests/Docs/server.sh
source "$CHECKOUT/Tests/Docs/server.sh"
