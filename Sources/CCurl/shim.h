#pragma once
#include <curl/curl.h>

/* Swift cannot call variadic functions. */
static inline CURLcode ntag_curl_set_long(CURL *curl, CURLoption option, long value) {
    return curl_easy_setopt(curl, option, value);
}

static inline CURLcode ntag_curl_set_text(CURL *curl, CURLoption option, const char *value) {
    return curl_easy_setopt(curl, option, value);
}

static inline CURLcode ntag_curl_set_headers(CURL *curl, struct curl_slist *headers) {
    return curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
}

static inline CURLcode ntag_curl_set_writer(CURL *curl, curl_write_callback writer, void *context) {
    CURLcode status = curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, writer);
    return status == CURLE_OK ? curl_easy_setopt(curl, CURLOPT_WRITEDATA, context) : status;
}

static inline CURLcode ntag_curl_set_departure(CURL *curl, curl_prereq_callback departure, void *context) {
    CURLcode status = curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, departure);
    return status == CURLE_OK ? curl_easy_setopt(curl, CURLOPT_PREREQDATA, context) : status;
}

static inline long ntag_curl_get_long(CURL *curl, CURLINFO info) {
    long value = 0;
    curl_easy_getinfo(curl, info, &value);
    return value;
}

/* In seconds; 0 without a Retry-After header. */
static inline long long ntag_curl_get_retry_after(CURL *curl) {
    curl_off_t value = 0;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &value);
    return value;
}
