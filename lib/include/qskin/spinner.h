/* A rigid body that a finger spins: tell it of presses, moves and releases, and ask for its state at any time.
 *
 * The world has x right, y up and z toward the viewer; pixels have y down. The state depends on the events alone, never
 * on when or how often it is asked for, and has the same bits wherever doubles follow IEEE 754. Only creating a spinner
 * allocates. One thread at a time may use it. The laws are in docs/drag-models.md. */
#ifndef QSKIN_SPINNER_H
#define QSKIN_SPINNER_H

#include "load.h"

/* Where the ball is on the screen, in pixels. */
typedef struct qs_trackball {
    double center_x, center_y;
    double radius; /* of the ball's outline */
    /* 0 for an orthographic view. Otherwise the eye faces the ball's centre, and this is
     * viewport height / (2 tan(vertical field of view / 2)). */
    double focal_length;
} qs_trackball;

/* Gives the point of the unit sphere that is seen at a pixel. For a pixel outside the ball it gives the nearest point
 * of the outline, and returns false. */
QS_API bool qs_trackball_point(const qs_trackball *ball, double x, double y, double point[3]);

enum {
    QS_DRAG_TORQUE = 0,    /* the finger's motion pushes a heavy body; a resting finger does nothing */
    QS_DRAG_GRIP = 1,      /* friction, as on a real ball; a resting finger brakes */
    QS_DRAG_DIRECT = 2,    /* the touched point follows the finger, with no inertia */
    QS_DRAG_PER_FRAME = 3, /* the usual SceneKit recipe, which depends on the frame rate and the event rate */
    QS_DRAG_FLING = 4,     /* as direct, and it flies on after a flick; any body turns as a sphere does */
    QS_DRAG_ORBIT = 5,     /* three.js's OrbitControls, which depend on the frame rate and the event rate */
    QS_DRAG_TRACKBALL = 6  /* three.js's TrackballControls, which depend on the frame rate */
};

/* A frame of QS_DRAG_ORBIT or QS_DRAG_TRACKBALL takes the events up to this many seconds past its time. */
#define QS_CONTROL_EVENT_SLACK 1e-4
/* The values of `ease` that three.js gives its two controls. QS_EASE_DEFAULT stands for the one that applies. */
#define QS_ORBIT_EASE 0.05
#define QS_TRACKBALL_EASE 0.2
#define QS_EASE_DEFAULT (-1.0)
/* A limit that an angle never reaches. */
#define QS_NO_LIMIT 1e30

enum {
    QS_BODY_HOLLOW_SPHERE = 0, /* given by `mass` and `radius` */
    QS_BODY_SOLID_SPHERE = 1,  /* given by `mass` and `radius` */
    QS_BODY_BOX = 2,           /* a solid box, given by `mass` and `box` */
    QS_BODY_MOMENTS = 3        /* given by `inertia` */
};

enum {
    QS_OUTSIDE_RIM = 0,    /* a finger outside the ball holds the nearest point of its outline */
    QS_OUTSIDE_RELEASE = 1 /* it lets go at the outline, and takes hold again when it comes back */
};

typedef struct qs_spinner_opts {
    uint32_t size;
    int32_t drag;    /* a QS_DRAG_* value */
    int32_t body;    /* a QS_BODY_* value */
    int32_t outside; /* a QS_OUTSIDE_* value */
    qs_trackball ball;
    double mass;       /* kg */
    double radius;     /* m */
    double box[3];     /* edges along the body's x, y and z, in m */
    double inertia[3]; /* moments about the body's x, y and z, in kg m^2 */
    double damping;    /* a free spin decays as exp(-damping t); 0 spins for ever */
    double grip;       /* in 1/s: how fast QS_DRAG_GRIP brings the touched point to the finger's velocity */
    double frame_rate; /* per-frame, orbit and trackball step at the multiples of 1 / frame_rate */
    /* Past these two limits, calls fail with QS_ERR_LIMIT. The work for each simulated second grows with the speed. */
    double max_speed;   /* rad/s */
    uint64_t max_steps; /* of the integrator, since creation or qs_spinner_reset */
    qs_allocator allocator;
    /* QS_DRAG_FLING flies on at the mean spin of the last `fling_window` seconds in which the finger moved, unless the
     * release comes more than `fling_late_lift` seconds after them. */
    double fling_window, fling_late_lift;
    /* The remaining fields are for the orbit, the trackball and turntables. These follow the finger across the screen
     * and not on the ball, and have no use for a body. */
    uint32_t turntable; /* 1 makes QS_DRAG_DIRECT or QS_DRAG_FLING set yaw and pitch, so that the body never rolls */
    uint32_t reserved;  /* 0 */
    double viewport[2]; /* its width and height in pixels, which must be given */
    /* At 1, a drag as long as the viewport is high makes a whole turn. For the trackball, one across its width makes
     * two radians. This is three.js's rotateSpeed. */
    double gain;
    double ease; /* from 0 to 1: an orbit's dampingFactor or a trackball's dynamicDampingFactor; 1 has no inertia */
    double yaw_limits[2], pitch_limits[2]; /* the least and the most, for an orbit or a turntable */
    double snap;                           /* a turntable's yaw comes to rest on a multiple of this, unless it is 0 */
    /* For the trackball: how far above or below its target the three.js camera starts, as an angle. That control keeps
     * the camera's first `up`, and so a tilt bends every diagonal turn toward the yaw's axis. */
    double tilt;
} qs_spinner_opts;

