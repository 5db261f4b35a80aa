/* FBX is known only so that it can be refused by name. */
#include <string.h>

#include "import/gltf/gltf.h"

static bool recognise(qs_loader *loader)
{
    static const char *const STARTS[] = { "Kaydara FBX Binary", "; FBX ", "FBXHeaderExtension:" };
    const char *text = loader->data + strspn(loader->data, "\xEF\xBB\xBF \t\r\n");
    for (size_t i = 0; i < QS_COUNT(STARTS); i++)
        if (strncmp(text, STARTS[i], strlen(STARTS[i])) == 0)
            return true;
    return false;
}

static qs_model *refuse(qs_loader *loader)
{
    qs_loader_error(loader, QS_ERR_UNSUPPORTED, NULL,
                    "this is FBX, which is not read; export glTF instead, or convert it with FBX2glTF "
                    "(`FBX2glTF -b IN.fbx`) or with Blender, if Blender wrote it");
    return NULL;
}

static bool refuse_clips(qs_loader *loader, qs_model *model, const char *name)
{
    (void)model;
    (void)name;
    return refuse(loader) != NULL;
}

const qs_format qs_fbx_format = { false, recognise, refuse, refuse_clips };
