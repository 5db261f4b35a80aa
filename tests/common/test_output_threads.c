#include <pthread.h>

#include "common/output.h"
#include "common/progress.h"
#include "sandbox.h"

enum { THREADS = 4, FILES_EACH = 50 };

static void *write_files(void *number)
{
    for (int i = 0; i < FILES_EACH; i++) {
        char path[64];
        snprintf(path, sizeof path, "new/folder/%d-%d", *(int *)number, i);
        output_write_file(path, "text", 4, NULL);
        progress_advance(1);
    }
    return NULL;
}

static void threads_share_a_new_folder(void **state)
{
    (void)state;
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        assert_int_equal(pthread_create(&threads[i], NULL, write_files, &numbers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(count_entries("new/folder"), THREADS * FILES_EACH);
    assert_file_is("new/folder/3-49", "text");
}

int main(void)
{
    const struct CMUnitTest tests[] = { sandboxed_test(threads_share_a_new_folder) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
