// The files of the desk's page, which are built into the command as they stand in the folder Page.
#pragma once

#include <stddef.h>

typedef struct {
    const char *_Nonnull name;
    const char *_Nonnull type;
    const unsigned char *_Nonnull bytes;
    size_t size;
} ntag_page_file;

extern const size_t ntag_page_file_count;

/// The index must be below `ntag_page_file_count`.
ntag_page_file ntag_page_file_at(size_t index);
