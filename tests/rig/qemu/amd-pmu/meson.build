# SPDX-License-Identifier: GPL-2.0
i386_system_ss.add(files(
  'clock.c',
  'control.c',
  'counters.c',
  'events.c',
  'faults.c',
  'ibs.c',
  'ibs_data.c',
  'interrupt.c',
  'lbr.c',
  'registers.c',
  'state.c',
  'turns.c',
  'wake.c',
))
