/* glTF 2.0 as rows of the table of formats. */
#ifndef QS_IMPORT_GLTF_GLTF_H
#define QS_IMPORT_GLTF_GLTF_H

#include "runtime/model/formats.h"

extern const qs_format qs_glb_format, qs_gltf_format;
/* Refuses the file, with a command that converts it. */
extern const qs_format qs_fbx_format;

#endif
