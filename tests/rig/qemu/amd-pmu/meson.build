# SPDX-License-Identifier: GPL-2.0
i386_system_ss.add(files(
  'clock.c',
  'control.c',
  'counters.c',
  'events.c',
  'faults.c',
  'interrupt.c',
  'registers.c',
  'state.c',
  'wake.c',
))
