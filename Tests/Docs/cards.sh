# shellcheck shell=bash
# A profile for the card that the page programs.
ntag424 init --url lnurlw://card.example.com/ln
