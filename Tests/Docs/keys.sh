# shellcheck shell=bash
# A profile, and a card on the reader that the page reissues.
ntag424 init --url lnurlw://card.example.com/ln
ntag424 program
