#include <omp.h>

#include "qskinpack/threads.h"
#include "support/support.h"

enum { TASKS = 50 };

static void count_one(void *counts, uint32_t index)
{
    ((int *)counts)[index]++;
}

static void count_row(void *rows, uint32_t index)
{
    thread_pool.run(NULL, count_one, (int *)rows + index * TASKS, TASKS);
}

static void each_task_runs_once_even_within_a_task(void **state)
{
    (void)state;
    static int counts[TASKS * TASKS];
    omp_set_num_threads(4);
    for (int round = 0; round < 200; round++)
        thread_pool.run(NULL, count_row, counts, TASKS);
    thread_pool.run(NULL, count_row, counts, 0);
    for (int i = 0; i < TASKS * TASKS; i++)
        assert_int_equal(counts[i], 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(each_task_runs_once_even_within_a_task) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
