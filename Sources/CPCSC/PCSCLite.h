/* The part of pcsc-lite's interface that CPCSC uses, found in the system's libpcsclite at run time.
 *
 * The library speaks a private protocol to pcscd, so only the system's own copy is sure to fit the daemon. Loading it
 * late also lets a program that uses no reader run, and be built, on a machine without it. The types and numbers are
 * those of the ABI libpcsclite.so.1 on Linux. */
#pragma once
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

typedef unsigned long DWORD;
typedef long LONG, SCARDCONTEXT, SCARDHANDLE;

typedef struct {
    const char *szReader;
    void *pvUserData;
    DWORD dwCurrentState, dwEventState, cbAtr;
    unsigned char rgbAtr[33];
} SCARD_READERSTATE;

typedef struct {
    unsigned long dwProtocol, cbPciLength;
} SCARD_IO_REQUEST;

enum { SCARD_SCOPE_SYSTEM = 2 };
enum { SCARD_SHARE_EXCLUSIVE = 1 };
enum { SCARD_PROTOCOL_T0 = 1, SCARD_PROTOCOL_T1 = 2 };
enum { SCARD_LEAVE_CARD = 0, SCARD_RESET_CARD = 1 };
enum {
    SCARD_STATE_CHANGED = 0x0002,
    SCARD_STATE_UNKNOWN = 0x0004,
    SCARD_STATE_PRESENT = 0x0020,
    SCARD_STATE_EXCLUSIVE = 0x0080,
    SCARD_STATE_INUSE = 0x0100,
    SCARD_STATE_MUTE = 0x0200,
};

static const SCARD_IO_REQUEST *SCARD_PCI_T0, *SCARD_PCI_T1;
static LONG (*SCardEstablishContext)(DWORD, const void *, const void *, SCARDCONTEXT *);
static LONG (*SCardReleaseContext)(SCARDCONTEXT);
static LONG (*SCardListReaders)(SCARDCONTEXT, const char *, char *, DWORD *);
static LONG (*SCardGetStatusChange)(SCARDCONTEXT, DWORD, SCARD_READERSTATE *, DWORD);
static LONG (*SCardConnect)(SCARDCONTEXT, const char *, DWORD, DWORD, SCARDHANDLE *, DWORD *);
static LONG (*SCardReconnect)(SCARDHANDLE, DWORD, DWORD, DWORD, DWORD *);
static LONG (*SCardTransmit)(SCARDHANDLE, const SCARD_IO_REQUEST *, const unsigned char *, DWORD, SCARD_IO_REQUEST *,
                             unsigned char *, DWORD *);
static LONG (*SCardDisconnect)(SCARDHANDLE, DWORD);
static const char *(*pcsc_stringify_error)(LONG);

/* Why the library could not be loaded; empty if it was. */
static char load_failure[256];

static void find_symbols(void) {
    void *library = dlopen("libpcsclite.so.1", RTLD_NOW | RTLD_LOCAL);
#define FIND(name) (name = dlsym(library, #name))
    if (library && FIND(SCardEstablishContext) && FIND(SCardReleaseContext) && FIND(SCardListReaders) &&
        FIND(SCardGetStatusChange) && FIND(SCardConnect) && FIND(SCardReconnect) && FIND(SCardTransmit) &&
        FIND(SCardDisconnect) && FIND(pcsc_stringify_error) && (SCARD_PCI_T0 = dlsym(library, "g_rgSCardT0Pci")) &&
        (SCARD_PCI_T1 = dlsym(library, "g_rgSCardT1Pci"))) {
        return;
    }
#undef FIND
    snprintf(load_failure, sizeof load_failure, "%s", dlerror());
}

/* Returns NULL once the names above are set, and else the loader's reason. */
static const char *load_pcsc(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_symbols);
    return load_failure[0] ? load_failure : NULL;
}
