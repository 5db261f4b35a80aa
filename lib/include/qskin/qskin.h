/* All of libqskin. The headers of libqskin-gl are gl*.h. */
#ifndef QSKIN_QSKIN_H
#define QSKIN_QSKIN_H

#include "atlas.h"
#include "base.h"
#include "buffers.h"
#include "build.h"
#include "export.h"
#include "ik.h"
#include "image.h"
#include "instance.h"
#include "load.h"
#include "model.h"
#include "pack.h"
#include "player.h"
#include "pose.h"
#include "retarget.h"
#include "skin.h"
#include "spine.h"
#include "spinner.h"
#include "trace.h"
#include "transform.h"

#endif
