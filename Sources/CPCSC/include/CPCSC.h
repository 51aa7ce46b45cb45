/* PC/SC with the same types on Linux and macOS. The system's header stays out of this one, because the module map of
 * PCSC.framework forbids importing it into Swift. Each uint32_t result is a PC/SC status. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef int64_t ntag_pcsc_handle;

typedef struct {
    uint32_t bits;
    bool is_unknown, has_card, is_busy;
    uint32_t atr_length;
    uint8_t atr[33];
} ntag_pcsc_slot;

/* Must return NULL before any other function is called. Otherwise it returns why the system's library is not usable. */
const char *ntag_pcsc_load(void);

uint32_t ntag_pcsc_establish(ntag_pcsc_handle *context);
void ntag_pcsc_release(ntag_pcsc_handle context);
uint32_t ntag_pcsc_list(ntag_pcsc_handle context, char *names, uint32_t *length);

/* Waits until the slot's bits differ from the known ones. Zero stands for none, and returns at once. */
uint32_t ntag_pcsc_watch(ntag_pcsc_handle context, const char *reader, uint32_t known_bits, uint32_t milliseconds,
                         ntag_pcsc_slot *slot);

/* Takes the card exclusively. */
uint32_t ntag_pcsc_connect(ntag_pcsc_handle context, const char *reader, ntag_pcsc_handle *card, uint32_t *protocol);
uint32_t ntag_pcsc_reset(ntag_pcsc_handle card, uint32_t *protocol);
uint32_t ntag_pcsc_transmit(ntag_pcsc_handle card, uint32_t protocol, const uint8_t *command, uint32_t command_length,
                            uint8_t *reply, uint32_t *reply_length);
uint32_t ntag_pcsc_disconnect(ntag_pcsc_handle card, bool resetting);
const char *ntag_pcsc_describe(uint32_t status);
