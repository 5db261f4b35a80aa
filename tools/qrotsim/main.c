#include "qrotsim/verbs.h"

int main(int argc, char **argv)
{
    static const cli_verb *const verbs[] = { &replay_verb, &feel_verb, &fit_verb, &info_verb, &convert_verb, NULL };
    static const cli_tool tool = {
        "qrotsim",
        "replay recorded drags on a spinning body",
        "A TRACE is recognised by its content: CSV (our own, Balabit, SapiMouse or Flutter), evemu, libinput record, "
        "Android getevent, browser pointer events, rrweb or WebDriver actions.",
        verbs,
    };
    return cli_main(&tool, argc, argv);
}
