# SPDX-License-Identifier: GPL-2.0
# The only devices that the rig's QEMU is built with.
CONFIG_I440FX=y
CONFIG_ISA_DEBUG=y
CONFIG_NVDIMM=y
CONFIG_PVPANIC_ISA=y
