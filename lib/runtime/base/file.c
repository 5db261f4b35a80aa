#include "runtime/base/file.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <windows.h>

/* Windows reads fopen's path in the user's code page, so it is given UTF-16. */
FILE *qs_open_binary(const char *path)
{
    enum { LONGEST_PATH = 4096 };
    wchar_t wide[LONGEST_PATH];
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, LONGEST_PATH))
        return _wfopen(wide, L"rbN");
    errno = GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ENAMETOOLONG : EILSEQ;
    return NULL;
}

FILE *qs_binary_stdin(void)
{
    _setmode(_fileno(stdin), _O_BINARY);
    return stdin;
}
#else
/* POSIX's "e", like Windows's "N", keeps a child process from inheriting the file. Other systems ignore it. */
FILE *qs_open_binary(const char *path)
{
    return fopen(path, "rbe");
}

FILE *qs_binary_stdin(void)
{
    return stdin;
}
#endif
