/* A name is split into words at changes of case, digits and punctuation. A word that is not known, such as "lupleg",
 * may still be a run of known ones. */
#include "import/retarget/words.h"

#include <string.h>

#include "runtime/model/match.h"

enum { LONGEST_WORD = 24 };

static const struct {
    uint32_t bits;
    const char *words; /* each is followed by a space */
} VOCABULARY[] = {
    { QS_WORD_LEFT, "left lft lf l " },
    { QS_WORD_RIGHT, "right rgt rt r " },
    { QS_WORD_HELPER, "ik fk pole target control ctrl twist roll slot socket mch org vis tweak parent share end nub "
                      "tip top site effector assimp " },
    { QS_WORD_UPPER, "upper up " },
    { QS_WORD_LOWER, "lower low lo fore down " },
    { QS_WORD_ROOT, "root " },
    { QS_WORD_HIP, "hips hip pelvis " },
    { QS_WORD_SPINE, "spine " },
    { QS_WORD_NECK, "neck " },
    { QS_WORD_HEAD, "head " },
    { QS_WORD_LEG, "leg " },
    { QS_WORD_THIGH, "thigh femur " },
    { QS_WORD_SHIN, "shin calf tibia " },
    { QS_WORD_KNEE, "knee " },
    { QS_WORD_FOOT, "foot ankle " },
    { QS_WORD_TOE, "toes toe ball " },
    { QS_WORD_CLAVICLE, "clavicle clav collar " },
    { QS_WORD_SHOULDER, "shoulder shldr " },
    { QS_WORD_ARM, "arm " },
    { QS_WORD_UPPER | QS_WORD_ARM, "humerus bicep " },
    { QS_WORD_LOWER | QS_WORD_ARM, "radius " },
    { QS_WORD_ELBOW, "elbow " },
    { QS_WORD_HAND, "hand wrist fist " },
    { QS_WORD_PALM, "palm metacarpal carpal in " },
    { QS_WORD_FINGER, "fingers finger " },
    { QS_WORD_THUMB, "thumb " },
    { QS_WORD_THUMB << 1, "index pointer " },
    { QS_WORD_THUMB << 2, "middle mid " },
    { QS_WORD_THUMB << 3, "ring " },
    { QS_WORD_THUMB << 4, "little pinky pinkie " },
};

/* The length of the longest known word that `text` starts with. */
static size_t take_word(const char *text, uint32_t *bits)
{
    size_t longest = 0;
    for (size_t i = 0; i < QS_COUNT(VOCABULARY); i++)
        for (const char *word = VOCABULARY[i].words, *end; (end = strchr(word, ' ')); word = end + 1) {
            size_t length = (size_t)(end - word);
            if (*word == *text && length > longest && strncmp(word, text, length) == 0) {
                longest = length;
                *bits = VOCABULARY[i].bits;
            }
        }
    return longest;
}

/* Returns 0 unless all of it is known. A side can only come first. */
static uint32_t read_run(const char *text, uint32_t bits)
{
    for (uint32_t more = 0; *text; bits |= more) {
        size_t length = take_word(text, &more);
        if (length == 0 || (bits && (more & QS_WORD_SIDE)))
            return 0;
        text += length;
    }
    return bits;
}

static uint32_t read_word(const char *word)
{
    /* "lfoot" starts with "lf" too, but is "l" and "foot". */
    uint32_t bits = read_run(word, 0), side = *word == 'l' ? QS_WORD_LEFT : *word == 'r' ? QS_WORD_RIGHT : 0;
    return bits || !side ? bits : read_run(word + 1, side);
}

static bool is_between(char c, char first, char last)
{
    return c >= first && c <= last;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_between(text[length], 'A', 'Z'))
        length++;
    /* The last of several capitals starts the next word, as in "LThumb" and "IKFoot". */
    if (length > 1)
        return length - is_between(text[length], 'a', 'z');
    while (is_between(text[length], 'a', 'z'))
        length++;
    return length;
}

qs_words qs_read_words(const char *name)
{
    qs_words words = { .finger_number = -1 };
    for (const char *at = qs_without_namespace(name); *at;) {
        size_t length = word_length(at);
        char word[LONGEST_WORD + 1] = "";
        for (size_t i = 0; length <= LONGEST_WORD && i < length; i++)
            word[i] = (char)(at[i] | ('a' - 'A'));
        uint32_t bits = read_word(word);
        words.bits |= words.bits & QS_WORD_SIDE ? bits & ~(uint32_t)QS_WORD_SIDE : bits;
        words.unknown = (uint16_t)(words.unknown + (length && !bits));
        words.has_number |= is_between(*at, '0', '9');
        at += length ? length : 1;
        if ((bits & QS_WORD_FINGER) && is_between(*at, '0', '9'))
            words.finger_number = (int8_t)(*at - '0');
    }
    return words;
}
