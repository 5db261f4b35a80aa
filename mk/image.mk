# stb_image declares the decoders that are left out, and lets the arithmetic on a damaged JPEG wrap round.
$(call objects,lib/import/image/stb_image.c): FILE_FLAGS += -Wno-unused-function -fwrapv -fno-sanitize=undefined
