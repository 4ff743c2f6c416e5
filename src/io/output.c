#include "io/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char DRAFT_ENDING[] = ".squishy.part";

static bool fail_on(const char *path, int code, Error *err) {
    return FAIL(err, "cannot write '%.400s': %s", path, strerror(code));
}

bool folders_make(const char *path, Error *err) {
    char folder[PATH_MAX];
    if (strlen(path) >= sizeof folder) return fail_on(path, ENAMETOOLONG, err);
    for (size_t i = 0; path[i]; i++) {
        folder[i] = '\0';
        if (path[i] == '/' && i > 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
            return fail_on(path, errno, err);
        folder[i] = path[i];
    }
    return true;
}

// Opens a new file in the same folder, from where it can be renamed in one move.
static int open_draft(const char *path, char draft[PATH_MAX]) {
    if (snprintf(draft, PATH_MAX, "%s.%ld%s", path, (long)getpid(), DRAFT_ENDING) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
}

// Follows a link, so that it is the target that gets replaced. Returns a new string or NULL.
static char *checked_target(const char *path, Error *err) {
    struct stat found;
    if (stat(path, &found) != 0) {
        char *copy = strdup(path);
        if (!copy) fail_on(path, errno, err);
        return copy;
    }
    if (!S_ISREG(found.st_mode)) {
        error_format(err, "cannot write '%.400s': it is %s", path,
                     S_ISDIR(found.st_mode) ? "a folder" : "not an ordinary file");
        return NULL;
    }
    char *target = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
    if (!target) fail_on(path, errno, err);
    return target;
}

bool output_open(Output *out, const char *path, Error *err) {
    *out = (Output){.fd = -1};
    char *target = folders_make(path, err) ? checked_target(path, err) : NULL, draft[PATH_MAX];
    if (!target) return false;
    int fd = open_draft(target, draft), code = errno;
    if (fd < 0) {
        free(target);
        return fail_on(path, code, err);
    }
    close(fd);
    unlink(draft);
    out->path = target;
    return true;
}

static bool write_at(int fd, off_t at, const char *data, size_t size) {
    while (size > 0) {
        ssize_t written = pwrite(fd, data, size, at);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return false;
        data += written;
        at += written;
        size -= (size_t)written;
    }
    return true;
}

// Makes a rename last. Some file systems cannot, and the file is whole either way.
static void sync_folder(char *path_inside) {
    int fd = open(dirname(path_inside), O_RDONLY | O_CLOEXEC);
    if (fd < 0) return;
    fsync(fd);
    close(fd);
}

static bool write_first(Output *out, Bytes record, Error *err) {
    char draft[PATH_MAX];
    int fd = open_draft(out->path, draft);
    if (fd < 0) return fail_on(out->path, errno, err);
    if (!write_at(fd, 0, record.data, record.size) || (out->durable && fsync(fd) != 0) ||
        rename(draft, out->path) != 0) {
        int code = errno;
        close(fd);
        unlink(draft);
        return fail_on(out->path, code, err);
    }
    out->fd = fd;
    out->size = (off_t)record.size;
    if (out->durable) sync_folder(draft);
    return true;
}

bool output_append(Output *out, Bytes record, size_t replaced, Error *err) {
    if (out->fd < 0) return write_first(out, record, err);
    const char *data = record.data;
    if (!write_at(out->fd, out->size, data + replaced, record.size - replaced) ||
        !write_at(out->fd, out->size - (off_t)replaced, data, replaced)) {
        int code = errno;
        return fail_on(out->path, ftruncate(out->fd, out->size) == 0 ? code : errno, err);
    }
    out->size += (off_t)(record.size - replaced);
    return true;
}

bool output_patch(Output *out, off_t at, Bytes bytes, Error *err) {
    return write_at(out->fd, at, bytes.data, bytes.size) || fail_on(out->path, errno, err);
}

bool output_rewind(Output *out, off_t size, Bytes tail, Error *err) {
    struct stat found;
    if (stat(out->path, &found) != 0 || found.st_size < size || size < (off_t)tail.size)
        return FAIL(err,
                    "cannot go on with '%.400s': it is missing, or shorter than when the "
                    "checkpoint was saved; put it back, or record under another name",
                    out->path);
    out->fd = open(out->path, O_WRONLY | O_CLOEXEC);
    out->size = size;
    return (out->fd >= 0 && write_at(out->fd, size - (off_t)tail.size, tail.data, tail.size) &&
            ftruncate(out->fd, size) == 0) ||
           fail_on(out->path, errno, err);
}

bool output_sync(Output *out, Error *err) {
    return out->fd < 0 || fsync(out->fd) == 0 || fail_on(out->path, errno, err);
}

bool output_close(Output *out, Error *err) {
    bool ok = !out->path || out->fd < 0 || close(out->fd) == 0 || fail_on(out->path, errno, err);
    free(out->path);
    *out = (Output){.fd = -1};
    return ok;
}

void drafts_remove(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *ending = strstr(entry->d_name, DRAFT_ENDING);
        if (ending && strcmp(ending, DRAFT_ENDING) == 0) unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
}
