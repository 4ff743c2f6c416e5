// The engine reports a failure by returning false with a message; it never prints or exits.
#pragma once

#include <stdbool.h>

typedef struct {
    char text[768];
} Error;

void error_format(Error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Sets the message and yields false: `return FAIL(err, "...")`.
#define FAIL(err, ...) (error_format(err, __VA_ARGS__), false)
#define FAIL_MEMORY(err) FAIL(err, "there is not enough memory")
