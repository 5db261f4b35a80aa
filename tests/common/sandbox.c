#include "sandbox.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

char printed[16384];
static char folder_path[4096];
static int home, capture, saved_output, saved_errors;

int enter_sandbox(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    snprintf(folder_path, sizeof folder_path, "%s/qskin-test-XXXXXX", parent ? parent : "/tmp");
    home = open(".", O_RDONLY);
    return mkdtemp(folder_path) ? chdir(folder_path) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int leave_sandbox(void **state)
{
    (void)state;
    return fchdir(home) || close(home) || nftw(folder_path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

void assert_file_is(const char *path, const char *text)
{
    char *content = read_whole_file(path, NULL);
    assert_string_equal(content, text);
    free(content);
}

size_t count_entries(const char *folder)
{
    DIR *listing = opendir(folder);
    size_t count = 0;
    while (listing && readdir(listing))
        count++;
    assert_true(listing && closedir(listing) == 0);
    return count - 2;
}

void begin_capture(void)
{
    fflush(NULL);
    capture = memfd_create("printed", 0);
    saved_output = dup(STDOUT_FILENO);
    saved_errors = dup(STDERR_FILENO);
    dup2(capture, STDOUT_FILENO);
    dup2(capture, STDERR_FILENO);
}

void end_capture(void)
{
    fflush(NULL);
    clearerr(stdout);
    dup2(saved_output, STDOUT_FILENO);
    dup2(saved_errors, STDERR_FILENO);
    memset(printed, 0, sizeof printed);
    assert_true(pread(capture, printed, sizeof printed - 1, 0) >= 0);
    close(capture);
    close(saved_output);
    close(saved_errors);
}
