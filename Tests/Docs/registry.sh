# shellcheck shell=bash
# A profile with a card, that card's keys, and a fresh tap.
issue_card --scheme bolt
keys=$(ntag424 cards keys "$(ntag424 cards list --json | jq -r .uid)" --json)
jq -r .k1 <<<"$keys" >k1.hex
jq -r .k2 <<<"$keys" >k2.hex
URL=$(tap)
export URL
