# shellcheck shell=bash
# Someone who lays the cards of a batch, the guide's list, and blank software tags with the UIDs that it shows.
# shellcheck source=Tests/Docs/workbench.sh
source "$CHECKOUT/Tests/Docs/workbench.sh"
printf 'label\nFront desk\nWorkshop\n' >cards.csv
ntag424 emulate ann.json --offline --uid 04A39493CC8680
ntag424 emulate new.json --offline --uid 04B1C2D3E4F580
