#include "host/signals.h"

#include "bind/bind.h"

// A shell or `timeout` may deliver one request twice, to the process and to its group.
static const double REPEAT_SECONDS = 0.1;

static lua_State *volatile watched;
static volatile double first_at;

// The library polls between whole operations, so only the scenario's own code is broken into.
static void stop_scenario(lua_State *L, lua_Debug *frame) {
    if (!lua_getinfo(L, "S", frame) || bind_is_library(frame)) return;
    lua_pushliteral(L, "interrupted");
    lua_error(L);
}

// A second Ctrl-C kills. SIGTERM may well come twice, and whoever means it sends SIGKILL next.
static void on_signal(int number) {
    if (machine.signal || machine.held) {
        if (number != SIGINT || machine_clock() - first_at < REPEAT_SECONDS) return;
        (void)signal(number, SIG_DFL);
        (void)raise(number);
        return;
    }
    first_at = machine_clock();
    if (machine.holding) {
        machine.held = number;
        return;
    }
    machine.signal = number;
    if (watched)
        lua_sethook(watched, stop_scenario, LUA_MASKCOUNT, 1); // made to be called from here
}

void signals_watch(lua_State *L) {
    watched = L;
    struct sigaction action = {.sa_handler = on_signal};
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    (void)signal(SIGXFSZ, SIG_IGN); // a write past the size limit then fails like any other
}
