/* What the name of a joint says about it. */
#ifndef QS_IMPORT_RETARGET_WORDS_H
#define QS_IMPORT_RETARGET_WORDS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    QS_WORD_LEFT = 1 << 0,
    QS_WORD_RIGHT = 1 << 1,
    QS_WORD_HELPER = 1 << 2, /* a control, a twist bone, a socket or the end of a chain */
    QS_WORD_UPPER = 1 << 3,
    QS_WORD_LOWER = 1 << 4,
    QS_WORD_ROOT = 1 << 5,
    QS_WORD_HIP = 1 << 6,
    QS_WORD_SPINE = 1 << 7,
    QS_WORD_NECK = 1 << 8,
    QS_WORD_HEAD = 1 << 9,
    QS_WORD_LEG = 1 << 10,
    QS_WORD_THIGH = 1 << 11,
    QS_WORD_SHIN = 1 << 12,
    QS_WORD_KNEE = 1 << 13,
    QS_WORD_FOOT = 1 << 14,
    QS_WORD_TOE = 1 << 15,
    QS_WORD_CLAVICLE = 1 << 16,
    QS_WORD_SHOULDER = 1 << 17,
    QS_WORD_ARM = 1 << 18,
    QS_WORD_ELBOW = 1 << 19,
    QS_WORD_HAND = 1 << 20,
    QS_WORD_PALM = 1 << 21,
    QS_WORD_FINGER = 1 << 22,
    QS_WORD_THUMB = 1 << 23, /* the other four fingers have the next bits */
    QS_WORD_NAMED_FINGER = 31 * QS_WORD_THUMB,
    QS_WORD_SIDE = QS_WORD_LEFT | QS_WORD_RIGHT
};

typedef struct qs_words {
    uint32_t bits;        /* QS_WORD_* */
    uint16_t unknown;     /* how many other words it has */
    int8_t finger_number; /* the digit straight after "finger", as in Biped's names, or -1 */
    bool has_number;
} qs_words;

qs_words qs_read_words(const char *name);

#endif
