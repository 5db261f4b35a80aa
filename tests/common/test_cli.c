#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/load_limits.h"
#include "sandbox.h"

typedef struct settings {
    bool loop;
    const char *name, *config;
    int64_t count;
    double fps, omega[3], percent;
    int mode;
    cli_size size;
    cli_range frames;
    cli_list outputs;
    uint64_t max_things;
    qs_load_opts load;
} settings;

static settings got;
static char ran[256]; /* the verb, the operands and the outputs */
static bool fps_given;

static bool parse_percent(const char *text, void *field, qs_error *err)
{
    return cli_read_number(text, field) || tool_fail(err, QS_ERR_ARGUMENT, NULL, "expected a percentage");
}

static void note(const char *word)
{
    snprintf(ran + strlen(ran), sizeof ran - strlen(ran), "%s;", word);
}

static int run_draw(void *fields, const cli_args *args)
{
    got = *(settings *)fields;
    note("draw");
    for (size_t i = 0; i < args->operand_count; i++)
        note(args->operands[i]);
    for (size_t i = 0; i < got.outputs.count; i++)
        note(got.outputs.items[i]);
    fps_given = cli_given(args, "fps");
    return EXIT_DONE;
}

static int run_check(void *fields, const cli_args *args)
{
    (void)args;
    note("check");
    note(*(const char **)fields);
    return EXIT_MISMATCH;
}

#define FIELD(name) offsetof(settings, name)
static const char *const modes[] = { "torque", "grip", NULL };
static const cli_option draw_options[] = {
    { "loop", CLI_FLAG, FIELD(loop), .help = "go round" },
    { "name", CLI_TEXT, FIELD(name), "NAME", .help = "a name, as in it's or a\\b", .once = true },
    { "config", CLI_INPUT, FIELD(config), "FILE", .help = "settings" },
    { "count", CLI_INTEGER, FIELD(count), "N", "how many", .min = 1, .max = INFINITY },
    { "fps", CLI_NUMBER, FIELD(fps), "N", "frames a second", "60", .above_min = true, .max = 1000 },
    { "omega", CLI_NUMBERS, FIELD(omega), "X,Y,Z", "spin", .count = 3 },
    { "percent", CLI_CUSTOM, FIELD(percent), "P", "a share", .parse = parse_percent },
    { "mode", CLI_CHOICE, FIELD(mode), NULL, "the model", "grip", .choices = modes },
    { "size", CLI_SIZE, FIELD(size), "WxH", .help = "of the image" },
    { "frames", CLI_RANGE, FIELD(frames), "A:B", .help = "which frames" },
    { "output", CLI_OUTPUT, FIELD(outputs), "FILE", "where to", .letter = 'o', .repeats = true },
    { "max_things", CLI_LIMIT, FIELD(max_things), .help = "things", .fallback = "5" },
    { 0 },
};
static const cli_option check_options[] = {
    { "key", CLI_TEXT, 0, "KEY", "what to check", .required = true },
    { 0 },
};
static const cli_verb draw = { "draw",
                               "A [B]",
                               "draw it",
                               "First.\nSecond.",
                               1,
                               2,
                               { CLI_OWN(NULL, draw_options), LOAD_USE(settings) },
                               { { "tool draw a.txt", "draws it" } },
                               sizeof(settings),
                               run_draw };
static const cli_verb check = {
    "check",         NULL, "check it", .uses = { CLI_OWN(NULL, check_options) }, .settings_size = sizeof(char *),
    .run = run_check
};
static const cli_verb *const verbs[] = { &draw, &check, NULL };
static const cli_tool tool = { "tool", "does things", "At length.", verbs };

static int run_line(const char *command_line, bool disk_full)
{
    static char text[256];
    char *words[32];
    int count = 0;
    snprintf(text, sizeof text, "tool %s", command_line);
    for (char *rest = text; rest;)
        words[count++] = strsep(&rest, " ");
    ran[0] = '\0';
    begin_capture();
    if (disk_full)
        dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO);
    int status = cli_main(&tool, count, words);
    end_capture();
    return status;
}

static void assert_runs(const char *command_line, int status, const char *expected)
{
    assert_int_equal(run_line(command_line, false), status);
    assert_string_equal(ran, expected);
}

static void finds_the_verb_and_operands(void **state)
{
    (void)state;
    assert_runs("a.txt", EXIT_DONE, "draw;a.txt;");
    assert_runs("--loop draw - -o x --output=y -oz check", EXIT_DONE, "draw;-;check;x;y;z;");
    assert_runs("a.txt -o=x -o =y", EXIT_DONE, "draw;a.txt;x;=y;");
    assert_runs("--key draw check", EXIT_MISMATCH, "check;draw;");
    assert_runs("--name check a.txt", EXIT_DONE, "draw;a.txt;");
    assert_runs("-- check --help", EXIT_DONE, "draw;check;--help;");
    write_text("chekc", "");
    assert_runs("chekc", EXIT_DONE, "draw;chekc;");
}

static void applies_defaults(void **state)
{
    (void)state;
    assert_runs("a.txt", EXIT_DONE, "draw;a.txt;");
    assert_true(got.fps == 60 && !fps_given && got.mode == 1 && !got.loop && !got.name && got.max_things == 5);
    assert_int_equal(got.load.max_joints, ((qs_load_opts)QS_LOAD_DEFAULTS).max_joints);
    assert_non_null(got.load.warn);
}

