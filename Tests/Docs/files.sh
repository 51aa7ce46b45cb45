# shellcheck shell=bash
# Scans with fresh taps, in the order in which the page verifies them.
issue_card
printf 'id,time,landing\n1,09:00,%s\n2,09:05,%s\n' "$(tap)" "$(tap)" >scans.csv
printf '::1 - - [01/Dec/2026:09:10:00 +0000] "GET %s HTTP/1.1" 200 12\n' "$(tap | sed 's|.*example.com||')" | gzip >access.log.gz