/* The default damping is -60 ln 0.98: a loss of 2% in each sixtieth of a second. */
#define QS_SPINNER_DEFAULTS                                                                                            \
    {                                                                                                                  \
        sizeof(qs_spinner_opts), QS_DRAG_TORQUE, QS_BODY_HOLLOW_SPHERE, QS_OUTSIDE_RIM, { 0, 0, 1, 0 }, 0.8, 0.1524,   \
            { 0.3, 0.2, 0.1 }, { 1, 1, 1 }, 1.212162439051168, 20, 60, 10000, UINT64_MAX, { NULL, NULL, NULL }, 0.08,  \
            0.05, 0, 0, { 0, 0 }, 1, QS_EASE_DEFAULT, { -QS_NO_LIMIT, QS_NO_LIMIT },                                   \
            { -1.5707963267948966, 1.5707963267948966 }, 0, 0                                                          \
    }

typedef struct qs_spin_state {
    double time;
    double orientation[4]; /* takes the body's axes to the world's */
    double omega[3];       /* angular velocity in the world, in rad/s */
    double touch[3];       /* while touching, the point of the unit sphere under the finger, in the world */
    bool touching;
} qs_spin_state;

typedef struct qs_spinner qs_spinner;

/* A new spinner starts at time 0, at rest, with the body's axes along the world's. opts may be NULL. */
QS_API qs_spinner *qs_spinner_create(const qs_spinner_opts *opts, qs_error *err);
/* Accepts NULL. */
QS_API void qs_spinner_free(qs_spinner *spinner);

/* Forgets all events and starts again from this state, with no finger down. A NULL orientation is the identity, and a
 * NULL omega is no spin. An orbit or a turntable starts at the yaw and pitch of this orientation, brought within its
 * limits, and keeps any roll. */
QS_API bool qs_spinner_reset(qs_spinner *spinner, double time, const double orientation[4], const double omega[3],
                             qs_error *err);
/* Moves or resizes the ball on the screen, without turning it. */
QS_API bool qs_spinner_place(qs_spinner *spinner, const qs_trackball *ball, qs_error *err);
/* Changes the size of the viewport, without turning the ball. */
QS_API bool qs_spinner_resize(qs_spinner *spinner, double width, double height, qs_error *err);

/* These report the finger's events, with positions in pixels. An event dated before the previous one counts as
 * simultaneous with it. A move or a release with no press before it does nothing. */
QS_API bool qs_spinner_press(qs_spinner *spinner, double time, double x, double y, qs_error *err);
QS_API bool qs_spinner_move(qs_spinner *spinner, double time, double x, double y, qs_error *err);
QS_API bool qs_spinner_release(qs_spinner *spinner, double time, double x, double y, qs_error *err);

/* Returns the state at a time, which is valid until the next call. After the last event the finger is taken to rest,
 * until a later event says otherwise. The spinner remembers back to the second latest event time, and gives the state
 * of that moment for any earlier time. To replay a recording, therefore, send its events up to and including the first
 * time after `time`, and then ask. The orbit and the trackball give their latest frame at `time`, and need the events
 * up to and including the first after time + QS_CONTROL_EVENT_SLACK. */
QS_API const qs_spin_state *qs_spinner_state(qs_spinner *spinner, double time, qs_error *err);

enum {
    QS_SPINNER_LIMIT_NONE = 0,
    QS_SPINNER_LIMIT_SPEED = 1, /* the body spun faster than max_speed */
    QS_SPINNER_LIMIT_RATES = 2, /* the damping and grip need steps as short as a spin past max_speed would */
    QS_SPINNER_LIMIT_STEPS = 3  /* max_steps */
};

/* Which limit the last call that failed with QS_ERR_LIMIT had passed. */
QS_API int32_t qs_spinner_limit(const qs_spinner *spinner);

#endif