static void reads_each_type(void **state)
{
    (void)state;
    assert_runs("a.txt --loop --name= --count 1e3 --fps 1 --fps=29.97 --omega -1,.5,2 --mode torque --size 640x480 "
                "--frames 3:9 --percent 7 --limit max_things=9 --limit=max_memory=2K",
                EXIT_DONE, "draw;a.txt;");
    assert_true(got.loop && got.count == 1000 && got.fps == 29.97 && fps_given && got.mode == 0 && got.percent == 7);
    assert_string_equal(got.name, "");
    assert_true(got.omega[0] == -1 && got.omega[1] == 0.5 && got.omega[2] == 2);
    assert_true(got.size.width == 640 && got.size.height == 480 && got.frames.first == 3 && got.frames.end == 9);
    assert_true(got.max_things == 9 && got.load.max_memory == 2048);
    assert_runs("a.txt --frames 4:", EXIT_DONE, "draw;a.txt;");
    assert_true(got.frames.first == 4 && got.frames.end == UINT64_MAX);
}

static void explains_misuse(void **state)
{
    (void)state;
    assert_runs("a.txt --name a --name b", EXIT_INPUT, "");
    static const char *const cases[][2] = {
        { "draw", "tool: draw needs A [B]\nTry 'tool draw --help'." },
        { "a.txt b c", "unexpected c" },
        { "chekc", "did you mean check?" },
        { "check", "check needs --key KEY" },
        { "check --key k --loop", "--loop is an option of draw, not of check" },
        { "a.txt --fsp=3", "unknown option --fsp; did you mean --fps?" },
        { "a.txt --fp 3", "unknown option --fp; did you mean --fps?" },
        { "a.txt -width 3", "unknown option -width" },
        { "--bogus value a.txt", "unknown option --bogus\n" },
        { "a.txt -\033[2J", "unknown option -\\x1b[2J" },
        { "a.txt --loop=yes", "takes no value" },
        { "a.txt --fps", "--fps needs a value" },
        { "a.txt -o --loop", "-o needs a value" },
        { "a.txt --output=", "needs a path" },
        { "a.txt --fps 0", "--fps 0: expected a number above 0 and up to 1000" },
        { "a.txt --fps nan", "expected a number" },
        { "a.txt --fps 1,5", "expected a number" },
        { "a.txt --count 1.5", "expected a whole number of at least 1" },
        { "a.txt --count 1e30", "expected a whole number" },
        { "a.txt --omega 1,2", "expected 3 comma-separated numbers" },
        { "a.txt --omega 1,2,1e999", "expected 3" },
        { "a.txt --size 0x10", "expected WxH" },
        { "a.txt --size 64", "expected WxH" },
        { "a.txt --frames 5:2", "expected A:B" },
        { "a.txt --frames -1:2", "expected A:B" },
        { "a.txt --percent x", "--percent x: expected a percentage" },
        { "a.txt --mode gripp", "did you mean grip? The choices are torque, grip" },
        { "a.txt --limit max_joint=3", "did you mean max_joints?" },
        { "a.txt --limit max_joints", "expected a whole number above 0" },
        { "a.txt -o b -o c -o b", "b is named for two outputs" },
        { "a.txt -o ./a.txt", "also an input" },
        { "- -o a.txt --config a.txt", "also an input" },
    };
    write_text("a.txt", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_runs(cases[i][0], EXIT_INPUT, "");
        assert_contains(printed, cases[i][1]);
    }
}

static void prints_help_and_version(void **state)
{
    (void)state;
    assert_runs("--version", EXIT_DONE, "");
    assert_string_equal(printed, "tool " QS_VERSION "\n");
    assert_runs("nonsense --fps --help", EXIT_DONE, "");
    static const char *const parts[] = { "tool [draw] A [B] [OPTIONS]\n",
                                         "tool check --key KEY\n",
                                         "-o, --output FILE",
                                         "--mode torque|grip",
                                         "things (default 5)",
                                         "tool draw a.txt" };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(printed, parts[i]);
    assert_runs("help check", EXIT_DONE, "");
    assert_contains(printed, "--key KEY");
    assert_null(strstr(printed, "--fps"));
}

static void writes_a_man_page(void **state)
{
    (void)state;
    assert_runs("--help-man", EXIT_DONE, "");
    assert_contains(printed, ".TH tool 1");
    assert_contains(printed, ".TP\n.B\n\\&\\-\\-name NAME\n\\&a name, as in it\\(aqs or a\\eb\n");
}

static void assert_completes(const char *words, const char *expected)
{
    char script[256];
    snprintf(script, sizeof script,
             ". ./completion; COMP_WORDS=(tool %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _tool; "
             "printf %%s \"${COMPREPLY[*]}\" >reply",
             words);
    write_text("script", script);
    assert_int_equal(system("bash script"), 0);
    assert_file_is("reply", expected);
}

static void completes_in_bash(void **state)
{
    (void)state;
    assert_runs("--help-completion", EXIT_DONE, "");
    write_text("completion", printed);
    assert_completes("ch", "check");
    assert_completes("--f", "--fps --frames");
    assert_completes("check --k", "--key");
    assert_completes("a --mode ''", "torque grip");
    assert_completes("a --mode = g", "grip");
    assert_completes("a --limit max_j", "max_joints=");
    assert_completes("a -o ''", "");
}

static void notices_that_standard_output_failed(void **state)
{
    (void)state;
    assert_int_equal(run_line("--version", true), EXIT_MACHINE);
    assert_contains(printed, "tool: standard output: cannot write");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(finds_the_verb_and_operands),
        sandboxed_test(applies_defaults),
        sandboxed_test(reads_each_type),
        sandboxed_test(explains_misuse),
        sandboxed_test(prints_help_and_version),
        sandboxed_test(writes_a_man_page),
        sandboxed_test(completes_in_bash),
        sandboxed_test(notices_that_standard_output_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
