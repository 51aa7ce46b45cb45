# shellcheck shell=bash
# A profile, and the files that a Bolt service would hand out.
ntag424 init --url lnurlw://card.example.com/ln
jq -n '[range(5) | {key: "k\(.)", value: ("\(. + 1)" * 32)}] | from_entries' >wipe.json
jq '.lnurlw_base = "lnurlw://bolt.example/ln"' wipe.json >setup.json
