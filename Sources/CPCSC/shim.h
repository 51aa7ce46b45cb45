#pragma once
#include <stddef.h>
#include <winscard.h>

/* Swift cannot take the address of the library's protocol constants. */
static inline LONG ntag_transmit(SCARDHANDLE card, DWORD protocol, const BYTE *command, DWORD command_length,
                                 BYTE *reply, DWORD *reply_length) {
    const SCARD_IO_REQUEST *request = protocol == SCARD_PROTOCOL_T0 ? SCARD_PCI_T0 : SCARD_PCI_T1;
    return SCardTransmit(card, request, command, command_length, NULL, reply, reply_length);
}
