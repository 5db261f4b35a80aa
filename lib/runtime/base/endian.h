/* These convert words that were copied out of a little-endian file. */
#ifndef QS_RUNTIME_BASE_ENDIAN_H
#define QS_RUNTIME_BASE_ENDIAN_H

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define qs_from_le32(word) (word)
#define qs_from_le64(word) (word)
#else
#define qs_from_le32(word) __builtin_bswap32(word)
#define qs_from_le64(word) __builtin_bswap64(word)
#endif

#endif
