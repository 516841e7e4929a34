// Preloaded into one process, shows it FOLDER/cgroup and FOLDER/mountinfo in place of its own.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    if (strncmp(path, "/proc/", 6) == 0) {
        const char *name = strrchr(path, '/');
        if (strcmp(name, "/cgroup") == 0) path = FOLDER "/cgroup";
        if (strcmp(name, "/mountinfo") == 0) path = FOLDER "/mountinfo";
    }
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
