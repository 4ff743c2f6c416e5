// Other programs, locks and the file system, as far as Lua's own library lacks them. What can fail
// returns nil and the reason.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "bind/bind.h"

extern char **environ;

static int push_errno(lua_State *L, int code) {
    lua_pushnil(L);
    lua_pushstring(L, strerror(code));
    return 2;
}

static char **arg_words(lua_State *L, int index) {
    size_t count = lua_rawlen(L, index);
    char **words = lua_newuserdatauv(L, (count + 2) * sizeof(char *), 0);
    size_t i = 0;
    do {
        luaL_argcheck(L, lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TSTRING, index,
                      "not a string");
        words[i] = (char *)lua_tostring(L, -1); // the list keeps it alive
        lua_pop(L, 1);
    } while (++i < count);
    words[i] = NULL;
    return words;
}

// Starts a program from a list of words, with no input. Given a path, its output is appended there.
static int l_spawn(lua_State *L) {
    const char *paths[] = {"/dev/null", luaL_optstring(L, 2, NULL), luaL_optstring(L, 3, NULL)};
    char **words = arg_words(L, 1);
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code != 0) return push_errno(L, code);
    for (int fd = 0; fd < 3 && code == 0; fd++) {
        if (paths[fd])
            code = posix_spawn_file_actions_addopen(
                &actions, fd, paths[fd], fd ? O_WRONLY | O_CREAT | O_APPEND : O_RDONLY, 0666);
    }
    pid_t pid = 0;
    if (code == 0) code = posix_spawnp(&pid, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (code != 0) return push_errno(L, code);
    lua_pushinteger(L, pid);
    return 1;
}

// Becomes another program, and returns only if it cannot.
static int l_become(lua_State *L) {
    char **words = arg_words(L, 1);
    execvp(words[0], words);
    return push_errno(L, errno);
}

// Waits for one child, or for any with -1. Returns its pid and its status, which is 128 + n after
// signal n; or nothing if a signal came first, or if none has ended and `block` is false.
static int l_wait(lua_State *L) {
    int status;
    pid_t pid = waitpid((pid_t)luaL_checkinteger(L, 1), &status, lua_toboolean(L, 2) ? 0 : WNOHANG);
    if (pid < 0 && errno != EINTR) bind_raise(L, "lost track of a program that was started");
    if (pid <= 0) return 0;
    lua_pushinteger(L, pid);
    lua_pushinteger(L, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    return 2;
}

static int l_kill(lua_State *L) {
    kill((pid_t)luaL_checkinteger(L, 1), lua_toboolean(L, 2) ? SIGKILL : SIGTERM);
    return 0;
}

// Asks for SIGTERM when the parent dies, where the system can do that.
static int l_follow_parent(lua_State *L) {
    (void)L;
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
    return 0;
}

static int l_sleep(lua_State *L) {
    nanosleep(&(struct timespec){0, (long)(1e9 * clamp(arg_number(L, 1), 0, 0.999))}, NULL);
    return 0;
}

// Locks a file until the process ends. False if another process has it. Where the file system has
// no locks, there is nothing to hold, and the answer is true.
static int l_lock(lua_State *L) {
    int fd = open(luaL_checkstring(L, 1), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0) return push_errno(L, errno);
    bool taken =
        fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET}) != 0 &&
        (errno == EACCES || errno == EAGAIN);
    if (taken) close(fd);
    lua_pushboolean(L, !taken);
    return 1;
}

// The size of an ordinary file.
static int l_file_size(lua_State *L) {
    struct stat found;
    if (stat(luaL_checkstring(L, 1), &found) != 0) return push_errno(L, errno);
    if (!S_ISREG(found.st_mode)) return push_failure(L, &(Error){"it is not an ordinary file"});
    lua_pushinteger(L, found.st_size);
    return 1;
}

static int l_real_path(lua_State *L) {
    char path[PATH_MAX];
    if (!realpath(luaL_checkstring(L, 1), path)) return push_errno(L, errno);
    lua_pushstring(L, path);
    return 1;
}

static int l_remove_drafts(lua_State *L) {
    drafts_remove(luaL_checkstring(L, 1));
    return 0;
}

void bind_system(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"spawn", l_spawn},
        {"become", l_become},
        {"wait", l_wait},
        {"kill", l_kill},
        {"follow_parent", l_follow_parent},
        {"sleep", l_sleep},
        {"lock", l_lock},
        {"file_size", l_file_size},
        {"real_path", l_real_path},
        {"remove_drafts", l_remove_drafts},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
