#pragma once
#include <sqlite3.h>
#include <stdint.h>

/* SQLITE_TRANSIENT is a cast that Swift does not import. */
static inline int ntag_bind_text(sqlite3_stmt *statement, int index, const char *text, int length) {
    return sqlite3_bind_text(statement, index, text, length, SQLITE_TRANSIENT);
}

static inline int ntag_bind_blob(sqlite3_stmt *statement, int index, const void *bytes, int length) {
    return sqlite3_bind_blob(statement, index, length ? bytes : "", length, SQLITE_TRANSIENT);
}

/* SQLite's own handler backs off to a tenth of a second, and so would miss the pause between two large commits. */
static inline int ntag_try_again(void *tries, int count) { return count < (intptr_t)tries && sqlite3_sleep(1) >= 0; }

static inline int ntag_wait_when_busy(sqlite3 *connection, int milliseconds) {
    return sqlite3_busy_handler(connection, ntag_try_again, (void *)(intptr_t)milliseconds);
}

/* Apple's build would keep the log and its index after a clean close, where they would look like those of a crash. */
static inline int ntag_remove_log_on_close(sqlite3 *connection) {
    int persists = 0;
    return sqlite3_file_control(connection, "main", SQLITE_FCNTL_PERSIST_WAL, &persists);
}

/* Swift cannot call variadic functions. */
static inline void ntag_skip_memory_statistics(void) { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); }

static inline int ntag_skip_checkpoint_on_close(sqlite3 *connection) {
    return sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, (int *)0);
}
