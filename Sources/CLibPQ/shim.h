#pragma once
#include <libpq-fe.h>

#ifndef LIBPQ_HAS_PIPELINING
#error "the trait Postgres needs libpq 14 or later"
#endif
