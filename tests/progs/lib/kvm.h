/* SPDX-License-Identifier: GPL-2.0 */
/* KVM, for tests of host and guest counting. A failure ends the program. */
#ifndef TESTS_KVM_H
#define TESTS_KVM_H

#include <stdint.h>

/* The size of the guest's memory, which holds its code. */
#define GUEST_MEMORY 4096

int kvm_call(int fd, unsigned long request, void *argument);
/* An empty machine. SVM is on while it is open. */
int create_vm(void);
/* A machine with one vCPU, whose descriptor this returns; and a run of it. */
int create_guest(void);
void run_guest(int vcpu, uint64_t instructions);

#endif
