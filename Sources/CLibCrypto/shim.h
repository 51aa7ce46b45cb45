#pragma once
#include <openssl/crypto.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/kdf.h>
#include <openssl/params.h>
#include <openssl/rand.h>
#include <string.h>

/* Parameter lists borrow their strings and buffers, which is easier to get right in C. */
static inline EVP_PKEY *ntag_secp224r1_public_key(const unsigned char *point, size_t length) {
    char curve[] = "secp224r1";
    OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string("group", curve, 0),
        OSSL_PARAM_construct_octet_string("pub", (void *)point, length),
        OSSL_PARAM_construct_end(),
    };
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);
    if (context && EVP_PKEY_fromdata_init(context) == 1) EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, params);
    EVP_PKEY_CTX_free(context);
    return key;
}

static inline int ntag_hkdf_sha256(const void *secret, size_t secret_length, const char *info, unsigned char *key,
                                   size_t key_length) {
    char digest[] = "SHA256";
    OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string("digest", digest, 0),
        OSSL_PARAM_construct_octet_string("key", (void *)secret, secret_length),
        OSSL_PARAM_construct_octet_string("info", (void *)info, strlen(info)),
        OSSL_PARAM_construct_end(),
    };
    EVP_KDF *kdf = EVP_KDF_fetch(NULL, "HKDF", NULL);
    EVP_KDF_CTX *context = kdf ? EVP_KDF_CTX_new(kdf) : NULL;
    int status = context ? EVP_KDF_derive(context, key, key_length, params) : 0;
    EVP_KDF_CTX_free(context);
    EVP_KDF_free(kdf);
    return status;
}
