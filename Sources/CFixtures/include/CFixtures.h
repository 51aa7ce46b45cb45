// The files of Fixtures that are built into the library. They are embedded in C because SwiftPM's embedInCode makes an
// array literal, which Swift takes minutes to compile at this size.
#pragma once

#include <stddef.h>

typedef struct {
    const char *_Nonnull name;
    const unsigned char *_Nonnull bytes;
    size_t size;
} ntag_fixture;

extern const size_t ntag_fixture_count;

/// The files are in order of name. The index must be below `ntag_fixture_count`.
ntag_fixture ntag_fixture_at(size_t index);
