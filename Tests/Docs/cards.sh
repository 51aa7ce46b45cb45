# shellcheck shell=bash
# A programmed card on the reader, and a vendor's sheet.
ntag424 init --url lnurlw://card.example.com/ln
ntag424 program --numbered 'No. {n:3}'
printf 'Serial No;Chip ID\nA-001;04:A3:94:93:CC:86:80\n' >delivery.csv
