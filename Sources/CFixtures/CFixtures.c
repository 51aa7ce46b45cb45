#include "CFixtures.h"

// #embed is C23, and clang offers it in earlier modes too.
#pragma clang diagnostic ignored "-Wc23-extensions"

static const unsigned char an10922[] = {
#embed "../../Fixtures/an10922.json"
};
static const unsigned char an12196[] = {
#embed "../../Fixtures/an12196.json"
};
static const unsigned char an12304_lrp[] = {
#embed "../../Fixtures/an12304-lrp.json"
};
static const unsigned char an12321_lrp[] = {
#embed "../../Fixtures/an12321-lrp.json"
};
static const unsigned char bolt_deterministic[] = {
#embed "../../Fixtures/bolt-deterministic.json"
};
static const unsigned char key_schemes[] = {
#embed "../../Fixtures/key-schemes.json"
};
static const unsigned char nist_aes_cmac[] = {
#embed "../../Fixtures/nist-aes-cmac.json"
};
static const unsigned char sun_verifier[] = {
#embed "../../Fixtures/sun-verifier.json"
};

static const ntag_fixture fixtures[] = {
    {"an10922.json", an10922, sizeof an10922},
    {"an12196.json", an12196, sizeof an12196},
    {"an12304-lrp.json", an12304_lrp, sizeof an12304_lrp},
    {"an12321-lrp.json", an12321_lrp, sizeof an12321_lrp},
    {"bolt-deterministic.json", bolt_deterministic, sizeof bolt_deterministic},
    {"key-schemes.json", key_schemes, sizeof key_schemes},
    {"nist-aes-cmac.json", nist_aes_cmac, sizeof nist_aes_cmac},
    {"sun-verifier.json", sun_verifier, sizeof sun_verifier},
};

const size_t ntag_fixture_count = sizeof fixtures / sizeof fixtures[0];

ntag_fixture ntag_fixture_at(size_t index) { return fixtures[index]; }
