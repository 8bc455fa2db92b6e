/* SPDX-License-Identifier: GPL-2.0 */
/* KVM, for tests of host and guest counting. A failure ends the program. */
#ifndef TESTS_KVM_H
#define TESTS_KVM_H

int kvm_call(int fd, unsigned long request, void *argument);
/* An empty machine. SVM is on while it is open. */
int create_vm(void);

#endif
