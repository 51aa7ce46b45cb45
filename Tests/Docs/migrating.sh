# shellcheck shell=bash
# The keys and the card list of the tools that are being left.
export KEY_0=0F1E2D3C4B5A69788796A5B4C3D2E1F0 MASTER_KEY=0F1E2D3C4B5A69788796A5B4C3D2E1F0
jq -n '[{card_name: "Tea", uid: "04A39493CC8680", external_id: "abc", counter: 7, enable: true,
    k0: ("1" * 32), k1: ("2" * 32), k2: ("3" * 32)}]' >lnbits-cards.json
jq -rn '"cid,ctr,meta_key,file_key", "04A39493CC8680,7,\("2" * 32),\("3" * 32)"' >keys.csv
