// Generated from Fixtures by scripts/embed-fixtures. Do not edit.

enum EmbeddedFixtures {
    static let files: [(name: String, text: String)] = [
        (
            "an10922.json",
            #"""
            {
             "title": "AES-128 key diversification",
             "origin": "NXP figures, seen second-hand",
             "cases": [
              {
               "id": "an10922-aes128",
               "source": "AN10922, section 2.2.1",
               "kind": "an10922_aes128",
               "input": {
                "master": "00112233445566778899AABBCCDDEEFF",
                "diversification_input": "04782E21801D803042F54E585020416275"
               },
               "expected": {
                "key": "A8DD63A3B89D54B37CA802473FDA9175"
               },
               "note": "Input: UID 04782E21801D80, application 3042F5, system identifier 4E585020416275."
              },
              {
               "id": "an10922-subkeys",
               "source": "AN10922, section 2.2.1",
               "kind": "cmac_subkeys",
               "input": {
                "key": "00112233445566778899AABBCCDDEEFF"
               },
               "expected": {
                "l": "FDE4FBAE4A09E020EFF722969F83832B",
                "k1": "FBC9F75C9413C041DFEE452D3F0706D1",
                "k2": "F793EEB928278083BFDC8A5A7E0E0D25"
               }
              },
              {
               "id": "an10957-short-input",
               "source": "AN10957, key diversification example",
               "kind": "an10922_aes128",
               "input": {
                "master": "F3F9377698707B688EAF84ABE39E3791",
                "diversification_input": "04DEADBEEFFEED"
               },
               "expected": {
                "key": "0BB408BAFF98B6EE9F2E1585777F6A51"
               },
               "note": "01 and the input are padded (80, then zeros) to 32 bytes, and K2 goes into the second block. For inputs under 16 bytes that differs from plain CMAC, which would give 721E2C01E81AF85D815633969CEA2607."
              }
             ]
            }
            """#
        ),
        (
            "an12196.json",
            #"""
            {
             "title": "NTAG 424 DNA worked examples, AES mode",
             "origin": "NXP figures, read from the document",
             "cases": [
              {
               "id": "t02-sdm-keys",
               "source": "AN12196 rev 1.8, table 2",
               "kind": "sdm_session_keys",
               "input": {
                "mode": "aes",
                "key": "5ACE7E50AB65D5D51FD5BF5A16B8205B",
                "uid": "04C767F2066180",
                "counter": 1
               },
               "expected": {
                "sv1": "C33C0001008004C767F2066180010000",
                "sv2": "3CC30001008004C767F2066180010000",
                "enc_key": "66DA61797E23DECA5D8ECA13BBADF7A9",
                "mac_key": "3A3E8110E05311F7A3FCF0D969BF2B48"
               }
              },
              {
               "id": "s441-plain-mirror",
               "source": "AN12196 rev 1.8, section 4.4.1",
               "kind": "sun_url",
               "input": {
                "url": "https://ntag.nxp.com/424?uid=04C767F2066180&ctr=000001&c=54A45B2C3A558765",
                "template": "https://ntag.nxp.com/424?uid={uid}&ctr={ctr}&c={mac}",
                "mode": "aes",
                "keys": {
                 "file": "5ACE7E50AB65D5D51FD5BF5A16B8205B"
                }
               },
               "expected": {
                "valid": false
               },
               "note": "The document gives no key for this URL. It fails with the key of table 2 (same UID and counter; that key yields 3ECB722DE23AE5BC) and with the zero key, wherever the MAC input starts. Use it as a negative case only."
              },
              {
               "id": "t03-picc-data",
               "source": "AN12196 rev 1.8, table 3",
               "kind": "picc_data",
               "input": {
                "mode": "aes",
                "key": "00000000000000000000000000000000",
                "picc": "EF963FF7828658A599F3041510671E88"
               },
               "expected": {
                "plaintext": "C704DE5F1EACC0403D0000DA5CF60941",
                "tag": "C7",
                "uid": "04DE5F1EACC040",
                "counter": 61,
                "padding": "DA5CF60941"
               }
              },
              {
               "id": "t04-file-data",
               "source": "AN12196 rev 1.8, section 4.4.3.1 and table 4",
               "kind": "sun_url",
               "input": {
                "url": "https://my424dna.com/?picc_data=FDE4AFA99B5C820A2C1BB0F1C792D0EB&enc=94592FDE69FA06E8E3B6CA686A22842B&cmac=C48B89C17A233B2C",
                "template": "https://my424dna.com/?picc_data={picc}&enc={mac_start}{enc}&cmac={mac}",
                "mode": "aes",
                "keys": {
                 "meta": "00000000000000000000000000000000",
                 "file": "00000000000000000000000000000000"
                }
               },
               "expected": {
                "valid": true,
                "uid": "04958CAA5C5E80",
                "counter": 1,
                "file_data": "78787878787878787878787878787878"
               },
               "intermediate": {
                "picc_plain": "C704958CAA5C5E80010000851ECB67D4",
                "session_mac_key": "D614936CE4EFE207BBC8D66B005A1EC5",
                "session_enc_key": "8097D73344D53F963B09E23E03B62336",
                "full_mac": "47C4028BA689BDC18F7AF0239E3B5B2C",
                "file_iv": "7B3F3CFC39D3B7FF5868636E38AF7C3A"
               }
              },
              {
               "id": "t05-empty-mac-input",
               "source": "AN12196 rev 1.8, table 5",
               "kind": "sun_url",
               "input": {
                "url": "https://ntag.nxp.com/424?e=EF963FF7828658A599F3041510671E88&c=94EED9EE65337086",
                "template": "https://ntag.nxp.com/424?e={picc}&c={mac}",
                "mode": "aes",
                "keys": {
                 "meta": "00000000000000000000000000000000",
                 "file": "00000000000000000000000000000000"
                }
               },
               "expected": {
                "valid": true,
                "uid": "04DE5F1EACC040",
                "counter": 61
               },
               "intermediate": {
                "picc_plain": "C704DE5F1EACC0403D0000DA5CF60941",
                "session_mac_key": "3FB5F6E3A807A03D5E3570ACE393776F",
                "full_mac": "E194C7EE12D9F7EE8A65C8331B704386"
               }
              },
              {
               "id": "t05-subkeys",
               "source": "AN12196 rev 1.8, section 4.4.4.2.1",
               "kind": "cmac_subkeys",
               "input": {
                "key": "3FB5F6E3A807A03D5E3570ACE393776F"
               },
               "expected": {
                "l": "0E2F0C519F60EB99497EED68B3F7C5A5",
                "k1": "1C5E18A33EC1D73292FDDAD167EF8B4A",
                "k2": "38BC31467D83AE6525FBB5A2CFDF1694"
               }
              },
              {
               "id": "t06-mac-over-file-data",
               "source": "AN12196 rev 1.8, table 6",
               "kind": "sun_url",
               "input": {
                "url": "https://www.my424dna.com/?picc_data=FD91EC264309878BE6345CBE53BADF40&enc=CEE9A53E3E463EF1F459635736738962&cmac=ECC1E7F6C6C73BF6",
                "template": "https://www.my424dna.com/?picc_data={picc}&enc={mac_start}{enc}&cmac={mac}",
                "mode": "aes",
                "keys": {
                 "meta": "00000000000000000000000000000000",
                 "file": "00000000000000000000000000000000"
                }
               },
               "expected": {
                "valid": true,
                "uid": "04958CAA5C5E80",
                "counter": 8,
                "file_data": "78787878787878787878787878787878"
               },
               "intermediate": {
                "picc_plain": "C704958CAA5C5E80080000A243C86DFC",
                "session_mac_key": "3ED0920E5E6A0320D823D5987FEAFBB1",
                "session_enc_key": "42132D669442AD43E072C8C0C9828A72",
                "full_mac": "81EC45C175E72FF6FAC61BC7AB3BAEF6"
               }
              },
              {
               "id": "t06-offsets",
               "source": "AN12196 rev 1.8, table 6 (offsets; the file bytes are derived)",
               "kind": "ndef_layout",
               "input": {
                "template": "https://www.my424dna.com/?picc_data={picc}&enc={mac_start}{enc}&cmac={mac}",
                "mode": "aes"
               },
               "expected": {
                "picc_offset": 31,
                "mac_input_offset": 68,
                "enc_offset": 68,
                "mac_offset": 106,
                "file": "0078D1017455026D79343234646E612E636F6D2F3F706963635F646174613D303030303030303030303030303030303030303030303030303030303030303026656E633D303030303030303030303030303030303030303030303030303030303030303026636D61633D30303030303030303030303030303030"
               }
              },
              {
               "id": "t08-get-file-settings-mac",
               "source": "AN12196 rev 1.8, table 8",
               "kind": "transcript",
               "input": {
                "mode": "aes",
                "start": {
                 "mac_key": "8248134A386E86EB7FAF54A52E536CB6",
                 "ti": "7A21085E",
                 "cmd_counter": 0
                }
               },
               "expected": {
                "steps": [
                 {
                  "op": "GetFileSettings",
                  "meaning": "settings of file 2",
                  "comm_mode": "mac",
                  "header": "02",
                  "data": "",
                  "response_data": "0040EEEE000100D1FE001F00004400004400002000006A0000",
                  "status": "9100",
                  "command_full_mac": "B565AC978FA46D5784C845CD1444102C",
                  "response_full_mac": "DC2A9C473642F3826AE79DA496792086",
                  "cmd_counter_after": 1,
                  "apdus": [
                   {
                    "command": "90F5000009026597A457C8CD442C00",
                    "response": "0040EEEE000100D1FE001F00004400004400002000006A00002A474282E7A479869100"
                   }
                  ]
                 }
                ]
               },
               "erratum": [
                {
                 "where": "table 8, step 11",
                 "printed": "000040EEEE000100D1FE001F00004400004400002000006A00002A474282E7A47986",
                 "recomputed": "0040EEEE000100D1FE001F00004400004400002000006A00002A474282E7A479869100",
                 "why": "the status is printed first and without 91; on the wire it comes last"
                }
               ]
              },
              {
               "id": "t08-file-settings",
               "source": "AN12196 rev 1.8, table 8",
               "kind": "file_settings",
               "input": {
                "response_data": "0040EEEE000100D1FE001F00004400004400002000006A0000"
               },
               "expected": {
                "file_type": 0,
                "comm_mode": "plain",
                "sdm": true,
                "read": "E",
                "write": "E",
                "read_write": "E",
                "change": "E",
                "size": 256,
                "sdm_options": "D1",
                "meta_read": "0",
                "file_read": "0",
                "counter_read": "E",
                "picc_offset": 31,
                "mac_input_offset": 68,
                "enc_offset": 68,
                "enc_length": 32,
                "mac_offset": 106
               }
              },
              {
               "id": "t09-write-data-full",
               "source": "AN12196 rev 1.8, table 9",
               "kind": "transcript",
               "input": {
                "mode": "aes",
                "start": {
                 "mac_key": "8B485037C8C2FB400D79BF0AB956F28F",
                 "enc_key": "7305E2CCA5B0377617CDBFEB96C9B358",
                 "ti": "856C1841",
                 "cmd_counter": 0
                }
               },
               "expected": {
                "steps": [
                 {
                  "op": "WriteData",
                  "meaning": "write 128 bytes to file 2",
                  "comm_mode": "full",
                  "header": "02000000800000",
                  "data": "005ED1015B5500687474703A2F2F7777772E6D69666172652E6E65742F70726F64756374732F6E746167733F265549443D3034323136353441434634433830264374723D30303030303126436D61633D323145323336303832363645334345410000000000000000000000000000000000000000000000000000000000000000",
                  "response_data": "",
                  "status": "9100",
                  "command_full_mac": "20B99B7CA6BB212A1123F06F9C87226C",
                  "command_iv": "81DACD2EB2D257FC556E8952DD665B58",
                  "response_full_mac": "BEDDC6DB529E4FC9A259AFB347EF46EB",
                  "cmd_counter_after": 1,
                  "apdus": [
                   {
                    "command": "908D00009F02000000800000B4716C58E71A09F6D869AB7810C2E94BD02F13DF2159433D581F50185B11535F3E7A068582B04B5E4BDE374A788DF7AD8C4C5473F7B30D9496BD8F3F8ED51D506D3194FDEA51A877C2EB28A0A8FD2B34E196800A7D2F0AD1CBED98E311E2F7667DA10DF3CF4CE6A5658B89695EDAD9F5D9AD1E4C41748D34BC6B15A2B45B050F34765F3E9D2CF701E0C7F781477F7B91B97CBB2A236F876C00",
                    "response": "DDDB9EC959B3EFEB9100"
                   }
                  ]
                 }
                ]
               },
               "erratum": [
                {
                 "where": "table 9, step 11",
                 "printed": "908D00009F02000000800000B4716C58E71A09F6D869AB7810C2E94BD02F13DF2159433D581F50185B11535F3E7A068582B04B5E4BDE374A788DF7AD8C4C5473F7B30D9496BD8F3F8ED51D506D3194FDEA51A877C2EB28A0A8FD2B34E196800A7D2F0AD1CBED98E311E2F7667DA10DF3CF4CE6A5658B89695EDAD9F500000000D9AD1E4C41748D34BC6B15A2B45B050F34765F3E9D2CF701E0C7F781477F7B91B97CBB2A236F876C00",
                 "recomputed": "908D00009F02000000800000B4716C58E71A09F6D869AB7810C2E94BD02F13DF2159433D581F50185B11535F3E7A068582B04B5E4BDE374A788DF7AD8C4C5473F7B30D9496BD8F3F8ED51D506D3194FDEA51A877C2EB28A0A8FD2B34E196800A7D2F0AD1CBED98E311E2F7667DA10DF3CF4CE6A5658B89695EDAD9F5D9AD1E4C41748D34BC6B15A2B45B050F34765F3E9D2CF701E0C7F781477F7B91B97CBB2A236F876C00",
                 "why": "four stray zero bytes inside the ciphertext"
                },
                {
                 "where": "table 9, steps 9 and 10",
                 "printed": "ciphertext of 128 bytes, ending D9AD1E4C41748D34BC6B15A2B45B050F",
                 "recomputed": "144 bytes, ending 34765F3E9D2CF701E0C7F781477F7B91",
                 "why": "the padding block is missing"
                },
                {
                 "where": "table 9, step 13",
                 "printed": "A3DDE4DB219E35C96659C2B333EFE2EB",
                 "recomputed": "BEDDC6DB529E4FC9A259AFB347EF46EB",
                 "why": "only the eight bytes kept by truncation are right"
                },
                {
                 "where": "table 9, step 5",
                 "printed": "IV labelled with the MAC key",
                 "recomputed": "the IV is made with the ENC key"
                }
               ]
              },
              {
               "id": "t11-t21-t23-select",
               "source": "AN12196 rev 1.8, tables 11, 21 and 23",
               "kind": "transcript",
               "input": {
                "mode": "aes"
               },
               "expected": {
                "steps": [
                 {
                  "op": "ISOSelectFile",
                  "meaning": "select the NDEF application",
                  "response_data": "",
                  "status": "9000",
                  "apdus": [
                   {
                    "command": "00A4040C07D276000085010100",
                    "response": "9000"
                   }
                  ]
                 },
                 {
                  "op": "ISOSelectFile",
                  "meaning": "select file E105",
                  "response_data": "",
                  "status": "9000",
                  "apdus": [
                   {
                    "command": "00A4000C02E10500",
                    "response": "9000"
                   }
                  ]
                 }
                ]
               },
               "note": "Table 23 is headed as a selection of the CC file but repeats the application selection of table 11."
              },
              {
               "id": "t12-file-settings",
               "source": "AN12196 rev 1.8, table 12",
               "kind": "file_settings",
               "input": {
                "response_data": "004300E0000100C1F121200000430000430000"
               },
               "expected": {
                "file_type": 0,
                "comm_mode": "full",
                "sdm": true,
                "read": "E",
                "write": "0",
                "read_write": "0",
                "change": "0",
                "size": 256,
                "sdm_options": "C1",
                "meta_read": "2",
                "file_read": "1",
                "counter_read": "1",
                "picc_offset": 32,
                "mac_input_offset": 67,
                "mac_offset": 67
               },
               "note": "Repaired from table 19, which sets the same SDM fields. Comm mode full agrees with the encrypted write of table 18.",
               "erratum": [
                {
                 "where": "table 12, step 5",
                 "printed": "004300E0000100C1F1212000004300009100",
                 "recomputed": "004300E0000100C1F1212000004300004300009100",
                 "why": "one three-byte offset is missing; the printed reply cannot be parsed"
                },
                {
                 "where": "table 12, breakdown",
                 "printed": "FileOption 40; 200000 and 430000 called UID and counter offsets",
                 "recomputed": "FileOption 43 in the reply; with SDMMetaRead 2 they are the PICC data and MAC input offsets"
                },
                {
                 "where": "section 6.4, factory settings",
                 "printed": "0000E0EE00010026000CA",
                 "recomputed": "0000E0EE000100",
                 "why": "odd digit count; a real tag returns seven bytes"
                }
               ]
              },
              {
               "id": "t13-get-version",
               "source": "AN12196 rev 1.8, table 13",
               "kind": "transcript",
               "input": {
                "mode": "aes",
                "tag": {
                 "uid": "04968CAA5C5E80"
                }
               },
               "expected": {
                "steps": [
                 {
                  "op": "GetVersion",
                  "meaning": "version, three frames",
                  "comm_mode": "plain",
                  "header": "",
                  "data": "",
                  "response_data": "040408300011050404020101110504968CAA5C5E80CD65935D402118",
                  "status": "9100",
                  "apdus": [
                   {
                    "command": "9060000000",
                    "response": "0404083000110591AF"
                   },
                   {
                    "command": "90AF000000",
                    "response": "0404020101110591AF"
                   },
                   {
                    "command": "90AF000000",
                    "response": "04968CAA5C5E80CD65935D4021189100"
                   }
                  ]
                 }
                ]
               },
               "note": "Nothing to recompute. Hardware subtype 08 is the TagTamper part. Software minor version is 01 here; the data sheet and recorded tags have 02."
              },
              {
               "id": "t15-ndef-layout",
               "source": "AN12196 rev 1.8, tables 15 to 17",
               "kind": "ndef_layout",
               "input": {
                "template": "https://choose.url.com/ntag424?e={picc}&c={mac}",
                "mode": "aes"
               },
               "expected": {
                "picc_offset": 32,
                "mac_offset": 67,
                "mac_input_offset": 67,
                "file": "0051D1014D550463686F6F73652E75726C2E636F6D2F6E7461673432343F653D303030303030303030303030303030303030303030303030303030303030303026633D30303030303030303030303030303030"
               },
               "erratum": [
                {
                 "where": "tables 15 and 16, step 8",
                 "printed": "20 hex = 49",
                 "recomputed": "20 hex = 32"
                },
                {
                 "where": "section 6.7.2",
                 "printed": "NDEF length 005E",
                 "recomputed": "0051"
                }
               ]
              },
              {
               "id": "t17-update-binary",
               "source": "AN12196 rev 1.8, table 17",
               "kind": "transcript",
               "input": {
                "mode": "aes"
               },
               "expected": {
                "steps": [
                 {
                  "op": "ISOUpdateBinary",
                  "meaning": "write the NDEF message at offset 0 of the selected file",
                  "response_data": "",
                  "status": "9000",
                  "data": "0051D1014D550463686F6F73652E75726C2E636F6D2F6E7461673432343F653D303030303030303030303030303030303030303030303030303030303030303026633D30303030303030303030303030303030",
                  "apdus": [
                   {
                    "command": "00D60000530051D1014D550463686F6F73652E75726C2E636F6D2F6E7461673432343F653D303030303030303030303030303030303030303030303030303030303030303026633D30303030303030303030303030303030",
                    "response": "9000"
                   }
                  ]
                 }
                ]
               },
               "note": "Assumes file E104 is selected.",
               "erratum": [
                {
                 "where": "table 17, the command",
                 "printed": "00D60000530051D1014D550463686F6F73652E75726C2E636F6D2F6E7461673432343F653D303030303030303030303030303030303030303030303030303030303030303026633D3030303030303030303030303030303000",
                 "recomputed": "00D60000530051D1014D550463686F6F73652E75726C2E636F6D2F6E7461673432343F653D303030303030303030303030303030303030303030303030303030303030303026633D30303030303030303030303030303030",
                 "why": "a trailing Le, which table 22 of the data sheet does not give this command; users report that real tags answer 6700 (NXP community threads 1729047 and 1744551)"
                }
               ]
              },
              {
               "id": "t14-t18-t19-personalize",
               "source": "AN12196 rev 1.8, tables 14, 18 and 19",
               "kind": "transcript",
               "input": {
                "mode": "aes",
                "tag": {
                 "file_settings": {
                  "02": "000300E0000100"
                 }
                }
               },
               "expected": {
                "steps": [
                 {
                  "op": "AuthenticateEV2First",
                  "meaning": "authenticate with key 0",
                  "key_no": 0,
                  "key": "00000000000000000000000000000000",
                  "rnd_a": "13C5DB8A5930439FC3DEF9A4C675360F",
                  "rnd_b": "B9E2FC789B64BF237CCCAA20EC7E6E48",
                  "ti": "9D00C4DF",
                  "pd_cap2": "000000000000",
                  "pcd_cap2": "000000000000",
                  "sv1": "A55A0001008013C56268A548D8FBBF237CCCAA20EC7E6E48C3DEF9A4C675360F",
                  "sv2": "5AA50001008013C56268A548D8FBBF237CCCAA20EC7E6E48C3DEF9A4C675360F",
                  "enc_key": "1309C877509E5A215007FF0ED19CA564",
                  "mac_key": "4C6626F5E72EA694202139295C7A7FC7",
                  "status": "9100",
                  "cmd_counter_after": 0,
                  "table": 14,
                  "apdus": [
                   {
                    "command": "9071000002000000",
                    "response": "A04C124213C186F22399D33AC2A3021591AF"
                   },
                   {
                    "command": "90AF00002035C3E05A752E0144BAC0DE51C1F22C56B34408A23D8AEA266CAB947EA8E0118D00",
                    "response": "3FA64DB5446D1F34CD6EA311167F5E4985B89690C04A05F17FA7AB2F081206639100"
                   }
                  ]
                 },
                 {
                  "op": "WriteData",
                  "meaning": "write 128 bytes to file 2",
                  "comm_mode": "full",
                  "header": "02000000800000",
                  "data": "0051D1014D550463686F6F73652E75726C2E636F6D2F6E7461673432343F653D303030303030303030303030303030303030303030303030303030303030303026633D30303030303030303030303030303030000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
                  "response_data": "",
                  "status": "9100",
                  "command_full_mac": "A8D185D964A8E04998965461E7EB3EF3",
                  "command_iv": "D2CB7277A17841A06654A48188C1F8F5",
                  "response_full_mac": "96FC5A22A22EC05F377A635407242252",
                  "cmd_counter_after": 1,
                  "table": 18,
                  "apdus": [
                   {
                    "command": "908D00009F02000000800000421C73A27D827658AF481FDFF20A5025B559D0E3AA21E58D347F343CFFC768BFE596C706BC00F2176781D4B0242642A0FF5A42C461AAF894D9A1284B8C76BCFA658ACD40555D362E08DB15CF421B51283F9064BCBE20E96CAE545B407C9D651A3315B27373772E5DA2367D2064AE054AF996C6F1F669170FA88CE8C4E3A4A7BBBEF0FD971FF532C3A802AF745660F2B4D1D9A8499661EBF300",
                    "response": "FC222E5F7A5424529100"
                   }
                  ]
                 },
                 {
                  "op": "ChangeFileSettings",
                  "meaning": "enable SDM on file 2",
                  "comm_mode": "full",
                  "header": "02",
                  "data": "4000E0C1F121200000430000430000",
                  "response_data": "",
                  "status": "9100",
                  "command_full_mac": "7BD75F991CB7A2C18DA09EEF047A8D04",
                  "command_iv": "3E27082AB2ACC1EF55C57547934E9962",
                  "response_full_mac": "5457D1BFEBF8777B911222411CE9773D",
                  "cmd_counter_after": 2,
                  "table": 19,
                  "apdus": [
                   {
                    "command": "905F0000190261B6D97903566E84C3AE5274467E89EAD799B7C1A0EF7A0400",
                    "response": "57BFF87B1241E93D9100"
                   }
                  ]
                 }
                ]
               },
               "note": "The document does not state the starting settings of file 2; those given here let the encrypted write succeed (a factory file 2 is plain with free access).",
               "erratum": [
                {
                 "where": "table 18, step 4",
                 "printed": "02000000530000",
                 "recomputed": "02000000800000",
                 "why": "128 bytes are written"
                },
                {
                 "where": "table 18, steps 7 and 10",
                 "printed": "step 7 already ends in the padding block, step 10 appends 15 more bytes",
                 "recomputed": "128 data bytes and one 16-byte padding block"
                },
                {
                 "where": "tables 18 and 19, replies",
                 "printed": "9100 before the MAC",
                 "recomputed": "MAC, then 9100"
                }
               ]
              },
              {
               "id": "t20-t27-write-and-change-keys",
               "source": "AN12196 rev 1.8, tables 20, 22, 24, 25, 26 and 27",
               "kind": "transcript",
               "input": {
                "mode": "aes"
               },
               "expected": {
                "steps": [
                 {
                  "op": "AuthenticateEV2First",
                  "meaning": "authenticate with key 3",
                  "key_no": 3,
                  "key": "00000000000000000000000000000000",
                  "rnd_a": "B98F4C50CF1C2E084FD150E33992B048",
                  "rnd_b": "91517975190DCEA6104948EFA3085C1B",
                  "ti": "7614281A",
                  "pd_cap2": "000000000000",
                  "pcd_cap2": "000000000000",
                  "sv1": "A55A00010080B98FDD01B6693705CEA6104948EFA3085C1B4FD150E33992B048",
                  "sv2": "5AA500010080B98FDD01B6693705CEA6104948EFA3085C1B4FD150E33992B048",
                  "enc_key": "7A93D6571E4B180FCA6AC90C9A7488D4",
                  "mac_key": "FC4AF159B62E549B5812394CAB1918CC",
                  "status": "9100",
                  "cmd_counter_after": 0,
                  "table": 20,
                  "apdus": [
                   {
                    "command": "9071000002030000",
                    "response": "B875CEB0E66A6C5CD00898DC371F92D191AF"
                   },
                   {
                    "command": "90AF000020FF0306E47DFBC50087C4D8A78E88E62DE1E8BE457AA477C707E2F0874916A8B100",
                    "response": "0CC9A8094A8EEA683ECAAC5C7BF20584206D0608D477110FC6B3D5D3F65C3A6A9100"
                   }
                  ]
                 },
                 {
                  "op": "WriteData",
                  "meaning": "write 10 bytes to file 3",
                  "comm_mode": "full",
                  "header": "030000000A0000",
                  "data": "0102030405060708090A",
                  "response_data": "",
                  "status": "9100",
                  "command_full_mac": "426CD70CE153ED315E5B139CB97384AA",
                  "command_iv": "4C651A64261A90307B6C293F611C7F7B",
                  "response_full_mac": "86C2486D35237F6E974A437C4004C46D",
                  "cmd_counter_after": 1,
                  "table": 22,
                  "apdus": [
                   {
                    "command": "908D00001F030000000A00006B5E6804909962FC4E3FF5522CF0F8436C0C53315B9C73AA00",
                    "response": "C26D236E4A7C046D9100"
                   }
                  ]
                 },
                 {
                  "op": "AuthenticateEV2NonFirst",
                  "meaning": "authenticate with key 0",
                  "key_no": 0,
                  "key": "00000000000000000000000000000000",
                  "rnd_a": "60BE759EDA560250AC57CDDC11743CF6",
                  "rnd_b": "6924E8D09722659A2E7DEC68E66312B8",
                  "ti": "7614281A",
                  "sv1": "A55A0001008060BE1CBA32869572659A2E7DEC68E66312B8AC57CDDC11743CF6",
                  "sv2": "5AA50001008060BE1CBA32869572659A2E7DEC68E66312B8AC57CDDC11743CF6",
                  "enc_key": "4CF3CB41A22583A61E89B158D252FC53",
                  "mac_key": "5529860B2FC5FB6154B7F28361D30BF9",
                  "status": "9100",
                  "cmd_counter_after": 1,
                  "table": 24,
                  "apdus": [
                   {
                    "command": "90770000010000",
                    "response": "A6A2B3C572D06C097BB8DB70463E22DC91AF"
                   },
                   {
                    "command": "90AF000020BE7D45753F2CAB85F34BC60CE58B940763FE969658A532DF6D95EA2773F6E99100",
                    "response": "B888349C24B315EAB5B589E279C8263E9100"
                   }
                  ]
                 },
                 {
                  "op": "WriteData",
                  "meaning": "mark the NDEF file read-only in the CC file",
                  "comm_mode": "plain",
                  "header": "010E0000120000",
                  "data": "FF0506E10500808283000000000000000000",
                  "response_data": "",
                  "status": "9100",
                  "cmd_counter_after": 2,
                  "table": 25,
                  "apdus": [
                   {
                    "command": "908D000019010E0000120000FF0506E1050080828300000000000000000000",
                    "response": "9100"
                   }
                  ]
                 },
                 {
                  "op": "ChangeKey",
                  "meaning": "change key 2",
                  "comm_mode": "full",
                  "header": "02",
                  "data": "F3847D627727ED3BC9C4CC050489B96601789DFADC",
                  "response_data": "",
                  "status": "9100",
                  "command_full_mac": "EA5D2E0CBFE24C0BCBCD501D21060EE6",
                  "command_iv": "307EDE1814707F30CFE603DD6CA62353",
                  "response_full_mac": "47201A3BB3B5305DF010A489C3D5F887",
                  "cmd_counter_after": 3,
                  "table": 26,
                  "old_key": "00000000000000000000000000000000",
                  "new_key": "F3847D627727ED3BC9C4CC050489B966",
                  "key_version": 1,
                  "apdus": [
                   {
                    "command": "90C4000029022CF362B7BF4311FF3BE1DAA295E8C68DE09050560D19B9E16C2393AE9CD1FAC75D0CE20BCD1D06E600",
                    "response": "203BB55D1089D5879100"
                   }
                  ]
                 },
                 {
                  "op": "ChangeKey",
                  "meaning": "change key 0; the reply has no MAC and authentication ends",
                  "comm_mode": "full",
                  "header": "00",
                  "data": "5004BF991F408672B1EF00F08F9E864701",
                  "response_data": "",
                  "status": "9100",
                  "command_full_mac": "B7A60161F202EC3489BD4BEDEF64BB32",
                  "command_iv": "01602D579423B2797BE8B478B0B4D27B",
                  "table": 27,
                  "new_key": "5004BF991F408672B1EF00F08F9E8647",
                  "key_version": 1,
                  "apdus": [
                   {
                    "command": "90C400002900C0EB4DEEFEDDF0B513A03A95A75491818580503190D4D05053FF75668A01D6FDA6610234BDED643200",
                    "response": "9100"
                   }
                  ]
                 }
                ]
               },
               "note": "The selections of tables 21 and 23 are left out: the printed counters add up without them. Table 26 derives its new key from C8EE97FD8B00185EDC7598D7FEBC818A with an input it does not give, so that derivation is not reproduced.",
               "erratum": [
                {
                 "where": "table 22, step 4",
                 "printed": "03000000000000",
                 "recomputed": "030000000A0000"
                },
                {
                 "where": "table 22, step 20",
                 "printed": "FC222E5F7A542452",
                 "recomputed": "C26D236E4A7C046D",
                 "why": "value repeated from table 18"
                },
                {
                 "where": "table 22, step 16",
                 "printed": "9100 before the MAC",
                 "recomputed": "MAC, then 9100"
                },
                {
                 "where": "table 24, step 4",
                 "printed": "0000",
                 "recomputed": "00",
                 "why": "NonFirst has no LenCap byte"
                }
               ]
              },
              {
               "id": "t26-crc32",
               "source": "AN12196 rev 1.8, table 26, step 7",
               "kind": "crc32",
               "input": {
                "data": "F3847D627727ED3BC9C4CC050489B966"
               },
               "expected": {
                "crc": "789DFADC"
               },
               "note": "CRC-32 without the final inversion, least significant byte first."
              },
              {
               "id": "t28-random-id",
               "source": "AN12196 rev 1.8, table 28",
               "kind": "transcript",
               "input": {
                "mode": "aes",
                "start": {
                 "key_no": 0,
                 "mac_key": "FE4EDBF46536557E304682F33E63A84F",
                 "enc_key": "7951A705F47F3C29B596454DC1490383",
                 "ti": "D779B1D0",
                 "cmd_counter": 0
                }
               },
               "expected": {
                "steps": [
                 {
                  "op": "SetConfiguration",
                  "meaning": "enable Random ID",
                  "comm_mode": "full",
                  "header": "00",
                  "data": "02",
                  "response_data": "",
                  "status": "9100",
                  "command_full_mac": "393A297A133CAA920F28A5C3B9138A4A",
                  "command_iv": "FEFB918047F385563FA8356DE86E5182",
                  "response_full_mac": "F18690046942890879CAF1D17567336A",
                  "cmd_counter_after": 1,
                  "apdus": [
                   {
                    "command": "905C000019008EA0138A7AF6FC8E99DF2A3A305602C43A7A3C9228C3134A00",
                    "response": "86044208CAD1676A9100"
                   }
                  ]
                 }
                ]
               },
               "erratum": [
                {
                 "where": "table 28, step 17",
                 "printed": "910086044208CAD1676A",
                 "recomputed": "86044208CAD1676A9100"
                }
               ]
              },
              {
               "id": "t29-get-card-uid",
               "source": "AN12196 rev 1.8, table 29",
               "kind": "transcript",
               "input": {
                "mode": "aes",
                "tag": {
                 "uid": "04958CAA5C5E80"
                },
                "start": {
                 "mac_key": "379D32130CE61705DD5FD8C36B95D764",
                 "enc_key": "2B4D963C014DC36F24F69A50A394F875",
                 "ti": "DF055522",
                 "cmd_counter": 0
                }
               },
               "expected": {
                "steps": [
                 {
                  "op": "GetCardUID",
                  "meaning": "read the UID",
                  "comm_mode": "full",
                  "header": "",
                  "data": "",
                  "response_data": "04958CAA5C5E80",
                  "status": "9100",
                  "command_full_mac": "CC8E8C2CD015945AFDDD7DA9B19BB9E3",
                  "response_full_mac": "F4593D5FAB671F225798C4EA894195B7",
                  "response_iv": "7F6BB0B278EA054CBD238C5D9E9E342B",
                  "cmd_counter_after": 1,
                  "apdus": [
                   {
                    "command": "90510000088E2C155ADDA99BE300",
                    "response": "70756055688505B52A5E26E59E329CD6595F672298EA41B79100"
                   }
                  ]
                 }
                ]
               },
               "erratum": [
                {
                 "where": "table 29, step 14",
                 "printed": "the command byte is listed in the reply MAC input",
                 "recomputed": "status, counter, TI, ciphertext",
                 "why": "the printed MAC is right"
                }
               ]
              },
              {
               "id": "t30-originality",
               "source": "AN12196 rev 1.8, table 30",
               "kind": "originality",
               "input": {
                "uid": "04518DFAA96180",
                "signature": "D1940D17CFEDA4BFF80359AB975F9F6514313E8F90C1D3CAAF5941AD744A1CDF9A83F883CAFE0FE95D1939B1B7E47113993324473B785D21",
                "public_key": "048A9B380AF2EE1B98DC417FECC263F8449C7625CECE82D9B916C992DA209D68422B81EC20B65A66B5102A61596AF3379200599316A00A1410"
               },
               "expected": {
                "valid": true
               },
               "note": "ECDSA on secp224r1; the UID itself is the digest, with no hash."
              },
              {
               "id": "t30-read-sig",
               "source": "AN12196 rev 1.8, table 30",
               "kind": "transcript",
               "input": {
                "mode": "aes",
                "tag": {
                 "uid": "04518DFAA96180"
                }
               },
               "expected": {
                "steps": [
                 {
                  "op": "Read_Sig",
                  "meaning": "read the originality signature",
                  "comm_mode": "plain",
                  "header": "00",
                  "data": "",
                  "response_data": "D1940D17CFEDA4BFF80359AB975F9F6514313E8F90C1D3CAAF5941AD744A1CDF9A83F883CAFE0FE95D1939B1B7E47113993324473B785D21",
                  "status": "9190",
                  "apdus": [
                   {
                    "command": "903C0000010000",
                    "response": "D1940D17CFEDA4BFF80359AB975F9F6514313E8F90C1D3CAAF5941AD744A1CDF9A83F883CAFE0FE95D1939B1B7E47113993324473B785D219190"
                   }
                  ]
                 }
                ]
               },
               "note": "Status 9190 is what real tags send; the data sheet lists 9100."
              }
             ]
            }
            """#
        ),
        (
            "an12304-lrp.json",
            #"""
            {
             "title": "LRP primitives",
             "origin": "NXP figures, read from the document",
             "cases": [
              {
               "id": "lrp-precompute",
               "source": "AN12304 rev 1.1, section 3.1",
               "kind": "lrp_precompute",
               "input": {
                "key": "567826B8DA8E768432A9548DBE4AA3A0"
               },
               "expected": {
                "plaintexts": [
                 "AC20D39F5341FE98DFCA21DA86BA7914",
                 "907DA03D672449166915E4563E089D6D",
                 "92FAA8B878CCD50C6313DB59099DCCE8",
                 "372FA13DD43EFD419859DCBCFCEFFBF8",
                 "5FE2E468958B6B05C8A034F33823CF1B",
                 "AB75E2FA6DCCBAA04E85D07FB94EED28",
                 "AC05BCDAC44B14BFFDF8907498695389",
                 "0AF975ED752942D756A8A97C78C09CD8",
                 "4F58AFB57CAD5FE16C033F9DF5B5B3FE",
                 "5698D7B5F5956614D57B5A18B9B8810E",
                 "5AC8CFBA77F7C6A61348AFB92B1195CA",
                 "012D66108916E29A86E88146A1047D3A",
                 "25F8F92546DBA865119146FC9B260BCA",
                 "BE9EE44FC42D8C73C65E2B6D0B2454EB",
                 "37D734A51C076EB803BD530E17EB87DC",
                 "71B444AF257A93215311D758DD333247"
                ],
                "updated_keys": [
                 "163D14ED24ED935373568EC521E96CF4",
                 "1C519C000208B95A39A65DB058327188",
                 "FE30AB50467E61783BFE6B5E0560160E"
                ]
               },
               "erratum": [
                {
                 "where": "section 3.1, the three lines naming the next key of the updated-key chain",
                 "printed": "1F6AA52B46DFE04ECB29A3D68847F024",
                 "recomputed": "E239B7DA97EE0602078CBF09BF59F238, FB969B27C19BE277D93CACBF7B15F1A0, F11850833363A262519974DB821DDA60",
                 "why": "one stale value is repeated; the updated keys themselves are right"
                }
               ]
              },
              {
               "id": "lrp-eval-01",
               "source": "AN12304 rev 1.1, section 3.2, vector 1",
               "kind": "lrp_eval",
               "input": {
                "key": "567826B8DA8E768432A9548DBE4AA3A0",
                "nibbles": "1359",
                "updated_key": 2,
                "finalize": true
               },
               "expected": {
                "result": "1BA2C0C578996BC497DD181C6885A9DD"
               }
              },
              {
               "id": "lrp-eval-02",
               "source": "AN12304 rev 1.1, section 3.2, vector 2",
               "kind": "lrp_eval",
               "input": {
                "key": "B65557CE0E9B4C5886F232200113562B",
                "nibbles": "BB4FCF27C94076F756AB030D",
                "updated_key": 1,
                "finalize": false
               },
               "expected": {
                "result": "6FDFA8D2A6AA8476BF94E71F25637F96"
               }
              },
              {
               "id": "lrp-eval-03",
               "source": "AN12304 rev 1.1, section 3.2, vector 3",
               "kind": "lrp_eval",
               "input": {
                "key": "88B95581002057A93E421EFE4076338B",
                "nibbles": "77299D",
                "updated_key": 2,
                "finalize": true
               },
               "expected": {
                "result": "E9C04556A214AC3297B83E4BDF46F142"
               }
              },
              {
               "id": "lrp-eval-04",
               "source": "AN12304 rev 1.1, section 3.2, vector 4",
               "kind": "lrp_eval",
               "input": {
                "key": "C48A8E8B16571645A1557825AA66AC91",
                "nibbles": "1F0B7C0DB12889CA436CABB78BE42F9",
                "updated_key": 3,
                "finalize": true
               },
               "expected": {
                "result": "51296B5E6D3B8DB8A1A7399760A19189"
               }
              },
              {
               "id": "lrp-eval-05",
               "source": "AN12304 rev 1.1, section 3.2, vector 5",
               "kind": "lrp_eval",
               "input": {
                "key": "CAF3750AFF93F9A0C8861BCCCCDF1A9D",
                "nibbles": "9273B7",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "468C2BFCF993E7F112E150C17298A968"
               }
              },
              {
               "id": "lrp-eval-06",
               "source": "AN12304 rev 1.1, section 3.2, vector 6",
               "kind": "lrp_eval",
               "input": {
                "key": "65024B14AA99E9CA93F51172E19EE000",
                "nibbles": "826CE8A26DFE768D91",
                "updated_key": 1,
                "finalize": true
               },
               "expected": {
                "result": "A3830865D52EAEBC6471CDBD3DFC0A89"
               }
              },
              {
               "id": "lrp-eval-07",
               "source": "AN12304 rev 1.1, section 3.2, vector 7",
               "kind": "lrp_eval",
               "input": {
                "key": "1EDB9D253DF18D72BEEAE960B6FDF325",
                "nibbles": "FD7BBC6CE819F04AF0C3944C9E",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "B73B50D4BA439DF9D4AFB79FF10F1446"
               }
              },
              {
               "id": "lrp-eval-08",
               "source": "AN12304 rev 1.1, section 3.2, vector 8",
               "kind": "lrp_eval",
               "input": {
                "key": "08CFACB758EB34F0106D42358F22B5EB",
                "nibbles": "431B8F155EB1F28334F201CADD7",
                "updated_key": 1,
                "finalize": true
               },
               "expected": {
                "result": "40C01FC5DF4C142D9C9721F74A373BA5"
               }
              },
              {
               "id": "lrp-eval-09",
               "source": "AN12304 rev 1.1, section 3.2, vector 9",
               "kind": "lrp_eval",
               "input": {
                "key": "CC57E7503BCCCF260D6B4E2AB38ACE94",
                "nibbles": "4D09838DF371FAC5D5B641EE45",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "C1A465936A097FF76FCAF18166E8DF60"
               }
              },
              {
               "id": "lrp-eval-10",
               "source": "AN12304 rev 1.1, section 3.2, vector 10",
               "kind": "lrp_eval",
               "input": {
                "key": "D0E9C3CACE9A747A74F582AA0F873FF9",
                "nibbles": "FCB69068C83E64765676F718E41E25",
                "updated_key": 2,
                "finalize": true
               },
               "expected": {
                "result": "A944D5A19C5B86392CC3CFC58F57C321"
               }
              },
              {
               "id": "lrp-eval-11",
               "source": "AN12304 rev 1.1, section 3.2, vector 11",
               "kind": "lrp_eval",
               "input": {
                "key": "59C9C703C66A9FD2948E0A48617285DC",
                "nibbles": "F28EFF672184665744FD835B106484",
                "updated_key": 0,
                "finalize": true
               },
               "expected": {
                "result": "F078390B345FC6E22EE9A75B3D8BF490"
               }
              },
              {
               "id": "lrp-eval-12",
               "source": "AN12304 rev 1.1, section 3.2, vector 12",
               "kind": "lrp_eval",
               "input": {
                "key": "2E763263979117BED33A331B15E3F01B",
                "nibbles": "2B96BFF1A8429C6E",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "9193DA3870AA345EB4FDFB5EE4A35E61"
               }
              },
              {
               "id": "lrp-eval-13",
               "source": "AN12304 rev 1.1, section 3.2, vector 13",
               "kind": "lrp_eval",
               "input": {
                "key": "A14E397DA6C410440FA9EC4C61774094",
                "nibbles": "4B42600D",
                "updated_key": 0,
                "finalize": true
               },
               "expected": {
                "result": "21C0B442BF41B7DDD80D4A99CD7B7B81"
               }
              },
              {
               "id": "lrp-eval-14",
               "source": "AN12304 rev 1.1, section 3.2, vector 14",
               "kind": "lrp_eval",
               "input": {
                "key": "921038ED913CCEEFC6286B756F9ABC8D",
                "nibbles": "9FE171DCB4CA1F7E5",
                "updated_key": 0,
                "finalize": true
               },
               "expected": {
                "result": "9FF1DBB5E8528E56370EB55919642AC0"
               }
              },
              {
               "id": "lrp-eval-15",
               "source": "AN12304 rev 1.1, section 3.2, vector 15",
               "kind": "lrp_eval",
               "input": {
                "key": "F2512BC694E7A66D6ED67E0841BA2523",
                "nibbles": "D0F92AC3F33EC12CF5B65C6ECE12DE0",
                "updated_key": 3,
                "finalize": true
               },
               "expected": {
                "result": "6271F38386E7399D7FA1709A72B4F585"
               }
              },
              {
               "id": "lrp-eval-16",
               "source": "AN12304 rev 1.1, section 3.2, vector 16",
               "kind": "lrp_eval",
               "input": {
                "key": "75FCA5E188F44F1E808597A0B7B690D4",
                "nibbles": "64962F5DED0468F1",
                "updated_key": 1,
                "finalize": true
               },
               "expected": {
                "result": "EBD6F32ED75566E6756A14EC16715CBD"
               }
              },
              {
               "id": "lrp-eval-17",
               "source": "AN12304 rev 1.1, section 3.2, vector 17",
               "kind": "lrp_eval",
               "input": {
                "key": "1000076C2934BDB02750204704DAA472",
                "nibbles": "8C3E0",
                "updated_key": 2,
                "finalize": true
               },
               "expected": {
                "result": "581C3B057F9312FECF4A7B8070C83B8C"
               }
              },
              {
               "id": "lrp-eval-18",
               "source": "AN12304 rev 1.1, section 3.2, vector 18",
               "kind": "lrp_eval",
               "input": {
                "key": "99B1647A76CD170EA07997043E1E7919",
                "nibbles": "F",
                "updated_key": 1,
                "finalize": true
               },
               "expected": {
                "result": "BA5F895E8B57F7753EE5C7276E60B37F"
               }
              },
              {
               "id": "lrp-eval-19",
               "source": "AN12304 rev 1.1, section 3.2, vector 19",
               "kind": "lrp_eval",
               "input": {
                "key": "6983FC665FBB8BEA35DADBB2EF446656",
                "nibbles": "BDF09818B0A7AFFF9C8",
                "updated_key": 1,
                "finalize": true
               },
               "expected": {
                "result": "E0A4144033A1CACD1DBCE30F9883A1DB"
               }
              },
              {
               "id": "lrp-eval-20",
               "source": "AN12304 rev 1.1, section 3.2, vector 20",
               "kind": "lrp_eval",
               "input": {
                "key": "9FBC2045FA6215B4FD1ABA412DD9C59D",
                "nibbles": "F9B72310BDAE086C51D354B65F1F05F1",
                "updated_key": 1,
                "finalize": true
               },
               "expected": {
                "result": "3F410411D5ED704572D06EDE6AB45CA2"
               }
              },
              {
               "id": "lrp-eval-21",
               "source": "AN12304 rev 1.1, section 3.2, vector 21",
               "kind": "lrp_eval",
               "input": {
                "key": "1EBB6DF4E251A10B9503AE6B3EEB0ACA",
                "nibbles": "CDD68EFF713C8",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "28740D45D92737D6CF8F05D05B961424"
               }
              },
              {
               "id": "lrp-eval-22",
               "source": "AN12304 rev 1.1, section 3.2, vector 22",
               "kind": "lrp_eval",
               "input": {
                "key": "415F46BA9A3C3C44A7E1782117668105",
                "nibbles": "590012E84AEC7",
                "updated_key": 2,
                "finalize": false
               },
               "expected": {
                "result": "9852EFC35E53F2A4E8DA55770123C99D"
               }
              },
              {
               "id": "lrp-eval-23",
               "source": "AN12304 rev 1.1, section 3.2, vector 23",
               "kind": "lrp_eval",
               "input": {
                "key": "371A061E4A3065D00F41C4DA68722FFA",
                "nibbles": "52C78A675488D",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "FD2BDCC3EA26AF2069A4C536E3D6B33B"
               }
              },
              {
               "id": "lrp-eval-24",
               "source": "AN12304 rev 1.1, section 3.2, vector 24",
               "kind": "lrp_eval",
               "input": {
                "key": "E28DFE591559441D04213D889747BC46",
                "nibbles": "414E42E7",
                "updated_key": 2,
                "finalize": true
               },
               "expected": {
                "result": "5E8BF483C2D6DA906EC58D1B63AC9887"
               }
              },
              {
               "id": "lrp-eval-25",
               "source": "AN12304 rev 1.1, section 3.2, vector 25",
               "kind": "lrp_eval",
               "input": {
                "key": "18A4209AAEF2CFC67E48834ED7D2B62B",
                "nibbles": "4B6E0EBCBB920A0B441114478",
                "updated_key": 0,
                "finalize": false
               },
               "expected": {
                "result": "D054F91224DAC4C9E46EDF7EFAB6D179"
               }
              },
              {
               "id": "lrp-eval-26",
               "source": "AN12304 rev 1.1, section 3.2, vector 26",
               "kind": "lrp_eval",
               "input": {
                "key": "FBBCE5B5F4BF962A345BBF3F13F9E474",
                "nibbles": "D6B8F778C25",
                "updated_key": 2,
                "finalize": true
               },
               "expected": {
                "result": "73C265CD18C9F909784DCFC4CAA5109D"
               }
              },
              {
               "id": "lrp-eval-27",
               "source": "AN12304 rev 1.1, section 3.2, vector 27",
               "kind": "lrp_eval",
               "input": {
                "key": "8E90A2AEBEB136C000521AEC0037ACFF",
                "nibbles": "B3FD7B7F1026CF70FF71CF8",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "7F519F9B9EAB01EF8DED79520C46770E"
               }
              },
              {
               "id": "lrp-eval-28",
               "source": "AN12304 rev 1.1, section 3.2, vector 28",
               "kind": "lrp_eval",
               "input": {
                "key": "FA89CC662EF47C75A9887F12A6C9879F",
                "nibbles": "B9",
                "updated_key": 0,
                "finalize": true
               },
               "expected": {
                "result": "4973ECE66EEE903D4761EF3960210735"
               }
              },
              {
               "id": "lrp-eval-29",
               "source": "AN12304 rev 1.1, section 3.2, vector 29",
               "kind": "lrp_eval",
               "input": {
                "key": "3F0E5E6D0F7F7BDE4DB2C4F074D02062",
                "nibbles": "7D0AA4C30A75FC6C6A5D47D12247",
                "updated_key": 3,
                "finalize": true
               },
               "expected": {
                "result": "87F43A64DAF93DF744F54FECE1A480AB"
               }
              },
              {
               "id": "lrp-eval-30",
               "source": "AN12304 rev 1.1, section 3.2, vector 30",
               "kind": "lrp_eval",
               "input": {
                "key": "B443EC2B5E56AF789D27F6C38F9DD6A9",
                "nibbles": "0CACAE327B04E870A3151E967",
                "updated_key": 0,
                "finalize": false
               },
               "expected": {
                "result": "795553EBFA89AD541C0ED2E5F3C4611F"
               }
              },
              {
               "id": "lrp-eval-31",
               "source": "AN12304 rev 1.1, section 3.2, vector 31",
               "kind": "lrp_eval",
               "input": {
                "key": "7DD9BF8D3337D57ACD92069B13B16CCE",
                "nibbles": "2266169A6882C7E84",
                "updated_key": 0,
                "finalize": true
               },
               "expected": {
                "result": "49F4FFFEA580EC96D5DCACC9E10AA95E"
               }
              },
              {
               "id": "lrp-eval-32",
               "source": "AN12304 rev 1.1, section 3.2, vector 32",
               "kind": "lrp_eval",
               "input": {
                "key": "B39A5A07AB6746B5DE4875ED9492DF1B",
                "nibbles": "F03704D4806A731",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "635E39AEF94D050B5424E1D967027594"
               }
              },
              {
               "id": "lrp-eval-33",
               "source": "AN12304 rev 1.1, section 3.2, vector 33",
               "kind": "lrp_eval",
               "input": {
                "key": "E2703DC54BF4E7C63337FFF0AB6BB6F0",
                "nibbles": "35D183BB4C56E8F70B",
                "updated_key": 1,
                "finalize": true
               },
               "expected": {
                "result": "3E537D77DE31EA05C33CE70B4ECE65FA"
               }
              },
              {
               "id": "lrp-eval-34",
               "source": "AN12304 rev 1.1, section 3.2, vector 34",
               "kind": "lrp_eval",
               "input": {
                "key": "DF19EF9394EE6344A0832AF8ADCBABE4",
                "nibbles": "44CB4DE4352D3E45F5",
                "updated_key": 1,
                "finalize": true
               },
               "expected": {
                "result": "80F1A5169142107FF0873BC4222E8173"
               }
              },
              {
               "id": "lrp-eval-35",
               "source": "AN12304 rev 1.1, section 3.2, vector 35",
               "kind": "lrp_eval",
               "input": {
                "key": "24E6DD53E9FEE719486C5CBD07714FC8",
                "nibbles": "24B80F682AF9B33",
                "updated_key": 0,
                "finalize": true
               },
               "expected": {
                "result": "4FA0477728E34E1408D98643F8124035"
               }
              },
              {
               "id": "lrp-eval-36",
               "source": "AN12304 rev 1.1, section 3.2, vector 36",
               "kind": "lrp_eval",
               "input": {
                "key": "FAE4C2544FF93C20BAA6D60FAFE4919B",
                "nibbles": "87C4DB",
                "updated_key": 0,
                "finalize": true
               },
               "expected": {
                "result": "FD2847D87ADC24C27FA042D1DCA1459B"
               }
              },
              {
               "id": "lrp-eval-37",
               "source": "AN12304 rev 1.1, section 3.2, vector 37",
               "kind": "lrp_eval",
               "input": {
                "key": "6D1902203D17BCBCE3A0A961EC358517",
                "nibbles": "CA5195213C2C75D37DCC6A67",
                "updated_key": 3,
                "finalize": true
               },
               "expected": {
                "result": "2EADE5706A4BCD7CAF844DE01B127CE0"
               }
              },
              {
               "id": "lrp-eval-38",
               "source": "AN12304 rev 1.1, section 3.2, vector 38",
               "kind": "lrp_eval",
               "input": {
                "key": "7BC16676A8522EBC2564FEC235654DF8",
                "nibbles": "A885",
                "updated_key": 0,
                "finalize": true
               },
               "expected": {
                "result": "9819FE9556933E1CFC4E99C8BF64ACFA"
               }
              },
              {
               "id": "lrp-eval-39",
               "source": "AN12304 rev 1.1, section 3.2, vector 39",
               "kind": "lrp_eval",
               "input": {
                "key": "F989FF4BDDD5AB6999EF517B742EA085",
                "nibbles": "C4DE07A5E",
                "updated_key": 0,
                "finalize": false
               },
               "expected": {
                "result": "D6FEE60DBC8BA533E320ED1D18076D82"
               }
              },
              {
               "id": "lrp-eval-40",
               "source": "AN12304 rev 1.1, section 3.2, vector 40",
               "kind": "lrp_eval",
               "input": {
                "key": "5F07C727DA21B6C1E2688237672BCB7D",
                "nibbles": "8C74AC47C037AD729D38E3A",
                "updated_key": 0,
                "finalize": false
               },
               "expected": {
                "result": "6021FC212F818102027C61FCE28D382C"
               }
              },
              {
               "id": "lrp-eval-41",
               "source": "AN12304 rev 1.1, section 3.2, vector 41",
               "kind": "lrp_eval",
               "input": {
                "key": "549C67ECD60E848F773990990CAC681E",
                "nibbles": "475BB41878EB17468F7A68847DDD3BAC",
                "updated_key": 3,
                "finalize": true
               },
               "expected": {
                "result": "C3B5EE74A722E784887C4C9FDB497855"
               }
              },
              {
               "id": "lrp-eval-42",
               "source": "AN12304 rev 1.1, section 3.2, vector 42",
               "kind": "lrp_eval",
               "input": {
                "key": "9AFF3EF56FFEC3153B1CADB48B445409",
                "nibbles": "4B073B247CD48F7E0A",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "909415E5C8BE77563050F2227E17C0E4"
               }
              },
              {
               "id": "lrp-eval-43",
               "source": "AN12304 rev 1.1, section 3.2, vector 43",
               "kind": "lrp_eval",
               "input": {
                "key": "F2BBB25D607ECD1E551CD75CF0033CCE",
                "nibbles": "0335137B5641EFA4F176836A65F0F49",
                "updated_key": 0,
                "finalize": true
               },
               "expected": {
                "result": "87832A9AF79C6CE436EA4DB6CAB18203"
               }
              },
              {
               "id": "lrp-eval-44",
               "source": "AN12304 rev 1.1, section 3.2, vector 44",
               "kind": "lrp_eval",
               "input": {
                "key": "806A50530D7735B40AC4EF1638E8AD6A",
                "nibbles": "D4137764716DBC8C579BEAB7E76754E",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "CF991392F0369350A7E21BE52F748821"
               }
              },
              {
               "id": "lrp-eval-45",
               "source": "AN12304 rev 1.1, section 3.2, vector 45",
               "kind": "lrp_eval",
               "input": {
                "key": "64193EF6BDDDC74C7C008DB98ED5FF67",
                "nibbles": "89AB",
                "updated_key": 3,
                "finalize": true
               },
               "expected": {
                "result": "4A828E35DBADF6A465321363717D0D27"
               }
              },
              {
               "id": "lrp-eval-46",
               "source": "AN12304 rev 1.1, section 3.2, vector 46",
               "kind": "lrp_eval",
               "input": {
                "key": "F9E29780209AC952DD87C2572C4950BF",
                "nibbles": "35AF18F46C2FD3C8C6EB507147CA35A",
                "updated_key": 1,
                "finalize": true
               },
               "expected": {
                "result": "51F3482AB8880850390F4F6D775F5C1F"
               }
              },
              {
               "id": "lrp-eval-47",
               "source": "AN12304 rev 1.1, section 3.2, vector 47",
               "kind": "lrp_eval",
               "input": {
                "key": "37A6769D43FEFA9F79CA61628BAFA7F1",
                "nibbles": "FB",
                "updated_key": 0,
                "finalize": true
               },
               "expected": {
                "result": "81C84283D18071F08DE72AD51B5826B6"
               }
              },
              {
               "id": "lrp-eval-48",
               "source": "AN12304 rev 1.1, section 3.2, vector 48",
               "kind": "lrp_eval",
               "input": {
                "key": "047568AC57D4DE026C40F7228BDD1819",
                "nibbles": "F1B11",
                "updated_key": 3,
                "finalize": false
               },
               "expected": {
                "result": "9CE6BEC0F80FDF7D78B1C219130102E7"
               }
              },
              {
               "id": "lrp-eval-49",
               "source": "AN12304 rev 1.1, section 3.2, vector 49",
               "kind": "lrp_eval",
               "input": {
                "key": "F36472663A3BA87F3E76399C66C23EC9",
                "nibbles": "1FF73338D23ED6AE968",
                "updated_key": 1,
                "finalize": true
               },
               "expected": {
                "result": "36DA0902796F4682034DB07D0FF58E28"
               }
              },
              {
               "id": "lrp-eval-50",
               "source": "AN12304 rev 1.1, section 3.2, vector 50",
               "kind": "lrp_eval",
               "input": {
                "key": "906249E5AF810339F199A25AEC0281E8",
                "nibbles": "56DA443282912622BB92338F8CA",
                "updated_key": 2,
                "finalize": true
               },
               "expected": {
                "result": "317600A76B5A7984A681D1D8855F86FC"
               }
              },
              {
               "id": "lricb-01",
               "source": "AN12304 rev 1.1, section 3.3, vector 1",
               "kind": "lricb",
               "input": {
                "key": "E0C4935FF0C254CD2CEF8FDDC32460CF",
                "updated_key": 0,
                "counter": "C3315DBF",
                "pad": true,
                "plaintext": "012D7F1653CAF6503C6AB0C1010E8CB0"
               },
               "expected": {
                "ciphertext": "FCBBACAA4F29182464F99DE41085266F480E863E487BAAF687B43ED1ECE0D623"
               }
              },
              {
               "id": "lricb-02",
               "source": "AN12304 rev 1.1, section 3.3, vector 2",
               "kind": "lricb",
               "input": {
                "key": "EFA5B7429CD153BF0086DEF900C0F235",
                "updated_key": 0,
                "counter": "9036FFFF",
                "pad": false,
                "plaintext": "E7F61E012F4F3255312BA68B1D2FDABF"
               },
               "expected": {
                "ciphertext": "EA6E09AC2FB97E102D8CA64C1CBC0C0C"
               }
              },
              {
               "id": "lricb-03",
               "source": "AN12304 rev 1.1, section 3.3, vector 3",
               "kind": "lricb",
               "input": {
                "key": "15CDECFC507C777B31CA4D6562D809F2",
                "updated_key": 0,
                "counter": "5B29FFFF",
                "pad": false,
                "plaintext": "AA8EC68E0519914D8F00CFD8EA226B7E"
               },
               "expected": {
                "ciphertext": "C8FBD3842E69C8E2EBCA96CE28AB02F0"
               }
              },
              {
               "id": "lricb-04",
               "source": "AN12304 rev 1.1, section 3.3, vector 4",
               "kind": "lricb",
               "input": {
                "key": "A2D06401CDF35822B430F4457D1D1775",
                "updated_key": 0,
                "counter": "5C35A6ED",
                "pad": true,
                "plaintext": "D2D83A1971077EDDFE2DF28DF9B736A4D9D4244BCF72E9597CB47B7DCDB5A4B245B52080E79BBFEDC69F1EE983CE"
               },
               "expected": {
                "ciphertext": "73B1BED57B59090BC496799FA9BFE9F5252A88350A8F48A4FF252B8E813F6D96CA8BA7C8162E4CB2DFE0D53800FF01DA"
               }
              },
              {
               "id": "lricb-05",
               "source": "AN12304 rev 1.1, section 3.3, vector 5",
               "kind": "lricb",
               "input": {
                "key": "3CEEB70C13578D714860EEE19DBC8B01",
                "updated_key": 0,
                "counter": "104988FF",
                "pad": false,
                "plaintext": "3E1537842F53FFD5AD788DC6C0A14D25"
               },
               "expected": {
                "ciphertext": "0EFEEAE6249011EF6CD2D28980B93766"
               }
              },
              {
               "id": "lricb-06",
               "source": "AN12304 rev 1.1, section 3.3, vector 6",
               "kind": "lricb",
               "input": {
                "key": "D36CC09105FD0261C58FD5604486F757",
                "updated_key": 0,
                "counter": "01FFFFFF",
                "pad": false,
                "plaintext": "EF44FE3B50A73B1974D7D624B74012D5BEA07D9F91278035C470CD0BD0E753B2A2F90DBE638A3F2E252A112081DC98942F802D788F4F7AC8C3C876DFDA30498D842382BD32537134614F7A671660B4E8D738DB50B9DA23527F45FA9B145F54F4E0839C5D5ADA61DC0EF91740D513B263148E08A155F9D4A9002F3EED58D62002FA858692C3578DFDD7FE41BFC2E27D6C"
               },
               "expected": {
                "ciphertext": "F72471266DE22E2C66A6B89F20CA00859B63A41E396A592EF6673E3A5220DF70B9E0D3EFF3503F81F203573871CD5006679A10071B861C3A71B02B86C766576F35DE0790913E7A429C28DB6C398FEA5F9E140F92F5C6729F7FFAD38DE456F1D6222569B461568091B305AB69F19930BC489D18B8C3D6FA7B3D37467E4F3A6C9577E8C285C375A0B73970016BDB288AE4"
               }
              },
              {
               "id": "lricb-07",
               "source": "AN12304 rev 1.1, section 3.3, vector 7",
               "kind": "lricb",
               "input": {
                "key": "9397878556B29FE7AFF25C2A9C748338",
                "updated_key": 0,
                "counter": "D9154550",
                "pad": true,
                "plaintext": "CA56B814E61EB2D25AC14E9AAB48E59FE3D0FB6360637B09E6"
               },
               "expected": {
                "ciphertext": "E1D03C38C92DDF5A7C5A3FC1AA52E74627192A01143D26E8F592EE5D3C335168"
               }
              },
              {
               "id": "lricb-08",
               "source": "AN12304 rev 1.1, section 3.3, vector 8",
               "kind": "lricb",
               "input": {
                "key": "AD9C2DDF73F7CA844BE8492F9A0C3D77",
                "updated_key": 0,
                "counter": "C9FFFFFF",
                "pad": false,
                "plaintext": "CEC19DAA67DAAE2E398185F2E6CA84155F5F9C7048C4BDEB9649B920A7429FC3F2372809E7A1816E806BD2BCF2D732F764290B9ECE7CF30A04B1131D218E87F6E2C2FFAFA17A2DBDDD2DF0DCF101F8BF"
               },
               "expected": {
                "ciphertext": "AA8D27EFC3D3ABF80A487C6C3577B2AB6B2FAA4317C0B3EFBB8C9A301F21C5FD2FE0E2E27B6516B8678121091A411D8A08B7E1111E9DB13DB169B2D3052007679E84BE742D4AEABD11FAE5624D49EDE0"
               }
              },
              {
               "id": "lricb-09",
               "source": "AN12304 rev 1.1, section 3.3, vector 9",
               "kind": "lricb",
               "input": {
                "key": "16C1BB7D3701F476431E05368D634DF2",
                "updated_key": 0,
                "counter": "E4DCDA30",
                "pad": false,
                "plaintext": "4DC0A08C161803B9540760D209BFE1CD896C8375F72F79E0FEF81527C8E8936BD182E94054EA2D05027D395CED1FDA1CF8634D16D274031E46C08E1D03DCF06C74F40187D6A0789F3F7D737AF51DF3DE1EF92E649A7C985D7ECAFA945C0F02268CCDE8F81D524558EAAED75500892829CCAFFF09AD8CD1F75CA4090CA5E4422F7B4DEE2835FAC0CBB3D579EBA4435CF5A1D1C7AC0FF878FFFCF09B794939B2066BA7D9B39A00F3D1EE3356D812E5521947146AD41D961F83D5EE2B445F47827A227380FD69A85AA1DDF5BEDBA29FED16"
               },
               "expected": {
                "ciphertext": "B1CF729E877227D606F104827ED07334FBF1AA7782341C77BBEB31EFAB36B96344431098AB2658A5D7F7ADA4B60680C5727F418037DEF71DA1A12AD4C621C74CCD0C3923769798BF7B401C91AA23B060358B7BB3FA831B1D06A85ED5EA8B0A8B1747BCC6D64D3639F8D1B8EBB633C4A02279B59C7E250113080B0240C2947E73BC774B8A1A981F85FE9C18D1C9BA025954E803C08756FC1FD9B83E0CF56C41EC6D32C0EE1946CD6E80E541CC9A0A407C6D171855D0793080A0FE423A0D1B63C45C03F7789552F28E72849DCC42F31F91"
               }
              },
              {
               "id": "lricb-10",
               "source": "AN12304 rev 1.1, section 3.3, vector 10",
               "kind": "lricb",
               "input": {
                "key": "9D813134CFDEE9D58755DEACD4AF72A7",
                "updated_key": 0,
                "counter": "FFFFFFFF",
                "pad": true,
                "plaintext": "27"
               },
               "expected": {
                "ciphertext": "F5833FC397356EA3D9ECADBB9F6FE440"
               }
              },
              {
               "id": "lricb-11",
               "source": "AN12304 rev 1.1, section 3.3, vector 11",
               "kind": "lricb",
               "input": {
                "key": "D744E1350115A7DD154DAA448AAA7513",
                "updated_key": 0,
                "counter": "CAAECC2D",
                "pad": false,
                "plaintext": "E94EB047D1927A06E6C1FE4374A8AABE"
               },
               "expected": {
                "ciphertext": "5A00BAA47E1753668D605A1998843DC8"
               }
              },
              {
               "id": "lricb-12",
               "source": "AN12304 rev 1.1, section 3.3, vector 12",
               "kind": "lricb",
               "input": {
                "key": "08949164317113BBE09CD40CFCC9A4C0",
                "updated_key": 0,
                "counter": "191B4BB2",
                "pad": true,
                "plaintext": "5EC9AC319F21030D25EE85C595783BF56635BE6E0A1C1D3E2A585CF859A8880E918C134A0EAFFCB208EEA3B53A5386D3"
               },
               "expected": {
                "ciphertext": "AE617C37C4F55FD711DFD2E3025524C7CA08571CC556A3C85C3BFC9652916070D1CEF452A089F65BE4A981EA9694CCF1133087AB70D7FCC7EC9496F4F83ADEA5"
               }
              },
              {
               "id": "lricb-13",
               "source": "AN12304 rev 1.1, section 3.3, vector 13",
               "kind": "lricb",
               "input": {
                "key": "7770F8D6C4639941AB6E0746C40AB47C",
                "updated_key": 0,
                "counter": "65773408",
                "pad": false,
                "plaintext": "0B651B786704D6D28981E9B0B24A2EF2D19EA0A7B5EDFE3A274FC31F7E6D8689409DB8FD7EC8446A31743B89CBCCB32C"
               },
               "expected": {
                "ciphertext": "55BEB785703EDE175B4EA69054023EB3CF3996C55D3D0FD5D8ED757C397E066C1453ADC6879FF2F501765524CAE5AA27"
               }
              },
              {
               "id": "lricb-14",
               "source": "AN12304 rev 1.1, section 3.3, vector 14",
               "kind": "lricb",
               "input": {
                "key": "061593514510831E67E1511741B6541C",
                "updated_key": 0,
                "counter": "FA5F6F15",
                "pad": true,
                "plaintext": "7641B2746F5A9C961968DA3544301999969C762C297A1F1E8F6C5D9E9AD5A089F60F99416BF372F77BAA9DEB42C51B3EFBF899D7932E0DFB2193E502FCFEFB43C7503E3497D82EA32A7EB17EDD34DCC9511EA2A23CC9F6C8029D20D80D6FFA7CAE5923F187E6A723C9F6AC14"
               },
               "expected": {
                "ciphertext": "B3CB99514F0AFE7151C3743FAF7DB17E622529CE16F3BB9203BA7DBE45DC89CB3AFDEF19F47CA9BEB54B46F0AB3347FC80BCE7BDF21A2DDB4EB6A425923977FD201A8163865E9BD73B4384702BAF33E7D693DE4D8F6DA00097133E3AA77E25BD5277A24DF1361B5F4725C9FE4CF89145"
               }
              },
              {
               "id": "lricb-15",
               "source": "AN12304 rev 1.1, section 3.3, vector 15",
               "kind": "lricb",
               "input": {
                "key": "7C8E1EEDB71BB1DE5B5907FE5A7532F9",
                "updated_key": 0,
                "counter": "B85695BB",
                "pad": true,
                "plaintext": "426A777FD8451CE14C737F3221F1BD1C"
               },
               "expected": {
                "ciphertext": "9B5C42B96086FB2A9A9AC0B280F020B4B4734EBAD2D6A73BE758B9C8CC7226E5"
               }
              },
              {
               "id": "lricb-16",
               "source": "AN12304 rev 1.1, section 3.3, vector 16",
               "kind": "lricb",
               "input": {
                "key": "215551249711B3AE6B7361F19048BF9A",
                "updated_key": 0,
                "counter": "DCCCFFFF",
                "pad": false,
                "plaintext": "7929BF798535A3FE67127A32EC5330B7"
               },
               "expected": {
                "ciphertext": "6C4D5A30B3102D627721D19EDDCEC534"
               }
              },
              {
               "id": "lricb-17",
               "source": "AN12304 rev 1.1, section 3.3, vector 17",
               "kind": "lricb",
               "input": {
                "key": "C91464E42B5004B4E556541876B546D4",
                "updated_key": 0,
                "counter": "8F421EFF",
                "pad": true,
                "plaintext": "354467EF78A8909DC61CDEB628250A94"
               },
               "expected": {
                "ciphertext": "0ADA577B841FC5CB112230336B33CDA72E17D303D05EC66CAECF892B0C282DF5"
               }
              },
              {
               "id": "lricb-18",
               "source": "AN12304 rev 1.1, section 3.3, vector 18",
               "kind": "lricb",
               "input": {
                "key": "2EE08B87B1CCA5A2A93548C2952E2526",
                "updated_key": 0,
                "counter": "3827CF6F",
                "pad": true,
                "plaintext": "B8B18B"
               },
               "expected": {
                "ciphertext": "29E99882A0DCED4E55FB3E61303DE275"
               }
              },
              {
               "id": "lricb-19",
               "source": "AN12304 rev 1.1, section 3.3, vector 19",
               "kind": "lricb",
               "input": {
                "key": "F5C3E99FB75E316B76689FC5464260CD",
                "updated_key": 0,
                "counter": "0797F6B7",
                "pad": true,
                "plaintext": ""
               },
               "expected": {
                "ciphertext": "93DC3EE14B612BE6A3E9E2E8040CDFCB"
               }
              },
              {
               "id": "lricb-20",
               "source": "AN12304 rev 1.1, section 3.3, vector 20",
               "kind": "lricb",
               "input": {
                "key": "C7031CA1994DECF01D4084D8F577C6F5",
                "updated_key": 0,
                "counter": "CDB066D0",
                "pad": true,
                "plaintext": ""
               },
               "expected": {
                "ciphertext": "3B1DAAC45010793FD592FB76827796A5"
               }
              },
              {
               "id": "lricb-21",
               "source": "AN12304 rev 1.1, section 3.3, vector 21",
               "kind": "lricb",
               "input": {
                "key": "10E7C2FA0DF36D4E89F05B15C9DD1BB2",
                "updated_key": 0,
                "counter": "D42802DB",
                "pad": false,
                "plaintext": "B150EFCB5EA66A0D8888652AF6104C17"
               },
               "expected": {
                "ciphertext": "ACA71BCE7E9057EA8B834B37BF028D1C"
               }
              },
              {
               "id": "lricb-22",
               "source": "AN12304 rev 1.1, section 3.3, vector 22",
               "kind": "lricb",
               "input": {
                "key": "896B876BDF03D34B1DE3F8973323FDC7",
                "updated_key": 0,
                "counter": "FFFFFFFF",
                "pad": false,
                "plaintext": "4054B588DE18B6C46BA699C3E2AD7DA3AD7AADD3DA658A9D97BDB3A99805403D7BD7C27E959405E0E16EB7572ECF55AE25DBD5B09C1D2EDACA18F120640C2C66665C480BEAFF0D1975CDF26BAD336FC7"
               },
               "expected": {
                "ciphertext": "60801EEFA4D5506A73753F826F82EFE6B02E6579BB654256BAC5C7ED81E16A190BF8953A056FB869A9C5C10C87AE3FDE28CE32730B290F4EB0062E96AB29B40F764AD5D8ACE61997EC515BB69B24E6C0"
               }
              },
              {
               "id": "lricb-23",
               "source": "AN12304 rev 1.1, section 3.3, vector 23",
               "kind": "lricb",
               "input": {
                "key": "680583BD2F90A05DA9E8B37DA2E47CD4",
                "updated_key": 0,
                "counter": "4151F0D2",
                "pad": true,
                "plaintext": "3BCE2BC22D96A92AB85E896F36D6BBEA6102"
               },
               "expected": {
                "ciphertext": "82A7917C5D9B16C8B01277F3E4FF6BD14BF404176F344188F7F8AB2D072C0F99"
               }
              },
              {
               "id": "lricb-24",
               "source": "AN12304 rev 1.1, section 3.3, vector 24",
               "kind": "lricb",
               "input": {
                "key": "4B8F7691511E2A5C429C401D415CEE73",
                "updated_key": 0,
                "counter": "55D131FF",
                "pad": true,
                "plaintext": "D2"
               },
               "expected": {
                "ciphertext": "83FF5F0382BC7EA5C795122C83D3B0C2"
               }
              },
              {
               "id": "lricb-25",
               "source": "AN12304 rev 1.1, section 3.3, vector 25",
               "kind": "lricb",
               "input": {
                "key": "1B1A179CE9C0DB3E45A97D0D98D0530C",
                "updated_key": 0,
                "counter": "E9FFFFFF",
                "pad": false,
                "plaintext": "472DBAFE6434D357402785A3348081B02EAB54244EE9C9C88E91001C5158992DE36E79AD844645493940902C8746669B"
               },
               "expected": {
                "ciphertext": "397C9EFFD28C560411B934895C8DF60F082B9560778F8571B5C31A057B34C2352F11B5634788623499C6BDD5C490F5CB"
               }
              },
              {
               "id": "lricb-26",
               "source": "AN12304 rev 1.1, section 3.3, vector 26",
               "kind": "lricb",
               "input": {
                "key": "ABD094D694942C5E64F26FD333B705E7",
                "updated_key": 0,
                "counter": "8E57BFC6",
                "pad": true,
                "plaintext": ""
               },
               "expected": {
                "ciphertext": "C96E153DDBEC9B8CE23A142A34230CD1"
               }
              },
              {
               "id": "lricb-27",
               "source": "AN12304 rev 1.1, section 3.3, vector 27",
               "kind": "lricb",
               "input": {
                "key": "EA0D599D41482A647081C4C3994F411A",
                "updated_key": 0,
                "counter": "48FFFFFF",
                "pad": false,
                "plaintext": "86A093D7A4AC7089A91E04C7B127A8CE468423CABE6F84ED8B9A10F4F568D3B1FF11C18AD099DC18530FA6231681E0AFC8473CB585D371161CA64C0A9C7B94414B53C79F661EFDADA80B76AEC960D609B9602CAE2B1D2B2CA0AA6E2A4CD27BD87A65D8C3BA4149A9498F0D7A5CC24DBB"
               },
               "expected": {
                "ciphertext": "557D92979767DF003FAC2D865C5650FB00936AE565D4413A506E82DA0BADED4CCA98E0F82A602893AE2C8122F2757E3F20AB6AB5D66EED94F2C7908E3AB0F03F1B6FD87DF5FB347C0A8A8F8C8334B4A89D66D4ACA4D5E1AC398F9198723A54EAE62E52A331D18E2F252C2737DDA6A950"
               }
              },
              {
               "id": "lricb-28",
               "source": "AN12304 rev 1.1, section 3.3, vector 28",
               "kind": "lricb",
               "input": {
                "key": "D042503B4FE6152D279BFFBBB0D360D5",
                "updated_key": 0,
                "counter": "8F9E3364",
                "pad": true,
                "plaintext": "649C0FB1CFDD5CB2590A814089944FAA"
               },
               "expected": {
                "ciphertext": "7BB7E3DA21CBCCEAAEDB71798114656C331C7D2DCD661C43F679FC50FA0239E5"
               }
              },
              {
               "id": "lricb-29",
               "source": "AN12304 rev 1.1, section 3.3, vector 29",
               "kind": "lricb",
               "input": {
                "key": "9B1E418DF9752F37EBBD8EE833BDF2D7",
                "updated_key": 0,
                "counter": "24FFFFFF",
                "pad": true,
                "plaintext": "55534E159F14DD7731368988EE6DD7C6114E747F9C17A91BBC12D68C26531F2FFCFC"
               },
               "expected": {
                "ciphertext": "158B3B9C6136FB715CCF435CA4CADE808D1F98431327061A9A64D52A5FE7B2746D7F5A633FC0CFE7855656AD3C6B94CF"
               }
              },
              {
               "id": "lricb-30",
               "source": "AN12304 rev 1.1, section 3.3, vector 30",
               "kind": "lricb",
               "input": {
                "key": "D9E39CA8EFD45645C1A19B44920B46AE",
                "updated_key": 0,
                "counter": "B9D3EA7D",
                "pad": true,
                "plaintext": "3D5050DD16598BF294F32A695F9F2956560880787FCB4677994C447F1F9B39694F629605F5E38A41B8A077528450734A5486E7A1B2E00D7209D943CA150CD3F9BAC119FD092361727E3FBFDF53F4F249"
               },
               "expected": {
                "ciphertext": "0241258DBBC6395735FE6F8B81BB958A3758FD7C772F801EA689A1B3DB83D711CC0E16CF08AEFB39E3DF50551AAB8293E16085B0B7805C2CCFB9A0D2E8FC73542C844A35A9B352F750F8E9344591E2BEC55C87E4AFDE1FA5FAB6AF09357EF28C"
               }
              },
              {
               "id": "lricb-31",
               "source": "AN12304 rev 1.1, section 3.3, vector 31",
               "kind": "lricb",
               "input": {
                "key": "D9F92A98B398B76E5523FC1B9FC02CAB",
                "updated_key": 0,
                "counter": "CC7E98C3",
                "pad": false,
                "plaintext": "752273212D1F14E6FAF01BE13A452109ABA7E52646D2BE121313D55C2F1262B8F9743D76434D2704E735A5CF10CA913876B98BCE5B0ADEA263600D1A49B7B6E78D63E7C607AAC65D7FE13E112DEF0249819CE57687945CEF959B13E33F0DBA307EBD41ADE2CA30CCF32D4E7ACBCD75745EC498ADD14060F906F8316C97E21E72260E936FAD5466B66B19825A45E224C8259E847B740D5E3D5D48A7EA99C334100EDC54BC3A06C60A5DE141B8BE06B323D36847F85DA3FD18B0551265AC7C1DA7E4714B698E678E1ED87A1E92CCA67E57"
               },
               "expected": {
                "ciphertext": "6CF4254823B6A182B155A4280F5DD9B86F83968BCA07ABB552077647446C5AE41584B964CB69C03B84BBA9CD181AF60848488B355B058FBEC74FFF11F5A4F05AD15138FA2C4C71BA0AB15C35EDEA9958F6C1904CEC673936554611A47BEDEC467387B99E4D3415C716AECA75039F4FBDB19BE15E042E81522CD819122D3B9D007B9D5DF4A11AFC4FEB58DE24821CE507B2B2B720355E3B23275B05AC543C61EC3905B01B1B3704A86577FE7B4204FC848AF94E612C2A168568D4F44326113AEB7F767E5B43A4B3B2987EDDBD279A8E37"
               }
              },
              {
               "id": "lricb-32",
               "source": "AN12304 rev 1.1, section 3.3, vector 32",
               "kind": "lricb",
               "input": {
                "key": "948316307C3CB26BDE3B0CE4F4605DE0",
                "updated_key": 0,
                "counter": "C4FFFFFF",
                "pad": false,
                "plaintext": "20E3846A4C09D7BAD12965EC2BA8BFDF"
               },
               "expected": {
                "ciphertext": "BB1942D3E6F866ADD796B7EA85755D57"
               }
              },
              {
               "id": "lricb-33",
               "source": "AN12304 rev 1.1, section 3.3, vector 33",
               "kind": "lricb",
               "input": {
                "key": "8A525AA92A771D3DCE32D2329C49EEAA",
                "updated_key": 0,
                "counter": "5653FFFF",
                "pad": true,
                "plaintext": "33"
               },
               "expected": {
                "ciphertext": "352BBE318443FB9A095621256F9FB523"
               }
              },
              {
               "id": "lricb-34",
               "source": "AN12304 rev 1.1, section 3.3, vector 34",
               "kind": "lricb",
               "input": {
                "key": "7BD86E2B8DDBBF431130FDA8C5479C19",
                "updated_key": 0,
                "counter": "37A41E87",
                "pad": true,
                "plaintext": "1762579CF1E8E9C1F6C4A7A5C089AB992555740A9FD7D5CB681A07F9C042969F9EE3A8E0B9940CC0DB85A5558FFF5EFE8F21708117E459408C8B33D7E0F001B42D0807DDE0CADF9149B32E1931803C69BC09699ED11587B98968532D6035DFEB84F12787F8801DC442DE3864B63F0F0C4FCA1AD78763E218814D537877B13114D443953F58B5703BEBA45BF2DD2303495946DE951A0763200E0F06AA2DA44D90AD238F72"
               },
               "expected": {
                "ciphertext": "C1A48806D8F8A135B7A68636A21203D4A414AEEC663557BA029DB5665EB7BEB69A93E7812277279B501A8EB96EEC64E66874AE7EE33A80CD5D2C3C65B02BF125B989E6BB72BFBC6266A915EDFE05D12B967E8B5C29D37A8B5A4DEB0DB7CC32064EA95C802377C4C22AE5AECAE61EADB9062B8E88382A194ECEB7F08B211FA9E3B1A69D9B37C243D47C9AA56C969C3BA8E2ED668E83BC369CB5C423EBF9A226E7AF00721AFFEB7AE544C9BABD84E4EE3E"
               }
              },
              {
               "id": "lricb-35",
               "source": "AN12304 rev 1.1, section 3.3, vector 35",
               "kind": "lricb",
               "input": {
                "key": "AACFB49A5ADFECE208EF3B5D4A091F30",
                "updated_key": 0,
                "counter": "D3FFFFFF",
                "pad": true,
                "plaintext": "4657CA45B993909F8992433B3B1B81181ED4A85F23851CBD112AC292369E6BEB93D0A58A3DAA82C9BA6A959E8F60BDB15E5C12740667EAC13B0C338ED1FE69EB2758A76A75F7DA7452DEA5B9EF7D2EB16C1034D98BF7E42CE6E44E3076F3F7BB01A97636B8533B67819E2127C130D1BDDE8222C1CA8F6030737B8391A8AAFD5FE6E9B84606F7F819D4CD58EDD5BD6AB6129051F4D136F1714946C33DCFAABED7A0C240D7778AB7E78A09EDFD37725AB610CD7E1758088DB0F846FCBF33BA492A0E"
               },
               "expected": {
                "ciphertext": "E55B18F8DF0546749E5637BDFB11460BAF0BAB9F8CF2D2344335BE43E4F624D434EA724407C9CCA1CB0719C0D508B2A79D9B2AD6552AF40412E1D835707542AFA91C764C32DBC18272C9E88BB2763974FF9C6AF1888459589FC4CF86157F311C3E96C252396FD0CA5E43F8746ABF6501A7141806A82B57BEB506EB9B6D0D6977C0F5859B4A5BB15484F350B6DB8ED144E3D9368B39E2295A180536D4AAC5D18002E277E9EF4D9E0D408CB0FE7D08F61292C2554E9AC18B1F94538E8904F66D2B7002231D3FB984365D4013061D963F63"
               }
              },
              {
               "id": "lricb-36",
               "source": "AN12304 rev 1.1, section 3.3, vector 36",
               "kind": "lricb",
               "input": {
                "key": "814C137C933E88D96A69C849F43AD6EC",
                "updated_key": 0,
                "counter": "0DFFFFFF",
                "pad": false,
                "plaintext": "308EF7B3CFBFC2EEB62647397D8FF63D"
               },
               "expected": {
                "ciphertext": "B5D3F8560A4577820D2E839D8EF122A5"
               }
              },
              {
               "id": "lricb-37",
               "source": "AN12304 rev 1.1, section 3.3, vector 37",
               "kind": "lricb",
               "input": {
                "key": "EE9FC566040C26D3268D47FE6602B4DF",
                "updated_key": 0,
                "counter": "FFFFFFFF",
                "pad": true,
                "plaintext": "B0A5D3AF72356A90F86E29"
               },
               "expected": {
                "ciphertext": "38D1239AF8949B43101EF67CB1C6F211"
               }
              },
              {
               "id": "lricb-38",
               "source": "AN12304 rev 1.1, section 3.3, vector 38",
               "kind": "lricb",
               "input": {
                "key": "DB2467238C4278C488B371684DC981FC",
                "updated_key": 0,
                "counter": "5A3705BD",
                "pad": false,
                "plaintext": "53DED4C9FB71BB70C2D8E992BF2A5790"
               },
               "expected": {
                "ciphertext": "77813088C92EE813F90A7F7FCC42F88C"
               }
              },
              {
               "id": "lricb-39",
               "source": "AN12304 rev 1.1, section 3.3, vector 39",
               "kind": "lricb",
               "input": {
                "key": "C17CD03E3D85E5F0380F59F3B149DC9C",
                "updated_key": 0,
                "counter": "F2F53964",
                "pad": true,
                "plaintext": "8BF1986A9B0CAD2C1E81B736F1CEF8E3"
               },
               "expected": {
                "ciphertext": "5AD8ACC4AF8AFD1F5A5E269D53B592DF3E9965397F2CE7005BF6AECE35D1D39D"
               }
              },
              {
               "id": "lricb-40",
               "source": "AN12304 rev 1.1, section 3.3, vector 40",
               "kind": "lricb",
               "input": {
                "key": "90EC18C8BF78FB4C9FC9F1F3EDC6F08F",
                "updated_key": 0,
                "counter": "8845F9F4",
                "pad": true,
                "plaintext": "2A5AE4BB036B6BBF6AA029ED3812F64BCAD11BB93F589127AEABD4048BC278CB813A4EA067E4C586872E5B4F669A0DE6"
               },
               "expected": {
                "ciphertext": "0EBF6D014252EA52C077B67AA2BEFAD20847A449B450B8CB1FDC3649E2C20FAD168A0F40D8982FEB2FB1A8CDE5504A1BFD4BE3A732272E049ECD5B78BEE385F9"
               }
              },
              {
               "id": "lricb-41",
               "source": "AN12304 rev 1.1, section 3.3, vector 41",
               "kind": "lricb",
               "input": {
                "key": "FD0C03A1318C45D2C8BD0D58966733A8",
                "updated_key": 0,
                "counter": "275D6CFE",
                "pad": true,
                "plaintext": "31"
               },
               "expected": {
                "ciphertext": "A126BB809FBA89EA9F656104F449BED6"
               }
              },
              {
               "id": "lricb-42",
               "source": "AN12304 rev 1.1, section 3.3, vector 42",
               "kind": "lricb",
               "input": {
                "key": "10FC41C1139DED067FBED69AF5F47CD7",
                "updated_key": 0,
                "counter": "AAD66DEF",
                "pad": true,
                "plaintext": "0F22A828"
               },
               "expected": {
                "ciphertext": "D47A868705A125678D9B1B8FF67978B7"
               }
              },
              {
               "id": "lricb-43",
               "source": "AN12304 rev 1.1, section 3.3, vector 43",
               "kind": "lricb",
               "input": {
                "key": "1D959B5A35D586FBFABAA961B4EA50C2",
                "updated_key": 0,
                "counter": "760948FF",
                "pad": false,
                "plaintext": "4A19B8E48ECB5E56A040FF9ABFA650AFDCB246BE46C8D746B705DA2AEF0EF7F5481F8B6D42152CDE035E490FC3DC4AA12D8932EB6052CF8241722C88F0336692490951A01BE36DC68667BBE77EC883DB"
               },
               "expected": {
                "ciphertext": "D9339BB44320E9A58113E928753A441C499E17B4289C7FA1ECF6F640C42618BE599A3C70E475325C3123FEA5E2C2B2C2E17046EA3610EBF3DD50FEC8EC131B9E52021A8A4B5826CD599C05C38E190358"
               }
              },
              {
               "id": "lricb-44",
               "source": "AN12304 rev 1.1, section 3.3, vector 44",
               "kind": "lricb",
               "input": {
                "key": "BB38FD66DB0B95F54F092BD0E9A3EDCF",
                "updated_key": 0,
                "counter": "F7B7C5B9",
                "pad": false,
                "plaintext": "6B65F897E80379EF50CDB836FFB63E74"
               },
               "expected": {
                "ciphertext": "800B79783988A4B9C38B580DBD43B29F"
               }
              },
              {
               "id": "lricb-45",
               "source": "AN12304 rev 1.1, section 3.3, vector 45",
               "kind": "lricb",
               "input": {
                "key": "5C5112B79CDDE37AECEFC602C95110B2",
                "updated_key": 0,
                "counter": "B24A6FA6",
                "pad": true,
                "plaintext": "98D5"
               },
               "expected": {
                "ciphertext": "98B5D3CAE67A2AE3C05455E5EC5FBFEB"
               }
              },
              {
               "id": "lricb-46",
               "source": "AN12304 rev 1.1, section 3.3, vector 46",
               "kind": "lricb",
               "input": {
                "key": "3498F80187442E5974927F8E827DABF8",
                "updated_key": 0,
                "counter": "3D7725FF",
                "pad": true,
                "plaintext": "D7"
               },
               "expected": {
                "ciphertext": "CE6ECAEC9FBEAAF74C2AD5AFBE66B697"
               }
              },
              {
               "id": "lricb-47",
               "source": "AN12304 rev 1.1, section 3.3, vector 47",
               "kind": "lricb",
               "input": {
                "key": "FDEA0C05BB450D4553F7C47A8423B73D",
                "updated_key": 0,
                "counter": "20CBE124",
                "pad": true,
                "plaintext": "98192E1443BBEF6D306F678DC3487437"
               },
               "expected": {
                "ciphertext": "B473762E32201AD37E60A64945A7D3123912F4280283876BD1672F62062A9254"
               }
              },
              {
               "id": "lricb-48",
               "source": "AN12304 rev 1.1, section 3.3, vector 48",
               "kind": "lricb",
               "input": {
                "key": "570079FCA0DC05C863E96473B8497B45",
                "updated_key": 0,
                "counter": "CAFFADF3",
                "pad": true,
                "plaintext": ""
               },
               "expected": {
                "ciphertext": "B23F34E57538504915DDA4479CFCA3FE"
               }
              },
              {
               "id": "lricb-49",
               "source": "AN12304 rev 1.1, section 3.3, vector 49",
               "kind": "lricb",
               "input": {
                "key": "17F248D6920799AFE75B6E4E3E1BBC14",
                "updated_key": 0,
                "counter": "FFFFFFFF",
                "pad": true,
                "plaintext": "9B8020184B707288E9BCF1D1E2CBC4D0ED0DF78CE4F1DFB18D5BB20E630B54B5CF43FE2EC74222DECB93D25774E0768B"
               },
               "expected": {
                "ciphertext": "8C8F3AB5C6863E45D1DE3DBEB1CFF992510ABB95B44188B71EEBAA3E86655BA9A3F59795337F7E2299AE771D3428EC7C01AAB4432B046526A9641FB580613CBD"
               }
              },
              {
               "id": "lricb-50",
               "source": "AN12304 rev 1.1, section 3.3, vector 50",
               "kind": "lricb",
               "input": {
                "key": "B7E4F9E62A37DFAAA16F8BF0BD6325DE",
                "updated_key": 0,
                "counter": "683C01FF",
                "pad": true,
                "plaintext": "511E883CADE426577E126D8A9864548D58B73220686DF3EF37DED8BF20DC4EFB11768E8B1932DE0B970BA7CCFAB2693A7809B0F3B8F857E32B9904CE0C6736A2"
               },
               "expected": {
                "ciphertext": "AE43CEB7586F6BB2848C623E01E26CE2575CE57EC97AB064E498A5D0D8831399E7D40471B5F7E984F679E0D8183D831D4230679D24A21FA47F8D9E6775B16C08B5367247F68ABDD4E6CF6196213BFA1F"
               }
              },
              {
               "id": "lrp-cmac-01",
               "source": "AN12304 rev 1.1, section 3.4, vector 1",
               "kind": "lrp_cmac",
               "input": {
                "key": "63A0169B4D9FE42C72B2784C806EAC21",
                "updated_key": 0,
                "message": ""
               },
               "expected": {
                "subkey": "84F2F5E532EF011BE4E122C3CF215FC1",
                "mac": "0E07C601970814A4176FDA633C6FC3DE"
               }
              },
              {
               "id": "lrp-cmac-02",
               "source": "AN12304 rev 1.1, section 3.4, vector 2",
               "kind": "lrp_cmac",
               "input": {
                "key": "8195088CE6C393708EBBE6C7914ECB0B",
                "updated_key": 0,
                "message": "BBD5B85772C7"
               },
               "expected": {
                "subkey": "2D22571A33B2965A9B49FF4395A43046",
                "mac": "AD8595E0B49C5C0DB18E77355F5AAFF6"
               }
              },
              {
               "id": "lrp-cmac-03",
               "source": "AN12304 rev 1.1, section 3.4, vector 3",
               "kind": "lrp_cmac",
               "input": {
                "key": "59242F9365E79E5F155B1430D8BA2E56",
                "updated_key": 0,
                "message": ""
               },
               "expected": {
                "subkey": "785B8545675572C4262A9801B1559947",
                "mac": "B8306666C22F9FF3B53A074C6004ABB5"
               }
              },
              {
               "id": "lrp-cmac-04",
               "source": "AN12304 rev 1.1, section 3.4, vector 4",
               "kind": "lrp_cmac",
               "input": {
                "key": "E7FEB463C2498E04EFC5BF503473FC3A",
                "updated_key": 0,
                "message": "F3EFB6B0D4A7"
               },
               "expected": {
                "subkey": "EC31EA82E247DB1AAE486AE404C5D252",
                "mac": "C17AA38420EE2AA13087578CFBB0B7F3"
               }
              },
              {
               "id": "lrp-cmac-05",
               "source": "AN12304 rev 1.1, section 3.4, vector 5",
               "kind": "lrp_cmac",
               "input": {
                "key": "7860B864632C6C8BC9A4C06D49D7E2AE",
                "updated_key": 0,
                "message": "DC7F"
               },
               "expected": {
                "subkey": "C3D55306E216D704D6FFDB120D56B990",
                "mac": "59D3D3A4307A3BBD8E8E5F4B8E75510D"
               }
              },
              {
               "id": "lrp-cmac-06",
               "source": "AN12304 rev 1.1, section 3.4, vector 6",
               "kind": "lrp_cmac",
               "input": {
                "key": "E2F84A0B0AF40EFEB3EEA215A436605C",
                "updated_key": 0,
                "message": "8BF1DDA9FE445560A4F4EB9CE0"
               },
               "expected": {
                "subkey": "6843C8FDC5C7AEABDF473D186A42EDA3",
                "mac": "D04382DF71BC293FEC4BB10BDB13805F"
               }
              },
              {
               "id": "lrp-cmac-07",
               "source": "AN12304 rev 1.1, section 3.4, vector 7",
               "kind": "lrp_cmac",
               "input": {
                "key": "D66C19216297BAA60D7EA7C13E7839F9",
                "updated_key": 0,
                "message": "56076C610CAFB99D0EFAB679C360F34202655178EE7E7236E8BFCC1C66BDDA17F2F67F65ADBF55E70009FE84F0477B1845B7E5B48231FBD89436794CE39D36511F9F86CCE08E95430F6977E57FEE45A044B3D7AFD72694C1FAA6D07645080363D2AC6451C1AE37B621A1"
               },
               "expected": {
                "subkey": "3E97953DA78AEF240AD537372C51D471",
                "mac": "EFFA1488A73FDBCE5B91BBF9B8D51775"
               }
              },
              {
               "id": "lrp-cmac-08",
               "source": "AN12304 rev 1.1, section 3.4, vector 8",
               "kind": "lrp_cmac",
               "input": {
                "key": "A418BA1658A6F0D90830C58679F80AC4",
                "updated_key": 0,
                "message": "06"
               },
               "expected": {
                "subkey": "43033791EEA9FF04B189958D562C6A5C",
                "mac": "FF9561CC6E45FFFD4388003AA5F61233"
               }
              },
              {
               "id": "lrp-cmac-09",
               "source": "AN12304 rev 1.1, section 3.4, vector 9",
               "kind": "lrp_cmac",
               "input": {
                "key": "651312D289F4DE957C208D35827C07E4",
                "updated_key": 0,
                "message": "D39E4B336C46FCDCFDF803A49EB3A603851CFCFA72B3A5F843768EBDEDEB939891059275C79F1DADE2B97E288A91E3"
               },
               "expected": {
                "subkey": "3854A163527454454441B1B4C7D3B835",
                "mac": "9B1530F1AD35213EB8903D5610BFD7C4"
               }
              },
              {
               "id": "lrp-cmac-10",
               "source": "AN12304 rev 1.1, section 3.4, vector 10",
               "kind": "lrp_cmac",
               "input": {
                "key": "C960E0C80D89728D1FF952EFF5B83FEE",
                "updated_key": 0,
                "message": "21"
               },
               "expected": {
                "subkey": "C0E47345C0AABE83D0BE0CE2624D9097",
                "mac": "4EBEE65E5DD0C30F89C8ED49A3D2BF32"
               }
              },
              {
               "id": "lrp-cmac-11",
               "source": "AN12304 rev 1.1, section 3.4, vector 11",
               "kind": "lrp_cmac",
               "input": {
                "key": "313CE6FF4F18B9357C6EB292C55C0D22",
                "updated_key": 0,
                "message": "7C74AF27F5A2CA6BC4207E4AA82FA3E20D3A59D4E97CE43D62F2E2E1EFDD5AF420AEB5C836D85975EECAB84D33481D2D694078D5C5A388FF9072C402C0E97CE6C6892AF97ADBAC35E0E4E61FC497091AD5B577AF64842F7D26B538C31357B5044ED187AA1D24B38E9343F5E0BC683BF868A92D0B71CC81415AADD2C4A3E821892FE1D1F2105FFDB101E91B21"
               },
               "expected": {
                "subkey": "4CDA79316AA8E3545DD4673189902BEC",
                "mac": "74637ECB978422D4426F8F876A70E721"
               }
              },
              {
               "id": "lrp-cmac-12",
               "source": "AN12304 rev 1.1, section 3.4, vector 12",
               "kind": "lrp_cmac",
               "input": {
                "key": "8F4EC0BE7A3F5B6A2AAA92814F454F70",
                "updated_key": 0,
                "message": "6CB1DB9648E809AC7B0988B160B20BED144A648DB75E854E50A2CA0F8D5F13FE70FF229CE427315651BD"
               },
               "expected": {
                "subkey": "0EE5492230A06FA5A2F89D767923B58D",
                "mac": "CFF39D67CB2B1987DDE2841E4C7F6225"
               }
              },
              {
               "id": "lrp-cmac-13",
               "source": "AN12304 rev 1.1, section 3.4, vector 13",
               "kind": "lrp_cmac",
               "input": {
                "key": "AEA00AD0EF9243833DA4861D6A0D2C8C",
                "updated_key": 0,
                "message": ""
               },
               "expected": {
                "subkey": "50368F14FF9E0252897F46B2D4C92142",
                "mac": "954230A72692BAB4CE1A44473D081376"
               }
              },
              {
               "id": "lrp-cmac-14",
               "source": "AN12304 rev 1.1, section 3.4, vector 14",
               "kind": "lrp_cmac",
               "input": {
                "key": "F91F1CF58941608F6F08ED190D3BF9B0",
                "updated_key": 0,
                "message": "CB09216F785295157058E08B38579E91AB808E8E02D47A508A78E1705D4847C6F3E52E15FA8611EECB7AFEAF0C8ED5E45A1E38C4F02335F68ED1E4FF7024B72810199752298997246EA0C387D6CB43FCA3FD153E0F83D6CFB0378629A1127EA6C3D69EF3F683BAD18714565060AD20C38DE75C720F79188D43C8A1F2026E825B211CC4FF2C50061F4343B7FB2C856E0216C29BB9B60B9749BD11AF2DE1C7CF1991FA2F43E820973DE13C2FCBC11D60BE599FDB3FD2C9A516857A411BA0D93E7B749E6A32552B19F52B5ED879DBCC88A0B0F1D342EC8F46C85418BE6EDF7C9C08FEB45623B22E682E85E61474F02C3AB8F2A16AAF05FC8FE5"
               },
               "expected": {
                "subkey": "125544328737911A0A9415C9CFA07712",
                "mac": "5D5E7B4182EBD50B31FFE52DE4AB5C11"
               }
              },
              {
               "id": "lrp-cmac-15",
               "source": "AN12304 rev 1.1, section 3.4, vector 15",
               "kind": "lrp_cmac",
               "input": {
                "key": "57A2DD3D6DAB16AFC1D07B277664ED82",
                "updated_key": 0,
                "message": "D2D728DE057B3E"
               },
               "expected": {
                "subkey": "7F2FCD9F8E4A8E3725F0071B9C8743B4",
                "mac": "DBDEC069CF2B46450CEFB34FFD80D840"
               }
              },
              {
               "id": "lrp-cmac-16",
               "source": "AN12304 rev 1.1, section 3.4, vector 16",
               "kind": "lrp_cmac",
               "input": {
                "key": "11ED02022570CB10502BC1DACF64B21F",
                "updated_key": 0,
                "message": "E825603F896A85CAB45E6730D89DD4CE78010599"
               },
               "expected": {
                "subkey": "B6BB0A6CC3CA379226EFDB9D6C457EDC",
                "mac": "4A1577C366D53080D0DFD1CC47EE3CC7"
               }
              },
              {
               "id": "lrp-cmac-17",
               "source": "AN12304 rev 1.1, section 3.4, vector 17",
               "kind": "lrp_cmac",
               "input": {
                "key": "DD315EE3E236161FB777CAC2EC8A29C7",
                "updated_key": 0,
                "message": "469CCC"
               },
               "expected": {
                "subkey": "1AD7728D6A4A0520114B130B9D55BD81",
                "mac": "E45A7903A8B9B0366309BB11A451E244"
               }
              },
              {
               "id": "lrp-cmac-18",
               "source": "AN12304 rev 1.1, section 3.4, vector 18",
               "kind": "lrp_cmac",
               "input": {
                "key": "5AA9F6C6DE5138113DF5D6B6C77D5D52",
                "updated_key": 0,
                "message": "A4434D740C2CB665FE5396959189383F"
               },
               "expected": {
                "subkey": "2AE0EBD376BCD4A27B1CD406D2431CF9",
                "mac": "8B43ADF767E46B692E8F24E837CB5EFC"
               }
              },
              {
               "id": "lrp-cmac-19",
               "source": "AN12304 rev 1.1, section 3.4, vector 19",
               "kind": "lrp_cmac",
               "input": {
                "key": "4F41663FB985F7B47200246449B3DF33",
                "updated_key": 0,
                "message": "52D12581AC3FA13F2135F325130424AC"
               },
               "expected": {
                "subkey": "80AEF0373782D05177726FFB0FA4F3C2",
                "mac": "D21C5F1F7881C84540373E4AF9C01714"
               }
              },
              {
               "id": "lrp-cmac-20",
               "source": "AN12304 rev 1.1, section 3.4, vector 20",
               "kind": "lrp_cmac",
               "input": {
                "key": "FDDA1F4B99010C07521C4B74633559D3",
                "updated_key": 0,
                "message": "BE"
               },
               "expected": {
                "subkey": "FCB9B67395C53881D443449302C0D47D",
                "mac": "D3C4EE477F4FA5092B1FE726C18C3D01"
               }
              },
              {
               "id": "lrp-cmac-21",
               "source": "AN12304 rev 1.1, section 3.4, vector 21",
               "kind": "lrp_cmac",
               "input": {
                "key": "0D46557550CB313F36AFBA87625D961A",
                "updated_key": 0,
                "message": "90"
               },
               "expected": {
                "subkey": "3273289C6F7DBD9140A3AC11AB96F495",
                "mac": "F7C8553DED574829E6EE68112CB3817B"
               }
              },
              {
               "id": "lrp-cmac-22",
               "source": "AN12304 rev 1.1, section 3.4, vector 22",
               "kind": "lrp_cmac",
               "input": {
                "key": "F32DDBECDB1F527C06B46B3FCDD8F623",
                "updated_key": 0,
                "message": "9CB9DCD3FB3DB886ACAB218F7D52289964EF11ECBAA8051B2290BD23EC9F84481CAA5773FF18E0E299F55A094AB05086CD894D51C3252BF4B3C0"
               },
               "expected": {
                "subkey": "D2957F516B0DF1971B6B2147C68213B2",
                "mac": "9E1107B058A7C310F41AFEDB3C0E58CA"
               }
              },
              {
               "id": "lrp-cmac-23",
               "source": "AN12304 rev 1.1, section 3.4, vector 23",
               "kind": "lrp_cmac",
               "input": {
                "key": "B06A7F949A0D26D872D2FAB4994B0E2F",
                "updated_key": 0,
                "message": "7240375662513285F67F63C03E677562"
               },
               "expected": {
                "subkey": "3A805DB26699EBE2A3CA749A9888E06F",
                "mac": "4249F423B3137D3C5EF9A315C4BFD1D3"
               }
              },
              {
               "id": "lrp-cmac-24",
               "source": "AN12304 rev 1.1, section 3.4, vector 24",
               "kind": "lrp_cmac",
               "input": {
                "key": "055A4CE2713D7D8B18EF014394D266A6",
                "updated_key": 0,
                "message": ""
               },
               "expected": {
                "subkey": "359AE1AA196387EC39F9E8E608FDC826",
                "mac": "8D8FDCF864C745DF8ABAAFADA00F5074"
               }
              },
              {
               "id": "lrp-cmac-25",
               "source": "AN12304 rev 1.1, section 3.4, vector 25",
               "kind": "lrp_cmac",
               "input": {
                "key": "2A473E38BBF4537C5397F45AE498CD4D",
                "updated_key": 0,
                "message": "C2AC3D7250EEF02318BC084F294B1AC72291EE1DC02AF424941CAAC685FCA59D9008679B00C56A0562583BDAEC0BBA"
               },
               "expected": {
                "subkey": "5D5F27EC92608C0712D3878A83F7B0E4",
                "mac": "66DC2BCE269B793B4ACA1A4D04DDD668"
               }
              },
              {
               "id": "lrp-cmac-26",
               "source": "AN12304 rev 1.1, section 3.4, vector 26",
               "kind": "lrp_cmac",
               "input": {
                "key": "4DB286486F2B417498B819DD33442A9E",
                "updated_key": 0,
                "message": "E37EC65C26E8BA67EF193889625C13FEB436724E93CFE3E7E836C138BA1EC3814C996A34C0EB4943860CA99EE154D1E7169F67E1F8708D149ADE74EF2782ADD056B63CC8F2DF3EC8EC2EC7872545069365D9221BB7E188DC0C5599E177591C045FD9472A1809F536609FF4CAA806EE55D8E08A4D5F911875"
               },
               "expected": {
                "subkey": "D41D109EA30E10E137CAE834B59F8B14",
                "mac": "39D04705396D2ABD4CA96B693FC20B04"
               }
              },
              {
               "id": "lrp-cmac-27",
               "source": "AN12304 rev 1.1, section 3.4, vector 27",
               "kind": "lrp_cmac",
               "input": {
                "key": "2E5FBC9C465D509212C3274CFEDC7B5C",
                "updated_key": 0,
                "message": "BE"
               },
               "expected": {
                "subkey": "77A89510033CEBFFD5EB02AC2DC518B3",
                "mac": "BE0A9F7E4F4C9C55A35D0F90DC0FF866"
               }
              },
              {
               "id": "lrp-cmac-28",
               "source": "AN12304 rev 1.1, section 3.4, vector 28",
               "kind": "lrp_cmac",
               "input": {
                "key": "340567430897CFCEA4CEC0D2FBB84C58",
                "updated_key": 0,
                "message": "E5DEA257FC642D6A74D60187702BB635"
               },
               "expected": {
                "subkey": "2A22AC48EFA945339B22E335464B4B96",
                "mac": "B9A019E7BB4A84929365B6414D84B849"
               }
              },
              {
               "id": "lrp-cmac-29",
               "source": "AN12304 rev 1.1, section 3.4, vector 29",
               "kind": "lrp_cmac",
               "input": {
                "key": "0254B8C2431E598C2BE0C20F8AFBB8C7",
                "updated_key": 0,
                "message": "EC"
               },
               "expected": {
                "subkey": "E880EF06E1A19AF718B35E80D32E45AA",
                "mac": "CC6D34A67B2E3F08221F1F23C498F3B8"
               }
              },
              {
               "id": "lrp-cmac-30",
               "source": "AN12304 rev 1.1, section 3.4, vector 30",
               "kind": "lrp_cmac",
               "input": {
                "key": "0C32A26430F8BE4A8B8D9523EEAE969F",
                "updated_key": 0,
                "message": "1BA21EDF781D39FC69DC8F6F15488520DFEE60CDE1553579670D0A31EC9288A0AFC1F1908385B7DA854D21B106B3D866107E94D8254849C66CA4776B130810D753EEC05456F59C5936864893338473B334A3206DFDB07B66772A23DF0D4CC67C3D4A5D17F2840F1BE13AA19E00B693E830C4376FE8A2D9A2735ADC2CD2BD4CE9C0CB56E8265BC0AF94058CC20E"
               },
               "expected": {
                "subkey": "0A0D8002F377B0C00F7AF0F5A9E71753",
                "mac": "0C4222286E02A484217881644CD11A7E"
               }
              },
              {
               "id": "lrp-cmac-31",
               "source": "AN12304 rev 1.1, section 3.4, vector 31",
               "kind": "lrp_cmac",
               "input": {
                "key": "DD65C1973AAE481556949A70BBA498A8",
                "updated_key": 0,
                "message": "DE3560AAC2D50387DBE216179395F41B"
               },
               "expected": {
                "subkey": "AD46B292A44636C9935DAC161263AB3C",
                "mac": "E19DA6375B7D44AC7EF2DC379E496775"
               }
              },
              {
               "id": "lrp-cmac-32",
               "source": "AN12304 rev 1.1, section 3.4, vector 32",
               "kind": "lrp_cmac",
               "input": {
                "key": "94970E03D46936BB786BB72807B1BB67",
                "updated_key": 0,
                "message": "ED78D9458D"
               },
               "expected": {
                "subkey": "200B7BB09B59E00D4561DA915298BDA5",
                "mac": "E9779A2E7A2F713C3692E71D1704AA00"
               }
              },
              {
               "id": "lrp-cmac-33",
               "source": "AN12304 rev 1.1, section 3.4, vector 33",
               "kind": "lrp_cmac",
               "input": {
                "key": "7BB18459270EA38C4EB115EAE374FEA4",
                "updated_key": 0,
                "message": "2927AE423C96C4BAA61E34BE46EE8436"
               },
               "expected": {
                "subkey": "10CD915058439C89AE22B6CB9712804B",
                "mac": "B342A9697FC469EC29D554E24742936E"
               }
              },
              {
               "id": "lrp-cmac-34",
               "source": "AN12304 rev 1.1, section 3.4, vector 34",
               "kind": "lrp_cmac",
               "input": {
                "key": "1E44A8857A620951EA738A31BBBB21BC",
                "updated_key": 0,
                "message": "17EA78DED1A793E12B9C86796D1312745605C71D5D58C90B92FEEBFC7855389CFA61075930A6A8BA7670BED604B84DA70F4713088A6D78BE20"
               },
               "expected": {
                "subkey": "C4921E131FCC7E2B35A78860AF480902",
                "mac": "FF3D98D31F457AE0D957601ED44F3777"
               }
              },
              {
               "id": "lrp-cmac-35",
               "source": "AN12304 rev 1.1, section 3.4, vector 35",
               "kind": "lrp_cmac",
               "input": {
                "key": "6D4BD3BC9668D663E97F0C0CB844AF5C",
                "updated_key": 0,
                "message": "06DAB144ED31412F118CE94838C25AD5FEE008E8721B"
               },
               "expected": {
                "subkey": "E37C71B522A797C67EFC6F5B54683C10",
                "mac": "6BE23B4AFE1F608BCA215E94D7AADA51"
               }
              },
              {
               "id": "lrp-cmac-36",
               "source": "AN12304 rev 1.1, section 3.4, vector 36",
               "kind": "lrp_cmac",
               "input": {
                "key": "38419B570263AC7EC78B252E66712277",
                "updated_key": 0,
                "message": "F323C37F8255860DC6E4B07FEBA16FA9"
               },
               "expected": {
                "subkey": "ADAB17D7BCCA53117BA64E2E553F88FE",
                "mac": "C2D8DAC25EDC2FB9E9F2DCD010AFF945"
               }
              },
              {
               "id": "lrp-cmac-37",
               "source": "AN12304 rev 1.1, section 3.4, vector 37",
               "kind": "lrp_cmac",
               "input": {
                "key": "952FDE8393C45D230A5BE9B38636D154",
                "updated_key": 0,
                "message": "D7800E257001A774AE7BCFB2CE1307B5B044"
               },
               "expected": {
                "subkey": "6F97C6586DED928DEFFEFCBB7C71C643",
                "mac": "05F1CE30451A03A6E468B3A59033A554"
               }
              },
              {
               "id": "lrp-cmac-38",
               "source": "AN12304 rev 1.1, section 3.4, vector 38",
               "kind": "lrp_cmac",
               "input": {
                "key": "2EC5A074266CD3868F125C40A85C51D2",
                "updated_key": 0,
                "message": "C3B6AE5BE019"
               },
               "expected": {
                "subkey": "D5A7EBFC1FA31D74ADA27815426746F8",
                "mac": "003EB550D462D3E9A2ED9BD4B798C87F"
               }
              },
              {
               "id": "lrp-cmac-39",
               "source": "AN12304 rev 1.1, section 3.4, vector 39",
               "kind": "lrp_cmac",
               "input": {
                "key": "01B823CA9E8EFE175836625AA152E972",
                "updated_key": 0,
                "message": "61"
               },
               "expected": {
                "subkey": "A38CD6F22953DB258CB5ABBB508EF884",
                "mac": "32A2D28599066AA0DDCD1DFB6C3373B0"
               }
              },
              {
               "id": "lrp-cmac-40",
               "source": "AN12304 rev 1.1, section 3.4, vector 40",
               "kind": "lrp_cmac",
               "input": {
                "key": "FC5558E552206A0FF2194552D1CE6B48",
                "updated_key": 0,
                "message": "9B5B542E0A39512195ED0EA6A0BCCE71"
               },
               "expected": {
                "subkey": "7035246DCE824EE244DE68B5BA8C0324",
                "mac": "2797A78D54BE757328F7A00C4B522B2C"
               }
              },
              {
               "id": "lrp-cmac-41",
               "source": "AN12304 rev 1.1, section 3.4, vector 41",
               "kind": "lrp_cmac",
               "input": {
                "key": "B93BDEAD484349154F801B064C5BBB29",
                "updated_key": 0,
                "message": "B647"
               },
               "expected": {
                "subkey": "A53A9086733E606616E5AB6C956B07CC",
                "mac": "0C808D5AE0364B41B122EDB487397BB9"
               }
              },
              {
               "id": "lrp-cmac-42",
               "source": "AN12304 rev 1.1, section 3.4, vector 42",
               "kind": "lrp_cmac",
               "input": {
                "key": "E718EE5C2C37AC31129DD60377CB97AF",
                "updated_key": 0,
                "message": "1E4BD43A31"
               },
               "expected": {
                "subkey": "C1A134D29738702C49E2A03DF3C8E13E",
                "mac": "7D45F28E5FAA0C2FA7379A3BBA4B2A6E"
               }
              },
              {
               "id": "lrp-cmac-43",
               "source": "AN12304 rev 1.1, section 3.4, vector 43",
               "kind": "lrp_cmac",
               "input": {
                "key": "E477385CD36D02F3F6945AE61DDDA24F",
                "updated_key": 0,
                "message": "5D96B808E8C5D7BDC8CD1922FA5234F9B5C9690184D4035571F3613C3A15E25FE2ED87E17F53EAA82A352EC7"
               },
               "expected": {
                "subkey": "78AC2C1CC2DE88761BDB54687FDE79B1",
                "mac": "B7F4DB09E5C5A9133D60AAFC283D270D"
               }
              },
              {
               "id": "lrp-cmac-44",
               "source": "AN12304 rev 1.1, section 3.4, vector 44",
               "kind": "lrp_cmac",
               "input": {
                "key": "41C4238B6E55539E0B55C089936396F5",
                "updated_key": 0,
                "message": ""
               },
               "expected": {
                "subkey": "5E5CA473E94481320189974EC5108FDA",
                "mac": "AA7032ED436E7B52808E2E703F8781A1"
               }
              },
              {
               "id": "lrp-cmac-45",
               "source": "AN12304 rev 1.1, section 3.4, vector 45",
               "kind": "lrp_cmac",
               "input": {
                "key": "B2EABA3F0CCB537962DEC1D64EA63B13",
                "updated_key": 0,
                "message": "C243538D2DFD4D1CBCF54490B27BDD878416C01ADCF0C0"
               },
               "expected": {
                "subkey": "17A233E56C5B8C1660D7849D41745971",
                "mac": "0BC42ECAC57934BC09899693664C2FF5"
               }
              },
              {
               "id": "lrp-cmac-46",
               "source": "AN12304 rev 1.1, section 3.4, vector 46",
               "kind": "lrp_cmac",
               "input": {
                "key": "4A7F71E3574FEA248ECC9EF0A667B2DF",
                "updated_key": 0,
                "message": "7D469C2A5E8C28BA15B308D183080DBB1AF6CDD2D1B6C3148B3620D236F2147F4BD7"
               },
               "expected": {
                "subkey": "5D3F47D30189B1EA1502BDA01D0B9D66",
                "mac": "82B9D1AF7643DE20A65117D1FBA48C7C"
               }
              },
              {
               "id": "lrp-cmac-47",
               "source": "AN12304 rev 1.1, section 3.4, vector 47",
               "kind": "lrp_cmac",
               "input": {
                "key": "CD38D5B8F8C3C26A7818951E225EA424",
                "updated_key": 0,
                "message": "C682889F28"
               },
               "expected": {
                "subkey": "7E064526AF6D0804C37BB5D2B5D0DA35",
                "mac": "093C98AFB1CA352477A296D97611BC72"
               }
              },
              {
               "id": "lrp-cmac-48",
               "source": "AN12304 rev 1.1, section 3.4, vector 48",
               "kind": "lrp_cmac",
               "input": {
                "key": "6C5683229E8985AC3BD5E661FD0A1066",
                "updated_key": 0,
                "message": "C1"
               },
               "expected": {
                "subkey": "A1878860BE9382E82E2B55FF12466D17",
                "mac": "9F65E3937D6C9140FF9B02857ADAFB5B"
               }
              },
              {
               "id": "lrp-cmac-49",
               "source": "AN12304 rev 1.1, section 3.4, vector 49",
               "kind": "lrp_cmac",
               "input": {
                "key": "2D113F05F079BF06B54D19D0566BE656",
                "updated_key": 0,
                "message": "CF"
               },
               "expected": {
                "subkey": "E54ABD326A766100B7F7F15407601DB8",
                "mac": "25938AC2F0F78B21416D5BA1D3642B63"
               }
              },
              {
               "id": "lrp-cmac-50",
               "source": "AN12304 rev 1.1, section 3.4, vector 50",
               "kind": "lrp_cmac",
               "input": {
                "key": "3E521285C1B089D7083214AA2871E299",
                "updated_key": 0,
                "message": "99472DB3A480E63173D39E9F5D"
               },
               "expected": {
                "subkey": "C506FC8DC3D9E0179913B9866A3622AD",
                "mac": "132A1027AD89A5F26C200966D581554B"
               }
              }
             ]
            }
            """#
        ),
        (
            "an12321-lrp.json",
            #"""
            {
             "title": "LRP authentication and the switch to LRP",
             "origin": "NXP figures: AN12321 seen second-hand, checked against the identical tables of AN12343",
             "cases": [
              {
               "id": "lrp-authenticate-first",
               "source": "AN12321 rev 1.0, table 2 (as quoted by Amperstrand/ntag424); the same figures are in AN12343 rev 1.1, table 19",
               "kind": "transcript",
               "input": {
                "mode": "lrp"
               },
               "expected": {
                "steps": [
                 {
                  "op": "AuthenticateLRPFirst",
                  "meaning": "authenticate with key 3",
                  "key_no": 3,
                  "key": "00000000000000000000000000000000",
                  "rnd_a": "74D7DF6A2CEC0B72B412DE0D2B1117E6",
                  "rnd_b": "56109A31977C855319CD4618C9D2AED2",
                  "ti": "58EE9424",
                  "pd_cap2": "020000000000",
                  "pcd_cap2": "020000000000",
                  "sv": "0001008074D7897AB6DD9C0E855319CD4618C9D2AED2B412DE0D2B1117E69669",
                  "master_key": "132D7E6F35BA861F39B37221214E25A5",
                  "mac_key": "F56CADE598CC2A3FE47E438CFEB885DB",
                  "enc_key": "E9043D65AB21C0C422781099AB25EFDD",
                  "status": "9100",
                  "cmd_counter_after": 0,
                  "enc_counter_after": 1,
                  "apdus": [
                   {
                    "command": "9071000008030602000000000000",
                    "response": "0156109A31977C855319CD4618C9D2AED291AF"
                   },
                   {
                    "command": "90AF00002074D7DF6A2CEC0B72B412DE0D2B1117E6189B59DCEDC31A3D3F38EF8D4810B3B400",
                    "response": "F4FC209D9D60623588B299FA5D6B2D710125F8547D9FB8D572C90D2C2A14E2359100"
                   }
                  ]
                 }
                ]
               },
               "note": "The key number enters no MAC, so key 0 and key 3 give the same remaining bytes.",
               "erratum": [
                {
                 "where": "AN12343 table 19, steps 8 and 10",
                 "printed": "9071000008000602000000000000",
                 "recomputed": "9071000008030602000000000000",
                 "why": "the text and step 1 name key 3"
                },
                {
                 "where": "AN12343 table 19, steps 18 and 19",
                 "printed": "89B59DCEDC31A3D3F38EF8D4810B3B4",
                 "recomputed": "189B59DCEDC31A3D3F38EF8D4810B3B4",
                 "why": "first digit lost"
                }
               ]
              },
              {
               "id": "lrp-session-keys",
               "source": "AN12343 rev 1.1, table 20",
               "kind": "session_keys",
               "input": {
                "mode": "lrp",
                "key": "00000000000000000000000000000000",
                "rnd_a": "74D7DF6A2CEC0B72B412DE0D2B1117E6",
                "rnd_b": "56109A31977C855319CD4618C9D2AED2"
               },
               "expected": {
                "sv": "0001008074D7897AB6DD9C0E855319CD4618C9D2AED2B412DE0D2B1117E69669",
                "master_key": "132D7E6F35BA861F39B37221214E25A5",
                "mac_key": "F56CADE598CC2A3FE47E438CFEB885DB",
                "enc_key": "E9043D65AB21C0C422781099AB25EFDD"
               },
               "erratum": [
                {
                 "where": "AN12343 table 20, step 11",
                 "printed": "2B412DE0D2B1117E",
                 "recomputed": "B412DE0D2B1117E6",
                 "why": "shifted by one digit"
                }
               ]
              },
              {
               "id": "lrp-precompute-zero-key",
               "source": "AN12343 rev 1.1, table 20, steps 17 to 36",
               "kind": "lrp_precompute",
               "input": {
                "key": "00000000000000000000000000000000"
               },
               "expected": {
                "plaintexts": [
                 "B5CBF983BBE3C458189436288813EC30",
                 "2AA01B493A7F585E10C389B5D66BD042",
                 "4E407179BEABA0F7ADF066B9D471E256",
                 "C5AC12AED5C9D18A25D6817BBAC94580",
                 "8BF9FF543D5F05AC7542A5900AF6D067",
                 "1ABFA2FF4C62CA46FF856797D0819058",
                 "20C7D292E3457F22C0676CA70E7B45FE",
                 "10C1AE93740BD443C6E15F21207B87E1",
                 "388A3184EC11BFFFDB41FD53AC1518F8",
                 "09B2CF01C4D02F05352E553299E09D59",
                 "AF44BAD2762EC7B6DB4447A24D70B9DC",
                 "691F46F5E070422BD2B1740F47E0DA30",
                 "557A2F2F8158566164E47398ED64AFA1",
                 "9984E91A199ACCC2633BF95557FEA4D0",
                 "487F4B1959FD31BA7B2C234F27D59301",
                 "4EB06DF75D50712B5D20FA3700E04720"
                ],
                "updated_keys": [
                 "50A26CB5DF307E483DE532F6AFBEC27B"
                ]
               }
              },
              {
               "id": "lrp-precompute-master-key",
               "source": "AN12343 rev 1.1, table 20, steps 41 onward",
               "kind": "lrp_precompute",
               "input": {
                "key": "132D7E6F35BA861F39B37221214E25A5"
               },
               "expected": {
                "plaintexts": [
                 "5897B3E60A783F01856148931E9E7BAD",
                 "CB825CA9A3C44F912A9E56FE344318F7",
                 "7DD5446DC48B586C80108A528649AE26",
                 "BAE73073CC6AA5C065F47204F0CA916C",
                 "8979E6C704C8F7FC255E28F135EF55C2",
                 "2E6F796A5FE5B8936ADBAF5C39B6CFF9",
                 "42DD8B4AC27B207C012BFFA95AB1C3F8",
                 "B2D717E95650207A2D50FE38376AC67C",
                 "A510D6857E87F7737B96224188C8FE36",
                 "24F8305DEB9EF312D7DBECAAB3088FFE",
                 "35FCF5E08DF53EFFE8EF2321FEA030E3",
                 "B0CAA56F89F970BF4519C7F162BD8062",
                 "5F609267603F7E881B5CE1D5C355B77D",
                 "79A407DCF45D44945D3F8205FD000AA2",
                 "C662F684EDAE28069818F3AFBCE23863",
                 "6BA505793CB49FE3F81A2E420807E9A7"
                ],
                "updated_keys": [
                 "F56CADE598CC2A3FE47E438CFEB885DB",
                 "E9043D65AB21C0C422781099AB25EFDD"
                ]
               }
              },
              {
               "id": "enable-lrp",
               "source": "AN12321 rev 1.0, table 3 (as quoted by Amperstrand/ntag424); the same figures are in AN12343 rev 1.1, table 18",
               "kind": "transcript",
               "input": {
                "mode": "aes",
                "start": {
                 "key_no": 0,
                 "mac_key": "7DE5F7E244A46D22E536804D07E8D70E",
                 "enc_key": "66A8CB93269DC9BC2885B7A91B9C697B",
                 "ti": "ED56F6E6",
                 "cmd_counter": 0
                }
               },
               "expected": {
                "steps": [
                 {
                  "op": "SetConfiguration",
                  "meaning": "switch to LRP; the reply has no MAC",
                  "comm_mode": "full",
                  "header": "05",
                  "data": "00000000020000000000",
                  "response_data": "",
                  "status": "9100",
                  "command_full_mac": "EB2F1357469E537716FAEAB4799F4883",
                  "command_iv": "DA0F644A4986275957CF1EC3AF4CCE53",
                  "apdus": [
                   {
                    "command": "905C0000190541B2BA963075730426D0858D2AA6C4982F579E77FAB49F8300",
                    "response": "9100"
                   }
                  ]
                 }
                ]
               },
               "erratum": [
                {
                 "where": "AN12321 table 3 and AN12343 table 18, step 27",
                 "printed": "905C000019050041B2BA963075730426D0858D2AA6C4982F579E77FAB49F8300",
                 "recomputed": "905C0000190541B2BA963075730426D0858D2AA6C4982F579E77FAB49F8300",
                 "why": "stray 00 after the option byte"
                }
               ]
              }
             ]
            }
            """#
        ),
        (
            "bolt-deterministic.json",
            #"""
            {
             "title": "Bolt Card deterministic keys",
             "origin": "The example in the Bolt Card specification",
             "cases": [
              {
               "id": "bolt-deterministic-keys",
               "source": "boltcard/boltcard, docs/DETERMINISTIC.md, \"Test vectors\"",
               "kind": "bolt_keys",
               "input": {
                "issuer_key": "00000000000000000000000000000001",
                "uid": "04A39493CC8680",
                "version": 1
               },
               "expected": {
                "card_key": "EBFF5A4E6DA5EE14CBFE720AE06FBED9",
                "k0": "A29119FCB48E737D1591D3489557E49B",
                "k1": "55DA174C9608993DC27BB3F30A4A7314",
                "k2": "F4B404BE700AB285E333E32348FA3D3B",
                "k3": "73610BA4AFE45B55319691CB9489142F",
                "k4": "ADDD03E52964369BE7F2967736B7BDB5",
                "id": "E07CE1279D980ECB892A81924B67BF18"
               }
              }
             ]
            }
            """#
        ),
        (
            "key-schemes.json",
            #"""
            {
             "title": "The five keys of a card under each key scheme",
             "origin": "swift-ntag424's own values, computed from the formulas in docs/keys.md by a separate Python program. They are not figures of NXP or of the projects that the schemes are named after",
             "cases": [
              {
               "id": "keys-bolt",
               "source": "swift-ntag424's own values, not published elsewhere",
               "kind": "card_keys",
               "input": {
                "scheme": "bolt",
                "master": "8F3A51C7D20B946E1CA5F0487B39D6E2",
                "suffix": "707031",
                "uid": "04C1D2E3F4A580",
                "generation": 258
               },
               "expected": {
                "k0": "F34F770CE6B4F2C738800EC32B8041B4",
                "k1": "86C567C3A16DBA81117EE4F0113FFFAB",
                "k2": "6DE31364BC6AA845F145B1BA4439B8CA",
                "k3": "BCB18A37AFD151EEA999BC8F20E70E27",
                "k4": "AE96183AFFA7E7ECC88599A90095ED6F"
               },
               "note": "The suffix is the UTF-8 of pp1, in the place where BTCPay Server puts its pull-payment id."
              },
              {
               "id": "keys-an10922",
               "source": "swift-ntag424's own values, not published elsewhere",
               "kind": "card_keys",
               "input": {
                "scheme": "an10922",
                "master": "8F3A51C7D20B946E1CA5F0487B39D6E2",
                "suffix": "3042F5",
                "uid": "04C1D2E3F4A580",
                "generation": 0
               },
               "expected": {
                "k0": "007C85C649D4EE651A40BCAA0B5E2B36",
                "k1": "01A0FBB095BC00EE97D6AB1455610951",
                "k2": "84D8EAB5C44A343D6C6DBCC3D8555F37",
                "k3": "5364D38A997D1B5647F75FBF26718F82",
                "k4": "B511C091128D3E9722C268DF08835410"
               },
               "note": "Only k2 is AN10922's. The scheme leaves the other slots open, and they hold this project's filler keys."
              },
              {
               "id": "keys-an10922-unpadded",
               "source": "swift-ntag424's own values, not published elsewhere",
               "kind": "card_keys",
               "input": {
                "scheme": "an10922-unpadded",
                "master": "8F3A51C7D20B946E1CA5F0487B39D6E2",
                "suffix": "3042F5",
                "uid": "04C1D2E3F4A580",
                "generation": 0
               },
               "expected": {
                "k0": "007C85C649D4EE651A40BCAA0B5E2B36",
                "k1": "01A0FBB095BC00EE97D6AB1455610951",
                "k2": "EE9F9154E8CA497CD699174AAE9709E4",
                "k3": "5364D38A997D1B5647F75FBF26718F82",
                "k4": "B511C091128D3E9722C268DF08835410"
               },
               "note": "Only k2 is as in ntag424-java. The scheme leaves the other slots open, and they hold this project's filler keys."
              },
              {
               "id": "keys-sdm-backend",
               "source": "swift-ntag424's own values, not published elsewhere",
               "kind": "card_keys",
               "input": {
                "scheme": "sdm-backend",
                "master": "8F3A51C7D20B946E1CA5F0487B39D6E2",
                "uid": "04C1D2E3F4A580",
                "generation": 0
               },
               "expected": {
                "k0": "8B6E45443A368EC9CD0670944600BE7E",
                "k1": "B022DEC6C9FFE33874D68B1EBC511AD6",
                "k2": "88A1B2F8F70A960EB3E1F2E09E3F9E86",
                "k3": "515627276BBB157D92BD17253C9A0BD1",
                "k4": "AD76B356C41B0D2B0876272F76574D47"
               }
              },
              {
               "id": "keys-sdm-backend-legacy",
               "source": "swift-ntag424's own values, not published elsewhere",
               "kind": "card_keys",
               "input": {
                "scheme": "sdm-backend-legacy",
                "master": "8F3A51C7D20B946E1CA5F0487B39D6E2",
                "uid": "04C1D2E3F4A580",
                "generation": 0
               },
               "expected": {
                "k0": "8AA6868098B16891F5CFE16196EC6EE2",
                "k1": "B8113EAED4E9AFB4A8CDC1ADF3F453D2",
                "k2": "31FCFC9B036A8CC7F075AFD6FD525E42",
                "k3": "FA527111192826E934EBA7428D2A386A",
                "k4": "E6E9FE1017DC6B8C2E0E7CF079EBF286"
               }
              },
              {
               "id": "keys-dnacommunicator",
               "source": "swift-ntag424's own values, not published elsewhere",
               "kind": "card_keys",
               "input": {
                "scheme": "dnacommunicator",
                "master": "8F3A51C7D20B946E1CA5F0487B39D6E2",
                "uid": "04C1D2E3F4A580",
                "generation": 0
               },
               "expected": {
                "k0": "8F3A51C7D20B946E1CA5F0487B39D6E2",
                "k1": "B8BA581D9FE0607E0F283792726E3796",
                "k2": "22DF8D77553A5CF406455607A39EFF35",
                "k3": "85E341BA912CB28B9F3148EADB14D5BE",
                "k4": "8E4D9236697E604E4ED982E44D417715"
               },
               "note": "k0, k1 and k2 are as in DnaCommunicator's sample app. The scheme leaves the other slots open, and they hold this project's filler keys."
              }
             ]
            }
            """#
        ),
        (
            "nist-aes-cmac.json",
            #"""
            {
             "title": "AES-128, CBC and CMAC",
             "origin": "NIST and IETF figures, seen second-hand",
             "cases": [
              {
               "id": "fips197-c1",
               "source": "FIPS 197, appendix C.1",
               "kind": "aes_ecb",
               "input": {
                "key": "000102030405060708090A0B0C0D0E0F",
                "plaintext": "00112233445566778899AABBCCDDEEFF"
               },
               "expected": {
                "ciphertext": "69C4E0D86A7B0430D8CDB78070B4C55A"
               }
              },
              {
               "id": "sp800-38a-ecb",
               "source": "NIST SP 800-38A, F.1.1 and F.1.2",
               "kind": "aes_ecb",
               "input": {
                "key": "2B7E151628AED2A6ABF7158809CF4F3C",
                "plaintext": "6BC1BEE22E409F96E93D7E117393172AAE2D8A571E03AC9C9EB76FAC45AF8E5130C81C46A35CE411E5FBC1191A0A52EFF69F2445DF4F9B17AD2B417BE66C3710"
               },
               "expected": {
                "ciphertext": "3AD77BB40D7A3660A89ECAF32466EF97F5D3D58503B9699DE785895A96FDBAAF43B1CD7F598ECE23881B00E3ED0306887B0C785E27E8AD3F8223207104725DD4"
               }
              },
              {
               "id": "sp800-38a-cbc",
               "source": "NIST SP 800-38A, F.2.1 and F.2.2",
               "kind": "aes_cbc",
               "input": {
                "key": "2B7E151628AED2A6ABF7158809CF4F3C",
                "iv": "000102030405060708090A0B0C0D0E0F",
                "plaintext": "6BC1BEE22E409F96E93D7E117393172AAE2D8A571E03AC9C9EB76FAC45AF8E5130C81C46A35CE411E5FBC1191A0A52EFF69F2445DF4F9B17AD2B417BE66C3710"
               },
               "expected": {
                "ciphertext": "7649ABAC8119B246CEE98E9B12E9197D5086CB9B507219EE95DB113A917678B273BED6B8E3C1743B7116E69E222295163FF1CAA1681FAC09120ECA307586E1A7"
               }
              },
              {
               "id": "rfc4493-subkeys",
               "source": "NIST SP 800-38B, D.1; RFC 4493, section 4",
               "kind": "cmac_subkeys",
               "input": {
                "key": "2B7E151628AED2A6ABF7158809CF4F3C"
               },
               "expected": {
                "l": "7DF76B0C1AB899B33E42F047B91B546F",
                "k1": "FBEED618357133667C85E08F7236A8DE",
                "k2": "F7DDAC306AE266CCF90BC11EE46D513B"
               }
              },
              {
               "id": "rfc4493-example-1",
               "source": "NIST SP 800-38B, D.1; RFC 4493, section 4, example 1",
               "kind": "aes_cmac",
               "input": {
                "key": "2B7E151628AED2A6ABF7158809CF4F3C",
                "message": ""
               },
               "expected": {
                "mac": "BB1D6929E95937287FA37D129B756746"
               }
              },
              {
               "id": "rfc4493-example-2",
               "source": "NIST SP 800-38B, D.1; RFC 4493, section 4, example 2",
               "kind": "aes_cmac",
               "input": {
                "key": "2B7E151628AED2A6ABF7158809CF4F3C",
                "message": "6BC1BEE22E409F96E93D7E117393172A"
               },
               "expected": {
                "mac": "070A16B46B4D4144F79BDD9DD04A287C"
               }
              },
              {
               "id": "rfc4493-example-3",
               "source": "NIST SP 800-38B, D.1; RFC 4493, section 4, example 3",
               "kind": "aes_cmac",
               "input": {
                "key": "2B7E151628AED2A6ABF7158809CF4F3C",
                "message": "6BC1BEE22E409F96E93D7E117393172AAE2D8A571E03AC9C9EB76FAC45AF8E5130C81C46A35CE411"
               },
               "expected": {
                "mac": "DFA66747DE9AE63030CA32611497C827"
               }
              },
              {
               "id": "rfc4493-example-4",
               "source": "NIST SP 800-38B, D.1; RFC 4493, section 4, example 4",
               "kind": "aes_cmac",
               "input": {
                "key": "2B7E151628AED2A6ABF7158809CF4F3C",
                "message": "6BC1BEE22E409F96E93D7E117393172AAE2D8A571E03AC9C9EB76FAC45AF8E5130C81C46A35CE411E5FBC1191A0A52EFF69F2445DF4F9B17AD2B417BE66C3710"
               },
               "expected": {
                "mac": "51F0BEBF7E3B9D92FC49741779363CFE"
               }
              }
             ]
            }
            """#
        ),
    ]
}
