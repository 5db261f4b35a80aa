# libinput record
version: 1
ndevices: 2
devices:
- node: /dev/input/event0
  evdev:
    name: "Sample Keyboard"
  events:
- node: /dev/input/event2
  evdev:
    name: "Sample Touchscreen"
    absinfo:
      47: [0, 4, 0, 0, 0]
      53: [0, 399, 0, 0, 4]
      54: [0, 299, 0, 0, 5]
  quirks:
  events:
  - hid:
      time: [  1,      0]
      hidraw0: [0x01, 0x64, 0xc8]
  - evdev:
    - [  1,      0,   3,  57,     8] # ABS_MT_TRACKING_ID
    - [  1,      0,   3,  53,   100] # ABS_MT_POSITION_X
    - [  1,      0,   3,  54,   200] # ABS_MT_POSITION_Y
    - [  1,      0,   1, 330,     1] # BTN_TOUCH
    - [  1,      0,   0,   0,     0] # SYN_REPORT
  - libinput:
    - {time: 1.000000, type: TOUCH_DOWN, slot: 0, point: [25.0, 40.0]}
  - evdev:
    - [  1,   8000,   3,  53,   112] # ABS_MT_POSITION_X
    - [  1,   8000,   3,  54,   198] # ABS_MT_POSITION_Y
    - [  1,   8000,   0,   0,     0] # SYN_REPORT
  - evdev:
    - [  1,  16000,   3,  53,   140] # ABS_MT_POSITION_X
    - [  1,  16000,   3,  54,   192] # ABS_MT_POSITION_Y
    - [  1,  16000,   0,   0,     0] # SYN_REPORT
  - evdev:
    - [  1,  24000,   3,  53,   185] # ABS_MT_POSITION_X
    - [  1,  24000,   3,  54,   181] # ABS_MT_POSITION_Y
    - [  1,  24000,   0,   0,     0] # SYN_REPORT
  - evdev:
    - [  1,  32000,   3,  53,   240] # ABS_MT_POSITION_X
    - [  1,  32000,   3,  54,   166] # ABS_MT_POSITION_Y
    - [  1,  32000,   0,   0,     0] # SYN_REPORT
  - evdev:
    - [  1,  38000,   3,  57,    -1] # ABS_MT_TRACKING_ID
    - [  1,  38000,   1, 330,     0] # BTN_TOUCH
    - [  1,  38000,   0,   0,     0] # SYN_REPORT
  - evdev:
    - [  1, 500000,   3,  57,     9] # ABS_MT_TRACKING_ID
    - [  1, 500000,   3,  53,   200] # ABS_MT_POSITION_X
    - [  1, 500000,   3,  54,   150] # ABS_MT_POSITION_Y
    - [  1, 500000,   1, 330,     1] # BTN_TOUCH
    - [  1, 500000,   0,   0,     0] # SYN_REPORT
  - evdev:
    - [  1, 580000,   3,  57,    -1] # ABS_MT_TRACKING_ID
    - [  1, 580000,   1, 330,     0] # BTN_TOUCH
    - [  1, 580000,   0,   0,     0] # SYN_REPORT
