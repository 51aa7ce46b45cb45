#pragma once
#include <microhttpd.h>

typedef void *(*ntag_http_begin)(void *server, const char *target, struct MHD_Connection *connection);

/* Swift can neither call a variadic function nor combine these enums. */
static inline struct MHD_Daemon *ntag_http_start(int listener, void *server, ntag_http_begin begin,
                                                 MHD_AccessHandlerCallback handle, MHD_RequestCompletedCallback end,
                                                 unsigned connection_limit, unsigned idle_seconds) {
    return MHD_start_daemon(MHD_USE_AUTO, 0, NULL, NULL, handle, server,
                            MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_URI_LOG_CALLBACK, begin, server,
                            MHD_OPTION_NOTIFY_COMPLETED, end, server, MHD_OPTION_CONNECTION_LIMIT, connection_limit,
                            MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
                            (size_t)16 << 10, MHD_OPTION_END);
}

static const enum MHD_Result ntag_http_go_on = MHD_YES, ntag_http_hang_up = MHD_NO;

static inline const char *ntag_http_header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static inline struct MHD_Response *ntag_http_response(const void *body, size_t length) {
    return MHD_create_response_from_buffer(length, (void *)body, MHD_RESPMEM_MUST_COPY);
}
