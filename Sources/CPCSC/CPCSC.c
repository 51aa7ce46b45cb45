#include "CPCSC.h"

#include <stddef.h>

/* DWORD, LONG and the handles have 32 bits on macOS, and are longs in pcsc-lite. */
#ifdef __APPLE__
#include <PCSC/winscard.h>
#include <PCSC/wintypes.h>
static const char *load_pcsc(void) { return NULL; }
#else
#include "PCSCLite.h"
#endif

static const DWORD protocols = SCARD_PROTOCOL_T0 | SCARD_PROTOCOL_T1;

const char *ntag_pcsc_load(void) { return load_pcsc(); }

uint32_t ntag_pcsc_establish(ntag_pcsc_handle *context) {
    SCARDCONTEXT made = 0;
    LONG status = SCardEstablishContext(SCARD_SCOPE_SYSTEM, NULL, NULL, &made);
    *context = made;
    return (uint32_t)status;
}

void ntag_pcsc_release(ntag_pcsc_handle context) { SCardReleaseContext((SCARDCONTEXT)context); }

uint32_t ntag_pcsc_list(ntag_pcsc_handle context, char *names, uint32_t *length) {
    DWORD size = *length;
    LONG status = SCardListReaders((SCARDCONTEXT)context, NULL, names, &size);
    *length = (uint32_t)size;
    return (uint32_t)status;
}

uint32_t ntag_pcsc_watch(ntag_pcsc_handle context, const char *reader, uint32_t known_bits, uint32_t milliseconds,
                         ntag_pcsc_slot *slot) {
    SCARD_READERSTATE state = {.szReader = reader, .dwCurrentState = known_bits};
    LONG status = SCardGetStatusChange((SCARDCONTEXT)context, milliseconds, &state, 1);
    uint32_t bits = (uint32_t)state.dwEventState;
    slot->bits = bits & ~(uint32_t)SCARD_STATE_CHANGED;
    slot->is_unknown = bits & SCARD_STATE_UNKNOWN;
    slot->has_card = (bits & SCARD_STATE_PRESENT) && !(bits & SCARD_STATE_MUTE);
    slot->is_busy = bits & (SCARD_STATE_EXCLUSIVE | SCARD_STATE_INUSE);
    slot->atr_length = (uint32_t)state.cbAtr;
    _Static_assert(sizeof slot->atr == sizeof state.rgbAtr, "the longest ATR has 33 bytes");
    __builtin_memcpy(slot->atr, state.rgbAtr, sizeof slot->atr);
    return (uint32_t)status;
}

uint32_t ntag_pcsc_connect(ntag_pcsc_handle context, const char *reader, ntag_pcsc_handle *card, uint32_t *protocol) {
    SCARDHANDLE made = 0;
    DWORD active = 0;
    LONG status = SCardConnect((SCARDCONTEXT)context, reader, SCARD_SHARE_EXCLUSIVE, protocols, &made, &active);
    *card = made;
    *protocol = (uint32_t)active;
    return (uint32_t)status;
}

uint32_t ntag_pcsc_reset(ntag_pcsc_handle card, uint32_t *protocol) {
    DWORD active = *protocol;
    LONG status = SCardReconnect((SCARDHANDLE)card, SCARD_SHARE_EXCLUSIVE, protocols, SCARD_RESET_CARD, &active);
    *protocol = (uint32_t)active;
    return (uint32_t)status;
}

uint32_t ntag_pcsc_transmit(ntag_pcsc_handle card, uint32_t protocol, const uint8_t *command, uint32_t command_length,
                            uint8_t *reply, uint32_t *reply_length) {
    const SCARD_IO_REQUEST *request = protocol == SCARD_PROTOCOL_T0 ? SCARD_PCI_T0 : SCARD_PCI_T1;
    DWORD size = *reply_length;
    LONG status = SCardTransmit((SCARDHANDLE)card, request, command, command_length, NULL, reply, &size);
    *reply_length = (uint32_t)size;
    return (uint32_t)status;
}

uint32_t ntag_pcsc_disconnect(ntag_pcsc_handle card, bool resetting) {
    return (uint32_t)SCardDisconnect((SCARDHANDLE)card, resetting ? SCARD_RESET_CARD : SCARD_LEAVE_CARD);
}

const char *ntag_pcsc_describe(uint32_t status) { return pcsc_stringify_error((LONG)status); }
