# shellcheck shell=bash
# A profile with a card.
issue_card --scheme bolt
