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
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "base/affinity.h"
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
    affinity_widen();
    if (code == 0) code = posix_spawnp(&pid, words[0], &actions, NULL, words, environ);
    affinity_restore();
    posix_spawn_file_actions_destroy(&actions);
    if (code != 0) return push_errno(L, code);
    lua_pushinteger(L, pid);
    return 1;
}

// Becomes another program, and returns only if it cannot.
static int l_become(lua_State *L) {
    char **words = arg_words(L, 1);
    affinity_widen();
    execvp(words[0], words);
    int code = errno;
    affinity_restore();
    return push_errno(L, code);
}

// Keeps the variables whose names start with a prefix from the programs that are started later.
static int l_unset_variables(lua_State *L) {
    size_t length;
    const char *prefix = luaL_checklstring(L, 1, &length);
    lua_newtable(L);
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, prefix, length) != 0) continue;
        lua_pushlstring(L, *entry, strcspn(*entry, "="));
        lua_pushboolean(L, true);
        lua_rawset(L, -3);
    }
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) unsetenv(lua_tostring(L, -2));
    return 0;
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

static int l_truncate(lua_State *L) {
    if (truncate(luaL_checkstring(L, 1), luaL_checkinteger(L, 2)) != 0) return push_errno(L, errno);
    lua_pushboolean(L, true);
    return 1;
}

static int push_real_path(lua_State *L, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real)) return push_errno(L, errno);
    lua_pushstring(L, real);
    return 1;
}

static int l_real_path(lua_State *L) { return push_real_path(L, luaL_checkstring(L, 1)); }

// The file of the running program.
static int l_program_path(lua_State *L) {
    char path[PATH_MAX] = "/proc/self/exe";
#ifdef __APPLE__
    if (_NSGetExecutablePath(path, &(uint32_t){sizeof path}) != 0)
        return push_errno(L, ENAMETOOLONG);
#endif
    return push_real_path(L, path);
}

static int l_remove_drafts(lua_State *L) {
    drafts_remove(luaL_checkstring(L, 1));
    return 0;
}

void bind_system(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"spawn", l_spawn},
        {"become", l_become},
        {"unset_variables", l_unset_variables},
        {"wait", l_wait},
        {"kill", l_kill},
        {"follow_parent", l_follow_parent},
        {"sleep", l_sleep},
        {"lock", l_lock},
        {"file_size", l_file_size},
        {"truncate", l_truncate},
        {"real_path", l_real_path},
        {"program_path", l_program_path},
        {"remove_drafts", l_remove_drafts},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
