#pragma once
#include <microhttpd.h>

typedef void *(*ntag_http_begin)(void *server, const char *target, struct MHD_Connection *connection);

/* Swift can neither call a variadic function nor combine these enums. A connection's memory holds its request's head, a
 * copy of the cookies in that, and the head of the reply. */
static inline struct MHD_Daemon *ntag_http_start(int listener, void *server, ntag_http_begin begin,
                                                 MHD_AccessHandlerCallback handle, MHD_RequestCompletedCallback end,
                                                 MHD_NotifyConnectionCallback notice,
                                                 unsigned connection_limit, unsigned idle_seconds, int suspends) {
    return MHD_start_daemon(MHD_USE_AUTO | (suspends ? MHD_ALLOW_SUSPEND_RESUME : 0), 0, NULL, NULL, handle, server,
                            MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_URI_LOG_CALLBACK, begin, server,
                            MHD_OPTION_NOTIFY_CONNECTION, notice, server,
                            MHD_OPTION_NOTIFY_COMPLETED, end, server, MHD_OPTION_CONNECTION_LIMIT, connection_limit,
                            MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
                            (size_t)40 << 10, MHD_OPTION_END);
}

static const enum MHD_Result ntag_http_go_on = MHD_YES, ntag_http_hang_up = MHD_NO;

static const enum MHD_ConnectionNotificationCode ntag_http_opened = MHD_CONNECTION_NOTIFY_STARTED;

static inline int ntag_http_socket(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    return info ? info->connect_fd : -1;
}

static inline size_t ntag_http_head_size(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    return info ? info->header_size : 0;
}

static inline const char *ntag_http_header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static inline struct MHD_Response *ntag_http_response(const void *body, size_t length) {
    return MHD_create_response_from_buffer(length, (void *)body, MHD_RESPMEM_MUST_COPY);
}
