/* Writes COUNT genuine tap URLs, going round CARDS cards, with OpenSSL's own CMAC and none of the code under test.
 *
 *   make_taps fixed K1 K2 CARDS COUNT
 *   make_taps bolt ISSUERKEY SETS CARDS COUNT
 *
 * Bolt cards are of generation 0. They go round SETS issuer keys, whose last byte counts up from the one given. */
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static EVP_MAC_CTX *mac;

static void check(int ok) {
    if (ok) return;
    fputs("usage: make_taps fixed K1 K2 CARDS COUNT | bolt ISSUERKEY SETS CARDS COUNT\n", stderr);
    exit(2);
}

static void cmac(const uint8_t key[16], const void *message, size_t length, uint8_t out[16]) {
    check(EVP_MAC_init(mac, key, 16, NULL) && EVP_MAC_update(mac, message, length) && EVP_MAC_final(mac, out, NULL, 16));
}

int main(int argc, char **argv) {
    check(argc == 6);
    int bolt = !strcmp(argv[1], "bolt");
    long cards = atol(argv[4]), count = atol(argv[5]), sets = bolt ? atol(argv[3]) : 1;
    uint8_t issuer[16] = {0}, k1[16] = {0}, k2[16], key[16];
    OSSL_PARAM cipher[] = {OSSL_PARAM_utf8_string("cipher", "AES-128-CBC", 11), OSSL_PARAM_END};
    mac = EVP_MAC_CTX_new(EVP_MAC_fetch(NULL, "CMAC", NULL));
    check(cards > 0 && sets > 0 && mac && EVP_MAC_CTX_set_params(mac, cipher));
    check(OPENSSL_hexstr2buf_ex(bolt ? issuer : k1, 16, NULL, argv[2], 0));
    if (!bolt) check(OPENSSL_hexstr2buf_ex(k2, 16, NULL, argv[3], 0));
    EVP_CIPHER_CTX *meta = EVP_CIPHER_CTX_new();
    check(meta && EVP_EncryptInit_ex2(meta, EVP_aes_128_ecb(), k1, NULL, NULL));
    uint8_t first = issuer[15];

    for (long tap = 0; tap < count; tap++) {
        /* An odd factor scatters the UIDs without making two the same. */
        uint64_t serial = (uint64_t)(tap % cards) * 0x9E3779B97F4BULL, counter = (uint64_t)(tap / cards) + 1;
        uint8_t picc[16] = {0xc7, 0x04}, seed[15] = {0x2d, 0x00, 0x3f, 0x75}, sv2[16] = {0x3c, 0xc3, 0x00, 0x01, 0x00, 0x80};
        for (int i = 0; i < 6; i++) picc[2 + i] = (uint8_t)(serial >> 8 * i);
        for (int i = 0; i < 3; i++) picc[8 + i] = (uint8_t)(counter >> 8 * i);
        if (bolt) {
            issuer[15] = (uint8_t)(first + tap % cards % sets);
            cmac(issuer, "\x2d\x00\x3f\x77", 4, k1);
            check(EVP_EncryptInit_ex2(meta, NULL, k1, NULL, NULL));
            memcpy(seed + 4, picc + 1, 7);
            cmac(issuer, seed, sizeof seed, key);
            cmac(key, "\x2d\x00\x3f\x78", 4, k2);
        }
        memcpy(sv2 + 6, picc + 1, 10);
        cmac(k2, sv2, sizeof sv2, key);
        cmac(key, "", 0, key);
        for (int i = 0; i < 8; i++) key[i] = key[2 * i + 1];
        check(EVP_Cipher(meta, picc, picc, 16) > 0);
        char p[33], c[17];
        check(OPENSSL_buf2hexstr_ex(p, sizeof p, NULL, picc, 16, 0) && OPENSSL_buf2hexstr_ex(c, sizeof c, NULL, key, 8, 0));
        printf("lnurlw://card.example.com/ln?p=%s&c=%s\n", p, c);
    }
    return fflush(stdout) != 0;
}
